//! The bodies of writes, each with what keeps it from overwriting a change that was not
//! seen.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::{Value, json};

use crate::change::Content;
use crate::normalize::Path;

/// What must be as it was read, for a write to go through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precondition {
    /// The whole object, by its `resourceVersion`.
    Version,
    /// All but `status`, for an object whose controller writes that faster than we can
    /// read and write.
    AllButStatus,
}

/// What a write of `status` changes in `metadata`.
const BOOKKEEPING: [&str; 3] = ["resourceVersion", "generation", "managedFields"];

const OWNERS: &str = "/metadata/managedFields";

impl Precondition {
    /// The precondition to use after a write against `before` met a 409, and the object
    /// was then read as `after`.
    pub fn after_conflict(before: &Value, after: &Value) -> Self {
        let is_same = |pointer: &String| before.pointer(pointer) == after.pointer(pointer);
        if guarded_parts(before, after).iter().all(is_same) {
            Self::AllButStatus
        } else {
            Self::Version
        }
    }
}

/// The JSON pointers of the top-level fields of two objects, with `metadata` taken
/// field by field.
fn parts(a: &Value, b: &Value) -> BTreeSet<String> {
    let keys = |parent: &'static str| {
        let maps = [a, b].map(|object| object.pointer(parent).and_then(Value::as_object));
        maps.into_iter()
            .flatten()
            .flat_map(|map| map.keys())
            .map(move |key| Content::pointer(parent, key))
    };
    keys("")
        .chain(keys("/metadata"))
        .filter(|pointer| pointer != "/metadata")
        .collect()
}

/// The parts that must not have changed under `Precondition::AllButStatus`.
fn guarded_parts(a: &Value, b: &Value) -> BTreeSet<String> {
    let mut guarded = parts(a, b);
    guarded.remove("/status");
    for name in BOOKKEEPING {
        guarded.remove(&format!("/metadata/{name}"));
    }
    guarded
}

/// The body of an apply onto `live`. Its UID keeps it from creating the object anew.
pub(super) fn apply_body(live: &Value, mut body: Value, precondition: Precondition) -> Value {
    let mut copy = |name| {
        let path = Path::fields(&["metadata", name]);
        path.set(&mut body, path.get(live).cloned());
    };
    copy("uid");
    if precondition == Precondition::Version {
        copy("resourceVersion");
    }
    body
}

/// The JSON patch that turns `live` into `target`.
pub(super) fn json_patch(live: &Value, target: &Value, precondition: Precondition) -> Value {
    let mut operations = Vec::new();
    match precondition {
        Precondition::Version => {
            let version = &live["metadata"]["resourceVersion"];
            operations
                .push(json!({"op": "add", "path": "/metadata/resourceVersion", "value": version}));
        }
        // The server takes an absent field for null.
        Precondition::AllButStatus => {
            operations.extend(
                guarded_parts(live, target)
                    .iter()
                    .map(|path| test(live, path)),
            );
            if target.pointer(OWNERS) != live.pointer(OWNERS) {
                operations.extend(owner_tests(live));
            }
        }
    }
    for path in parts(live, target) {
        match target.pointer(&path) {
            value if value == live.pointer(&path) => {}
            Some(value) => operations.push(json!({"op": "add", "path": path, "value": value})),
            // Removing what someone else has already removed would fail, and so hide
            // the conflict.
            None => operations.extend([
                json!({"op": "add", "path": path, "value": 0}),
                json!({"op": "remove", "path": path}),
            ]),
        }
    }
    operations.into()
}

fn test(live: &Value, path: &str) -> Value {
    json!({"op": "test", "path": path, "value": live.pointer(path)})
}

/// Operations that fail unless `managedFields` is as in `live`, but for what the entries of
/// `status` hold. They leave a mark at its end, so it must then be replaced.
fn owner_tests(live: &Value) -> Vec<Value> {
    let Some(entries) = live.pointer(OWNERS).and_then(Value::as_array) else {
        return vec![test(live, OWNERS)];
    };
    let mut operations = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let part = if entry["subresource"] == "status" {
            "/subresource"
        } else {
            ""
        };
        operations.push(test(live, &format!("{OWNERS}/{index}{part}")));
    }
    // No operation tests a list's length, but the place of a new last entry gives it away.
    operations.extend([
        json!({"op": "add", "path": format!("{OWNERS}/-"), "value": 0}),
        json!({"op": "test", "path": format!("{OWNERS}/{}", entries.len()), "value": 0}),
    ]);
    operations
}

/// The server reads an apply as YAML, which refuses or folds these characters unless
/// they are escaped.
pub(super) fn is_unsafe_in_yaml(c: char) -> bool {
    matches!(
        c,
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
    )
}

/// A `test` compares strings as they are spelled, and the server spells these
/// characters as escapes.
pub(super) fn is_escaped_by_go(c: char) -> bool {
    matches!(c, '<' | '>' | '&' | '\u{2028}' | '\u{2029}')
}

/// Spells as `\uXXXX` each character of a JSON text for which `needs_escape` holds.
pub(super) fn escape(json: Vec<u8>, needs_escape: fn(char) -> bool) -> Vec<u8> {
    let text = String::from_utf8_lossy(&json);
    if !text.contains(needs_escape) {
        return json;
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        let _ = if needs_escape(c) {
            write!(escaped, "\\u{:04x}", u32::from(c))
        } else {
            escaped.write_char(c)
        };
    }
    escaped.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_of_status_alone_loosens_the_precondition() {
        let object = |version, uid, label, spec, status| json!({"metadata": {"resourceVersion": version, "uid": uid, "labels": label}, "spec": spec, "status": status});
        let after = |other| Precondition::after_conflict(&object(1, 1, 1, 1, 1), &other);
        assert_eq!(after(object(2, 1, 1, 1, 2)), Precondition::AllButStatus);
        for other in [
            object(2, 2, 1, 1, 2),
            object(2, 1, 2, 1, 2),
            object(2, 1, 1, 2, 2),
        ] {
            assert_eq!(after(other), Precondition::Version);
        }
    }
}
