//! Waits until declared objects are ready, and until new kinds are served.

use std::time::Duration;

use k8s_openapi::api::storage::v1::StorageClass;
use parking_lot::Mutex;
use serde_json::Value;

use super::causes::causes;
use super::follow::{Target, follow, with_masked_status};
use crate::apply::context::Context;
use crate::apply::desired::Desired;
use crate::change::{Code, Error};
use crate::cluster::{self, Resource, Selector};
use crate::normalize::facts::{CLAIM, JOB};
use crate::readiness::readiness_by;
use crate::readiness::{Readiness, readiness};

/// Discovery cannot be watched.
const DISCOVERY_POLL: Duration = Duration::from_millis(50);

/// Waits for `objects`, each given with the last `resourceVersion` that was seen of it.
/// Returns the position of each that does not get ready, and why.
pub async fn until_ready(
    context: Context<'_>,
    objects: &[(&Desired, &str)],
) -> Vec<(usize, Error)> {
    let targets: Vec<_> = objects
        .iter()
        .map(|(desired, _)| Target {
            resource: &desired.kind.resource,
            subject: &desired.subject,
        })
        .collect();
    let mut classes = Vec::new();
    if targets
        .iter()
        .any(|target| target.subject.group_kind() == CLAIM)
    {
        // Whoever may not read these waits for a claim as for any other.
        let resource = Resource::of::<StorageClass>();
        classes = context
            .cluster
            .collection(&resource, None)
            .list(Selector::All, |_| true)
            .await
            .unwrap_or_default();
    }
    let removed_jobs = Mutex::new(Vec::new());
    let judge = |position: usize, live: Option<&Value>| match (objects.get(position), live) {
        (Some((desired, _)), Some(live)) if !desired.wait_for.is_empty() => {
            readiness_by(&desired.wait_for, live, desired.schema())
        }
        (Some((desired, _)), Some(live))
            if context.options.runs_hook
                && desired.subject.group_kind() == ("", "Pod")
                && live["status"]["phase"] == "Running" =>
        {
            Readiness::Pending("the Pod has not ended".into())
        }
        (Some((desired, _)), Some(live)) if is_suspended_on_purpose(desired, live) => {
            Readiness::Ready
        }
        // The TTL controller deletes in the foreground, so such a Job is seen while it
        // goes.
        (Some((desired, _)), Some(live)) if desired.removes_itself() => {
            readiness(&desired.subject, &undeleted(live), &[])
        }
        (Some((desired, _)), Some(live)) => readiness(&desired.subject, live, &classes),
        (Some((desired, _)), None) if desired.removes_itself() => {
            removed_jobs.lock().push(position);
            Readiness::Ready
        }
        _ => Readiness::Pending("it does not exist".into()),
    };
    let mut unready = follow(context, "ready", &targets, &judge).await;
    for position in removed_jobs.into_inner() {
        if let Some((desired, version)) = objects.get(position) {
            unready.extend(
                judge_removed_job(context, desired, version)
                    .await
                    .err()
                    .map(|why| (position, why)),
            );
        }
    }
    let explain = |(position, mut why): (usize, String)| async move {
        if let (Some((desired, _)), false) = (objects.get(position), context.is_interrupted()) {
            for cause in causes(context, desired).await {
                if !why.contains(&cause) {
                    why += &format!("; {cause}");
                }
            }
        }
        (position, Error::new(Code::NotReady, why))
    };
    context.concurrently(unready, explain).await
}

/// A queue's controller also suspends Jobs, and those are still to run.
fn is_suspended_on_purpose(desired: &Desired, live: &Value) -> bool {
    desired.subject.group_kind() == JOB
        && desired.value["spec"]["suspend"] == true
        && live["spec"]["suspend"] == true
}

fn undeleted(live: &Value) -> Value {
    let mut object = live.clone();
    if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
        metadata.remove("deletionTimestamp");
    }
    object
}

/// Judges a Job that its TTL has removed by the state in which it was deleted.
async fn judge_removed_job(
    context: Context<'_>,
    desired: &Desired,
    version: &str,
) -> Result<(), String> {
    let jobs = context
        .cluster
        .collection(&desired.kind.resource, desired.subject.namespace.as_deref());
    let Some(last) = jobs.last_state(&desired.subject.name, version).await else {
        return Err(
            "it is gone, and the server cannot say how it ended; raise its ttlSecondsAfterFinished"
                .into(),
        );
    };
    match readiness(
        &desired.subject,
        &undeleted(&with_masked_status(context.cluster, &last)),
        &[],
    ) {
        Readiness::Ready => Ok(()),
        Readiness::Failed(why) => Err(format!("failed: {why}")),
        Readiness::Pending(_) => Err("it was deleted before it completed".into()),
    }
}

/// Waits until discovery shows `resource`, which it does a moment after its CRD is
/// established.
pub async fn until_served(context: Context<'_>, resource: &Resource) -> Result<(), Error> {
    let poll = async {
        loop {
            let served = context
                .cluster
                .resources(&resource.group, &resource.version)
                .await?;
            if served.iter().any(|other| other.kind == resource.kind) {
                return Ok::<_, cluster::Error>(());
            }
            tokio::time::sleep(DISCOVERY_POLL).await;
        }
    };
    match context.with_deadline(poll).await {
        Some(result) => Ok(result?),
        None => Err(Error::new(
            Code::NotReady,
            format!("its kind is still not served {}", context.deadline_phrase()),
        )),
    }
}
