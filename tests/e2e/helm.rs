//! Rendered charts: their hooks, and Jobs that remove themselves.

use serde_json::json;

use crate::support::Lab;
use crate::support::manifests::{CLAIM, JOB, config_map, namespace};

const SET: &str = "--applyset shop --prune";

fn hook(manifest: &str, name: &str, events: &str) -> String {
    manifest.replace(
        &format!("{{name: {name}}}"),
        &format!("{{name: {name}, annotations: {{helm.sh/hook: '{events}'}}}}"),
    )
}

fn with_ttl(job: &str) -> String {
    job.replacen("spec: {", "spec: {ttlSecondsAfterFinished: 0, ", 1)
}

#[test]
fn an_install_hook_runs_once_in_a_set_and_outside_one() {
    for flags in [SET, ""] {
        let lab = Lab::new();
        let chart = |version: &str| {
            hook(&config_map("seed", version), "seed", "post-install") + &config_map("a", "1")
        };
        lab.apply(&chart("1"), flags)
            .exits(0)
            .says("it runs as a post-install hook");
        lab.kubectl("delete configmap/seed");
        lab.assert_settled(&chart("2"), flags);
    }
}

#[test]
fn a_hook_that_holds_data_is_not_replaced() {
    let lab = Lab::new();
    let chart =
        |version| hook(CLAIM, "data", "pre-install,pre-upgrade") + &config_map("a", version);
    lab.apply(&chart("1"), SET).exits(0);
    let uid = lab.uid("pvc/data");
    lab.apply(&chart("2"), SET).exits(0);
    assert!(
        lab.uid("pvc/data") == uid
            && lab.get("pvc/data")["metadata"]["deletionTimestamp"].is_null()
    );
}

#[test]
fn a_hook_may_live_in_a_namespace_of_the_same_input() {
    let lab = Lab::new();
    let chart = namespace("$NS-new")
        + &hook(&config_map("seed", "1"), "seed", "pre-install")
        + &config_map("a", "1");
    lab.apply(&chart, &format!("-n $NS-new {SET}")).exits(0);
    lab.assert_settled(&chart, &format!("-n $NS-new {SET}"));
}

#[test]
fn an_upgrade_hook_is_replaced_only_as_the_deletion_guard_allows() {
    let lab = Lab::new();
    let claim = hook(CLAIM, "data", "pre-upgrade");
    lab.apply(&claim, "").exits(0);
    lab.apply(&claim.replace("ReadWriteOnce", "ReadWriteMany"), "")
        .exits(1)
        .says("--allow-data-loss")
        .wrote_nothing();
}

#[test]
fn a_test_hook_needs_no_name_and_such_hooks_alone_prune_nothing() {
    let lab = Lab::new();
    let test =
        hook(JOB, "migrate", "test").replace("{name: migrate, anno", "{generateName: check-, anno");
    lab.apply(&(config_map("a", "1") + &test), SET).exits(0);
    assert!(lab.names("jobs").is_empty());
    lab.apply(&test, SET)
        .exits(1)
        .says("nothing but Helm hooks")
        .wrote_nothing();
}

#[test]
fn a_job_that_removed_itself_runs_again_without_run_once_and_after_a_failed_wait() {
    let lab = Lab::new();
    let (job, once) = (with_ttl(JOB), format!("{SET} --run-once"));
    lab.apply(&job, &format!("{once} --wait --timeout 1s"))
        .exits(1);
    lab.kubectl("delete job/migrate");
    lab.apply(&job, &once).exits(0).says("1 created");
    lab.kubectl("delete job/migrate");
    lab.verify(&job, SET).exits(2);
    lab.apply(&(job.clone() + &config_map("a", "1")), &once)
        .exits(0);
    lab.apply(&job, &once).exits(0).says("1 deleted, 1 skipped");
    assert!(lab.names("jobs").is_empty());
}

#[test]
fn a_job_with_no_ttl_is_missed_even_with_run_once() {
    let lab = Lab::new();
    lab.apply(JOB, &format!("{SET} --run-once")).exits(0);
    lab.kubectl("delete job/migrate");
    lab.verify(JOB, &format!("{SET} --run-once")).exits(2);
}

#[test]
fn the_default_namespace_leaves_other_objects_their_own() {
    let (lab, [first, second]) = (Lab::new(), [(); 2].map(|()| Lab::new()));
    let chart =
        config_map("a", "1") + &config_map(&format!("b, namespace: {}", second.namespace), "1");
    lab.apply(
        &chart,
        &format!("--default-namespace {} {SET}", first.namespace),
    )
    .exits(0);
    assert_eq!(first.names("configmaps"), ["configmap/a", "configmap/shop"]);
    assert_eq!(second.names("configmaps"), ["configmap/b"]);
}

#[test]
fn taking_over_from_helm_names_the_step_that_lets_a_dropped_field_go() {
    let lab = Lab::new();
    let manifest = |data| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": data});
    let [installed, next] =
        [json!({"kept": "1", "dropped": "1"}), json!({"kept": "1"})].map(manifest);
    let mut live = installed.clone();
    live["metadata"]["annotations"] =
        json!({"meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": "$NS"});
    lab.kubectl_with("create --field-manager=helm -f -", &live.to_string());
    lab.verify(&next.to_string(), "")
        .says(&lab.fill("--chart and --applyset $NS/shop"));
    lab.apply(&installed.to_string(), "").exits(0);
    lab.apply(&next.to_string(), "").exits(0).never_says("Helm");
    assert_eq!(lab.get("configmap/a")["data"], json!({"kept": "1"}));
}

#[test]
fn a_member_that_becomes_a_hook_leaves_the_set_and_is_not_deleted() {
    let lab = Lab::new();
    lab.apply(&(config_map("a", "1") + JOB), SET).exits(0);
    lab.apply(
        &(config_map("a", "2") + &hook(JOB, "migrate", "pre-delete")),
        SET,
    )
    .exits(0)
    .says("only leaves the set");
    lab.apply(&config_map("a", "2"), SET).exits(0);
    assert_eq!(lab.names("jobs"), ["job.batch/migrate"]);
}
