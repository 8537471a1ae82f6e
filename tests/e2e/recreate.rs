//! `--recreate` and its guards.

use serde_json::json;
use tfsafe_harness::Verdict;

use crate::support::Lab;
use crate::support::manifests::{CLAIM, JOB, config_map};

#[test]
fn an_immutable_change_is_drift_and_needs_the_flag() {
    let (lab, next) = (Lab::new(), JOB.replace("migrate:1", "migrate:2"));
    lab.apply(JOB, "").exits(0);
    let uid = lab.uid("job/migrate");
    lab.verify(&next, "")
        .exits(2)
        .says("migrate:1 → migrate:2")
        .says("1 to recreate");
    lab.apply(&next, "--force-conflicts")
        .exits(1)
        .says("--recreate")
        .wrote_nothing();
    lab.apply(&next, "--recreate --dry-run")
        .exits(0)
        .wrote_nothing();
    lab.apply(&next, "--recreate").exits(0).says("1 recreated");
    assert_ne!(lab.uid("job/migrate"), uid);
    lab.assert_settled(&next, "--recreate");
}

#[test]
fn nothing_is_deleted_for_a_replacement_that_is_invalid() {
    let lab = Lab::new();
    lab.apply(JOB, "").exits(0);
    lab.apply(&JOB.replace("Never", "Always"), "--recreate")
        .exits(1)
        .says("restartPolicy")
        .wrote_nothing();
}

#[test]
fn a_claim_also_needs_allow_data_loss() {
    let (lab, next) = (
        Lab::with_controllers(),
        CLAIM.replace("ReadWriteOnce", "ReadWriteMany"),
    );
    lab.apply(CLAIM, "").exits(0);
    lab.apply(&next, "--recreate")
        .exits(1)
        .says("--allow-data-loss")
        .wrote_nothing();
    lab.apply(&next, "--allow-data-loss")
        .exits(1)
        .wrote_nothing();
    lab.apply(&next, "--recreate --allow-data-loss").exits(0);
    assert_eq!(
        lab.get("pvc/data")["spec"]["accessModes"],
        json!(["ReadWriteMany"])
    );
}

#[test]
fn a_namesake_that_appeared_since_the_plan_is_not_deleted() {
    let lab = Lab::new();
    let [old, new] = ["1", "2"].map(|value| config_map("a", value) + "immutable: true\n");
    lab.apply(&old, "").exits(0);
    let (cluster, namespace) = (lab.cluster, lab.namespace.clone());
    let _proxy = lab.proxy(move |request, _| {
        if request.method == "DELETE" && request.is_write() {
            cluster.kubectl(
                &["replace", "--force", "-n", &namespace, "-f", "-"],
                &(config_map("a", "theirs") + "immutable: true\n"),
            );
        }
        Verdict::Relay
    });
    lab.apply(&new, "--recreate").exits(1);
    assert_eq!(lab.get("configmap/a")["data"]["key"], "theirs");
}

#[test]
fn an_object_that_is_being_deleted_is_created_once_it_is_gone() {
    let (lab, app) = (Lab::new(), config_map("a", "1"));
    lab.apply(&app, "").exits(0);
    lab.patch(
        "operator",
        "configmap/a",
        json!({"metadata": {"finalizers": ["example.com/hold"]}}),
    );
    lab.kubectl("delete configmap/a --wait=false");
    lab.verify(&app, "").exits(2).says("example.com/hold");
    lab.apply(&app, "").exits(1).says("--wait").wrote_nothing();
    let running = lab
        .prepare("apply", &app, "--wait")
        .spawn()
        .until_it_watches();
    lab.patch(
        "operator",
        "configmap/a",
        json!({"metadata": {"finalizers": null}}),
    );
    running.finish().exits(0);
    lab.assert_settled(&app, "");
}

#[test]
fn a_blank_that_the_cluster_fills_in_is_no_immutable_difference() {
    let (lab, claim) = (
        Lab::new(),
        CLAIM.replace("spec: {", "spec: {volumeName: '', "),
    );
    lab.apply(&claim, "").exits(0);
    lab.patch(
        "kube-controller-manager",
        "pvc/data",
        json!({"spec": {"volumeName": "bound"}}),
    );
    lab.assert_settled(&claim, "--recreate --allow-data-loss");
}
