//! Where a set's members can be found.

use std::collections::BTreeSet;

use crate::change::Subject;

/// What a parent records about its members.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// The kinds of the members, each written `Kind.group`.
    pub kinds: BTreeSet<String>,
    /// The namespaces of the members, other than the parent's own.
    pub namespaces: BTreeSet<String>,
    /// The field managers that have labelled members. A label from any other was only
    /// inherited.
    pub managers: BTreeSet<String>,
    /// The kinds of the kept objects that have ever left the set. No namespace goes
    /// unless these can be read.
    pub released_kinds: BTreeSet<String>,
}

impl Scope {
    /// How a parent writes the kind of `subject`.
    pub fn kind_of(subject: &Subject) -> String {
        if subject.group.is_empty() {
            subject.kind.clone()
        } else {
            format!("{}.{}", subject.kind, subject.group)
        }
    }

    /// The group and the kind that a parent writes as `name`.
    pub fn group_kind(name: &str) -> (&str, &str) {
        let (kind, group) = name.split_once('.').unwrap_or((name, ""));
        (group, kind)
    }

    /// Everything that is in either scope.
    pub fn union(&self, other: &Self) -> Self {
        Self {
            kinds: &self.kinds | &other.kinds,
            namespaces: &self.namespaces | &other.namespaces,
            managers: &self.managers | &other.managers,
            released_kinds: &self.released_kinds | &other.released_kinds,
        }
    }
}
