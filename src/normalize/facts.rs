//! Everything that tfsafe knows about single kinds and that no schema says. Each fact names its source;
//! paths are in <https://github.com/kubernetes/kubernetes>.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::{Path, Schema, Step};
use crate::change::Subject;

pub type GroupKind = (&'static str, &'static str);

pub const NAMESPACE: GroupKind = ("", "Namespace");
pub const CRD: GroupKind = ("apiextensions.k8s.io", "CustomResourceDefinition");
pub const SECRET: GroupKind = ("", "Secret");
const SERVICE: GroupKind = ("", "Service");

/// Rewrites a manifest into what the server makes of it on a create, where an update would not.
pub fn complete(subject: &Subject, object: &mut Value) {
    match subject.group_kind() {
        // `stringData` is write-only, so a key removed from it would stay: pkg/apis/core/v1/conversion.go
        SECRET => {
            let texts =
                object.as_object_mut().and_then(|fields| fields.remove("stringData")).unwrap_or_default();
            for (key, text) in texts.as_object().into_iter().flatten() {
                let encoded = BASE64_STANDARD.encode(text.as_str().unwrap_or_default());
                Path::fields(&["data", key]).set(object, Some(encoded.into()));
            }
        }
        // A controller overwrites `rules`: pkg/controller/clusterroleaggregation
        ("rbac.authorization.k8s.io", "ClusterRole") if object.get("aggregationRule").is_some() => {
            Path::fields(&["rules"]).remove(object);
        }
        // Defaulted once, so egress rules added later would not be enforced: pkg/apis/networking/v1/defaults.go
        ("networking.k8s.io", "NetworkPolicy") => {
            let has = |list: &str| object["spec"][list].get(0).is_some();
            if object["spec"].is_object() && !has("policyTypes") {
                let types = if has("egress") { json!(["Ingress", "Egress"]) } else { json!(["Ingress"]) };
                Path::fields(&["spec", "policyTypes"]).set(object, Some(types));
            }
        }
        // Blank asks the binder to choose, which it does once: pkg/controller/volume/persistentvolume
        ("", "PersistentVolumeClaim") if object["spec"]["volumeName"] == "" => {
            Path::fields(&["spec", "volumeName"]).remove(object);
        }
        // The same for the scheduler: pkg/registry/core/pod/storage
        ("", "Pod") if object["spec"]["nodeName"] == "" => Path::fields(&["spec", "nodeName"]).remove(object),
        _ => {}
    }
    for path in allocations(subject, object) {
        if path.get(object).is_some_and(|value| *value == "" || *value == 0 || *value == json!([])) {
            path.remove(object);
        }
    }
}

/// Where `complete` moves what is declared at `path`, if it moves it.
pub fn folded(subject: &Subject, path: &Path) -> Option<Path> {
    let rest =
        path.0.strip_prefix(&[Step::field("stringData")]).filter(|_| subject.group_kind() == SECRET)?;
    Some(Path([&[Step::field("data")], rest].concat()))
}

/// Whether a key is one that no Secret may have, and so probably a value that a typo moved, as in `{a:b}`:
/// `IsConfigMapKey` in apimachinery/pkg/util/validation
pub(super) fn is_stray_secret(subject: &Subject, parent: &Path, key: &str) -> bool {
    subject.group_kind() == SECRET
        && matches!(&parent.0[..], [Step::Field(name)] if name == "data" || name == "stringData")
        && !key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'))
}

/// The fields of `object` that hold an address or port which the server hands out. It keeps one for as long as
/// a manifest asks for none, and gives none out twice: pkg/registry/core/service/storage/alloc.go
pub fn allocations(subject: &Subject, object: &Value) -> Vec<Path> {
    if subject.group_kind() != SERVICE {
        return Vec::new();
    }
    let ports = 0..object["spec"]["ports"].as_array().map_or(0, Vec::len);
    let node_ports = ports
        .map(|index| Path::fields(&["spec", "ports"]).join(Step::Index(index)).join(Step::field("nodePort")));
    let others = ["clusterIP", "clusterIPs", "healthCheckNodePort"].map(|name| Path::fields(&["spec", name]));
    let is_allocated =
        |path: &Path| path.get(object).is_some_and(|value| value != "None" && value[0] != "None");
    node_ports.chain(others).filter(is_allocated).collect()
}

/// Whether the server handed out, or would, the value at `path`.
pub fn is_allocated(subject: &Subject, object: &Value, path: &Path) -> bool {
    allocations(subject, object).iter().any(|allocation| allocation.0.last() == path.0.last())
}

/// Undeclared live fields that void what is declared, although the server accepts the two together.
pub fn contradictions(subject: &Subject, declared: &Value, live: &Value, schema: Schema<'_>) -> Vec<Path> {
    let mut found = Vec::new();
    // No address was asked for, so any will do, but `None` is not one: https://issues.k8s.io/129890
    let (wanted, spec) = (&declared["spec"], &live["spec"]);
    let says_nothing = wanted.is_object() && wanted["clusterIP"].is_null() && wanted["clusterIPs"].is_null();
    if subject.group_kind() == SERVICE && spec["clusterIP"] == "None" && says_nothing {
        found.push(Path::fields(&["spec", "clusterIP"]));
    }
    if schema.is_built_in() {
        overridden_blank_variables(
            wanted,
            spec,
            schema.field("spec"),
            &mut Path::fields(&["spec"]),
            &mut found,
        );
    }
    found
}

/// `valueFrom` is refused beside any `value` but "": `validateEnvVarValueFrom` in pkg/apis/core/validation
fn overridden_blank_variables(
    declared: &Value,
    live: &Value,
    schema: Schema<'_>,
    path: &mut Path,
    found: &mut Vec<Path>,
) {
    if declared["value"] == "" && declared["valueFrom"].is_null() && live["valueFrom"].is_object() {
        found.push(path.join(Step::field("valueFrom")));
    }
    for (step, schema, child) in
        schema.children(declared).filter(|(_, schema, child)| !schema.is_atomic(child))
    {
        if let Some(live) = step.get(live) {
            path.0.push(step);
            overridden_blank_variables(child, live, schema, path, found);
            path.0.pop();
        }
    }
}

/// Whether the value at `path` may not be shown. Tools copy a Secret's data into its annotations.
pub fn is_secret(subject: &Subject, path: &Path) -> bool {
    let public = [&["type"][..], &["immutable"], &["metadata", "labels"], &["metadata", "finalizers"]];
    subject.group_kind() == SECRET && !public.iter().any(|field| path.is_within(&Path::fields(field)))
}

/// Whether deleting the object also deletes data or other objects.
pub fn holds_data(subject: &Subject) -> bool {
    matches!(subject.group_kind(), NAMESPACE | CRD | ("", "PersistentVolume" | "PersistentVolumeClaim"))
}

/// Defaults inside atomic values that OpenAPI omits. Knowing them only spares a dry run.
/// Each is in the `defaults.go` of its group under pkg/apis.
pub(super) fn unpublished_default(type_name: &str, field: &str) -> Option<Value> {
    Some(match (type_name.strip_prefix("io.k8s.api.")?, field) {
        ("core.v1.ObjectFieldSelector" | "core.v1.PersistentVolumeClaim", "apiVersion") => json!("v1"),
        ("core.v1.ResourceFieldSelector", "divisor") => json!("0"),
        ("core.v1.PersistentVolumeClaim", "kind") => json!("PersistentVolumeClaim"),
        ("core.v1.PersistentVolumeClaim", "status") => json!({"phase": "Pending"}),
        ("core.v1.PersistentVolumeClaimSpec", "volumeMode") => json!("Filesystem"),
        ("rbac.v1.Subject" | "rbac.v1.RoleRef", "apiGroup") => json!("rbac.authorization.k8s.io"),
        (
            "admissionregistration.v1.RuleWithOperations"
            | "admissionregistration.v1.NamedRuleWithOperations",
            "scope",
        ) => json!("*"),
        ("networking.v1.NetworkPolicyPort", "protocol") => json!("TCP"),
        _ => return None,
    })
}

/// A round trip through autoscaling/v1 moves the CPU metric last: https://issues.k8s.io/74099
pub(super) fn is_unordered(type_name: &str, field: &str) -> bool {
    (type_name, field) == ("io.k8s.api.autoscaling.v2.HorizontalPodAutoscalerSpec", "metrics")
}
