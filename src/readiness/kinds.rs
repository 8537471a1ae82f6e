//! When an object is ready. The rules follow kstatus, except that a Job must complete,
//! a failed Pod is a failure, a LoadBalancer needs an address, and a claim may be
//! waiting for its first consumer.
//!
//! Reference: <https://github.com/kubernetes-sigs/cli-utils/tree/master/pkg/kstatus>

use serde_json::Value;

use crate::change::Subject;
use crate::normalize::facts::{CLAIM, CRD};

const GATEWAY_API: &str = "gateway.networking.k8s.io";
/// A container may crash a few times while what it needs comes up. By this many restarts
/// the kubelet has backed off for over two minutes.
const RESTARTS_OF_A_FAILURE: i64 = 4;

/// Whether an object is ready, and if not, why.
#[derive(Clone, Debug, PartialEq)]
pub enum Readiness {
    Ready,
    Pending(String),
    Failed(String),
}

use Readiness::{Failed, Pending, Ready};

/// `Err` is the first reason why an object is not ready.
type Check = Result<(), Readiness>;

/// Judges a live object. `storage_classes` are needed only for a claim.
pub fn readiness(subject: &Subject, object: &Value, storage_classes: &[Value]) -> Readiness {
    let (spec, status) = (&object["spec"], &object["status"]);
    let by_kind = || match subject.group_kind() {
        ("apps", "Deployment") => deployment(spec, status),
        ("apps", "StatefulSet") => stateful_set(spec, status),
        ("apps", "DaemonSet") => daemon_set(status),
        ("apps", "ReplicaSet") | ("", "ReplicationController") => replica_set(spec, status),
        ("batch", "Job") => job(status),
        ("", "Pod") => pod(status),
        ("", "Service") => require(
            spec["type"] != "LoadBalancer" || status["loadBalancer"]["ingress"][0].is_object(),
            "no load balancer address yet",
        ),
        CLAIM => claim(object, storage_classes),
        CRD => crd(status),
        ("apiregistration.k8s.io", "APIService") => require_condition(status, "Available"),
        ("policy", "PodDisruptionBudget") => observed(status),
        (GATEWAY_API, "Gateway") => require_current(status, "Accepted", object)
            .and_then(|()| require_current(status, "Programmed", object)),
        (GATEWAY_API, kind) if kind.ends_with("Route") => route(object),
        _ if condition(status, "Ready").is_some() => require_condition(status, "Ready"),
        _ => Ok(()),
    };
    any_kind(object)
        .and_then(|()| by_kind())
        .err()
        .unwrap_or(Ready)
}

fn any_kind(object: &Value) -> Check {
    let (metadata, status) = (&object["metadata"], &object["status"]);
    require(
        metadata["deletionTimestamp"].is_null(),
        "it is being deleted",
    )?;
    require(
        is_current(status, object)
            && condition(status, "Ready").is_none_or(|ready| is_current(ready, object)),
        "its controller has not seen the latest change",
    )?;
    holds(status, "Reconciling").map_or(Ok(()), |why| Err(Pending(why)))?;
    fail_if(holds(status, "Stalled"))
}

/// Whether a status or a condition speaks of the latest generation of `object`, as far as it says.
pub fn is_current(observer: &Value, object: &Value) -> bool {
    let generations = observer["observedGeneration"]
        .as_i64()
        .zip(object["metadata"]["generation"].as_i64());
    generations.is_none_or(|(seen, latest)| seen >= latest)
}

fn require_current(status: &Value, name: &str, object: &Value) -> Check {
    require_condition(status, name)?;
    require(
        condition(status, name).is_some_and(|found| is_current(found, object)),
        "its controller has not seen the latest change",
    )
}

/// Each parent of a route has a status of its own.
fn route(object: &Value) -> Check {
    let parents = object["spec"]["parentRefs"]
        .as_array()
        .into_iter()
        .flatten();
    parents.into_iter().try_for_each(|parent| {
        let mut statuses = object["status"]["parents"].as_array().into_iter().flatten();
        let own_namespace = &object["metadata"]["namespace"];
        let place = |reference: &Value| {
            ["namespace", "name", "sectionName", "port"].map(|key| {
                reference
                    .get(key)
                    .or((key == "namespace").then_some(own_namespace))
                    .cloned()
            })
        };
        let status = statuses.find(|status| place(&status["parentRef"]) == place(parent));
        require_current(status.unwrap_or(&Value::Null), "Accepted", object)
    })
}

fn deployment(spec: &Value, status: &Value) -> Check {
    fail_if(
        condition(status, "Progressing")
            .filter(|progress| progress["reason"] == "ProgressDeadlineExceeded")
            .map(explain),
    )?;
    let wanted = spec["replicas"].as_i64().unwrap_or(1);
    count(
        status,
        &["updatedReplicas", "readyReplicas", "availableReplicas"],
        wanted,
    )?;
    no_surplus(status, wanted)?;
    // Without a deadline the controller sets no Progressing condition.
    let has_deadline = spec["progressDeadlineSeconds"] != i32::MAX;
    let has_rolled_out = condition(status, "Progressing")
        .is_some_and(|progress| progress["reason"] == "NewReplicaSetAvailable");
    require(
        has_rolled_out || !has_deadline,
        "the rollout is not complete",
    )?;
    require_condition(status, "Available")
}

fn stateful_set(spec: &Value, status: &Value) -> Check {
    if spec["updateStrategy"]["type"] == "OnDelete" {
        return Ok(());
    }
    observed(status)?;
    let wanted = spec["replicas"].as_i64().unwrap_or(1);
    count(status, &["readyReplicas"], wanted)?;
    no_surplus(status, wanted)?;
    match spec["updateStrategy"]["rollingUpdate"]["partition"].as_i64() {
        Some(held_back) => count(
            status,
            &["updatedReplicas"],
            wanted.saturating_sub(held_back),
        ),
        None => require(
            status["currentRevision"] == status["updateRevision"],
            "the rollout is not complete",
        ),
    }
}

fn daemon_set(status: &Value) -> Check {
    observed(status)?;
    let counts = [
        "currentNumberScheduled",
        "updatedNumberScheduled",
        "numberReady",
        "numberAvailable",
    ];
    count(
        status,
        &counts,
        status["desiredNumberScheduled"].as_i64().unwrap_or(0),
    )
}

fn replica_set(spec: &Value, status: &Value) -> Check {
    holds(status, "ReplicaFailure").map_or(Ok(()), |why| Err(Pending(why)))?;
    let wanted = spec["replicas"].as_i64().unwrap_or(1);
    count(
        status,
        &["fullyLabeledReplicas", "readyReplicas", "availableReplicas"],
        wanted,
    )?;
    no_surplus(status, wanted)
}

fn job(status: &Value) -> Check {
    fail_if(holds(status, "Failed").or_else(|| holds(status, "FailureTarget")))?;
    require(
        holds(status, "Complete").is_some(),
        "the Job has not completed",
    )
}

fn pod(status: &Value) -> Check {
    let containers = ["initContainerStatuses", "containerStatuses"]
        .into_iter()
        .flat_map(|list| status[list].as_array().into_iter().flatten());
    let crash_loop = containers.clone().find(|container| {
        container["state"]["waiting"]["reason"] == "CrashLoopBackOff"
            && container["restartCount"].as_i64() >= Some(RESTARTS_OF_A_FAILURE)
    });
    let mut waiting = containers
        .map(|container| &container["state"]["waiting"])
        .filter(|waiting| waiting.is_object());
    match status["phase"].as_str() {
        Some("Succeeded") => Ok(()),
        Some("Failed") => Err(Failed(
            status["message"]
                .as_str()
                .unwrap_or("the Pod has failed")
                .into(),
        )),
        _ => {
            fail_if(crash_loop.map(|container| explain(&container["state"]["waiting"])))?;
            waiting
                .next()
                .map_or(Ok(()), |why| Err(Pending(explain(why))))?;
            require_condition(status, "Ready")
        }
    }
}

fn claim(claim: &Value, classes: &[Value]) -> Check {
    let class = classes
        .iter()
        .find(|class| class["metadata"]["name"] == claim["spec"]["storageClassName"]);
    let has_consumer =
        !claim["metadata"]["annotations"]["volume.kubernetes.io/selected-node"].is_null();
    let awaits_consumer = class
        .is_some_and(|class| class["volumeBindingMode"] == "WaitForFirstConsumer")
        && !has_consumer;
    require(
        claim["status"]["phase"] == "Bound"
            || (awaits_consumer && claim["status"]["phase"] == "Pending"),
        "the claim is not bound",
    )
}

fn crd(status: &Value) -> Check {
    fail_if(
        condition(status, "NamesAccepted")
            .filter(|accepted| accepted["status"] == "False")
            .map(explain),
    )?;
    require_condition(status, "Established")
}

fn require(is_so: bool, otherwise: &str) -> Check {
    if is_so {
        Ok(())
    } else {
        Err(Pending(otherwise.into()))
    }
}

fn fail_if(cause: Option<String>) -> Check {
    cause.map_or(Ok(()), |cause| Err(Failed(cause)))
}

fn observed(status: &Value) -> Check {
    require(
        status["observedGeneration"].is_i64(),
        "its controller has not seen it yet",
    )
}

fn count(status: &Value, fields: &[&str], wanted: i64) -> Check {
    fields.iter().try_for_each(|field| {
        let have = status[field].as_i64().unwrap_or(0);
        require(have >= wanted, &format!("{field} is {have} of {wanted}"))
    })
}

fn no_surplus(status: &Value, wanted: i64) -> Check {
    require(
        status["replicas"].as_i64().unwrap_or(0) <= wanted,
        "old replicas are still terminating",
    )
}

fn require_condition(status: &Value, name: &str) -> Check {
    match condition(status, name) {
        Some(found) => require(
            found["status"] == "True",
            &format!("not {name}: {}", explain(found)),
        ),
        None => require(false, &format!("not {name} yet")),
    }
}

/// The condition of this type.
pub fn condition<'v>(status: &'v Value, name: &str) -> Option<&'v Value> {
    status["conditions"].as_array()?.iter().find(|condition| {
        condition["type"]
            .as_str()
            .is_some_and(|found| found.eq_ignore_ascii_case(name))
    })
}

/// What a condition that is true says.
pub fn holds(status: &Value, name: &str) -> Option<String> {
    condition(status, name)
        .filter(|condition| condition["status"] == "True")
        .map(explain)
}

/// What a condition or a container's state says.
pub fn explain(state: &Value) -> String {
    let said = |field: &str| state[field].as_str().filter(|text| !text.is_empty());
    match (said("reason"), said("message")) {
        (Some(reason), Some(message)) if !message.contains(reason) => {
            format!("{message} ({reason})")
        }
        (reason, message) => message
            .or(reason)
            .or(said("type"))
            .unwrap_or("no reason given")
            .into(),
    }
}

#[cfg(test)]
mod tests;
