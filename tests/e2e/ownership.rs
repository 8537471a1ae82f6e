//! The rows of the ownership table, each as `verify` sees it and as `apply` then acts. `tests/cases` has their
//! awkward variants.

use serde_json::{Value, json};

use crate::support::Lab;
use crate::support::manifests::{DEPLOYMENT, config_map};

fn managers(object: &Value) -> Vec<&str> {
    object["metadata"]["managedFields"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["manager"].as_str().unwrap())
        .collect()
}

#[test]
fn what_a_controller_added_stays_even_when_edits_are_reverted() {
    let lab = Lab::new();
    lab.apply(&config_map("a", "1"), "").exits(0);
    lab.patch("operator", "configmap/a", json!({"data": {"extra": "x"}}));
    assert_eq!(lab.verify(&config_map("a", "1"), "--revert-edits").exits(0).output(), "1 in sync\n");
    lab.apply(&config_map("a", "2"), "--revert-edits --force-conflicts").exits(0);
    assert_eq!(lab.get("configmap/a")["data"], json!({"key": "2", "extra": "x"}));
}

#[test]
fn what_a_person_added_is_noted_and_goes_on_request_but_a_restart_stays() {
    let lab = Lab::new();
    lab.apply(DEPLOYMENT, "").exits(0);
    lab.kubectl("set env deploy/web DEBUG=1");
    lab.kubectl("rollout restart deploy/web");
    lab.verify(DEPLOYMENT, "").exits(0).says("env[name=DEBUG] was added by kubectl-set");
    lab.verify(DEPLOYMENT, "--revert-edits").exits(2).never_says("restartedAt");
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
    lab.apply(&app, "").exits(1).says("kubectl-edit owns data.key").wrote_nothing();
    lab.apply(&app, "--force-conflicts").exits(0);
    lab.patch("kubectl-edit", "configmap/a", json!({"data": {"key": null}}));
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
    let patch =
        json!({"spec": {"template": {"spec": {"containers": [{"name": "web", "livenessProbe": probe}]}}}});
    lab.kubectl_with("patch deploy/web --patch-file=/dev/stdin", &patch.to_string());
    lab.verify(&app, "").exits(2).says("livenessProbe.exec");
    lab.apply(&app, "").exits(1).wrote_nothing();
    lab.apply(&app, "--force-conflicts").exits(0);
    let live = lab.get("deploy/web");
    let probe = &live["spec"]["template"]["spec"]["containers"][0]["livenessProbe"];
    assert!(
        probe["exec"].is_null() && probe["httpGet"]["port"] == 80 && probe["initialDelaySeconds"] == 9,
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
