//! `tfsafe_juju_cloud`

use serde_json::json;
use tfsafe_harness::juju::Line;

use super::{Project, resource};
use crate::cloud::{LINES, Site, moving};

fn cloud(arguments: &str) -> String {
    resource("juju_cloud", &format!(r#"name = "edge";{arguments}"#))
}

#[test]
fn a_changed_kubeconfig_is_an_update_in_place_and_models_inherit_the_class() {
    let site = Site::new(Line::Juju3);
    let project = Project::new(&site.lab);
    site.lab.write("edge", site.lab.kubeconfig().to_string());
    project.configure(&cloud(r#"kubeconfig_wo = file("edge")"#));
    project.apply();
    site.juju.state().add_model("web", "edge");
    assert_eq!(
        site.juju.state().setting("web", "workload-storage"),
        json!({"value": "fast", "source": "controller"})
    );
    assert_eq!(project.attribute("storage_class"), "fast");

    let token = site.attribute("Token");
    site.lab.write("edge", moving::new_kubeconfig());
    site.juju.take_writes();
    project
        .apply()
        .says("updated in-place")
        .says("Cloud edge: endpoint");
    assert_eq!(
        site.juju.take_writes(),
        ["UpdateCloud", "UpdateCredentialsCheckModels"]
    );
    assert_ne!(site.attribute("Token"), token);
    assert!(
        !project
            .state()
            .to_string()
            .contains(&site.attribute("Token"))
    );
    project
        .run("destroy -auto-approve")
        .exits(1)
        .says("admin/web");
}

#[test]
fn drift_is_mended_a_key_that_leaves_is_unset_and_a_new_rotate_value_rotates() {
    for line in LINES {
        let site = Site::new(line);
        let project = Project::new(&site.lab);
        let config = r#"skip_storage = true; config = { juju-no-proxy = "a" }"#;
        project.configure(&cloud(&format!(
            r#"{config}; config_wo = {{ juju-http-proxy = "b" }}"#
        )));
        project.apply();
        site.set_default("edge", "logging-config", "theirs");
        site.set_default("edge", "juju-no-proxy", "edited");
        project
            .plan()
            .exits(2)
            .says("ModelDefaults edge: juju-no-proxy")
            .never_says("edited");
        site.set_default("edge", "juju-no-proxy", "hotfix");
        project.run("apply saved").exits(1).says("plan again");

        let token = site.attribute("Token");
        project.configure(&cloud(&format!(
            r#"{config}; rotate = "1"; config_wo = {{}}"#
        )));
        project.apply();
        assert_eq!(
            site.defaults(),
            json!({"juju-no-proxy": "a", "logging-config": "theirs"})
        );
        assert_ne!(site.attribute("Token"), token);

        let id = site.attribute("rbac-id");
        project.run("destroy -auto-approve").exits(0);
        assert!(!site.juju.state().clouds.contains_key("edge") && site.account(&id).is_empty());
    }
}

#[test]
fn a_cloud_that_exists_must_be_imported_and_stays_with_its_controller() {
    let site = Site::in_use(Line::Juju3);
    let project = Project::new(&site.lab);
    project.configure(&cloud(""));
    project.plan().exits(1).says("`import` it");
    project.run("import tfsafe_juju_cloud.it edge").exits(0);
    project.apply().wrote_nothing();
    assert!(site.juju.take_writes().is_empty());

    site.juju.state().uuid = "00000000-0000-0000-0000-000000000000".into();
    site.juju
        .write_store(&site.lab.home().join(crate::cloud::STORE));
    for command in ["plan", "destroy -auto-approve -refresh=false"] {
        project.run(command).exits(1).says("on another controller");
    }
}

#[test]
fn a_saved_plan_moves_no_cloud_that_it_did_not_show_moving() {
    for (line, argument, file) in LINES.into_iter().flat_map(|line| {
        [
            (line, "", ".kube/config"),
            (line, "kubeconfig_wo = var.kubeconfig", "edge"),
        ]
    }) {
        let site = Site::new(line);
        let project = Project::new(&site.lab);
        let endpoint = || site.juju.state().clouds["edge"]["endpoint"].clone();
        let configure = |value: &str| {
            project.configure(
                &(cloud(&format!(
                    r#"{argument}; skip_storage = true; config = {{ juju-no-proxy = "{value}" }}"#
                )) + "variable \"kubeconfig\" { ephemeral = true }"),
            )
        };
        let give = |kubeconfig: String| {
            site.lab.write(
                "terraform.tfvars.json",
                json!({"kubeconfig": kubeconfig}).to_string(),
            )
        };
        give(site.lab.kubeconfig().to_string());
        configure("a");
        project.apply();
        let before = endpoint();
        configure("b");
        project.plan().exits(2).never_says("move from");
        site.lab.write(file, moving::new_kubeconfig());
        give(moving::new_kubeconfig());
        site.juju.take_writes();
        // Only Terraform can tell what a write-only value was in the plan.
        project
            .command("apply saved")
            .run()
            .exits(1)
            .says(if file == "edge" {
                "endpoint"
            } else {
                "plan again"
            });
        assert_eq!(
            (endpoint(), site.juju.take_writes()),
            (before.clone(), Vec::new())
        );
        project.plan().exits(2);
        project
            .run("show saved")
            .says("the cloud and its models move from");
        project.run("apply saved").exits(0);
        assert_ne!(endpoint(), before);
    }
}

#[test]
fn a_storage_class_of_the_same_run_needs_one_apply() {
    for line in LINES {
        let site = Site::new(line);
        let project = Project::new(&site.lab);
        let class = r#"manifest = { apiVersion = "storage.k8s.io/v1", kind = "StorageClass", provisioner = "example.com/a", metadata = { name = "$NS" } }"#;
        project.configure(
            &(resource("manifest", class)
                + &cloud(r#"storage = "$NS"; depends_on = [tfsafe_manifest.it]"#)),
        );
        let applied = project.apply();
        // Juju 4 has no such default.
        if matches!(line, Line::Juju3) {
            applied.says("the apply decides");
            assert_eq!(site.defaults()["workload-storage"], site.lab.namespace);
        }
        project.run("destroy -auto-approve").exits(0);
    }
}

#[test]
fn a_null_write_only_argument_changes_nothing() {
    let site = Site::new(Line::Juju3);
    let project = Project::new(&site.lab);
    site.lab.write("edge", moving::new_kubeconfig());
    let kubeconfig = r#"kubeconfig_wo = file("edge"); skip_storage = true"#;
    project.configure(&cloud(&format!(r#"{kubeconfig}; config_wo = {{ juju-no-proxy = "a" }}; lifecycle {{ ignore_changes = all }}"#)));
    project.apply();
    project.configure(&cloud(r#"skip_storage = true; rotate = "1""#));
    project.plan().exits(1).says("kubeconfig_wo");
    project.configure(&cloud(&format!(r#"{kubeconfig}; rotate = "1""#)));
    project.apply();
    assert_eq!(site.defaults()["juju-no-proxy"], "a");
    project.configure(&cloud(&format!("{kubeconfig}; config_wo = {{}}")));
    project.apply();
    assert!(site.defaults()["juju-no-proxy"].is_null());
}

#[test]
fn a_cloud_moves_from_jujus_provider_with_its_credential() {
    for credential in ["edge", "edge-credential"] {
        let site = Site::in_use(Line::Juju3);
        let project = Project::new(&site.lab);
        // Juju's provider wrote this state. Terraform would want that provider installed.
        let state = include_str!("juju-kubernetes-cloud.tfstate")
            .replace(
                "registry.terraform.io/juju/juju",
                "tfsafe.local/tfsafe/tfsafe",
            )
            .replace("edge:edge", &format!("edge:{credential}"));
        site.lab.write("terraform.tfstate", state);
        let moved = "moved {\n from = juju_kubernetes_cloud.it\n to = tfsafe_juju_cloud.it\n}";
        project.configure(&(cloud("") + moved));
        project.apply().says("0 destroyed").hides("hunter2-hunter2");
        assert_eq!(project.attribute("credential"), credential);
        let key = ["edge", "admin", credential].map(String::from);
        assert!(site.juju.state().credentials.contains_key(&key));
        assert!(!project.state().to_string().contains("hunter2"));
    }
}
