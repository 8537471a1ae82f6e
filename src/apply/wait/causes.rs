//! Why a workload did not get ready. Its own status mostly has only counts, so this looks
//! at its Pods, and at its events if it could not create them.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Event, Pod};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Deserialize;
use serde_json::Value;

use crate::apply::context::Context;
use crate::apply::desired::Desired;
use crate::cluster::{Resource, Selector};
use crate::normalize::facts::JOB;
use crate::normalize::metadata;
use crate::readiness::{condition, holds};

/// What keeps `desired` from being ready, as far as the user may read that.
pub async fn causes(context: Context<'_>, desired: &Desired) -> Vec<String> {
    let is_pod = desired.subject.group_kind() == ("", "Pod");
    if !is_pod && desired.subject.group != "apps" && desired.subject.group_kind() != JOB {
        return Vec::new();
    }
    let Ok(Some(live)) = desired.object(context.cluster).get().await else {
        return Vec::new();
    };
    let pods = if is_pod {
        vec![live.clone()]
    } else {
        pods_of(context, &live).await
    };
    // One Pod stands for all that have the same trouble.
    let mut troubles = BTreeMap::new();
    for pod in &pods {
        if let Some((reason, detail)) = trouble(&pod["status"]) {
            troubles
                .entry(reason)
                .or_insert(format!("Pod {}: {detail}", metadata::name(pod)));
        }
    }
    let mut causes = Vec::from_iter(holds(&live["status"], "ReplicaFailure"));
    causes.extend(troubles.into_values());
    if causes.is_empty() {
        causes.extend(failure_to_create(context, &live).await);
    }
    let objects: Vec<_> = pods.iter().chain([&live]).collect();
    causes
        .iter()
        .map(|cause| context.cluster.mask(cause, &objects))
        .collect()
}

async fn pods_of(context: Context<'_>, workload: &Value) -> Vec<Value> {
    let selector = LabelSelector::deserialize(&workload["spec"]["selector"]).ok();
    let Some(Ok(selector)) = selector.map(kube::core::Selector::try_from) else {
        return Vec::new();
    };
    list(
        context,
        Resource::of::<Pod>(),
        workload,
        Selector::Labels(&selector.to_string()),
    )
    .await
}

/// Only a Deployment and a ReplicaSet say in a condition that their Pods are refused.
async fn failure_to_create(context: Context<'_>, workload: &Value) -> Option<String> {
    let fields = format!(
        "involvedObject.uid={},reason=FailedCreate",
        metadata::uid(workload)
    );
    let events = list(
        context,
        Resource::of::<Event>(),
        workload,
        Selector::Fields(&fields),
    )
    .await;
    let latest = events
        .iter()
        .max_by_key(|event| event["lastTimestamp"].as_str())?;
    latest["message"].as_str().map(Into::into)
}

async fn list(
    context: Context<'_>,
    resource: Resource,
    beside: &Value,
    selector: Selector<'_>,
) -> Vec<Value> {
    let collection = context
        .cluster
        .collection(&resource, metadata::namespace(beside));
    collection
        .list(selector, |_| true)
        .await
        .unwrap_or_default()
}

/// The reason why a Pod does not run, and what else its status says about it.
fn trouble(status: &Value) -> Option<(&str, String)> {
    let lists = ["initContainerStatuses", "containerStatuses"].map(|list| status[list].as_array());
    let mut containers = lists.into_iter().flatten().flatten();
    containers.find_map(container_trouble).or_else(|| {
        let unmet =
            |name| condition(status, name).filter(|condition| condition["status"] == "False");
        let state = unmet("PodScheduled")
            .or(unmet("Ready").filter(|ready| ready["reason"] != "PodCompleted"))?;
        Some((state["reason"].as_str()?, describe(state)))
    })
}

fn container_trouble(container: &Value) -> Option<(&str, String)> {
    let has_failed = |ending: &&Value| ending["exitCode"].as_i64().is_some_and(|code| code != 0);
    let waiting = Some(&container["state"]["waiting"]).filter(|state| state.is_object());
    let state = waiting.or(Some(&container["state"]["terminated"]).filter(has_failed))?;
    let reason = state["reason"]
        .as_str()
        .filter(|reason| *reason != "PodInitializing")?;
    let mut detail = format!("container {}: ", container["name"].as_str()?);
    // The message of a container that has ended is its own output, which may hold anything.
    detail += &waiting.map_or(reason.into(), describe);
    let endings = [state, &container["lastState"]["terminated"]];
    if let Some(ending) = endings.into_iter().find(has_failed) {
        let how = ending["reason"].as_str().unwrap_or("Error");
        detail += &format!(" (it ended with {how}, exit code {})", ending["exitCode"]);
    }
    Some((reason, detail))
}

fn describe(state: &Value) -> String {
    let parts = ["reason", "message"].map(|field| state[field].as_str());
    Vec::from_iter(parts.into_iter().flatten()).join(": ")
}
