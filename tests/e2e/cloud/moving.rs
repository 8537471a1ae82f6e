//! A cloud whose cluster was rebuilt, with models on it.

use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tfsafe_harness::Cluster;
use tfsafe_harness::juju::{Line, Mishap};

use super::{LINES, Site, add_classes};
use crate::terminal::{answer, assert_exits};

static REBUILT: LazyLock<Cluster> = LazyLock::new(|| {
    let cluster = Cluster::start().with_controllers();
    add_classes(&cluster);
    cluster
});

pub fn new_kubeconfig() -> String {
    REBUILT.kubeconfig(&REBUILT.new_admin()).to_string()
}

#[test]
fn a_base64_kubeconfig_updates_cloud_region_and_credential_in_place() {
    for line in LINES {
        let site = Site::new(line);
        site.run("add-cloud edge --region ec2/us-east-1").exits(0);
        site.juju.state().add_model("web", "edge");
        let (old, encoded) = (
            site.attribute("Token"),
            BASE64_STANDARD.encode(new_kubeconfig()),
        );
        let run = |verb| {
            site.lab
                .tfsafe(&format!("{verb} edge --kubeconfig -"))
                .stdin(&encoded)
                .run()
        };
        run("verify")
            .exits(2)
            .says("endpoint")
            .says("ca-certificates")
            .says("Token   (hidden)");
        site.juju.take_writes();
        run("add-cloud").exits(0).says(&format!(
            "juju-credential-{} is left on {}",
            site.attribute("rbac-id"),
            site.lab.cluster.server()
        ));
        assert_eq!(
            site.juju.take_writes(),
            ["UpdateCloud", "UpdateCredentialsCheckModels"]
        );
        assert_eq!(
            site.juju.state().clouds["edge"]["regions"][0]["endpoint"],
            REBUILT.server()
        );
        assert_ne!(site.attribute("Token"), old);
        run("verify").exits(0);
    }
}

#[test]
fn a_wrong_current_context_cannot_repoint_a_cloud_that_has_models() {
    let site = Site::in_use(Line::Juju3);
    site.lab.write(".kube/config", new_kubeconfig());
    site.read_only("add-cloud edge")
        .exits(1)
        .says("admin/web")
        .says("--kubeconfig or --context");
    assert_exits(
        answer(
            site.lab.tfsafe("add-cloud edge").on_terminal(),
            "this moves the cloud",
            "n",
        ),
        1,
    );
    assert!(site.juju.take_writes().is_empty());
    assert_exits(
        answer(
            site.lab.tfsafe("add-cloud edge").on_terminal(),
            "this moves the cloud",
            "y",
        ),
        0,
    );
    site.assert_settled("");
}

#[test]
fn a_credential_that_juju_3_rejects_puts_the_old_definition_back() {
    let site = Site::in_use(Line::Juju3);
    let token = site.attribute("Token");
    let cloud = site.juju.state().clouds["edge"].clone();
    site.lab.write("new", new_kubeconfig());
    let ran = site
        .run("add-cloud edge --kubeconfig new --skip-service-account --skip-storage --token wrong");
    ran.exits(1)
        .says("does not work for the model web")
        .says("the old definition was put back");
    let now = site.juju.state().clouds["edge"].clone();
    assert_eq!(
        (&now["endpoint"], &now["ca-certificates"]),
        (&cloud["endpoint"], &cloud["ca-certificates"])
    );
    assert_eq!(site.attribute("Token"), token);
}

#[test]
fn a_model_whose_namespace_is_missing_is_named_before_any_write() {
    for line in LINES {
        let site = Site::in_use(line);
        let restored = &site.lab.namespace;
        site.juju.state().add_model(restored, "edge");
        let label = format!(
            "model.juju.is/id={}",
            site.juju.state().model(restored).uuid
        );
        REBUILT.kubectl(&["create", "namespace", restored], "");
        REBUILT.kubectl(&["label", "namespace", restored, &label], "");
        site.lab.write("new", new_kubeconfig());
        let (command, warning) = (
            "add-cloud edge --kubeconfig new",
            "its namespace web is missing",
        );
        assert_exits(
            answer(site.lab.tfsafe(command).on_terminal(), warning, "n"),
            1,
        );
        assert!(site.juju.take_writes().is_empty());
        let moved = site
            .run(command)
            .exits(0)
            .never_says(&format!("{restored} will not work"));
        assert_eq!(moved.output().matches(warning).count(), 1);
    }
}

#[test]
fn remove_cloud_touches_no_cluster_but_the_clouds() {
    let site = Site::new(Line::Juju3);
    site.run("add-cloud edge").exits(0);
    let id = site.attribute("rbac-id");
    site.lab.write("new", new_kubeconfig());
    site.run("remove-cloud edge --kubeconfig new")
        .exits(0)
        .says(&format!("it remains on {}", site.lab.cluster.server()));
    assert_eq!(site.account(&id).len(), 4);

    site.run("add-cloud edge").exits(0);
    site.juju.state().credentials.clear();
    site.run("remove-cloud edge --kubeconfig new")
        .exits(0)
        .says(&format!("juju-credential-{id} was not looked for"));
}

#[test]
fn a_move_that_took_two_runs_names_all_that_it_leaves_behind() {
    for line in LINES {
        let site = Site::in_use(line);
        site.juju.state().add_model("theirs", "edge");
        site.juju.state().model("theirs").credential[1] = "bob".into();
        site.lab.write("new", new_kubeconfig());
        site.juju.sabotage(|frame| {
            frame
                .is_write()
                .then(|| Mishap::Refuse("not now".into(), ""))
        });
        site.run("add-cloud edge --kubeconfig new").exits(1);
        site.juju.sabotage(|_| None);
        let moved = site.run("add-cloud edge --kubeconfig new").exits(0);
        moved
            .says("is left on")
            .says("admin/theirs moves too, but has another credential")
            .never_says("admin/web moves");
    }
}

#[test]
fn putting_back_never_leaves_a_ca_beside_skip_tls_verify() {
    let site = Site::in_use(Line::Juju3);
    let ran = site
        .run("add-cloud edge --skip-service-account --skip-storage --token wrong --insecure-skip-tls-verify");
    ran.exits(1).says("put back, but without its CA");
    assert_eq!(site.juju.state().clouds["edge"]["ca-certificates"][0], "");
}
