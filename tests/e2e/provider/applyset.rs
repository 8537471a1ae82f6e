//! `tfsafe_applyset`

use super::{Project, config_map, resource};
use crate::support::Lab;
use crate::support::manifests;

fn set(name: &str, members: &[&str]) -> String {
    let members: Vec<_> = members.iter().map(|name| config_map(name, "one")).collect();
    resource(
        "applyset",
        &format!(r#"name = "{name}"; manifests = [{}]"#, members.join(", ")),
    )
}

#[test]
fn renaming_a_set_moves_its_members_and_names_what_goes() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    project.configure(&set("old", &["kept", "dropped"]));
    project.apply();
    let uid = lab.uid("configmap/kept");
    project.configure(&set("new", &["kept"]));
    project
        .plan()
        .exits(2)
        .says(r#"/dropped" = "will be deleted""#)
        .says(r#"/old" = "will be deleted""#);
    project.run("apply saved").exits(0);
    project.plan().exits(0);
    assert_eq!(lab.names("configmaps"), ["configmap/kept", "configmap/new"]);
    assert_eq!(lab.uid("configmap/kept"), uid);
}

#[test]
fn a_keep_mark_that_comes_or_goes_after_the_plan_stops_the_apply() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    project.configure(&set("shop", &["a", "b"]));
    project.apply();
    project.configure(&set("shop", &["a"]));
    for mark in ["helm.sh/resource-policy=keep", "helm.sh/resource-policy-"] {
        project.plan().exits(2);
        lab.kubectl(&format!("annotate configmap/b {mark}"));
        project
            .run("apply saved")
            .exits(1)
            .says("plan again")
            .wrote_nothing();
    }
}

#[test]
fn a_destroy_deletes_no_member_that_its_plan_did_not_name() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    project.configure(&set("shop", &["a"]));
    project.apply();
    project.run("plan -destroy -out=saved").exits(0);
    lab.apply(&manifests::config_map("late", "x"), "--applyset shop")
        .exits(0);
    project
        .run("apply saved")
        .exits(1)
        .says("plan again")
        .wrote_nothing();
    project.run("destroy -auto-approve").exits(0).says("/late");
    assert!(lab.names("configmaps").is_empty());
}

#[test]
fn a_missing_parent_is_drift_and_does_not_hide_the_members_from_a_destroy() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    project.configure(&set("shop", &["a"]));
    project.apply();
    lab.kubectl("delete configmap/shop");
    project.apply().says("/shop: missing");
    lab.kubectl("delete configmap/shop");
    project.run("destroy -auto-approve").exits(0);
    assert!(lab.names("configmaps").is_empty());
}

#[test]
fn a_set_takes_nothing_over_until_it_is_imported() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.kubectl("create configmap a --from-literal=key=one");
    project.configure(&set("shop", &["a"]));
    project.plan().exits(1).says("is no member of the set");
    lab.apply(&manifests::config_map("a", "one"), "--applyset shop")
        .exits(0);
    project.plan().exits(1).says("`import` it");
    let uid = lab.uid("configmap/a");
    project.run("import tfsafe_applyset.it $NS/shop").exits(0);
    project.apply();
    assert_eq!(lab.uid("configmap/a"), uid);

    project
        .run("apply -auto-approve -replace=tfsafe_applyset.it")
        .exits(0);
    assert_ne!(lab.uid("configmap/a"), uid);
}

#[test]
fn a_plan_of_200_members_with_no_change_takes_few_requests() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    let members = format!("[for n in range(200) : {}]", config_map("a-${n}", "one"));
    project.configure(&resource(
        "applyset",
        &format!(r#"name = "shop"; manifests = {members}"#),
    ));
    project.run("apply -auto-approve").exits(0);
    let requests = project.plan().exits(0).calls.len();
    assert!(requests <= 20, "{requests} requests");
}

#[test]
fn a_replacement_is_held_to_the_files_and_objects_of_its_plan_and_refused_for_a_kept_member() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    let [a, b] = ["a", "b"].map(|name| manifests::config_map(name, "one"));
    lab.write("app/all.yaml", format!("{a}{b}"));
    project.configure(&resource("applyset", r#"name = "shop"; paths = ["app"]"#));
    project.apply();
    let replace = || project.run("plan -out=saved -replace=tfsafe_applyset.it");
    let is_outdated = || {
        project
            .run("apply saved")
            .exits(1)
            .says("plan again")
            .wrote_nothing()
    };

    replace().exits(0);
    lab.write("app/all.yaml", &a);
    is_outdated();
    lab.write("app/all.yaml", format!("{a}{b}"));
    lab.kubectl("annotate configmap/b helm.sh/resource-policy=keep");
    replace().exits(1).says("/b is kept");
    project
        .run("plan -destroy")
        .exits(0)
        .says("It is not deleted");
    lab.kubectl("annotate configmap/b helm.sh/resource-policy-");
    replace().exits(0);
    lab.patch(
        "hotfix",
        "configmap/a",
        serde_json::json!({"data": {"key": "edited"}}),
    );
    is_outdated();
}

#[test]
fn a_charts_hooks_and_a_job_that_runs_once_plan_no_change() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    let job = manifests::JOB.replacen("spec: {", "spec: {ttlSecondsAfterFinished: 0, ", 1);
    lab.write(
        "chart.yaml",
        job + &manifests::config_map("bye, annotations: {helm.sh/hook: pre-delete}", "1"),
    );
    let chart = |name: &str| {
        resource(
            "applyset",
            &format!(r#"name = "{name}"; paths = ["chart.yaml"]; run_once = true"#),
        )
    };
    project.configure(&chart("shop"));
    project.apply();
    lab.kubectl("delete job/migrate");
    project.plan().exits(0);
    project.configure(&chart("renamed"));
    project.apply();
    assert_eq!(lab.names("jobs,configmaps"), ["configmap/renamed"]);
}
