//! The configuration that `-generate-config-out` writes for an object.

use serde_json::Value;

use crate::normalize::{FieldSet, Path, Step, strip_server_fields};
use crate::terraform::provider::dynamic::from_json;
use crate::terraform::provider::state::{State, list};

/// The controllers that come with Kubernetes.
const CONTROLLERS: [&str; 2] = ["kube-controller-manager", "kube-scheduler"];

/// `state` with a manifest of `live`, less what the server set and less a Secret's values.
pub fn arguments(mut state: State, live: &Value) -> State {
    let entries = live["metadata"]["managedFields"]
        .as_array()
        .into_iter()
        .flatten();
    let mut written = FieldSet::default();
    for entry in entries.filter(|entry| {
        entry["subresource"] != "status"
            && !CONTROLLERS.iter().any(|name| entry["manager"] == *name)
    }) {
        written.add(FieldSet::parse(&entry["fieldsV1"]));
    }
    let mut manifest = part(live, &written);
    strip_server_fields(&mut manifest, true);
    for identity in [
        &["apiVersion"][..],
        &["kind"],
        &["metadata", "name"],
        &["metadata", "namespace"],
    ]
    .map(Path::fields)
    {
        identity.set(&mut manifest, identity.get(live).cloned());
    }
    if live["kind"] == "Secret" {
        let secret = [
            Path::fields(&["data"]),
            Path::fields(&["metadata", "annotations"]),
        ];
        secret.iter().for_each(|path| path.remove(&mut manifest));
        state.set("ignore", list(secret));
    }
    let annotations = Path::fields(&["metadata", "annotations"]);
    if annotations
        .get(&manifest)
        .and_then(Value::as_object)
        .is_some_and(|entries| entries.is_empty())
    {
        annotations.remove(&mut manifest);
    }
    state.set("manifest", from_json(&manifest));
    state
}

/// What `fields` cover of `value`. A list is taken whole.
fn part(value: &Value, fields: &FieldSet) -> Value {
    match value {
        Value::Object(entries) if !fields.is_empty() => entries
            .iter()
            .filter_map(|(name, entry)| {
                Some((name, part(entry, fields.child(&Step::field(name))?)))
            })
            .collect(),
        _ => value.clone(),
    }
}
