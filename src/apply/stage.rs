//! The order of writes: what others need comes first, and what could refuse others
//! comes last.

use crate::change::Subject;
use crate::normalize::facts::{CRD, NAMESPACE, SECRET};

const RBAC: &str = "rbac.authorization.k8s.io";

/// A group of objects that are written at the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Stage {
    /// Namespaces, CRDs and cluster roles.
    Definitions,
    Configuration,
    /// A binding's role is looked up for a user who may not escalate, and a token
    /// Secret is deleted if its service account does not exist.
    BindingsAndSecrets,
    Workloads,
    /// Webhook configurations, admission policies and APIServices.
    Admission,
}

impl Stage {
    /// The stage in which `subject` is written.
    pub fn of(subject: &Subject) -> Self {
        match subject.group_kind() {
            NAMESPACE | CRD | (RBAC, "ClusterRole") => Self::Definitions,
            SECRET | (RBAC, "RoleBinding" | "ClusterRoleBinding") => Self::BindingsAndSecrets,
            (RBAC, _) | ("", "ServiceAccount" | "ConfigMap" | "ResourceQuota" | "LimitRange") => {
                Self::Configuration
            }
            (_, kind) if kind.ends_with("Class") => Self::Configuration,
            ("admissionregistration.k8s.io" | "apiregistration.k8s.io", _) => Self::Admission,
            _ => Self::Workloads,
        }
    }
}
