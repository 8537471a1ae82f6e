//! The labels that make an object a member of a set, or its parent.

use serde_json::Value;

use crate::normalize::{FieldSet, Path, metadata};

/// On a member, the id of its set.
pub const PART_OF: &str = "applyset.kubernetes.io/part-of";
/// On a parent, the id of its set.
pub const ID: &str = "applyset.kubernetes.io/id";

/// The path of the label that makes a member.
pub fn path() -> Path {
    Path::fields(&["metadata", "labels", PART_OF])
}

/// The id of the set that `object` is labelled as a member of.
pub fn set_of(object: &Value) -> Option<&str> {
    metadata::label(object, PART_OF)
}

/// Whether `manager` put the label there. Controllers copy labels, as from a Service to
/// its Endpoints.
pub fn is_applied_by(live: &Value, manager: &str) -> bool {
    let mut entries = live["metadata"]["managedFields"]
        .as_array()
        .into_iter()
        .flatten();
    entries.any(|entry| {
        entry["manager"] == manager && FieldSet::parse(&entry["fieldsV1"]).touches(&path())
    })
}
