//! The rows of the ownership table, each as `verify` sees it and as `apply` then acts.
//! `tests/cases` has their awkward variants.

use serde_json::{Value, json};

use crate::support::Lab;
use crate::support::manifests::{DEPLOYMENT, WIDGET, WIDGET_CRD, config_map};

fn managers(object: &Value) -> Vec<&str> {
    object["metadata"]["managedFields"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["manager"].as_str().unwrap())
        .collect()
}

#[test]
fn what_a_controller_added_stays_even_when_edits_are_reverted() {
    let lab = Lab::new();
    lab.apply(&config_map("a", "1"), "").exits(0);
    lab.patch("operator", "configmap/a", json!({"data": {"extra": "x"}}));
    assert_eq!(
        lab.verify(&config_map("a", "1"), "--revert-edits")
            .exits(0)
            .output(),
        "1 in sync\n"
    );
    lab.apply(&config_map("a", "2"), "--revert-edits --force-conflicts")
        .exits(0);
    assert_eq!(
        lab.get("configmap/a")["data"],
        json!({"key": "2", "extra": "x"})
    );
}

#[test]
fn what_a_person_added_is_noted_and_goes_on_request_but_a_restart_stays() {
    let lab = Lab::new();
    lab.apply(DEPLOYMENT, "").exits(0);
    lab.kubectl("set env deploy/web DEBUG=1");
    lab.kubectl("rollout restart deploy/web");
    lab.verify(DEPLOYMENT, "")
        .exits(0)
        .says("env[name=DEBUG] was added by kubectl-set");
    lab.verify(DEPLOYMENT, "--revert-edits")
        .exits(2)
        .never_says("restartedAt");
    lab.apply(DEPLOYMENT, "--revert-edits").exits(0);
    let template = &lab.get("deploy/web")["spec"]["template"];
    assert!(template["spec"]["containers"][0]["env"].is_null());
    assert!(template["metadata"]["annotations"]["kubectl.kubernetes.io/restartedAt"].is_string());
    lab.assert_settled(DEPLOYMENT, "--revert-edits");
}

#[test]
fn a_changed_value_needs_force_and_a_deleted_one_does_not() {
    let (lab, app) = (Lab::new(), config_map("a", "1"));
    lab.apply(&app, "").exits(0);
    lab.patch("kubectl-edit", "configmap/a", json!({"data": {"key": "2"}}));
    lab.apply(&app, "")
        .exits(1)
        .says("kubectl-edit owns data.key")
        .wrote_nothing();
    lab.apply(&app, "--force-conflicts").exits(0);
    lab.patch(
        "kubectl-edit",
        "configmap/a",
        json!({"data": {"key": null}}),
    );
    lab.verify(&app, "").exits(2);
    lab.apply(&app, "").exits(0);
    lab.assert_settled(&app, "");
}

#[test]
fn only_the_clashing_sibling_goes_and_the_workload_rolls_once() {
    let lab = Lab::new();
    let app = format!("{DEPLOYMENT}          livenessProbe: {{httpGet: {{port: 80}}}}\n");
    lab.apply(&app, "").exits(0);
    let probe = json!({"httpGet": null, "exec": {"command": ["true"]}, "initialDelaySeconds": 9});
    let patch = json!({"spec": {"template": {"spec": {"containers": [{"name": "web", "livenessProbe": probe}]}}}});
    lab.kubectl_with(
        "patch deploy/web --patch-file=/dev/stdin",
        &patch.to_string(),
    );
    lab.verify(&app, "").exits(2).says("livenessProbe.exec");
    lab.apply(&app, "").exits(1).wrote_nothing();
    lab.apply(&app, "--force-conflicts").exits(0);
    let live = lab.get("deploy/web");
    let probe = &live["spec"]["template"]["spec"]["containers"][0]["livenessProbe"];
    assert!(
        probe["exec"].is_null()
            && probe["httpGet"]["port"] == 80
            && probe["initialDelaySeconds"] == 9,
        "{probe}"
    );
    assert_eq!(live["metadata"]["generation"], 3);
    lab.assert_settled(&app, "");
}

#[test]
fn an_equal_value_is_taken_over_in_one_reported_run_and_can_then_be_dropped() {
    let lab = Lab::new();
    lab.kubectl("create configmap a --from-literal=key=1 --from-literal=more=2");
    let both = config_map("a", "1, more: 2");
    lab.verify(&both, "").exits(0);
    lab.apply(&both, "").exits(0).says("1 taken over");
    lab.assert_settled(&both, "");
    lab.apply(&config_map("a", "1"), "").exits(0);
    assert_eq!(lab.get("configmap/a")["data"], json!({"key": "1"}));
}

#[test]
fn moving_from_kubectl_apply_recreates_and_restarts_nothing() {
    for kubectl in ["apply -f -", "apply --server-side -f -"] {
        let lab = Lab::new();
        lab.kubectl_with(kubectl, DEPLOYMENT);
        let before = lab.get("deploy/web");
        lab.verify(DEPLOYMENT, "").exits(0);
        lab.apply(DEPLOYMENT, "").exits(0).says("1 taken over");
        let after = lab.get("deploy/web");
        assert_eq!(
            (&after["metadata"]["uid"], &after["spec"]),
            (&before["metadata"]["uid"], &before["spec"])
        );
        assert_eq!(managers(&after), ["tfsafe"]);
        assert!(after["metadata"]["annotations"].is_null());
        lab.assert_settled(DEPLOYMENT, "");
    }
}

/// Applies a CRD whose `spec` has this schema, and gives a maker of its objects.
fn widgets(lab: &Lab, spec: Value) -> impl Fn(&str) -> String + use<> {
    let old = "{type: object, properties: {size: {type: integer}}}";
    lab.apply(&WIDGET_CRD.replace(old, &spec.to_string()), "")
        .exits(0);
    |spec| WIDGET.replace("{size: 1}", spec)
}

#[test]
fn the_other_half_of_a_custom_one_of_goes_and_nothing_is_recreated() {
    let (lab, text) = (Lab::new(), json!({"type": "string"}));
    let one_of = json!([{"required": ["a"]}, {"required": ["b"]}]);
    let widget = widgets(
        &lab,
        json!({"type": "object", "properties": {"a": text, "b": text, "c": text}, "oneOf": one_of}),
    );
    lab.apply(&widget("{a: x}"), "").exits(0);
    lab.patch(
        "kubectl-edit",
        "widgets.$NS.example.com/one",
        json!({"spec": {"a": null, "b": "x", "c": "x"}}),
    );
    lab.apply(&widget("{a: x}"), "--recreate")
        .exits(1)
        .says("--force-conflicts")
        .wrote_nothing();
    lab.apply(&widget("{a: x}"), "--force-conflicts").exits(0);
    assert_eq!(
        lab.get("widgets.$NS.example.com/one")["spec"],
        json!({"a": "x", "c": "x"})
    );
}

#[test]
fn a_default_within_a_default_is_no_override_and_needs_no_dry_run() {
    let lab = Lab::new();
    let path = json!({"type": "object", "default": {}, "properties": {"prefix": {"type": "string", "default": "/"}}});
    let rule = json!({"type": "object", "properties": {"name": {"type": "string"}, "path": path}});
    let widget = widgets(
        &lab,
        json!({"type": "object", "properties": {"rules": {"type": "array", "items": rule}}}),
    );
    lab.apply(&widget("{rules: [{name: a}]}"), "--strict")
        .exits(0);
    assert!(
        lab.verify(&widget("{rules: [{name: a}]}"), "")
            .exits(0)
            .calls
            .iter()
            .all(|call| call.is_read())
    );
    let limits = "{apiVersion: v1, kind: LimitRange, metadata: {name: a}, spec: {limits: [{type: Container, max: {cpu: 2, memory: 1Gi}, default: {cpu: 1}}]}}";
    lab.apply(limits, "--strict").exits(0);
    lab.assert_settled(limits, "--strict");
}

#[test]
fn an_empty_map_that_means_something_is_adopted_and_reverted_like_any_value() {
    let (lab, flag) = (Lab::new(), json!({"type": "object"}));
    let widget = widgets(
        &lab,
        json!({"type": "object", "properties": {"selfSigned": flag, "tls": flag, "size": {"type": "integer"}}}),
    );
    lab.kubectl_with("apply -f -", &widget("{size: 1, selfSigned: {}}"));
    lab.apply(WIDGET, "").exits(0);
    lab.patch(
        "kubectl-edit",
        "widgets.$NS.example.com/one",
        json!({"spec": {"tls": {}}}),
    );
    lab.apply(WIDGET, "--revert-edits").exits(0);
    assert_eq!(
        lab.get("widgets.$NS.example.com/one")["spec"],
        json!({"size": 1})
    );
}

#[test]
fn an_empty_map_is_taken_over_along_with_the_rest() {
    let lab = Lab::new();
    let with_volume = |source| format!("{DEPLOYMENT}      volumes: [{{name: v, {source}}}]\n");
    lab.kubectl_with("create -f -", &with_volume("emptyDir: {}"));
    lab.apply(&with_volume("emptyDir: {}"), "").exits(0);
    lab.apply(&with_volume("secret: {secretName: a}"), "")
        .exits(0);
}

#[test]
fn an_edit_through_another_api_version_is_reverted_too() {
    let lab = Lab::new();
    let autoscaler = "{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web},
        spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}";
    lab.apply(autoscaler, "").exits(0);
    lab.kubectl("label hpa/web by=hand");
    lab.apply(autoscaler, "--revert-edits")
        .exits(0)
        .says("metadata.labels.by   hand → (absent)");
    lab.assert_settled(autoscaler, "--revert-edits");
}
