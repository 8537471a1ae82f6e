//! Each row is a refused object, why it is refused, and another step of the run.

use std::borrow::Cow;

use serde_json::json;

use super::*;
use crate::change::{Record, Refusal};

/// An object before and after the run. Null is no object.
type Step = (Value, Value);

fn object(kind: &str, name: &str, mut rest: Value) -> Value {
    rest["kind"] = kind.into();
    rest["metadata"]["name"] = name.into();
    rest
}

fn subject(object: &Value) -> Subject {
    let kind = object["kind"].as_str().unwrap();
    let is_admission = kind.starts_with("Validating");
    let group = if is_admission {
        "admissionregistration.k8s.io"
    } else {
        ""
    };
    let is_namespaced = !is_admission && kind != "Namespace" && !kind.ends_with("Class");
    Subject::new(
        group,
        kind,
        is_namespaced.then_some("shop"),
        metadata::name(object),
    )
}

fn created(object: Value) -> Step {
    (Value::Null, object)
}

fn deleted(object: Value) -> Step {
    (object, Value::Null)
}

/// The names of what the first of `refused` has to follow.
fn follows(
    refused: &[Step],
    cause: impl Fn() -> Cause,
    others: &[Step],
    live: &[Value],
) -> Vec<String> {
    let steps = [refused, others].concat();
    let record = |(position, (before, after)): (usize, &Step)| {
        let record = match (before, after) {
            (Value::Null, _) => Record::new(subject(after), Action::Create),
            (_, Value::Null) => Record::new(subject(before), Action::Delete),
            _ => Record::new(subject(after), Action::Update),
        };
        Record {
            refusal: (position < refused.len()).then_some(Refusal::BeingDeleted),
            ..record
        }
    };
    let records = Vec::from_iter(steps.iter().enumerate().map(record));
    let run =
        Vec::from_iter(
            steps
                .iter()
                .zip(&records)
                .map(|((before, after), record)| Transition {
                    record,
                    before: Some(before),
                    after: Some(Cow::Borrowed(after)),
                }),
        );
    let causes = Vec::from_iter(
        records
            .iter()
            .map(|record| Vec::from_iter(record.refusal.as_ref().map(|_| cause()))),
    );
    let admission = Admission(
        live.iter()
            .map(|object| (subject(object), object.clone()))
            .collect(),
    );
    let after = order(&run, &causes, &admission).remove(&records[0].subject);
    after
        .into_iter()
        .flatten()
        .map(|subject| subject.name)
        .collect()
}

#[track_caller]
fn assert_rows(refused: Step, denial: Denial, live: &[Value], rows: Vec<(Step, bool)>) {
    for (other, is_lifted) in rows {
        let after = follows(
            std::slice::from_ref(&refused),
            || Cause::Denied(denial.clone()),
            std::slice::from_ref(&other),
            live,
        );
        assert_eq!(!after.is_empty(), is_lifted, "{other:?}");
    }
}

fn pod(spec: Value) -> Step {
    created(object("Pod", "web", json!({"spec": spec})))
}

fn namespace(labels: Value) -> Value {
    object("Namespace", "shop", json!({"metadata": {"labels": labels}}))
}

#[test]
fn an_invalid_object_follows_only_a_limit_range_that_made_it_so() {
    let spec = json!({"containers": [{"resources": {"requests": {"cpu": "2"}}}]});
    let range = |bound: &str, cpu| {
        object(
            "LimitRange",
            "a",
            json!({"spec": {"limits": [{"type": "Container", bound: {"cpu": cpu}}]}}),
        )
    };
    for (denial, bound) in [(Denial::Invalid, "default"), (Denial::Other, "max")] {
        assert_rows(
            pod(spec.clone()),
            denial,
            &[],
            vec![
                (deleted(object("Pod", "old", json!({"spec": spec}))), false),
                ((range(bound, "1"), range(bound, "2000m")), true),
                ((range(bound, "1"), range(bound, "1500m")), false),
                (deleted(range(bound, "1")), true),
                (deleted(range(bound, "4")), false),
            ],
        );
    }
}

#[test]
fn only_what_the_refusing_plugin_looks_up_counts_as_missing() {
    let named = |kind, name| created(object(kind, name, json!({})));
    let spec = json!({"priorityClassName": "high", "volumes": [{"secret": {"secretName": "db"}}]});
    assert_rows(
        pod(spec.clone()),
        Denial::Other,
        &[],
        vec![
            (named("PriorityClass", "high"), true),
            (named("PriorityClass", "low"), false),
            (named("RuntimeClass", "high"), false),
            (named("Secret", "db"), false),
        ],
    );
    assert_rows(
        pod(spec.clone()),
        Denial::PodSecurity,
        &[],
        vec![(named("PriorityClass", "high"), false)],
    );
    assert_rows(
        pod(spec),
        Denial::Webhook("a".into()),
        &[],
        vec![
            (named("Secret", "db"), true),
            (named("ConfigMap", "db"), false),
        ],
    );
}

#[test]
fn pod_security_is_lifted_only_by_a_lower_level() {
    let level = |level| namespace(json!({"pod-security.kubernetes.io/enforce": level}));
    assert_rows(
        pod(json!({})),
        Denial::PodSecurity,
        &[],
        vec![
            ((level("restricted"), level("baseline")), true),
            ((level("baseline"), namespace(json!({}))), true),
            ((level("baseline"), level("restricted")), false),
            (deleted(level("baseline")), false),
        ],
    );
}

#[test]
fn a_policy_is_lifted_by_its_rule_its_parameters_or_its_reach() {
    let policy = |name, limit| {
        object(
            "ValidatingAdmissionPolicy",
            name,
            json!({"spec": {"limit": limit, "paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}}),
        )
    };
    let binding = object(
        "ValidatingAdmissionPolicyBinding",
        "b",
        json!({"spec": {"paramRef": {"name": "limits"}, "matchResources": {"namespaceSelector": {"matchLabels": {"strict": "yes"}}}}}),
    );
    let map = |name, limit, label| {
        object(
            "ConfigMap",
            name,
            json!({"metadata": {"labels": {"a": label}}, "data": {"limit": limit}}),
        )
    };
    let denial = Denial::Policy {
        policy: "p".into(),
        binding: Some("b".into()),
    };
    assert_rows(
        pod(json!({})),
        denial,
        &[policy("p", 1), binding.clone()],
        vec![
            ((policy("p", 1), policy("p", 2)), true),
            ((policy("p", 1), policy("p", 1)), false),
            ((policy("q", 1), policy("q", 2)), false),
            (deleted(binding), true),
            ((map("limits", 1, 1), map("limits", 2, 1)), true),
            ((map("limits", 1, 1), map("limits", 1, 2)), false),
            (created(map("settings", 1, 1)), false),
            (
                (namespace(json!({"strict": "yes"})), namespace(json!({}))),
                true,
            ),
            (
                (
                    namespace(json!({"strict": "yes"})),
                    namespace(json!({"strict": "yes", "a": "b"})),
                ),
                false,
            ),
        ],
    );
}

#[test]
fn a_silent_webhook_follows_the_workload_behind_its_service() {
    let webhook =
        json!({"name": "a", "clientConfig": {"service": {"namespace": "shop", "name": "hook"}}});
    let configuration = object(
        "ValidatingWebhookConfiguration",
        "c",
        json!({"webhooks": [webhook]}),
    );
    let service = object(
        "Service",
        "hook",
        json!({"spec": {"selector": {"app": "hook"}}}),
    );
    let workload = |app| {
        created(object(
            "Deployment",
            "d",
            json!({"spec": {"template": {"metadata": {"labels": {"app": app}}}}}),
        ))
    };
    assert_rows(
        pod(json!({})),
        Denial::SilentWebhook("a".into()),
        &[configuration.clone(), service],
        vec![
            (workload("hook"), true),
            (workload("web"), false),
            (deleted(configuration), true),
        ],
    );
}

#[test]
fn a_port_is_free_only_once_its_holder_gives_it_up() {
    let service = |name, kind, port| {
        object(
            "Service",
            name,
            json!({"spec": {"type": kind, "ports": [{"nodePort": port}]}}),
        )
    };
    let old = || service("old", "NodePort", 30001);
    let cause = || Cause::HeldBy(subject(&old()), vec![30001.into()]);
    for (other, is_lifted) in [
        (deleted(old()), true),
        ((old(), service("old", "NodePort", 30002)), true),
        ((old(), service("old", "ClusterIP", 30001)), true),
        ((old(), service("old", "LoadBalancer", 30001)), false),
    ] {
        let after = follows(
            &[created(service("new", "NodePort", 30001))],
            cause,
            &[other],
            &[],
        );
        assert_eq!(!after.is_empty(), is_lifted);
    }
}

#[test]
fn a_quota_must_have_room_for_the_whole_run_and_no_more_is_pruned_early_than_that_takes() {
    let quota = |hard| {
        object(
            "ResourceQuota",
            "room",
            json!({"spec": {"hard": {"secrets": hard}}, "status": {"hard": {"secrets": "2"}, "used": {"secrets": "2"}}}),
        )
    };
    let secret = |name| object("Secret", name, json!({}));
    let after = |count: usize, others: &[Step]| {
        let refused = ["a", "b"].map(|name| created(secret(name)));
        follows(
            &refused[..count],
            || Cause::Denied(Denial::OverQuota),
            others,
            &[quota("2")],
        )
        .join(" ")
    };
    let old = ["x", "y"].map(|name| deleted(secret(name)));
    assert_eq!(after(1, &old), "x");
    assert_eq!(after(2, &old), "x y");
    assert_eq!(after(2, &old[..1]), "");
    assert_eq!(after(1, &[(quota("2"), quota("2"))]), "");
    assert_eq!(after(2, &[(quota("2"), quota("3"))]), "");
    assert_eq!(
        after(2, &[old[0].clone(), (quota("2"), quota("4"))]),
        "room"
    );
    assert_eq!(
        after(2, &[old[0].clone(), (quota("2"), quota("3"))]),
        "room x"
    );
}
