//! Decides which steps of a run lift a refusal. No I/O, and no message is searched: each
//! rule compares typed fields of the objects that stand behind the refusal.

use std::collections::HashMap;

use serde_json::Value;

use super::admission::{Admission, Cause};
use super::limit_range::{gives_defaults, violates};
use super::references::refers_to;
use crate::apply::plan::quota;
use crate::apply::plan::transition::Transition;
use crate::change::{Action, Subject};
use crate::cluster::Denial;
use crate::normalize::facts::{self, NAMESPACE, POD};
use crate::normalize::{Path, metadata};

/// For each step of `run` whose `causes` are all lifted, the steps that it must follow.
pub fn order(
    run: &[Transition<'_>],
    causes: &[Vec<Cause>],
    admission: &Admission,
) -> HashMap<Subject, Vec<Subject>> {
    let mut order = HashMap::new();
    // A step that is deferred may lift the next refusal. Two that wait for each other are
    // never reached.
    loop {
        let (mut possible, mut refused) = (Vec::new(), Vec::new());
        for (step, causes) in run.iter().zip(causes) {
            if order.contains_key(&step.record.subject)
                || (causes.is_empty() && step.record.action.is_drift() && !step.record.is_blocked())
            {
                possible.push(step);
            } else if !causes.is_empty() {
                refused.push((step, causes));
            }
        }
        let count = order.len();
        for (step, causes) in refused {
            let lifters = causes
                .iter()
                .map(|cause| lifters(step, cause, run, &possible, admission));
            if let Some(after) = lifters.collect::<Option<Vec<_>>>() {
                let mut after = after.concat();
                after.dedup();
                order.insert(step.record.subject.clone(), after);
            }
        }
        if order.len() == count {
            return order;
        }
    }
}

fn lifters(
    refused: &Transition<'_>,
    cause: &Cause,
    run: &[Transition<'_>],
    possible: &[&Transition<'_>],
    admission: &Admission,
) -> Option<Vec<Subject>> {
    let lift = |candidates: &[&Transition<'_>]| {
        let found = match cause {
            Cause::Denied(Denial::OverQuota) => {
                quota::making_room(admission.quotas(), refused, run, candidates)
            }
            _ => candidates
                .iter()
                .copied()
                .filter(|other| lifts(other, refused, cause, admission))
                .collect(),
        };
        (!found.is_empty()).then(|| {
            found
                .iter()
                .map(|step| step.record.subject.clone())
                .collect()
        })
    };
    // Nothing is pruned ahead of its turn if writes will do.
    let writes = Vec::from_iter(possible.iter().copied().filter(|step| !step.is_deletion()));
    lift(&writes).or_else(|| lift(possible))
}

fn lifts(
    other: &Transition<'_>,
    refused: &Transition<'_>,
    cause: &Cause,
    admission: &Admission,
) -> bool {
    let (subject, object) = (&refused.record.subject, refused.after());
    let theirs = &other.record.subject;
    let denial = match cause {
        Cause::HeldBy(holder, values) => {
            return theirs == holder
                && !allocated(holder, other.after())
                    .iter()
                    .any(|kept| values.contains(kept));
        }
        Cause::Denied(denial) => denial,
    };
    let is_its_limit_range =
        theirs.group_kind() == ("", "LimitRange") && theirs.namespace == subject.namespace;
    let is_its_namespace =
        theirs.group_kind() == NAMESPACE && subject.namespace.as_ref() == Some(&theirs.name);
    let is_created_for_it =
        || other.record.action == Action::Create && refers_to(subject, object, theirs);
    match denial {
        Denial::Invalid | Denial::Other if is_its_limit_range => {
            violates(other.before(), object) && !violates(other.after(), object)
        }
        Denial::UnstatedResources => {
            is_its_limit_range && gives_defaults(other.after()) && other.changes("spec")
        }
        Denial::PodSecurity => {
            is_its_namespace && !other.is_deletion() && relaxes_pod_security(other)
        }
        Denial::Webhook(_)
            if refused.is_deletion() && other.is_deletion() && is_used_by(refused, other) =>
        {
            true
        }
        Denial::Webhook(_) if is_created_for_it() => true,
        Denial::Policy { .. } | Denial::Webhook(_) | Denial::SilentWebhook(_)
            if is_its_namespace =>
        {
            admission.stops_matching(denial, other)
        }
        Denial::Policy { .. } | Denial::Webhook(_) | Denial::SilentWebhook(_) => {
            admission.is_changed_by(denial, subject, other)
        }
        // These are all that the server's own admission looks up.
        Denial::Other => match (subject.kind.as_str(), theirs.kind.as_str()) {
            ("Pod", "ServiceAccount" | "PriorityClass" | "RuntimeClass") => {
                subject.group_kind() == POD && is_created_for_it()
            }
            ("RoleBinding" | "ClusterRoleBinding", "Role" | "ClusterRole") => is_created_for_it(),
            ("PersistentVolumeClaim", "StorageClass") => {
                refused.before()["spec"]["storageClassName"] == *theirs.name
                    && turns_on(other, "allowVolumeExpansion")
            }
            ("PriorityClass", "PriorityClass") => {
                turns_on(refused, "globalDefault")
                    && other.before()["globalDefault"] == true
                    && other.after()["globalDefault"] != true
            }
            _ => false,
        },
        Denial::Invalid | Denial::OverQuota => false,
    }
}

fn turns_on(step: &Transition<'_>, field: &str) -> bool {
    step.before()[field] != true && step.after()[field] == true
}

/// Whether `other` refers to the object of `step`, lives in it, or is a resource of it.
fn is_used_by(step: &Transition<'_>, other: &Transition<'_>) -> bool {
    let (subject, user) = (&step.record.subject, &other.record.subject);
    let spec = &step.before()["spec"];
    match subject.group_kind() {
        NAMESPACE => user.namespace.as_ref() == Some(&subject.name),
        facts::CRD => spec["group"] == *user.group && spec["names"]["kind"] == *user.kind,
        _ => refers_to(user, other.before(), subject),
    }
}

fn relaxes_pod_security(namespace: &Transition<'_>) -> bool {
    let [before, after] = [namespace.before(), namespace.after()].map(|object| {
        let level = metadata::label(object, "pod-security.kubernetes.io/enforce");
        let strictness = ["baseline", "restricted"]
            .iter()
            .position(|known| Some(*known) == level);
        (
            strictness,
            metadata::label(object, "pod-security.kubernetes.io/enforce-version"),
        )
    });
    after.0 < before.0 || (after.0 == before.0 && after.1 != before.1)
}

/// The node ports or cluster IPs at `path`, which is one of `facts::allocations`.
pub fn allocated_at(path: &Path, service: &Value) -> Vec<Value> {
    match path.get(service) {
        Some(Value::Array(addresses)) => addresses.clone(),
        value => Vec::from_iter(value.cloned()),
    }
}

/// Every node port and cluster IP of `object`. The server drops those that a Service's type
/// has no use for.
pub fn allocated(subject: &Subject, object: &Value) -> Vec<Value> {
    let paths = facts::allocations(subject, object);
    let mut values = Vec::from_iter(paths.iter().flat_map(|path| allocated_at(path, object)));
    values.retain(|value| match object["spec"]["type"].as_str() {
        Some("NodePort" | "LoadBalancer") => true,
        Some("ExternalName") => false,
        _ => value.is_string(),
    });
    values
}

#[cfg(test)]
mod tests;
