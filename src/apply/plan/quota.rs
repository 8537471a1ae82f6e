//! Whether an object would fit a ResourceQuota once another is gone. A dry run cannot
//! say, since the old object still counts. Usage is worked out as in
//! pkg/quota/v1/evaluator/core of kubernetes/kubernetes.

use std::collections::HashMap;

use serde_json::Value;

use crate::normalize::{Quantity, metadata};

/// Amounts are in billionths.
const ONE: i128 = 1_000_000_000;

/// Whether the quota that refused a write with `message` would have room once `old` has
/// become `new`, which is null if `old` is deleted. The message reads `exceeded quota:
/// NAME, requested: A=1,B=2, used: A=1,B=2, limited: A=1,B=2`.
pub fn fits_after(message: &str, old: &Value, new: &Value) -> bool {
    let figures = |label: &str| -> Option<HashMap<&str, i128>> {
        let list = message.split_once(label)?.1.split(", ").next()?;
        let pairs = list.split(',').map(|pair| pair.split_once('='));
        pairs
            .map(|pair| Some((pair?.0, Quantity::parse(pair?.1)?.nanos()?)))
            .collect()
    };
    let (Some(requested), Some(used), Some(limited)) = (
        figures(", requested: "),
        figures(", used: "),
        figures(", limited: "),
    ) else {
        return false;
    };
    requested.iter().all(|(resource, amount)| {
        let freed = usage(old, resource).saturating_sub(usage(new, resource));
        let figures = used.get(resource).zip(limited.get(resource));
        figures.is_some_and(|(used, limit)| {
            used.saturating_add(*amount).saturating_sub(freed) <= *limit
        })
    })
}

/// The first of `quotas` that has no room for `new` even without `old`. The server
/// names only the first quota that is exceeded. A quota with scopes is left to the
/// server, which knows what they match.
pub fn first_exceeded<'q>(quotas: &'q [Value], new: &Value, old: &Value) -> Option<&'q str> {
    let is_exceeded = |quota: &&Value| {
        let is_scoped =
            !quota["spec"]["scopes"].is_null() || !quota["spec"]["scopeSelector"].is_null();
        let mut limits = quota["status"]["hard"].as_object().into_iter().flatten();
        !is_scoped
            && limits.any(|(resource, limit)| {
                let needed = usage(new, resource);
                let others =
                    amount(&quota["status"]["used"][resource]).saturating_sub(usage(old, resource));
                needed > 0 && others.saturating_add(needed) > amount(limit)
            })
    };
    quotas.iter().find(is_exceeded).map(metadata::name)
}

/// How much of `resource` the object is sure to use. What is not known counts as
/// nothing, so that no room is ever expected that will not come.
fn usage(object: &Value, resource: &str) -> i128 {
    let spec = &object["spec"];
    let kind = object["kind"].as_str().unwrap_or_default();
    let count = |is_counted: bool| if is_counted { ONE } else { 0 };
    let (class, resource) = match resource.split_once(".storageclass.storage.k8s.io/") {
        Some((class, rest)) => (Some(class), rest),
        None => (None, resource),
    };
    let is_finished = matches!(
        object["status"]["phase"].as_str(),
        Some("Succeeded" | "Failed")
    );
    match (kind, resource) {
        ("", _) => 0,
        _ if class.is_some_and(|class| spec["storageClassName"] != class) => 0,
        _ if resource.starts_with("count/") => {
            count(is_plural_of(&resource["count/".len()..], kind))
        }
        ("Pod", _) if is_finished => 0,
        ("Pod", "cpu" | "memory") => containers(spec, "requests", resource),
        ("Pod", _) if resource != "pods" => resource
            .split_once('.')
            .map_or(0, |(side, name)| containers(spec, side, name)),
        ("PersistentVolumeClaim", "requests.storage") => {
            amount(&spec["resources"]["requests"]["storage"])
        }
        ("Service", "services.loadbalancers") => count(spec["type"] == "LoadBalancer"),
        ("Service", "services.nodeports") => {
            let ports = spec["ports"].as_array().into_iter().flatten();
            ports
                .map(|port| count(spec["type"] == "NodePort" || !port["nodePort"].is_null()))
                .sum()
        }
        _ => count(is_plural_of(resource, kind)),
    }
}

/// Whether `resource`, such as `networkpolicies.networking.k8s.io`, counts objects of
/// `kind`.
fn is_plural_of(resource: &str, kind: &str) -> bool {
    let plural = resource.split('.').next().unwrap_or_default();
    let singular = kind.to_lowercase();
    let spellings = [
        format!("{singular}s"),
        format!("{singular}es"),
        format!("{}ies", singular.trim_end_matches('y')),
    ];
    !resource.starts_with("services.")
        && (plural == singular || spellings.iter().any(|spelling| spelling == plural))
}

/// A Pod uses what its containers use together, or what its largest init container does.
fn containers(pod: &Value, side: &str, name: &str) -> i128 {
    let amounts = |list: &str| {
        pod[list]
            .as_array()
            .into_iter()
            .flatten()
            .map(|container| amount(&container["resources"][side][name]))
    };
    amounts("containers")
        .fold(0, i128::saturating_add)
        .max(amounts("initContainers").max().unwrap_or(0))
}

fn amount(quantity: &Value) -> i128 {
    Quantity::of(quantity)
        .and_then(|quantity| quantity.nanos())
        .unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn claim(class: &str, size: &str) -> Value {
        json!({"kind": "PersistentVolumeClaim", "spec": {"storageClassName": class, "resources": {"requests": {"storage": size}}}})
    }

    #[test]
    fn only_what_the_old_object_uses_is_freed() {
        let container =
            json!({"resources": {"requests": {"cpu": "500m"}, "limits": {"memory": "1Gi"}}});
        let pod = |phase| json!({"kind": "Pod", "spec": {"containers": [container, container]}, "status": {"phase": phase}});
        let fast = "fast.storageclass.storage.k8s.io/requests.storage";
        for (freed, resource, [requested, used, limited], fits) in [
            (
                claim("slow", "3Gi"),
                "requests.storage",
                ["4Gi", "3Gi", "5Gi"],
                true,
            ),
            (
                claim("slow", "3Gi"),
                "requests.storage",
                ["4Gi", "5Gi", "5Gi"],
                false,
            ),
            (claim("fast", "3Gi"), fast, ["4Gi", "3Gi", "5Gi"], true),
            (claim("slow", "3Gi"), fast, ["4Gi", "3Gi", "5Gi"], false),
            (
                claim("slow", "3Gi"),
                "persistentvolumeclaims",
                ["1", "2", "2"],
                true,
            ),
            (
                claim("slow", "3Gi"),
                "persistentvolumeclaims",
                ["1", "3", "2"],
                false,
            ),
            (
                json!({"kind": "Job"}),
                "count/jobs.batch",
                ["1", "1", "1"],
                true,
            ),
            (
                json!({"kind": "Job"}),
                "count/secrets",
                ["1", "1", "1"],
                false,
            ),
            (
                json!({"kind": "Service"}),
                "services.loadbalancers",
                ["1", "1", "1"],
                false,
            ),
            (pod("Running"), "requests.cpu", ["1", "1", "1"], true),
            (
                pod("Running"),
                "limits.memory",
                ["3Gi", "2Gi", "2Gi"],
                false,
            ),
            (pod("Succeeded"), "pods", ["1", "1", "1"], false),
        ] {
            let message = format!(
                "exceeded quota: a, requested: {resource}={requested}, used: {resource}={used}, limited: {resource}={limited}"
            );
            assert_eq!(
                fits_after(&message, &freed, &Value::Null),
                fits,
                "{message}"
            );
        }
        let old = claim("slow", "3Gi");
        assert!(!fits_after("exceeded quota", &old, &Value::Null));
        let message = "exceeded quota: a, requested: requests.storage=2Gi, used: requests.storage=3Gi, limited: requests.storage=3Gi";
        assert!(
            fits_after(message, &old, &claim("slow", "1Gi"))
                && !fits_after(message, &old, &claim("slow", "2Gi"))
        );
    }

    #[test]
    fn a_quota_that_the_server_did_not_name_counts_too() {
        let quota = |name, hard| json!({"metadata": {"name": name}, "status": {"hard": {"requests.storage": hard}, "used": {"requests.storage": "3Gi"}}});
        let quotas = [quota("roomy", "5Gi"), quota("tight", "3Gi")];
        assert_eq!(
            first_exceeded(&quotas, &claim("a", "4Gi"), &claim("a", "3Gi")),
            Some("tight")
        );
        assert_eq!(
            first_exceeded(&quotas, &claim("a", "3Gi"), &claim("a", "3Gi")),
            None
        );
    }
}
