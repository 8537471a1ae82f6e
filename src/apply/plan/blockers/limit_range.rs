//! What a LimitRange says of a Pod or a claim, as plugin/pkg/admission/limitranger in
//! kubernetes/kubernetes has it.

use serde_json::Value;

use crate::apply::plan::quota::{amount, entries};

/// Whether `object` breaks a limit of `range`.
pub fn violates(range: &Value, object: &Value) -> bool {
    let spec = &object["spec"];
    let containers = Vec::from_iter(entries(&spec["containers"]));
    entries(&range["spec"]["limits"]).any(|limit| {
        match (limit["type"].as_str(), object["kind"].as_str()) {
            (Some("Container"), Some("Pod")) => containers
                .iter()
                .copied()
                .chain(entries(&spec["initContainers"]))
                .any(|container| breaks(limit, &[container])),
            (Some("Pod"), Some("Pod")) => breaks(limit, &containers),
            (Some("PersistentVolumeClaim"), Some("PersistentVolumeClaim")) => {
                breaks(limit, &[spec])
            }
            _ => false,
        }
    })
}

/// Whether `range` gives containers requests or limits that they do not state.
pub fn gives_defaults(range: &Value) -> bool {
    entries(&range["spec"]["limits"]).any(|limit| {
        limit["type"] == "Container"
            && ["default", "defaultRequest", "max", "min"]
                .iter()
                .any(|field| limit[field].is_object())
    })
}

/// Whether the sum of the `resources` of `users` is out of the bounds of `limit`.
fn breaks(limit: &Value, users: &[&Value]) -> bool {
    let total = |side: &str, name: &str| {
        users
            .iter()
            .filter_map(|user| amount(&user["resources"][side][name]))
            .reduce(i128::saturating_add)
    };
    let exceeds = |a: Option<i128>, b: Option<i128>| a.zip(b).is_some_and(|(a, b)| a > b);
    let bounds = ["min", "max", "default", "maxLimitRequestRatio"]
        .into_iter()
        .filter_map(|bound| limit[bound].as_object());
    bounds.flat_map(|bound| bound.keys()).any(|name| {
        let bound = |field: &str| amount(&limit[field][name]);
        let most = total("limits", name).or(bound("default"));
        let least = total("requests", name).or(total("limits", name));
        let ratio = most
            .zip(least)
            .and_then(|(most, least)| most.saturating_mul(1_000_000_000).checked_div(least));
        exceeds(bound("min"), least)
            || exceeds(most.max(least), bound("max"))
            || exceeds(least, most)
            || exceeds(ratio, bound("maxLimitRequestRatio"))
    })
}
