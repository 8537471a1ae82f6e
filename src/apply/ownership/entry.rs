//! One entry of `managedFields`. It is read in place: a `ManagedFieldsEntry` would copy
//! every field set of every live object.

use serde_json::Value;

use crate::change::Author;
use crate::normalize::{FieldSet, Path};

/// The server's name for whoever set the fields of an object that had no `managedFields`.
const BEFORE_FIRST_APPLY: &str = "before-first-apply";

/// Whose an entry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    OurApply,
    /// What our own JSON patch leaves behind, or what a former manager applied.
    OurUpdate,
    /// Stands for no one, and is dropped when we take over.
    Nobody,
    Other,
}

/// One manager, and the fields that it owns.
pub struct Entry {
    pub role: Role,
    pub manager: String,
    pub time: Option<String>,
    pub is_apply: bool,
    pub is_subresource: bool,
    pub is_same_version: bool,
    pub fields: FieldSet,
}

/// The entries of `object`, as the server sent them.
pub fn raw(object: &Value) -> &[Value] {
    object["metadata"]["managedFields"]
        .as_array()
        .map_or(&[], Vec::as_slice)
}

/// Whose the entry `raw` is.
pub fn role(raw: &Value, our_manager: &str) -> Role {
    match raw["manager"].as_str() {
        _ if !raw["subresource"].is_null() => Role::Other,
        Some(manager) if manager == our_manager && raw["operation"] == "Apply" => Role::OurApply,
        Some(manager) if manager == our_manager => Role::OurUpdate,
        Some(BEFORE_FIRST_APPLY) => Role::Nobody,
        _ => Role::Other,
    }
}

/// The entries of `object`, parsed.
pub fn read(object: &Value, our_manager: &str) -> Vec<Entry> {
    let entry = |raw: &Value| Entry {
        role: role(raw, our_manager),
        manager: raw["manager"].as_str().unwrap_or("unknown").into(),
        time: raw["time"].as_str().map(Into::into),
        is_apply: raw["operation"] == "Apply",
        is_subresource: !raw["subresource"].is_null(),
        is_same_version: raw["apiVersion"] == object["apiVersion"],
        fields: FieldSet::parse(&raw["fieldsV1"]),
    };
    raw(object).iter().map(entry).collect()
}

/// Whether `manager` wrote to the object between its states `before` and `now`. The server
/// records the time of a write only in seconds, so its fields and values are compared too.
pub fn was_written_since(before: &Value, now: &Value, manager: &str) -> bool {
    let ours = |object| {
        read(object, manager)
            .into_iter()
            .find(|entry| entry.role == Role::OurApply)
    };
    let (Some(old), Some(new)) = (ours(before), ours(now)) else {
        return false;
    };
    let has_changed = |path: &Path| {
        let value = path.get(now);
        !old.fields.touches(path)
            || (value != path.get(before) && !value.is_some_and(Value::is_object))
    };
    new.time > old.time || new.fields.leaves().iter().any(has_changed)
}

impl Entry {
    /// The manager, and the time of its latest write.
    pub fn author(&self) -> Author {
        Author {
            manager: self.manager.clone(),
            time: self.time.clone(),
        }
    }

    /// Whether the manager is `name`. A program that names none is called after its file, which
    /// may end in its version.
    pub fn is_managed_by(&self, name: &str) -> bool {
        self.manager
            .strip_prefix(name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with("_v"))
    }

    /// Another manager whose entry we may edit.
    pub fn is_rival(&self) -> bool {
        self.role == Role::Other && self.is_same_version && !self.is_subresource
    }

    /// Whether client-side `kubectl apply`, which writes `annotation`, made this entry.
    pub fn is_client_side(&self, annotation: &Path) -> bool {
        let wrote_it = !self.is_apply && self.fields.touches(annotation);
        self.role == Role::Other && (wrote_it || self.manager == "kubectl-client-side-apply")
    }
}
