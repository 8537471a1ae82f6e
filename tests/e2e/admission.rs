//! What a real mutating webhook does to a manifest is reported, and is never endless
//! drift.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use tfsafe_harness::{Admission, Webhook};

use crate::support::Lab;
use crate::support::manifests::{CLAIM, DEPLOYMENT, config_map};

const IMAGE: &str = "/spec/template/spec/containers/0/image";

fn set(path: &str, value: impl Into<Value>) -> Admission {
    Admission::Patch(json!([{"op": "add", "path": path, "value": value.into()}]))
}

fn stamp() -> String {
    static STAMPS: AtomicUsize = AtomicUsize::new(0);
    format!("stamp-{}", STAMPS.fetch_add(1, Ordering::Relaxed))
}

#[test]
fn an_overridden_value_is_a_warning_and_with_strict_an_error() {
    let lab = Lab::new();
    let _server = Webhook::register(lab.cluster, &lab.namespace).serve(|request| {
        let image = request["object"].pointer(IMAGE).unwrap().as_str().unwrap();
        set(
            IMAGE,
            format!("mirror/{}", image.trim_start_matches("mirror/")),
        )
    });
    let warning = "admission replaces the declared spec.template.spec.containers[name=web].image";
    lab.apply(DEPLOYMENT, "--strict")
        .exits(1)
        .says(warning)
        .wrote_nothing();
    lab.apply(DEPLOYMENT, "")
        .exits(0)
        .says("warning:")
        .says(warning);
    lab.verify(DEPLOYMENT, "").exits(0).says(warning);
    lab.verify(DEPLOYMENT, "--strict").exits(1);
    lab.assert_settled(DEPLOYMENT, "");

    let next = DEPLOYMENT.replace("web:1", "web:2");
    lab.verify(&next, "")
        .exits(2)
        .says("mirror/web:1 → mirror/web:2");
    lab.apply(&next, "").exits(0);
    lab.assert_settled(&next, "");
}

#[test]
fn a_stamp_on_an_undeclared_field_is_no_drift() {
    let lab = Lab::new();
    let webhook = Webhook::register(lab.cluster, &lab.namespace);
    let _server = webhook.serve(|_| set("/metadata/annotations", json!({"admitted-at": stamp()})));
    lab.apply(&config_map("a", "1"), "").exits(0);
    lab.assert_settled(&config_map("a", "1"), "");
    lab.assert_settled(&config_map("a", "1"), "--server-check");
    lab.verify(&config_map("a", "2"), "")
        .exits(2)
        .says("data.key")
        .never_says("admitted-at");
}

#[test]
fn a_stamp_on_a_declared_field_is_no_drift_and_hides_none() {
    let lab = Lab::new();
    let _server =
        Webhook::register(lab.cluster, &lab.namespace).serve(|_| set("/data/time", stamp()));
    let [first, second] = ["1", "2"].map(|value| config_map("a", &format!("{value}, time: never")));
    lab.apply(&first, "")
        .exits(0)
        .says("admission replaces the declared data.time");
    lab.assert_settled(&first, "");
    lab.verify(&second, "").exits(2).says("data.key");
    lab.apply(&second, "").exits(0).says("1 updated");
    lab.assert_settled(&second, "");
}

#[test]
fn an_override_on_creates_alone_settles_too() {
    let lab = Lab::new();
    let _server = Webhook::register(lab.cluster, &lab.namespace).serve(|request| {
        if request["operation"] == "CREATE" {
            set("/data/key", "other")
        } else {
            Admission::Allow
        }
    });
    lab.apply(&config_map("a", "mine"), "").exits(0);
    assert_eq!(lab.get("configmap/a")["data"]["key"], "mine");
    lab.assert_settled(&config_map("a", "mine"), "");
}

#[test]
fn only_server_check_sees_what_admission_would_do_now() {
    let lab = Lab::new();
    lab.apply(&config_map("a", "1"), "").exits(0);
    let _server =
        Webhook::register(lab.cluster, &lab.namespace).serve(|_| set("/data/key", "other"));
    lab.verify(&config_map("a", "1"), "")
        .exits(0)
        .never_says("admission");
    lab.verify(&config_map("a", "1"), "--server-check")
        .says("admission replaces the declared data.key");
}

#[test]
fn the_servers_warnings_are_shown_once() {
    let lab = Lab::new();
    let _server = Webhook::register(lab.cluster, &lab.namespace)
        .serve(|_| Admission::Warn("this is \"old\"".into()));
    let ran = lab.apply(&config_map("a", "1"), "").exits(0);
    assert_eq!(
        ran.stderr,
        lab.fill("warning: app.yaml:2: ConfigMap $NS/a: this is \"old\"\n")
    );
}

#[test]
fn a_denial_stops_the_run_and_recreate_does_not_get_around_it() {
    let lab = Lab::new();
    lab.apply(&config_map("a", "1"), "").exits(0);
    let _server = Webhook::register(lab.cluster, &lab.namespace).serve(|request| {
        if request["operation"] == "UPDATE" {
            Admission::Deny("this field is immutable".into())
        } else {
            Admission::Allow
        }
    });
    lab.verify(&config_map("a", "2"), "").exits(2);
    lab.apply(&config_map("a", "2"), "--recreate")
        .exits(1)
        .says("this field is immutable")
        .wrote_nothing();
}

#[test]
fn dropping_an_immutable_field_that_admission_would_set_alike_changes_nothing() {
    let lab = Lab::new();
    lab.apply(CLAIM, "").exits(0);
    let class = lab.namespace.clone();
    let _server = Webhook::register(lab.cluster, &lab.namespace).serve(move |request| {
        if request["operation"] == "CREATE" {
            set("/spec/storageClassName", class.as_str())
        } else {
            Admission::Allow
        }
    });
    let dropped = CLAIM.replace("storageClassName: $NS, ", "");
    lab.verify(&dropped, "").exits(0);
    lab.apply(&dropped, "").exits(0);
    lab.assert_settled(&dropped, "");
}

#[test]
fn a_replaced_zero_is_an_override_unless_zero_asks_for_the_default() {
    let lab = Lab::new();
    let probed = DEPLOYMENT.to_owned()
        + "          livenessProbe: {tcpSocket: {port: 80}, timeoutSeconds: 0}\n";
    lab.apply(&probed, "--strict --dry-run").exits(0);
    let _server = Webhook::register(lab.cluster, &lab.namespace).serve(|_| {
        let token = "/spec/template/spec/automountServiceAccountToken";
        Admission::Patch(json!([{"op": "add", "path": "/spec/replicas", "value": 2}, {"op": "add", "path": token, "value": true}]))
    });
    lab.apply(
        &DEPLOYMENT.replace("replicas: 2", "replicas: 0"),
        "--strict",
    )
    .exits(1)
    .says("the declared spec.replicas");
    lab.apply(
        &format!("{DEPLOYMENT}      automountServiceAccountToken: false\n"),
        "--strict",
    )
    .exits(1)
    .says("automountServiceAccountToken");
}
