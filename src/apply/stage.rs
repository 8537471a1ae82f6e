//! The order of writes: what others need comes first, and what could refuse others comes last.

use crate::change::Subject;
use crate::normalize::facts::{CRD, NAMESPACE};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Stage {
    Foundations,
    Configuration,
    Workloads,
    Gatekeepers,
}

impl Stage {
    pub const ALL: [Self; 4] = [Self::Foundations, Self::Configuration, Self::Workloads, Self::Gatekeepers];

    pub fn of(subject: &Subject) -> Self {
        match subject.group_kind() {
            NAMESPACE | CRD | ("rbac.authorization.k8s.io", "ClusterRole") => Self::Foundations,
            ("rbac.authorization.k8s.io", _)
            | ("", "ServiceAccount" | "ConfigMap" | "Secret" | "ResourceQuota" | "LimitRange") => {
                Self::Configuration
            }
            (_, kind) if kind.ends_with("Class") => Self::Configuration,
            ("admissionregistration.k8s.io" | "apiregistration.k8s.io", _) => Self::Gatekeepers,
            _ => Self::Workloads,
        }
    }
}

/// Within a stage, what goes in a second wave because the server checks that its referent exists.
pub fn follows_its_stage(subject: &Subject) -> bool {
    // A binding's role is looked up for a user who may not escalate; a token Secret without its account is deleted.
    matches!(
        subject.group_kind(),
        ("rbac.authorization.k8s.io", "RoleBinding" | "ClusterRoleBinding") | ("", "Secret")
    )
}

/// Sorts first what is deleted first. Custom resources go before the operator that must release their finalizers.
pub fn deletion_order(subject: &Subject) -> impl Ord + use<> {
    let is_custom = subject.group.contains('.') && !subject.group.ends_with(".k8s.io");
    std::cmp::Reverse((Stage::of(subject), is_custom))
}
