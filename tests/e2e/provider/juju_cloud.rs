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
        project.configure(&cloud(&format!(r#"{config}; rotate = "1""#)));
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
