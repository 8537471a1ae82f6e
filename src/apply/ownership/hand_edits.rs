//! Fields that a person added with kubectl, as opposed to those that a controller added.

use std::collections::BTreeSet;

use serde_json::Value;

use super::entry::{Entry, Role};
use super::owners::Owners;
use crate::change::Author;
use crate::normalize::{FieldSet, Finder, LAST_APPLIED, Path, PathSet, Schema};

/// Annotations that kubectl writes for its own ends. Removing the first would restart a
/// workload again.
const BOOKKEEPING: [&str; 3] = [
    "kubectl.kubernetes.io/restartedAt",
    "kubernetes.io/change-cause",
    LAST_APPLIED,
];

/// An undeclared field, and the person who added it.
pub struct HandAddition {
    pub path: Path,
    pub author: Author,
}

impl Entry {
    fn is_person(&self) -> bool {
        self.role == Role::Other && !self.is_subresource && self.manager.starts_with("kubectl")
    }
}

impl Owners {
    /// The outermost parts of `live` that people own, and that neither we declare nor a
    /// controller needs.
    pub fn hand_additions(
        &self,
        live: &Value,
        declared: &Value,
        ignored: &[Path],
        schema: Schema<'_>,
    ) -> Vec<HandAddition> {
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        for person in self.others().filter(|entry| entry.is_person()) {
            let search = Search {
                owners: self,
                live,
                declared,
                ignored: ignored.iter().collect(),
                schema,
                finder: Finder::default(),
            };
            for path in search.beneath(&Path::default(), &person.fields) {
                if seen.insert(path.clone()) {
                    found.push(HandAddition {
                        path,
                        author: person.author(),
                    });
                }
            }
        }
        found
    }
}

struct Search<'a> {
    owners: &'a Owners,
    live: &'a Value,
    declared: &'a Value,
    ignored: PathSet<'a>,
    schema: Schema<'a>,
    finder: Finder<'a>,
}

impl Search<'_> {
    fn beneath(&self, parent: &Path, theirs: &FieldSet) -> Vec<Path> {
        let visit = |(step, beneath): (&_, &FieldSet)| {
            let path = parent.join(Clone::clone(step));
            let is_bookkeeping = BOOKKEEPING.iter().any(|name| path.ends_with_field(name));
            match self.finder.get(&path, self.live) {
                Some(_) if is_bookkeeping || path.is_key_field() => Vec::new(),
                Some(value) if self.can_go_whole(&path, value, beneath) => vec![path],
                Some(_) => self.beneath(&path, beneath),
                None => Vec::new(),
            }
        };
        theirs.children().flat_map(visit).collect()
    }

    fn can_go_whole(&self, path: &Path, value: &Value, theirs: &FieldSet) -> bool {
        let schema = self.schema.at(path).unwrap_or(Schema::ANY);
        // A map or list is named entry by entry, since bookkeeping may lie in it; so is
        // a template's metadata.
        let is_collection = !schema.is_atomic(value)
            && (schema.is_free_form() || value.is_array() || path.ends_with_field("metadata"));
        // A built-in type has its empty structs whether or not anyone wrote them.
        let is_written_empty =
            !schema.is_built_in() && value.as_object().is_some_and(|fields| fields.is_empty());
        let is_only_a_shell = theirs.is_empty() && !schema.is_atomic(value) && !is_written_empty;
        !is_collection
            && !is_only_a_shell
            && self.finder.get(path, self.declared).is_none()
            && !self.ignored.overlaps(path)
            && !self
                .owners
                .others()
                .any(|other| !other.is_person() && other.fields.touches(path))
    }
}
