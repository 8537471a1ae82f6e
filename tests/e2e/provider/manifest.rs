//! `tfsafe_manifest`

use super::{Project, config_map, resource};
use crate::support::Lab;
use crate::support::manifests::{DEPLOYMENT, JOB};

fn from_file(arguments: &str) -> String {
    resource(
        "manifest",
        &format!(r#"manifest = file("object.yaml");{arguments}"#),
    )
}

#[test]
fn replace_makes_a_new_object_unless_the_old_one_was_edited_since_the_plan() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    project.configure(&resource(
        "manifest",
        &format!("manifest = {}", config_map("a", "one")),
    ));
    project.apply();
    let uid = lab.uid("configmap/a");
    project
        .run("apply -auto-approve -replace=tfsafe_manifest.it")
        .exits(0);
    assert!(lab.uid("configmap/a") != uid && project.attribute("uid") == lab.uid("configmap/a"));

    project
        .run("plan -out=saved -replace=tfsafe_manifest.it")
        .exits(0);
    lab.patch(
        "hotfix",
        "configmap/a",
        serde_json::json!({"data": {"key": "edited"}}),
    );
    project
        .run("apply saved")
        .exits(1)
        .says("plan again")
        .wrote_nothing();
}

#[test]
fn a_new_name_is_a_replacement_and_so_is_an_immutable_change_with_recreate() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.write("object.yaml", JOB);
    project.configure(&from_file(""));
    project.apply();
    lab.write("object.yaml", JOB.replace("migrate:1", "migrate:2"));
    project
        .plan()
        .exits(1)
        .says("recreate deletes and creates it")
        .never_says("--recreate");
    project.configure(&from_file("recreate = true"));
    project.apply().says("must be replaced");
    lab.write("object.yaml", JOB.replace("name: migrate", "name: seed"));
    project.apply().says("must be replaced");
    assert_eq!(lab.names("jobs"), ["job.batch/seed"]);
}

#[test]
fn an_update_that_timed_out_is_tried_again() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.write("object.yaml", DEPLOYMENT);
    project.configure(&from_file(""));
    project.apply();
    lab.write("object.yaml", DEPLOYMENT.replace("web:1", "web:2"));
    project.configure(&from_file(r#"wait = true; timeout = "2s""#));
    project.run("apply -auto-approve").exits(1);
    project
        .run("apply -auto-approve")
        .exits(1)
        .says("the last apply did not finish")
        .wrote_nothing();
    project.configure(&from_file(""));
    project.apply().wrote_nothing();
}

#[test]
fn after_ctrl_c_the_object_is_in_the_state_and_the_retry_keeps_it() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.write("object.yaml", DEPLOYMENT);
    project.configure(&from_file("wait = true"));
    let running = project
        .command("apply -auto-approve")
        .spawn()
        .until_it_watches();
    running.signal("INT");
    running.finish().exits(1);
    let uid = lab.uid("deploy/web");
    assert_eq!(project.attribute("uid"), uid);
    project.configure(&from_file(""));
    project.apply();
    assert_eq!(lab.uid("deploy/web"), uid);
}

#[test]
fn gaining_the_right_to_read_kube_system_makes_no_other_cluster() {
    let lab = Lab::as_guest();
    lab.grant("get,list,watch,create,patch,delete", "configmaps");
    let project = Project::new(&lab);
    project.configure(&resource(
        "manifest",
        &format!("manifest = {}", config_map("a", "one")),
    ));
    project.apply();
    assert!(!project.attribute("cluster").to_string().contains("uid="));
    lab.write(
        ".kube/config",
        lab.cluster
            .kubeconfig(&lab.cluster.new_admin())
            .to_string()
            .replace(
                r#""context":{"#,
                &lab.fill(r#""context":{"namespace":"$NS","#),
            ),
    );
    project.plan().exits(0);
    project.run("destroy -auto-approve").exits(0);
    assert!(lab.names("configmaps").is_empty());
}

#[test]
fn a_destroy_on_another_cluster_fails_and_keeps_the_state() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    project.configure(&resource(
        "manifest",
        &format!("manifest = {}", config_map("a", "one")),
    ));
    project.apply();
    lab.write(
        ".kube/config",
        Lab::with_controllers().kubeconfig().to_string(),
    );
    for flags in ["", "-refresh=false"] {
        project
            .run(&format!("destroy -auto-approve {flags}"))
            .exits(1);
        assert_eq!(project.attribute("uid"), lab.uid("configmap/a"));
    }
}

#[test]
fn a_plan_with_no_change_reads_each_object_once() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    project.configure(&resource(
        "manifest",
        &format!(
            "count = 20; manifest = {}",
            config_map("a-${count.index}", "one")
        ),
    ));
    project.run("apply -auto-approve").exits(0);
    let requests = project.plan().exits(0).calls.len();
    assert!(requests <= 25, "{requests} requests");
}

#[test]
fn a_keep_mark_that_comes_after_the_plan_stops_a_recreation() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.write("object.yaml", JOB);
    project.configure(&from_file("recreate = true"));
    project.apply();
    lab.write("object.yaml", JOB.replace("migrate:1", "migrate:2"));
    project.plan().exits(2);
    lab.kubectl("annotate job/migrate helm.sh/resource-policy=keep");
    project
        .run("apply saved")
        .exits(1)
        .says("plan again")
        .wrote_nothing();
}

#[test]
fn of_two_new_resources_for_one_object_only_one_gets_it() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    let manifest = config_map("a", r"\u007f\ufffe");
    project.configure(&resource(
        "manifest",
        &format!("count = 3; manifest = {manifest}"),
    ));
    project
        .run("apply -auto-approve")
        .exits(1)
        .says("already exists");
    assert_eq!(
        project.state()["resources"][0]["instances"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(lab.get("configmap/a")["data"]["key"], "\u{7f}\u{fffe}");
}

#[test]
fn a_failed_create_that_is_renamed_is_refused_and_not_deleted() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.write("object.yaml", DEPLOYMENT);
    // This has the new name planned after the old one's refresh.
    let slow = r#"data "external" "slow" { program = ["sh", "-c", "sleep 3; echo {}"] }"#;
    project.configure(&(from_file(r#"wait = true; timeout = "1s""#) + slow));
    project.run("init").exits(0);
    project.run("apply -auto-approve").exits(1);
    let renamed = from_file("depends_on = [data.external.slow]").replace("\"it\"", "\"other\"");
    project.configure(&format!("{renamed}{slow}"));
    project
        .run("apply -auto-approve")
        .exits(1)
        .says("already exists")
        .wrote_nothing();
}

#[test]
fn a_destroy_that_timed_out_can_be_run_again() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    project.configure(&resource(
        "manifest",
        &format!(r#"manifest = {}; timeout = "1s""#, config_map("a", "one")),
    ));
    project.apply();
    lab.patch(
        "operator",
        "configmap/a",
        serde_json::json!({"metadata": {"finalizers": ["example.com/hold"]}}),
    );
    for _ in 0..2 {
        project
            .run("destroy -auto-approve")
            .exits(1)
            .says("Destroying...")
            .says("example.com/hold");
    }
}

#[test]
fn many_resources_share_a_list_and_each_finds_its_own_drift() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    let each = format!(
        "count = 40; manifest = {}",
        config_map("a-${count.index}", "one")
    );
    project.configure(&resource("manifest", &each));
    project.run("apply -auto-approve").exits(0);
    let requests = project.plan().exits(0).calls.len();
    assert!(requests <= 15, "{requests} requests");

    lab.kubectl("delete configmap/a-20 configmap/a-39");
    lab.kubectl("label configmap/a-30 team=other");
    project.plan().exits(2).says("2 to add, 0 to change");
}
