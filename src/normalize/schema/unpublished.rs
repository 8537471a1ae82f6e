//! What is true of built-in types and missing from their published schemas.
//! Paths are in <https://github.com/kubernetes/kubernetes>.

use serde_json::{Value, json};

/// Defaults inside atomic values that OpenAPI omits. Knowing them only spares a dry run.
/// Each is in the `defaults.go` of its group under pkg/apis.
pub(super) fn default(type_name: &str, field: &str) -> Option<Value> {
    Some(match (type_name.strip_prefix("io.k8s.api.")?, field) {
        ("core.v1.ObjectFieldSelector" | "core.v1.PersistentVolumeClaim", "apiVersion") => {
            json!("v1")
        }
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

/// A round trip through autoscaling/v1 moves the CPU metric last:
/// https://issues.k8s.io/74099
pub(super) fn is_unordered(type_name: &str, field: &str) -> bool {
    (type_name, field)
        == (
            "io.k8s.api.autoscaling.v2.HorizontalPodAutoscalerSpec",
            "metrics",
        )
}
