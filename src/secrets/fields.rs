//! The fields that are secret by where they are: a Secret's own, those of a Secret that
//! lies inside another object, and checksums.

use serde::Deserialize;
use serde_json::Value;

use crate::normalize::{Finder, Path, Step, decode_bytes};

/// Whether `value` is a whole Secret, as opposed to a reference to one.
pub(super) fn is_secret_object(value: &Value) -> bool {
    value["kind"] == "Secret"
        && ["data", "stringData", "metadata"]
            .iter()
            .any(|field| value[field].is_object())
}

/// Whether what lies at `steps` within a Secret is secret. Tools copy its data into its
/// annotations.
pub(super) fn is_secret_field(steps: &[&str]) -> bool {
    matches!(
        steps,
        ["data" | "stringData", ..] | ["metadata", "annotations", ..]
    )
}

/// Every Secret that `value` is or holds, also as YAML or JSON text, such as a
/// last-applied annotation.
pub fn secrets_in(value: &Value) -> Vec<Value> {
    let mut found = Vec::new();
    collect_secrets(value, &mut found);
    found
}

fn collect_secrets(value: &Value, found: &mut Vec<Value>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect_secrets(item, found)),
        Value::String(text) if text.contains("Secret") && text.contains("kind") => {
            let documents = serde_yaml::Deserializer::from_str(text)
                .map_while(|document| Value::deserialize(document).ok());
            documents
                .filter(|document| !document.is_string())
                .for_each(|document| collect_secrets(&document, found));
        }
        Value::Object(fields) => {
            if is_secret_object(value) {
                found.push(value.clone());
            }
            let children = fields.iter().filter(|(name, _)| *name != "managedFields");
            children.for_each(|(_, child)| collect_secrets(child, found));
        }
        _ => {}
    }
}

/// The decoded values of a Secret's `data` and `stringData`.
pub fn values_of(secret: &Value) -> Vec<Vec<u8>> {
    let texts = |field: &str| {
        secret[field]
            .as_object()
            .into_iter()
            .flat_map(|map| map.values())
            .filter_map(Value::as_str)
    };
    let decoded = texts("data").map(|text| decode_bytes(text).unwrap_or_else(|| text.into()));
    decoded.chain(texts("stringData").map(Vec::from)).collect()
}

/// Whether the field at `path` in `object` is, or is part of, a secret of the object's
/// own.
pub fn is_secret_at<'v>(finder: &Finder<'v>, object: &'v Value, path: &Path) -> bool {
    let names: Vec<&str> = path
        .0
        .iter()
        .map(|step| {
            if let Step::Field(name) = step {
                name.as_str()
            } else {
                ""
            }
        })
        .collect();
    let mut parent = object;
    for (depth, step) in path.0.iter().enumerate() {
        let rest = names.get(depth..).unwrap_or_default();
        if is_secret_object(parent) && (is_secret_field(rest) || rest == ["metadata"]) {
            return true;
        }
        match finder.child(step, parent) {
            Some(child) => parent = child,
            None => return false,
        }
    }
    matches!(names[..], [.., "annotations", key] if is_checksum(key))
}

/// Charts put the hash of a Secret into such an annotation, to restart a workload when
/// it changes.
pub(super) fn is_checksum(annotation: &str) -> bool {
    annotation.contains("checksum")
        || (annotation.contains("secret") && annotation.contains("hash"))
}

/// Whether the string `scalar` has a Secret's manifest in it. A template of one may not
/// parse.
pub(super) fn holds_a_secret_manifest(scalar: &Value, text: &str) -> bool {
    let has_line = |start: &str| {
        text.lines()
            .any(|line| line.trim_start().starts_with(start))
    };
    let is_template = || has_line("kind: Secret") && (has_line("data:") || has_line("stringData:"));
    text.contains("Secret") && (is_template() || !secrets_in(scalar).is_empty())
}

/// Whether `value` is text that holds a Secret's manifest.
pub fn holds_a_secret(value: &Value) -> bool {
    value
        .as_str()
        .is_some_and(|text| holds_a_secret_manifest(value, text))
}

/// Puts `stand_in` in place of every value in `value` that is secret by where it is.
pub fn replace_secrets(value: &mut Value, stand_in: &Value) {
    if holds_a_secret(value) {
        *value = stand_in.clone();
    }
    let is_secret = is_secret_object(value);
    for place in ["/data", "/stringData", "/metadata/annotations"] {
        let entries = value
            .pointer_mut(place)
            .and_then(Value::as_object_mut)
            .into_iter()
            .flatten();
        let secret = entries
            .filter(|(key, _)| is_secret || (place.ends_with("annotations") && is_checksum(key)));
        secret.for_each(|(_, entry)| *entry = stand_in.clone());
    }
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| replace_secrets(item, stand_in)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| replace_secrets(field, stand_in)),
        _ => {}
    }
}
