//! Finds the objects that a manifest refers to, by the API conventions: a field `fooName`, or
//! a field `foo` or `fooRef` with a `name` and perhaps a `kind`.

use serde_json::Value;

use crate::change::Subject;

/// Whether `object`, which is called `subject`, refers to `target`.
pub fn refers_to(subject: &Subject, object: &Value, target: &Subject) -> bool {
    let mut fields = object
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(field, _)| *field != "metadata");
    fields.any(|(field, value)| has_reference(field, value, subject.namespace.as_deref(), target))
}

fn has_reference(field: &str, value: &Value, namespace: Option<&str>, target: &Subject) -> bool {
    // `claimName` is for a PersistentVolumeClaim, and `issuerRef` for a ClusterIssuer too.
    let is_kind =
        |noun: &str| !noun.is_empty() && target.kind.to_lowercase().ends_with(&noun.to_lowercase());
    let is_in = |namespace: Option<&str>| {
        target.namespace.is_none() || target.namespace.as_deref() == namespace
    };
    match value {
        Value::String(name) => {
            *name == target.name
                && field.strip_suffix("Name").is_some_and(is_kind)
                && is_in(namespace)
        }
        Value::Array(items) => {
            let singular = field.strip_suffix('s').unwrap_or(field);
            items
                .iter()
                .any(|item| has_reference(singular, item, namespace, target))
        }
        Value::Object(fields) => {
            let noun = field.trim_end_matches("Ref").trim_end_matches("Key");
            let has_its_kind = value["kind"]
                .as_str()
                .map_or(is_kind(noun), |kind| kind == target.kind);
            (value["name"] == *target.name
                && has_its_kind
                && is_in(value["namespace"].as_str().or(namespace)))
                || fields
                    .iter()
                    .any(|(field, value)| has_reference(field, value, namespace, target))
        }
        _ => false,
    }
}
