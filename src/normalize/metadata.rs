//! Reads the parts of `metadata` that every object has.

use serde_json::Value;

/// The object's name, or "" if it has none.
pub fn name(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}

/// The object's namespace, if it lives in one.
pub fn namespace(object: &Value) -> Option<&str> {
    object["metadata"]["namespace"].as_str()
}

/// The object's UID, or "" if it has none.
pub fn uid(object: &Value) -> &str {
    object["metadata"]["uid"].as_str().unwrap_or_default()
}

/// The object's `resourceVersion`, or "" if it has none.
pub fn resource_version(object: &Value) -> &str {
    object["metadata"]["resourceVersion"]
        .as_str()
        .unwrap_or_default()
}

/// The value of one label.
pub fn label<'v>(object: &'v Value, key: &str) -> Option<&'v str> {
    object["metadata"]["labels"][key].as_str()
}

/// The value of one annotation.
pub fn annotation<'v>(object: &'v Value, key: &str) -> Option<&'v str> {
    object["metadata"]["annotations"][key].as_str()
}

/// Whether the object has been asked to go, and finalizers or a grace period still hold
/// it.
pub fn is_being_deleted(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

/// The object's `ownerReferences`.
pub fn owners(object: &Value) -> &[Value] {
    object["metadata"]["ownerReferences"]
        .as_array()
        .map_or(&[], Vec::as_slice)
}

/// The namespace and the name of the release that Helm's annotations give the object to.
pub fn helm_release(object: &Value) -> Option<(&str, &str)> {
    annotation(object, "meta.helm.sh/release-namespace")
        .zip(annotation(object, "meta.helm.sh/release-name"))
}
