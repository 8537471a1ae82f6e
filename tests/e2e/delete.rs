//! `delete`

use serde_json::json;

use crate::support::Lab;
use crate::support::manifests::{DEPLOYMENT, WIDGET, WIDGET_CRD, config_map, namespace};

#[test]
fn objects_go_in_reverse_order_and_what_is_gone_is_success() {
    let lab = Lab::with_controllers();
    let app = [
        &namespace("$NS-new"),
        &config_map("a", "1"),
        DEPLOYMENT,
        WIDGET_CRD,
        WIDGET,
    ]
    .concat();
    lab.apply(&app, "-n $NS-new").exits(0);
    lab.prepare("delete", &app, "-n $NS-new --dry-run")
        .run()
        .exits(0)
        .says("5 to delete");
    lab.verify(&app, "-n $NS-new").exits(0);

    let ran = lab
        .prepare("delete", &app, "-n $NS-new")
        .run()
        .exits(0)
        .says("5 deleted");
    let kinds: Vec<_> = ran
        .writes()
        .iter()
        .map(|call| call.uri.rsplit('/').nth(1).unwrap())
        .collect();
    assert_eq!(kinds[..3], ["widgets", "deployments", "configmaps"]);
    assert!(lab.get("namespace/$NS-new").is_null());
    lab.prepare("delete", &app, "-n $NS-new")
        .run()
        .exits(0)
        .says("5 already gone")
        .wrote_nothing();
}

#[test]
fn a_finalizer_that_blocks_is_named() {
    let (lab, app) = (Lab::new(), config_map("a", "1"));
    lab.apply(&app, "").exits(0);
    lab.patch(
        "operator",
        "configmap/a",
        json!({"metadata": {"finalizers": ["example.com/hold"]}}),
    );
    lab.prepare("delete", &app, "--timeout 1s")
        .run()
        .exits(1)
        .says("held by the finalizer example.com/hold");
    let running = lab.prepare("delete", &app, "").spawn().until_it_watches();
    lab.patch(
        "operator",
        "configmap/a",
        json!({"metadata": {"finalizers": null}}),
    );
    running.finish().exits(0);
}

#[test]
fn a_set_goes_with_its_parent_and_needs_no_manifests() {
    let lab = Lab::new();
    lab.kubectl("create configmap stranger");
    lab.apply(&(config_map("a", "1") + DEPLOYMENT), "--applyset shop")
        .exits(0);
    lab.tfsafe("delete --applyset shop")
        .run()
        .exits(0)
        .says("3 deleted");
    assert_eq!(lab.names("configmaps,deployments"), ["configmap/stranger"]);
    lab.tfsafe("delete --applyset shop")
        .run()
        .exits(0)
        .says("no such set")
        .wrote_nothing();
}

#[test]
fn the_parents_own_namespace_comes_first_and_goes_last() {
    let (lab, app) = (
        Lab::with_controllers(),
        config_map("a", "1") + &namespace("$NS-new"),
    );
    lab.apply(&app, "-n $NS-new --applyset shop --prune --dry-run")
        .exits(0)
        .wrote_nothing();
    lab.apply(&app, "-n $NS-new --applyset shop --prune")
        .exits(0)
        .says("3 created");
    lab.assert_settled(&app, "-n $NS-new --applyset shop --prune");
    lab.tfsafe("delete --applyset $NS-new/shop").run().exits(0);
    assert!(lab.get("namespace/$NS-new").is_null());
}

#[test]
fn a_wrong_api_version_is_not_taken_for_gone() {
    let old = DEPLOYMENT.replace("apps/v1", "extensions/v1beta1");
    Lab::new()
        .prepare("delete", &old, "")
        .run()
        .exits(1)
        .says("app.yaml:2: the cluster has no kind Deployment");
}

#[test]
fn a_misspelt_built_in_group_is_not_taken_for_gone() {
    let policy = "{apiVersion: network.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}}";
    Lab::new()
        .prepare("delete", policy, "")
        .run()
        .exits(1)
        .says("check the kind and the apiVersion");
}

#[test]
fn only_a_kind_in_the_input_is_called_deprecated() {
    let lab = Lab::new();
    let endpoints = "{apiVersion: v1, kind: Endpoints, metadata: {name: a}}";
    lab.apply(endpoints, "").exits(0);
    lab.verify(endpoints, "").exits(0).says("is deprecated");
    // The search for what a namespace holds lists Endpoints too.
    lab.prepare("delete", &namespace("$NS"), "--dry-run")
        .run()
        .exits(0)
        .never_says("deprecated");
}

#[test]
fn a_server_that_is_newer_than_tfsafe_says_which_groups_are_its_own() {
    let lab = Lab::new();
    let group = format!("{}.k8s.io", lab.namespace);
    let typo = format!("{{apiVersion: {group}/v1, kind: Wdiget, metadata: {{name: a}}}}");
    lab.write("typo.yaml", typo);
    lab.tfsafe("delete -f typo.yaml").run().exits(0);

    let own = serde_json::json!({
        "apiVersion": "apiregistration.k8s.io/v1",
        "kind": "APIService",
        "metadata": {
            "name": format!("v1.{group}"),
            "labels": {"kube-aggregator.kubernetes.io/automanaged": "onstart"},
        },
        "spec": {"group": group, "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1},
    });
    lab.cluster
        .kubectl(&["create", "-f", "-"], &own.to_string());
    let ran = lab.tfsafe("delete -f typo.yaml").run();
    lab.kubectl(&format!("delete apiservice v1.{group}"));
    ran.exits(1).says("Wdiget");
}
