//! The resources of other providers that a `moved` block can turn into a `tfsafe_manifest`.

use serde_json::Value;

use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::object_id::ObjectId;
use crate::terraform::provider::private::Instance;

/// The typed resources of the kubernetes provider by their API version. A type's name is its kind
/// in snake case, perhaps with a version at the end.
#[rustfmt::skip]
const TYPED: [(&str, &[&str]); 14] = [
    ("v1", &["ConfigMap", "Endpoints", "LimitRange", "Namespace", "PersistentVolume", "PersistentVolumeClaim", "Pod", "ReplicationController", "ResourceQuota", "Secret", "Service", "ServiceAccount"]),
    ("admissionregistration.k8s.io/v1", &["MutatingWebhookConfiguration", "ValidatingAdmissionPolicy", "ValidatingWebhookConfiguration"]),
    ("apiregistration.k8s.io/v1", &["APIService"]),
    ("apps/v1", &["DaemonSet", "Deployment", "StatefulSet"]),
    ("autoscaling/v2", &["HorizontalPodAutoscaler"]),
    ("batch/v1", &["CronJob", "Job"]),
    ("certificates.k8s.io/v1", &["CertificateSigningRequest"]),
    ("discovery.k8s.io/v1", &["EndpointSlice"]),
    ("networking.k8s.io/v1", &["Ingress", "IngressClass", "NetworkPolicy"]),
    ("node.k8s.io/v1", &["RuntimeClass"]),
    ("policy/v1", &["PodDisruptionBudget"]),
    ("rbac.authorization.k8s.io/v1", &["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"]),
    ("scheduling.k8s.io/v1", &["PriorityClass"]),
    ("storage.k8s.io/v1", &["CSIDriver", "StorageClass"]),
];

/// What is taken from the old state.
pub struct Source {
    id: Option<ObjectId>,
    /// The names under which the old provider wrote.
    managers: Vec<String>,
    is_apply_only: bool,
}

impl Source {
    /// Reads the state of a resource, if its type is one of these.
    pub fn of(type_name: &str, state: &Value) -> Option<Self> {
        let manager = |named: &Value, default: &str| {
            named
                .as_str()
                .filter(|name| !name.is_empty())
                .unwrap_or(default)
                .to_owned()
        };
        // A provider that names no manager goes by its user agent.
        let mut managers = vec![
            "HashiCorp".into(),
            "terraform-provider-kubernetes".into(),
            "terraform-provider-kubectl".into(),
        ];
        let id = match type_name {
            "kubernetes_manifest" => {
                managers.push(manager(&state["field_manager"][0]["name"], "Terraform"));
                ObjectId::of(&state["object"]["value"])
                    .or_else(|| ObjectId::of(&state["manifest"]["value"]))
            }
            "kubectl_manifest" => {
                managers.extend(
                    (state["server_side_apply"] == true)
                        .then(|| manager(&state["field_manager"], "kubectl")),
                );
                match ["api_version", "kind", "namespace", "name"].map(|key| state[key].as_str()) {
                    [Some(api_version), Some(kind), namespace, Some(name)] => {
                        Some(ObjectId::new(api_version, kind, namespace, name))
                    }
                    _ => None,
                }
            }
            _ => {
                let (api_version, kind) = kind_of(type_name)?;
                let metadata = &state["metadata"][0];
                metadata["name"].as_str().map(|name| {
                    ObjectId::new(api_version, kind, metadata["namespace"].as_str(), name)
                })
            }
        };
        Some(Self {
            id,
            managers,
            is_apply_only: state["apply_only"] == true,
        })
    }

    /// The id by which the object is imported.
    pub fn id(&self) -> Result<String, Failure> {
        self.id.as_ref().map(ToString::to_string).ok_or_else(|| {
            Failure::new(
                "The old resource's state names no object",
                "Import the object instead.",
            )
        })
    }

    /// `instance` with what its first apply must know.
    pub fn hand_over(self, mut instance: Instance) -> Instance {
        instance.private.former_managers = self.managers;
        instance.private.was_apply_only = self.is_apply_only;
        instance
    }
}

fn kind_of(type_name: &str) -> Option<(&'static str, &'static str)> {
    let words = type_name.strip_prefix("kubernetes_")?;
    let words = ["_v1", "_v2", "_v2beta2"]
        .iter()
        .find_map(|version| words.strip_suffix(version))
        .unwrap_or(words)
        .replace('_', "");
    TYPED.iter().find_map(|(api_version, kinds)| {
        Some((
            *api_version,
            *kinds
                .iter()
                .find(|kind| kind.eq_ignore_ascii_case(&words))?,
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_that_holds_a_whole_object_names_its_kind() {
        assert_eq!(
            kind_of("kubernetes_daemonset"),
            Some(("apps/v1", "DaemonSet"))
        );
        assert_eq!(
            kind_of("kubernetes_csi_driver_v1"),
            Some(("storage.k8s.io/v1", "CSIDriver"))
        );
        for part_of_one in [
            "kubernetes_config_map_v1_data",
            "kubernetes_default_service_account",
            "kubernetes_labels",
            "aws_secret",
        ] {
            assert_eq!(kind_of(part_of_one), None);
        }
    }
}
