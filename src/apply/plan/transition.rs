//! What a run makes of one object, for reasoning about the run as a whole.

use std::borrow::Cow;

use serde_json::Value;

use crate::change::{Action, Record};

/// An object before and after a run. If the run leaves it alone, both are `None`.
pub struct Transition<'a> {
    pub record: &'a Record,
    pub before: Option<&'a Value>,
    pub after: Option<Cow<'a, Value>>,
}

impl<'a> Transition<'a> {
    /// The deletion of `live`, unless `record` spares it.
    pub fn deletion(record: &'a Record, live: &'a Value) -> Self {
        let before = (record.action == Action::Delete).then_some(live);
        Self {
            record,
            before,
            after: None,
        }
    }

    /// The object as it is, which is null if there is none.
    pub fn before(&self) -> &Value {
        self.before.unwrap_or(&Value::Null)
    }

    /// The object as it is to be, which is null if it is deleted.
    pub fn after(&self) -> &Value {
        self.after.as_deref().unwrap_or(&Value::Null)
    }

    /// Whether the top-level `field` changes.
    pub fn changes(&self, field: &str) -> bool {
        self.before()[field] != self.after()[field]
    }

    /// Whether the object is deleted for good.
    pub fn is_deletion(&self) -> bool {
        self.record.action == Action::Delete
    }
}
