//! The main job, and what it reports.

use serde_json::json;
use tfsafe_harness::Cluster;

use crate::support::Lab;
use crate::support::manifests::{DEPLOYMENT, WIDGET, WIDGET_CRD, config_map, namespace};

#[test]
fn a_namespace_and_a_crd_come_in_one_run_with_what_needs_them() {
    let lab = Lab::new();
    let app = [
        WIDGET,
        &config_map("a", "1"),
        WIDGET_CRD,
        &namespace("$NS-new"),
    ]
    .concat();
    lab.verify(&app, "-n $NS-new").exits(2).says("4 to create");
    lab.apply(&app, "-n $NS-new --dry-run")
        .exits(0)
        .says("4 to create")
        .wrote_nothing();
    lab.apply(&app, "-n $NS-new --server-side")
        .exits(0)
        .says("4 created");
    lab.assert_settled(&app, "-n $NS-new");
}

#[test]
fn a_dead_aggregated_api_does_not_matter() {
    // A cluster of its own, since a dead API slows every kubectl down.
    let lab = Lab::on(Box::leak(Box::new(Cluster::start())));
    let dead = "{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.dead.example.com}, spec: {
        group: dead.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {name: none, namespace: $NS}}}";
    lab.apply(dead, "").exits(0);
    lab.apply(DEPLOYMENT, "--applyset shop --prune").exits(0);
    lab.assert_settled(DEPLOYMENT, "--applyset shop --prune");
}

#[test]
fn drift_names_the_field_its_author_and_the_manifest() {
    let lab = Lab::new();
    lab.apply(DEPLOYMENT, "").exits(0);
    lab.kubectl("set image deploy/web web=web:hotfix");
    let ran = lab.verify(DEPLOYMENT, "").exits(2);
    let lines: Vec<_> = ran.stdout.lines().collect();
    assert_eq!(lines[0], lab.fill("~ Deployment $NS/web   app.yaml:2"));
    assert!(lines[1].starts_with(
        "    spec.template.spec.containers[name=web].image   web:hotfix → web:1   changed by kubectl-set, "
    ));
    assert_eq!(lines.last(), Some(&"1 to update"));
    lab.apply(DEPLOYMENT, "--dry-run")
        .exits(1)
        .says("--force-conflicts");
    lab.apply(DEPLOYMENT, "--dry-run=server --force-conflicts")
        .exits(0)
        .wrote_nothing();
}

#[test]
fn text_of_several_lines_gets_a_line_diff() {
    let lab = Lab::new();
    lab.apply(&config_map("a", r#""one\ntwo\nthree\n""#), "")
        .exits(0);
    lab.verify(&config_map("a", r#""one\n2\nthree\n""#), "")
        .exits(2)
        .says("- two\n      + 2\n");
}

#[test]
fn the_json_report_is_the_documented_one() {
    let lab = Lab::new();
    lab.apply(&config_map("a", "old"), "").exits(0);
    let expected = json!({
        "version": 1, "mode": "write", "status": "ok", "warnings": [], "errors": [],
        "facts": {"context": "lab", "server": lab.cluster.server()},
        "summary": {"update": 1}, "unconfirmed": 0,
        "records": [{
            "subject": {"group": "", "kind": "ConfigMap", "namespace": lab.namespace, "name": "a"},
            "source": {"file": "app.yaml", "line": 2},
            "action": "update", "done": true, "notes": [], "warnings": [],
            "refusal": null, "error": null, "code": null, "uid": lab.uid("configmap/a"),
            "changes": [{"path": "data.key", "from": "old", "to": "new", "hidden": false, "author": null}],
        }],
    });
    assert_eq!(
        lab.apply(&config_map("a", "new"), "-o json")
            .exits(0)
            .json(),
        expected
    );
    let failed = lab.verify("kind: [", "-o json").exits(1).json();
    assert_eq!(
        (&failed["status"], &failed["errors"][0]["source"]["file"]),
        (&json!("error"), &json!("app.yaml"))
    );
}

#[test]
fn fields_are_owned_under_the_given_manager() {
    let lab = Lab::new();
    lab.apply(&config_map("a", "1"), "--field-manager ci")
        .exits(0);
    assert_eq!(
        lab.get("configmap/a")["metadata"]["managedFields"][0]["manager"],
        "ci"
    );
    lab.assert_settled(&config_map("a", "1"), "--field-manager ci");
    lab.apply(&config_map("a", "2"), "")
        .exits(1)
        .says("ci owns data.key")
        .wrote_nothing();
}

#[test]
fn a_conflict_anywhere_stops_the_run_before_its_first_write() {
    let lab = Lab::new();
    lab.apply(DEPLOYMENT, "").exits(0);
    lab.kubectl("scale deploy/web --replicas=7");
    lab.apply(&(config_map("a", "1") + DEPLOYMENT), "")
        .exits(1)
        .says("spec.replicas")
        .wrote_nothing();
}

#[test]
fn an_error_outranks_drift() {
    let lab = Lab::new();
    let invalid = DEPLOYMENT.replace("replicas: 2", "replicas: -1");
    lab.verify(&(config_map("missing", "1") + &invalid), "")
        .exits(1)
        .says("+ ConfigMap")
        .says("spec.replicas");
}

#[test]
fn a_usage_error_is_1_since_2_is_drift() {
    let lab = Lab::new();
    for args in [
        "verify",
        "apply",
        "apply -f a --nonsense",
        "apply -f a --prune",
        "apply -f a --dry-run=client",
    ] {
        lab.tfsafe(args).run().exits(1).says("error:");
    }
    for mixed in [
        "verify edge -f a",
        "verify edge --force-conflicts",
        "verify -f a --storage b",
        "verify -f a -c b",
        "verify edge --rotate",
    ] {
        lab.tfsafe(mixed).run().exits(1).says("Usage:");
    }
    lab.tfsafe("apply -f - --kubeconfig -")
        .run()
        .exits(1)
        .says("stdin can be read only once");
    lab.write("app/a.yaml", config_map("a", "1"));
    lab.tfsafe("verify app").run().exits(1).says("use -f app");
}
