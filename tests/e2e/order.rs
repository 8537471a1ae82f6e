//! Inputs in which one write is refused until another has been made.

use serde_json::{Value, json};
use tfsafe_harness::http::Request;
use tfsafe_harness::{Admission, Webhook, eventually};

use crate::support::Lab;
use crate::support::manifests::{DEPLOYMENT, config_map, secret};

const ADMISSION: &str = "admissionregistration.k8s.io/v1";
const POD: &str = "---\n{apiVersion: v1, kind: Pod, metadata: {name: lax}, spec: {containers: [{name: a, image: a}]}}\n";

fn documents(objects: &[Value]) -> String {
    objects
        .iter()
        .map(|object| format!("---\n{object}\n"))
        .collect()
}

fn in_lab() -> Value {
    json!({"matchLabels": {"kubernetes.io/metadata.name": "$NS"}})
}

fn service(name: &str, node_port: u16) -> String {
    let spec = json!({"type": "NodePort", "ports": [{"port": 80, "nodePort": node_port}]});
    documents(&[
        json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec}),
    ])
}

/// A policy on Deployments, and its binding to the ConfigMap `limits`.
fn policy(expression: &str) -> String {
    let rule = json!({"apiGroups": ["apps"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["deployments"]});
    let mut policy = json!({"matchConstraints": {"namespaceSelector": in_lab(), "resourceRules": [rule]}, "validations": [{"expression": expression}]});
    let mut binding = json!({"policyName": "$NS", "validationActions": ["Deny"]});
    if expression.contains("params") {
        policy["paramKind"] = json!({"apiVersion": "v1", "kind": "ConfigMap"});
        binding["paramRef"] = json!({"name": "limits", "parameterNotFoundAction": "Allow"});
    }
    documents(&[
        json!({"apiVersion": ADMISSION, "kind": "ValidatingAdmissionPolicy", "metadata": {"name": "$NS"}, "spec": policy}),
        json!({"apiVersion": ADMISSION, "kind": "ValidatingAdmissionPolicyBinding", "metadata": {"name": "$NS"}, "spec": binding}),
    ])
}

#[track_caller]
fn await_refusal(lab: &Lab, manifest: &str) {
    eventually("admission refuses", || {
        lab.apply(manifest, "--dry-run --timeout 1s").status == Some(1)
    });
}

#[track_caller]
fn assert_applies_at_once(lab: &Lab, manifest: &str, flags: &str) {
    lab.apply(manifest, &format!("{flags} --dry-run"))
        .exits(0)
        .says("it follows")
        .wrote_nothing();
    lab.write(
        "plan.json",
        lab.apply(manifest, &format!("{flags} --dry-run -o json"))
            .stdout,
    );
    lab.apply(manifest, &format!("{flags} --expect plan.json"))
        .exits(0);
    lab.assert_settled(manifest, flags);
}

#[test]
fn a_policy_is_loosened_before_the_write_that_it_refuses() {
    let more = DEPLOYMENT.replace("replicas: 2", "replicas: 4");
    let by_parameter = policy("object.spec.replicas <= int(params.data.key)");
    for (strict, loose) in [
        (
            policy("object.spec.replicas <= 2"),
            policy("object.spec.replicas <= 4"),
        ),
        (
            by_parameter.clone() + &config_map("limits", "'2'"),
            by_parameter + &config_map("limits", "'4'"),
        ),
    ] {
        let lab = Lab::new();
        lab.apply(&(strict.clone() + DEPLOYMENT), "").exits(0);
        await_refusal(&lab, &more);
        let unrelated = secret("unrelated", "1");
        lab.apply(&[strict, more.clone(), unrelated].concat(), "")
            .exits(1)
            .wrote_nothing();
        assert_applies_at_once(&lab, &(loose + &more), "");
    }
}

#[test]
fn a_dead_webhook_is_mended_or_pruned_before_the_write_that_it_blocks() {
    let webhook = |failure_policy: &str| {
        let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["serviceaccounts"]});
        documents(&[
            json!({"apiVersion": ADMISSION, "kind": "ValidatingWebhookConfiguration", "metadata": {"name": "$NS"}, "webhooks": [{
                "name": "check.example.com",
                "admissionReviewVersions": ["v1"],
                "sideEffects": "None",
                "failurePolicy": failure_policy,
                "clientConfig": {"service": {"namespace": "$NS", "name": "retired"}},
                "namespaceSelector": in_lab(),
                "rules": [rule],
            }]}),
        ])
    };
    let account = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}\n";
    let flags = "--applyset shop --prune --timeout 5s";
    for mended in [webhook("Ignore"), String::new()] {
        let lab = Lab::new();
        lab.apply(&webhook("Fail"), flags).exits(0);
        await_refusal(&lab, account);
        assert_applies_at_once(&lab, &(mended + account), flags);
    }
}

#[test]
fn a_namespace_is_relabelled_before_the_pod_that_it_refuses() {
    let lab = Lab::new();
    let home = |level| {
        format!(
            "---\n{{apiVersion: v1, kind: Namespace, metadata: {{name: $NS, labels: {{pod-security.kubernetes.io/enforce: {level}}}}}}}\n"
        )
    };
    lab.apply(&home("restricted"), "").exits(0);
    await_refusal(&lab, POD);
    lab.apply(&(home("restricted, team: a") + POD), "")
        .exits(1)
        .says("PodSecurity")
        .wrote_nothing();
    assert_applies_at_once(&lab, &(home("baseline") + POD), "");
}

#[test]
fn a_node_port_moves_along_a_chain_and_from_a_pruned_service_but_not_in_a_circle() {
    let (lab, flags) = (Lab::new(), "--applyset shop --prune");
    lab.apply(&(service("a", 30071) + &service("b", 30072)), flags)
        .exits(0);
    lab.apply(&(service("a", 30072) + &service("b", 30071)), flags)
        .exits(1)
        .says("already allocated")
        .wrote_nothing();
    assert_applies_at_once(
        &lab,
        &[
            service("c", 30071),
            service("a", 30072),
            service("b", 30073),
        ]
        .concat(),
        flags,
    );
    assert_applies_at_once(&lab, &service("renamed", 30071), flags);
}

#[test]
fn the_default_priority_class_moves() {
    // Any Pod of the cluster would get this priority, so the test has a cluster of its
    // own.
    let lab = Lab::on(Box::leak(Box::new(tfsafe_harness::Cluster::start())));
    let classes = |default: &str| {
        let class = |name| json!({"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": name}, "value": 1, "globalDefault": name == default});
        documents(&[class("high"), class("low")])
    };
    lab.apply(&classes("low"), "").exits(0);
    eventually("admission knows the default", || {
        lab.verify(&classes("high"), "")
            .stdout
            .contains("it follows")
    });
    assert_applies_at_once(&lab, &classes("high"), "");
}

#[test]
fn a_webhook_is_asked_again_only_after_an_object_that_the_manifest_refers_to() {
    let lab = Lab::new();
    let (cluster, settings) = (
        lab.cluster,
        lab.fill("/api/v1/namespaces/$NS/configmaps/settings"),
    );
    let _server = Webhook::register(lab.cluster, &lab.namespace).serve(move |request| {
        let is_configured = || cluster.send(Request::new("GET", &settings)).code == 200;
        if request["kind"]["kind"] == "ConfigMap" || is_configured() {
            Admission::Allow
        } else {
            Admission::Deny("not yet".into())
        }
    });
    let app = config_map("settings", "1") + DEPLOYMENT;
    lab.apply(&app, "").exits(1).says("not yet").wrote_nothing();
    assert_applies_at_once(
        &lab,
        &(app + "          envFrom: [{configMapRef: {name: settings}}]\n"),
        "",
    );
}

#[test]
fn an_invalid_manifest_follows_nothing_and_prunes_nothing_early() {
    let (lab, flags) = (Lab::new(), "--applyset shop --prune");
    let reading = |name, key| {
        format!(
            "{DEPLOYMENT}          env: [{{name: A, valueFrom: {{secretKeyRef: {{name: {name}, key: {key}}}}}}}]\n"
        )
    };
    lab.apply(&(reading("web", "password") + &secret("web", "1")), flags)
        .exits(0);
    let next = reading("other", "a/b") + &secret("other", "1");
    lab.apply(&next, &format!("{flags} --dry-run")).exits(1);
    lab.apply(&next, flags).exits(1).wrote_nothing();
}

#[test]
fn room_in_a_quota_moves_from_one_object_to_another() {
    let lab = Lab::with_controllers();
    let services = |exposed: &str| {
        let service = |name| {
            let spec = json!({"type": if name == exposed { "LoadBalancer" } else { "ClusterIP" }, "ports": [{"port": 80}]});
            json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec})
        };
        documents(&[service("a"), service("b")])
    };
    lab.apply(&services("b"), "").exits(0);
    lab.kubectl("create quota addresses --hard=services.loadbalancers=1");
    eventually("the quota is in force", || {
        lab.get("quota/addresses")["status"]["used"].is_object()
    });
    assert_applies_at_once(&lab, &services("a"), "");
}

#[test]
fn a_service_is_pruned_early_only_for_a_successor_that_is_otherwise_valid() {
    let (lab, flags) = (Lab::new(), "--applyset shop --prune");
    lab.apply(&service("old", 30081), flags).exits(0);
    let invalid = service("new", 30081).replace(r#""port":80"#, r#""port":80,"protocol":"HTTP""#);
    lab.apply(&invalid, flags).exits(1).wrote_nothing();
    let two_takers = service("new", 30081) + &service("newer", 30081);
    lab.apply(&two_takers, flags).exits(1).wrote_nothing();
    let out_of_range = service("new", 30081).replace(
        r#""port":80}"#,
        r#""port":80,"name":"a"},{"name":"b","port":81,"nodePort":8080}"#,
    );
    lab.apply(&out_of_range, flags)
        .exits(1)
        .says("has been put back");
    let address = lab.get("service/old")["spec"]["clusterIP"].clone();
    let successor = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "new"}, "spec": {"clusterIP": address, "ports": [{"port": 80}]}});
    assert_applies_at_once(&lab, &documents(&[successor]), flags);
}

#[test]
fn a_deletion_that_a_policy_refuses_begins_only_if_the_policy_goes_too() {
    let lab = Lab::new();
    let hold = policy("false").replace(r#""CREATE","UPDATE""#, r#""DELETE""#);
    let app = config_map("a", "1") + DEPLOYMENT;
    lab.apply(&(hold.clone() + &app), "").exits(0);
    eventually("the policy is in force", || {
        lab.prepare("delete", &app, "--dry-run").run().status == Some(1)
    });
    lab.prepare("delete", &app, "")
        .run()
        .exits(1)
        .wrote_nothing();
    lab.prepare("delete", &(hold + &app), "")
        .run()
        .exits(0)
        .says("4 deleted");
}
