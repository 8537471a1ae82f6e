//! `--applyset` and `--prune`, and all that they must spare.

use serde_json::json;
use tfsafe_harness::eventually;

use crate::support::Lab;
use crate::support::manifests::{CLAIM, DEPLOYMENT, WIDGET, WIDGET_CRD, config_map, namespace};

const PRUNE: &str = "--applyset shop --prune";

fn in_namespace(manifest: &str, namespace: &str) -> String {
    manifest.replace(
        "metadata: {name",
        &format!("metadata: {{namespace: {namespace}, name"),
    )
}

#[test]
fn the_parent_follows_the_convention() {
    let lab = Lab::new();
    let app = [
        DEPLOYMENT,
        &in_namespace(&config_map("$NS", "1"), "kube-public"),
    ]
    .concat();
    lab.apply(&app, "--applyset default/conventional").exits(0);
    // The SHA-256 of `conventional.default.ConfigMap.`
    let id = "applyset-RllHpmc027EWVdkFwKHqixzuykNYjG_p8XE-XNqXI5g-v1";
    let record = &lab
        .cluster
        .get("/api/v1/namespaces/default/configmaps/conventional")["metadata"];
    assert_eq!(record["labels"], json!({"applyset.kubernetes.io/id": id}));
    let annotations = json!({
        "applyset.kubernetes.io/tooling": concat!("tfsafe/v", env!("CARGO_PKG_VERSION")),
        "applyset.kubernetes.io/contains-group-kinds": "ConfigMap,Deployment.apps",
        "applyset.kubernetes.io/additional-namespaces": lab.fill("kube-public,$NS"),
        "tfsafe/field-managers": "tfsafe",
    });
    assert_eq!(record["annotations"], annotations);
    assert_eq!(
        lab.get("deploy/web")["metadata"]["labels"]["applyset.kubernetes.io/part-of"],
        id
    );
}

#[test]
fn a_member_goes_from_any_namespace_but_only_with_prune() {
    let (lab, other, stays) = (Lab::new(), Lab::new(), config_map("stays", "1"));
    lab.apply(
        &(in_namespace(DEPLOYMENT, &other.namespace) + &stays),
        PRUNE,
    )
    .exits(0);
    lab.assert_settled(&stays, "--applyset shop");
    lab.verify(&stays, PRUNE)
        .exits(2)
        .says(&other.fill("- Deployment $NS/web"));
    lab.apply(&stays, &format!("{PRUNE} --dry-run"))
        .exits(0)
        .says("1 to delete");
    assert!(other.get("deploy/web").is_object());
    lab.apply(&stays, PRUNE).exits(0).says("1 deleted");
    assert!(other.get("deploy/web").is_null());
    lab.assert_settled(&stays, PRUNE);
}

#[test]
fn an_apply_without_the_set_leaves_a_member_in_it() {
    let lab = Lab::new();
    lab.apply(&config_map("a", "1"), PRUNE).exits(0);
    lab.apply(&config_map("a", "2"), "").exits(0);
    lab.apply(&config_map("b", "1"), PRUNE)
        .exits(0)
        .says("1 deleted");
}

#[test]
fn an_object_that_only_inherited_the_label_is_spared() {
    let lab = Lab::with_controllers();
    let service = "---\n{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {a: b}, ports: [{port: 80}]}}\n";
    let endpoints = "---\n{apiVersion: v1, kind: Endpoints, metadata: {name: manual}}\n";
    lab.apply(&[service, endpoints].concat(), PRUNE).exits(0);
    eventually("the controller copies the label", || {
        lab.get("endpoints/web")["metadata"]["labels"].is_object()
    });
    lab.apply(service, PRUNE).exits(0).says("1 deleted");
    assert_eq!(lab.names("endpoints"), ["endpoints/web"]);
}

#[test]
fn every_keep_marker_is_honoured_and_frees_the_object_for_another_set() {
    let lab = Lab::new();
    let markers = [
        "annotations: {helm.sh/resource-policy: keep}",
        "labels: {kustomize.toolkit.fluxcd.io/prune: disabled}",
        "annotations: {cli-utils.sigs.k8s.io/on-remove: keep}",
        "annotations: {client.lifecycle.config.k8s.io/deletion: detach}",
    ];
    let kept: String = markers
        .iter()
        .enumerate()
        .map(|(at, marker)| config_map(&format!("kept-{at}, {marker}"), "1"))
        .collect();
    lab.apply(&kept, PRUNE).exits(0);
    lab.apply(&kept, "--applyset other")
        .exits(1)
        .says("belongs to another set")
        .wrote_nothing();
    lab.apply(DEPLOYMENT, PRUNE).exits(0).says("4 kept");
    lab.assert_settled(DEPLOYMENT, PRUNE);
    lab.apply(&kept, "--applyset other")
        .exits(0)
        .says("4 updated");
}

#[test]
fn a_system_namespace_and_what_the_input_still_uses_are_spared() {
    let lab = Lab::new();
    let widget = in_namespace(WIDGET, "$NS-new");
    lab.apply(
        &[
            &namespace("kube-node-lease"),
            &namespace("$NS-new"),
            WIDGET_CRD,
            &widget,
        ]
        .concat(),
        PRUNE,
    )
    .exits(0);
    let ran = lab
        .apply(&widget, &format!("{PRUNE} --allow-data-loss"))
        .exits(0)
        .says("3 kept");
    assert!(
        ran.says("system namespace")
            .says("still needs it")
            .calls
            .iter()
            .all(|call| call.verb != "delete")
    );
    lab.assert_settled(&widget, PRUNE);
}

#[test]
fn what_holds_data_needs_allow_data_loss() {
    for holder in [CLAIM, WIDGET_CRD, &namespace("$NS-new")] {
        let (lab, stays) = (Lab::new(), config_map("stays", "1"));
        lab.apply(&(stays.clone() + holder), PRUNE).exits(0);
        lab.verify(&stays, PRUNE).exits(2);
        lab.apply(&stays, PRUNE)
            .exits(1)
            .says("--allow-data-loss")
            .wrote_nothing();
        lab.apply(&stays, &format!("{PRUNE} --allow-data-loss"))
            .exits(0)
            .says("1 deleted");
    }
}

#[test]
fn a_recorded_kind_that_is_gone_is_no_error() {
    let lab = Lab::new();
    lab.apply(WIDGET_CRD, "").exits(0);
    lab.apply(WIDGET, PRUNE).exits(0);
    lab.kubectl("delete crd widgets.$NS.example.com");
    lab.apply(DEPLOYMENT, PRUNE).exits(0);
    lab.assert_settled(DEPLOYMENT, PRUNE);
}

#[test]
fn members_are_found_after_the_field_manager_changed() {
    let lab = Lab::new();
    lab.apply(
        &config_map("a", "1"),
        &format!("{PRUNE} --field-manager old"),
    )
    .exits(0);
    lab.apply(&config_map("b", "1"), PRUNE)
        .exits(0)
        .says("1 deleted");
}

#[test]
fn a_config_map_that_is_no_parent_is_not_taken_for_one() {
    let lab = Lab::new();
    lab.kubectl("create configmap shop");
    lab.apply(DEPLOYMENT, PRUNE)
        .exits(1)
        .says("not a parent that tfsafe made")
        .wrote_nothing();
    lab.tfsafe("delete --applyset shop")
        .run()
        .exits(1)
        .wrote_nothing();
    lab.apply(&config_map("twin", "1"), "--applyset twin")
        .exits(1)
        .says("the input declares it too")
        .wrote_nothing();
}
