//! The arithmetic of ResourceQuotas. A dry run cannot say whether an object would fit once
//! another is gone, since that one still counts. Usage is worked out as in
//! pkg/quota/v1/evaluator/core of kubernetes/kubernetes.
//!
//! Where a default may change the usage, it is unknown. An object that comes then fits no
//! quota, and one that goes frees nothing, so that no room is expected that will not come.

use serde_json::Value;

use super::transition::Transition;
use crate::change::Subject;
use crate::normalize::Quantity;

/// Amounts are in billionths.
const ONE: i128 = 1_000_000_000;

/// Whether `quota` is sure to have room once `old` has been replaced by `new`.
pub fn fits(quota: &Value, old: &Value, new: &Value) -> bool {
    limits(quota).all(|(resource, hard)| {
        charge(quota, resource, new) == Some(0)
            || used(quota, resource).saturating_add(growth(quota, resource, old, new)) <= hard
    })
}

/// Those of `candidates` that `refused` has to follow, if with them every one of `quotas` has
/// room for all that `run` adds. Otherwise there are none.
pub fn making_room<'t, 'a>(
    quotas: impl Iterator<Item = (&'t Subject, &'t Value)>,
    refused: &Transition<'_>,
    run: &[Transition<'_>],
    candidates: &[&'t Transition<'a>],
) -> Vec<&'t Transition<'a>> {
    let namespace = &refused.record.subject.namespace;
    let is_beside = |step: &&Transition<'_>| step.record.subject.namespace == *namespace;
    let mut found = Vec::new();
    for (subject, quota) in quotas.filter(|(subject, _)| subject.namespace == *namespace) {
        let own_change = candidates
            .iter()
            .find(|step| step.record.subject == *subject);
        for (resource, mut hard) in limits(quota) {
            let growth =
                |step: &Transition<'_>| growth(quota, resource, step.before(), step.after());
            let added = run.iter().filter(is_beside).map(|step| growth(step).max(0));
            let mut needed = added.fold(used(quota, resource), i128::saturating_add);
            if growth(refused) <= 0 || needed <= hard {
                continue;
            }
            if let Some(change) = own_change {
                let new_hard =
                    amount(&change.after()["spec"]["hard"][resource]).unwrap_or(i128::MAX);
                found.extend((new_hard > hard).then_some(*change));
                hard = new_hard;
            }
            for step in candidates
                .iter()
                .copied()
                .filter(|step| is_beside(step) && growth(step) < 0)
            {
                if needed > hard && needed < i128::MAX {
                    needed += growth(step);
                    found.push(step);
                }
            }
            if needed > hard {
                return Vec::new();
            }
        }
    }
    found
}

fn limits(quota: &Value) -> impl Iterator<Item = (&str, i128)> {
    let limits = quota["status"]["hard"].as_object().into_iter().flatten();
    limits.map(|(resource, hard)| (resource.as_str(), amount(hard).unwrap_or(0)))
}

fn used(quota: &Value, resource: &str) -> i128 {
    amount(&quota["status"]["used"][resource]).unwrap_or(0)
}

/// By how much the usage of `resource` may grow when `old` becomes `new`.
fn growth(quota: &Value, resource: &str, old: &Value, new: &Value) -> i128 {
    match charge(quota, resource, new) {
        _ if old["kind"] == new["kind"] && old["spec"] == new["spec"] => 0,
        Some(needed) => needed.saturating_sub(charge(quota, resource, old).unwrap_or(0)),
        None => i128::MAX,
    }
}

/// How much of `resource` the quota counts for `object`, if that is known.
fn charge(quota: &Value, resource: &str, object: &Value) -> Option<i128> {
    let spec = &quota["spec"];
    let plain = entries(&spec["scopes"]).map(|scope| is_in_scope(object, scope, &Value::Null));
    let selected = entries(&spec["scopeSelector"]["matchExpressions"])
        .map(|term| is_in_scope(object, &term["scopeName"], term));
    let scopes = Vec::from_iter(plain.chain(selected));
    match usage(object, resource) {
        _ if scopes.contains(&Some(false)) => Some(0),
        Some(amount) if amount != 0 && scopes.contains(&None) => None,
        usage => usage,
    }
}

/// Whether `object` is in a quota's scope, if that is known. `term` may narrow it to classes.
fn is_in_scope(object: &Value, scope: &Value, term: &Value) -> Option<bool> {
    let spec = &object["spec"];
    let has_class = |class: &Value| {
        let is_listed = entries(&term["values"]).any(|value| value == class);
        match term["operator"].as_str() {
            Some("In") => is_listed,
            Some("NotIn") => !is_listed,
            Some("DoesNotExist") => class.is_null(),
            _ => !class.is_null(),
        }
    };
    let states_resources = || {
        let users = entries(&spec["containers"])
            .chain(entries(&spec["initContainers"]))
            .chain([spec]);
        let mut sides =
            users.flat_map(|user| [&user["resources"]["requests"], &user["resources"]["limits"]]);
        sides.any(|side| amount(&side["cpu"]).max(amount(&side["memory"])) > Some(0))
    };
    match (object["kind"].as_str(), scope.as_str()?) {
        (Some("PersistentVolumeClaim"), "VolumeAttributesClass") => {
            Some(has_class(&spec["volumeAttributesClassName"]))
        }
        (Some("Pod"), "Terminating") => Some(spec["activeDeadlineSeconds"].is_number()),
        (Some("Pod"), "NotTerminating") => Some(spec["activeDeadlineSeconds"].is_null()),
        (Some("Pod"), "BestEffort") => Some(!states_resources()),
        (Some("Pod"), "NotBestEffort") => Some(states_resources()),
        // A new Pod with no class may get the default one.
        (Some("Pod"), "PriorityClass")
            if spec["priorityClassName"].is_string() || spec["priority"].is_number() =>
        {
            Some(has_class(&spec["priorityClassName"]))
        }
        (Some("Pod"), "CrossNamespacePodAffinity") if spec["affinity"].is_null() => Some(false),
        (Some("Pod"), scope) if scope != "VolumeAttributesClass" => None,
        _ => Some(false),
    }
}

/// How much of `resource` the object uses, if that is known.
fn usage(object: &Value, resource: &str) -> Option<i128> {
    let spec = &object["spec"];
    let kind = object["kind"].as_str().unwrap_or_default();
    let count = |is_counted: bool| Some(if is_counted { ONE } else { 0 });
    if let Some((class, rest)) = resource.split_once(".storageclass.storage.k8s.io/") {
        // A new claim with no class may get the default one.
        return match spec["storageClassName"].as_str() {
            _ if kind != "PersistentVolumeClaim" => Some(0),
            Some(own) if own != class => Some(0),
            own => own.and_then(|_| usage(object, rest)),
        };
    }
    let is_finished = matches!(
        object["status"]["phase"].as_str(),
        Some("Succeeded" | "Failed")
    );
    match (kind, resource) {
        ("", _) => Some(0),
        _ if resource.starts_with("count/") => {
            count(is_plural_of(&resource["count/".len()..], kind))
        }
        ("Pod", _) if is_finished => Some(0),
        ("Pod", "pods") => count(true),
        ("Pod", _) => {
            let (side, name) = resource.split_once('.').unwrap_or(("requests", resource));
            pod_usage(spec, side, name)
        }
        ("PersistentVolumeClaim", "requests.storage") => {
            amount(&spec["resources"]["requests"]["storage"])
        }
        ("Service", "services.loadbalancers") => count(spec["type"] == "LoadBalancer"),
        ("Service", "services.nodeports") => {
            let is_allocated = |port: &Value| match spec["type"].as_str() {
                Some("LoadBalancer") => {
                    spec["allocateLoadBalancerNodePorts"] != false || !port["nodePort"].is_null()
                }
                other => other == Some("NodePort"),
            };
            entries(&spec["ports"])
                .map(|port| count(is_allocated(port)))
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

/// A Pod uses what its containers and sidecars use together, or what an init container does
/// beside the sidecars before it.
fn pod_usage(pod: &Value, side: &str, name: &str) -> Option<i128> {
    let stated = |user: &Value| {
        amount(&user["resources"][side][name]).or(amount(&user["resources"]["limits"][name]))
    };
    // A quota on these two makes every container state them, if only by a LimitRange.
    let of =
        |container: &Value| stated(container).or((!matches!(name, "cpu" | "memory")).then_some(0));
    let overhead = amount(&pod["overhead"][name]).unwrap_or(0);
    if let Some(whole) = stated(pod) {
        return Some(whole.saturating_add(overhead));
    }
    let (mut lasting, mut peak) = (0_i128, 0);
    for container in entries(&pod["initContainers"]) {
        let together = lasting.saturating_add(of(container)?);
        peak = peak.max(together);
        if container["restartPolicy"] == "Always" {
            lasting = together;
        }
    }
    for container in entries(&pod["containers"]) {
        lasting = lasting.saturating_add(of(container)?);
    }
    Some(lasting.max(peak).saturating_add(overhead))
}

/// A quantity in billionths, if `quantity` is one.
pub fn amount(quantity: &Value) -> Option<i128> {
    Quantity::of(quantity)?.nanos()
}

/// The entries of `list`, if it is one.
pub fn entries(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn claim(class: Option<&str>, size: &str) -> Value {
        json!({"kind": "PersistentVolumeClaim", "spec": {"storageClassName": class, "resources": {"requests": {"storage": size}}}})
    }

    fn pod(resources: Value) -> Value {
        json!({"kind": "Pod", "spec": {"containers": [{"resources": resources}, {"resources": resources}]}})
    }

    #[test]
    fn a_replacement_fits_only_if_that_is_sure() {
        let [slow, fast] = ["slow", "fast"].map(|class| move |size| claim(Some(class), size));
        let cpu = |amount| pod(json!({"requests": {"cpu": amount}}));
        let of_fast = "fast.storageclass.storage.k8s.io/requests.storage";
        let mut finished = cpu("1");
        finished["status"]["phase"] = "Succeeded".into();
        for (resource, [used, hard], scopes, old, new, expected) in [
            (
                "requests.storage",
                ["3Gi", "5Gi"],
                None,
                slow("3Gi"),
                slow("5Gi"),
                true,
            ),
            (
                "requests.storage",
                ["5Gi", "5Gi"],
                None,
                slow("3Gi"),
                slow("4Gi"),
                false,
            ),
            (
                of_fast,
                ["3Gi", "5Gi"],
                None,
                fast("3Gi"),
                fast("4Gi"),
                true,
            ),
            (
                of_fast,
                ["3Gi", "5Gi"],
                None,
                slow("3Gi"),
                fast("4Gi"),
                false,
            ),
            (
                of_fast,
                ["3Gi", "5Gi"],
                None,
                slow("3Gi"),
                claim(None, "4Gi"),
                false,
            ),
            (
                "persistentvolumeclaims",
                ["2", "2"],
                None,
                slow("1"),
                fast("1"),
                true,
            ),
            (
                "persistentvolumeclaims",
                ["3", "2"],
                None,
                slow("1"),
                fast("1"),
                false,
            ),
            (
                "count/secrets",
                ["3", "2"],
                None,
                slow("1"),
                fast("1"),
                true,
            ),
            (
                "requests.cpu",
                ["1", "2"],
                None,
                cpu("500m"),
                cpu("1"),
                true,
            ),
            (
                "cpu",
                ["1", "2"],
                None,
                cpu("500m"),
                pod(json!({"limits": {"cpu": "1100m"}})),
                false,
            ),
            (
                "requests.cpu",
                ["1", "2"],
                None,
                cpu("500m"),
                pod(json!({})),
                false,
            ),
            ("pods", ["1", "1"], None, finished, cpu("2"), false),
            (
                "requests.cpu",
                ["1", "1"],
                Some("NotTerminating"),
                cpu("500m"),
                cpu("1"),
                false,
            ),
            (
                "requests.cpu",
                ["1", "1"],
                Some("Terminating"),
                cpu("500m"),
                cpu("1"),
                true,
            ),
        ] {
            let quota = json!({"spec": {"scopes": Vec::from_iter(scopes)}, "status": {"hard": {resource: hard}, "used": {resource: used}}});
            assert_eq!(fits(&quota, &old, &new), expected, "{quota} {new}");
        }
    }
}
