//! What can be told of an object when the server will not preview a write, as for a read-only credential.

use serde_json::Value;

use super::Situation;
use crate::change::{Action, Record};
use crate::normalize::{Difference, Path, Schema, diff};

impl Situation<'_> {
    /// The verdict when the server will not give one: drift if something plainly differs, in sync if nothing
    /// could, and otherwise unknown.
    pub fn guess(&self) -> Record {
        // A dropped field of a struct may come back as a default; a dropped entry does not.
        let is_entry = |path: &Path| {
            let is_collection = |path: &Path| {
                self.schema().at(path).is_some_and(Schema::is_free_form)
                    || path.get(self.live).is_some_and(Value::is_array)
            };
            is_collection(&path.parent()) || is_collection(path)
        };
        let changes = self.expected_changes(is_entry);
        let is_certain = self.dropped().is_empty()
            && self.differences.iter().all(|it| self.is_dropped_zero(it))
            && !self.options.server_check;
        let mut record = self.record(match changes.is_empty() {
            false => Action::Update,
            true if is_certain => Action::Own,
            true => Action::Unknown,
        });
        self.describe(&mut record, changes, |_| false);
        record
    }

    /// The changes that can be told without the server, counting those dropped fields that `goes`.
    pub fn expected_changes(&self, goes: impl Fn(&Path) -> bool) -> Vec<Difference> {
        let live = self.content(self.live.clone());
        let mut rest = live.clone();
        self.dropped()
            .iter()
            .filter(|path| goes(path))
            .chain(self.unwanted())
            .for_each(|path| path.remove(&mut rest));
        let certain = self.differences.iter().filter(|it| it.is_certain()).cloned();
        certain.chain(diff(&rest, &live, self.schema())).collect()
    }
}
