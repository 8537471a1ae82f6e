//! The objects that a search has found, and where it has looked.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::found::{Found, Owner};
use crate::change::Subject;

/// The objects of one kind in one namespace or, with none, in the whole cluster.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub group: String,
    /// `*` stands for every kind of a group that cannot be discovered.
    pub kind: String,
    pub namespace: Option<String>,
}

impl Place {
    /// Names a place.
    pub fn new((group, kind): (&str, &str), namespace: Option<&str>) -> Self {
        Self {
            group: group.into(),
            kind: kind.into(),
            namespace: namespace.map(Into::into),
        }
    }
}

/// What has become of the object that another one names as its owner.
pub enum Lookup<'g> {
    Live(&'g Found),
    Gone,
    Unknown,
}

/// Part of a cluster.
#[derive(Default)]
pub struct Graph {
    objects: HashMap<String, Found>,
    /// The places whose objects are all here.
    pub listed: HashSet<Place>,
    /// The places that could not be listed.
    pub unlisted: BTreeSet<Place>,
}

impl Graph {
    /// Adds an object, in place of what was known of it.
    pub fn insert(&mut self, mut found: Found) {
        if let Some(known) = self.objects.remove(&found.uid) {
            found.defines = found.defines.or(known.defines);
        }
        self.objects.insert(found.uid.clone(), found);
    }

    /// Every object, in no order.
    pub fn objects(&self) -> impl Iterator<Item = &Found> {
        self.objects.values()
    }

    /// The object with this UID.
    pub fn get(&self, uid: &str) -> Option<&Found> {
        self.objects.get(uid)
    }

    /// Whether `subject` would be here if it existed.
    pub fn has_looked_for(&self, subject: &Subject) -> bool {
        self.has_listed(subject.group_kind(), subject.namespace.as_deref())
    }

    /// Whether all objects of this kind in `namespace` are here.
    pub fn has_listed(&self, kind: (&str, &str), namespace: Option<&str>) -> bool {
        [namespace, None]
            .into_iter()
            .any(|namespace| self.listed.contains(&Place::new(kind, namespace)))
    }

    /// Looks up an owner as the garbage collector does, which never looks in another
    /// namespace than the dependent's.
    pub fn owner(&self, dependent: &Found, owner: &Owner) -> Lookup<'_> {
        let namespace = &dependent.subject.namespace;
        match self.get(&owner.uid) {
            Some(found)
                if found.subject.namespace.is_none() || found.subject.namespace == *namespace =>
            {
                Lookup::Live(found)
            }
            // An object with no namespace cannot have such an owner, and is never collected.
            Some(_) if namespace.is_none() => Lookup::Unknown,
            _ if self.has_listed((&owner.group, &owner.kind), namespace.as_deref()) => Lookup::Gone,
            _ => Lookup::Unknown,
        }
    }
}
