//! Sorts the managers of a live object into us and the others.

use serde_json::{Value, json};

use super::entry::{self, Entry, Role};
use crate::apply::desired::Desired;
use crate::apply::options::Options;
use crate::change::Author;
use crate::normalize::{FieldSet, Finder, LAST_APPLIED, Node, Path, Step, metadata, normalize};

/// How far our entry in `managedFields` can be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OwnershipState {
    /// Our Apply entry, if we have one, says all that is ours.
    Settled,
    /// The same, but in the terms of another API version, whose paths may not be ours.
    OtherVersion,
    /// The object comes from client-side apply, and is judged as if we had applied it.
    Adopting,
    /// An earlier run stopped between a patch and tidying up after it.
    Interrupted,
}

/// The owners of a live object's fields.
pub struct Owners {
    pub(super) entries: Vec<Entry>,
    pub ours: FieldSet,
    pub state: OwnershipState,
}

impl Owners {
    /// Reads the owners of `live`.
    pub fn of(live: &Value, desired: &Desired, options: &Options) -> Self {
        let mut owners = Self::as_recorded(live, options);
        let has_applied = owners
            .entries
            .iter()
            .any(|entry| entry.role == Role::OurApply);
        if has_applied {
            return owners;
        }
        if let Some(last_applied) = options.last_applied.get(&desired.subject)
            && options.is_of_this_release(live) != Some(false)
        {
            owners.adopt(last_applied, live, desired);
        } else if let Some(text) = metadata::annotation(live, LAST_APPLIED) {
            owners.adopt(
                &Node::from(&text.parse::<Value>().unwrap_or_default()),
                live,
                desired,
            );
        }
        owners
    }

    /// The same, but what client-side apply wrote stays that manager's.
    pub fn as_recorded(live: &Value, options: &Options) -> Self {
        let mut entries = entry::read(live, &options.field_manager);
        for entry in entries
            .iter_mut()
            .filter(|entry| entry.role == Role::Other && !entry.is_subresource)
        {
            // An Update entry also owns defaults, so it does not tell what was declared.
            if options
                .former_managers
                .iter()
                .any(|former| entry.is_managed_by(former))
                && options.is_of_this_release(live) != Some(false)
            {
                entry.role = if entry.is_apply && entry.is_same_version {
                    Role::OurUpdate
                } else {
                    Role::Nobody
                };
            }
        }
        let mut ours = FieldSet::default();
        let mut state = OwnershipState::Settled;

        for entry in entries
            .iter_mut()
            .filter(|entry| matches!(entry.role, Role::OurApply | Role::OurUpdate))
        {
            ours.add(std::mem::take(&mut entry.fields));
            match entry.role {
                Role::OurUpdate => state = OwnershipState::Interrupted,
                _ if !entry.is_same_version && state == OwnershipState::Settled => {
                    state = OwnershipState::OtherVersion
                }
                _ => {}
            }
        }
        Self {
            entries,
            ours,
            state,
        }
    }

    /// What was ours is what was last applied, less what others have taken since. The
    /// client-side entry cannot say, because it also owns every default.
    fn adopt(&mut self, last_applied: &Node, live: &Value, desired: &Desired) {
        let annotation = Path::fields(&["metadata", "annotations", LAST_APPLIED]);
        for entry in self
            .entries
            .iter_mut()
            .filter(|entry| entry.is_client_side(&annotation))
        {
            entry.role = Role::Nobody;
        }

        let (value, _) = normalize(
            last_applied,
            &desired.subject,
            desired.schema(),
            desired.kind.resource.has_status,
        );
        let mut adopted = FieldSet::declared_by(&value, desired.schema())
            .difference_with_empty(&FieldSet::default());
        // An empty map was ours only if nothing has come into it.
        let finder = Finder::default();
        let is_filled = |path: &Path| {
            finder.get(path, &value).is_some_and(|applied| {
                (*applied == json!({}) || *applied == json!([]))
                    && finder.get(path, live) != Some(applied)
            })
        };
        let is_taken =
            |path: &&Path| is_filled(path) || self.others().any(|other| other.fields.touches(path));
        for taken in adopted.leaves().iter().filter(is_taken) {
            adopted.remove(taken);
        }
        self.ours.add(adopted);
        self.state = OwnershipState::Adopting;
    }

    /// The entries of the other managers.
    pub(super) fn others(&self) -> impl Iterator<Item = &Entry> {
        self.entries
            .iter()
            .filter(|entry| entry.role == Role::Other)
    }

    /// The other manager that last wrote at or beneath `path`.
    pub fn author(&self, path: &Path) -> Option<Author> {
        self.others()
            .filter(|entry| entry.fields.touches(path))
            .max_by_key(|entry| &entry.time)
            .map(Entry::author)
    }

    /// A manager whose paths are those of another API version, and whom the server took
    /// fields from in `after`.
    pub fn displaced_author(&self, after: &Self) -> Option<Author> {
        let is_intact = |entry: &Entry| {
            after
                .others()
                .any(|later| later.manager == entry.manager && later.fields == entry.fields)
        };
        self.others()
            .find(|entry| !entry.is_same_version && !is_intact(entry))
            .map(Entry::author)
    }

    /// Whether another manager keeps `path` alive when we let go of it, as the server
    /// judges: a field for as long as anything beneath it is owned, a list entry only
    /// for as long as the entry itself is.
    pub fn is_held(&self, path: &Path) -> bool {
        let is_field = matches!(path.0.last(), Some(Step::Field(_)));
        self.others().any(|other| {
            if is_field {
                other.fields.touches(path)
            } else {
                other.fields.contains(path)
            }
        })
    }

    /// Whether anyone else has any of `paths`, short of a subresource's manager.
    pub fn shares(&self, paths: &[Path]) -> bool {
        let rivals = self
            .entries
            .iter()
            .filter(|entry| entry.role == Role::Nobody || entry.is_rival());
        rivals
            .into_iter()
            .any(|entry| paths.iter().any(|path| entry.fields.touches(path)))
    }
}
