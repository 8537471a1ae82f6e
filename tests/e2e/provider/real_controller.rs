//! `tfsafe_juju_cloud` on a controller of your own, and beside Juju's own provider.

use std::{env, fs};

use serde_json::json;

use super::{Project, resource};
use crate::cloud::{moving, real_controller};

#[test]
#[ignore = "needs a Juju controller; see docs/juju.md"]
fn a_cloud_is_created_changed_moved_imported_and_destroyed() {
    let (lab, name) = (real_controller::lab(), real_controller::cloud_name());
    let project = Project::new(&lab);
    let run = |args: &str| real_controller::logged_in(project.command(args)).run();
    let apply = |arguments: &str| {
        let connection = r#"kubeconfig_wo = file("edge")"#;
        project.configure(&resource(
            "juju_cloud",
            &format!("name = {name:?}; {connection}; {arguments}"),
        ));
        let applied = run("apply -auto-approve").exits(0);
        run("plan -detailed-exitcode").exits(0);
        applied
    };
    lab.write("edge", lab.kubeconfig().to_string());
    apply(r#"config = { juju-no-proxy = "a" }"#).says("1 added");
    apply(r#"rotate = "1""#).says("1 changed");
    let endpoint = project.attribute("endpoint");
    lab.write("edge", moving::new_kubeconfig());
    apply(r#"rotate = "1""#).says("1 changed");
    assert_ne!(project.attribute("endpoint"), endpoint);

    run("state rm tfsafe_juju_cloud.it").exits(0);
    run(&format!("import tfsafe_juju_cloud.it {name}")).exits(0);
    apply("").says("0 added");
    run("destroy -auto-approve").exits(0).says("1 destroyed");
    real_controller::logged_in(lab.tfsafe(&format!("verify {name}")))
        .run()
        .exits(2)
        .says("+ Cloud");
}

#[test]
#[ignore = "needs a Juju controller on this machine, and Juju's provider; see docs/juju.md"]
fn a_cloud_of_jujus_provider_moves_over_and_takes_a_new_kubeconfig() {
    let folder = env::var("TFSAFE_JUJU_PROVIDER").expect("set TFSAFE_JUJU_PROVIDER");
    let (lab, name) = (real_controller::lab(), real_controller::cloud_name());
    let project = Project::new(&lab);
    let settings = fs::read_to_string(lab.home().join(".terraformrc")).unwrap();
    let both = format!("dev_overrides {{\n\"juju/juju\" = {folder:?}\n");
    lab.write(".terraformrc", settings.replace("dev_overrides {", &both));
    let run = |args: &str| real_controller::logged_in(project.command(args)).run();
    let model = |label: &str, cloud: &str| {
        format!(
            r#"resource "juju_model" "{label}" {{
              name       = "{name}-{label}"
              credential = {cloud}.it.credential
              cloud {{ name = {cloud}.it.name }}
            }}
            "#
        )
    };
    let apply = |blocks: &[&str]| {
        project.configure(&blocks.concat());
        let main = fs::read_to_string(lab.home().join("main.tf")).unwrap();
        let juju = "required_providers {\njuju = { source = \"juju/juju\" }";
        lab.write("main.tf", main.replace("required_providers {", juju));
        let applied = run("apply -auto-approve").exits(0).says("0 destroyed");
        run("plan -detailed-exitcode").exits(0);
        applied
    };
    let storage_of = |label: &str| {
        let resources = project.state()["resources"].take();
        let mut resources = resources.as_array().unwrap().iter();
        let model = resources
            .find(|resource| resource["name"] == label)
            .unwrap();
        let uuid = model["instances"][0]["attributes"]["uuid"]
            .as_str()
            .unwrap();
        let config =
            real_controller::client(Some(uuid)).call(("ModelConfig", 3), "ModelGet", json!({}));
        config["config"]["workload-storage"]["value"].clone()
    };

    lab.write("edge", lab.kubeconfig().to_string());
    let theirs = format!(
        "resource \"juju_kubernetes_cloud\" \"it\" {{\nname = {name:?}\nkubernetes_config = file(\"edge\")\n}}\n"
    );
    apply(&[&theirs, &model("old", "juju_kubernetes_cloud")]).says("2 added");
    assert_eq!(storage_of("old"), "");

    let ours = format!(r#"name = {name:?}; kubeconfig_wo = file("edge"); repair_models = true"#);
    let (ours, old) = (
        resource("juju_cloud", &ours),
        model("old", "tfsafe_juju_cloud"),
    );
    let moved = "moved {\nfrom = juju_kubernetes_cloud.it\nto = tfsafe_juju_cloud.it\n}";
    apply(&[&ours, &old, moved]).says("0 added, 1 changed");
    assert_eq!(storage_of("old"), "fast");
    assert!(!project.state().to_string().contains(&lab.user.token));

    lab.write("edge", moving::new_kubeconfig());
    apply(&[&ours, &old, &model("new", "tfsafe_juju_cloud")]).says("1 added, 1 changed");
    assert_eq!(storage_of("new"), "fast");
    let verify = lab.tfsafe(&format!("verify {name} --kubeconfig edge"));
    real_controller::logged_in(verify).run().exits(0);
}
