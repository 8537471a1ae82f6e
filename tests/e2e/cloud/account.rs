//! What others hold or made is neither revoked, taken over nor deleted.

use tfsafe_harness::juju::Line;

use super::{LINES, Site};

impl Site {
    /// Stores the cloud's credential once more, as `[cloud, owner, name]`.
    pub(super) fn copy_credential(&self, key: [&str; 3]) {
        let mut state = self.juju.state();
        let (cloud, copy) = (
            state.clouds["edge"].clone(),
            state.credential("edge").clone(),
        );
        state.clouds.insert(key[0].into(), cloud);
        state.credentials.insert(key.map(Into::into), copy);
    }
}

#[test]
fn rotation_keeps_a_token_for_as_long_as_another_credential_holds_it() {
    let holders = [
        ["edge", "admin", "spare"],
        ["edge", "bob", "edge"],
        ["twin", "admin", "twin"],
    ];
    for line in LINES {
        for key in holders {
            let site = Site::in_use(line);
            let old = site.attribute("Token");
            site.copy_credential(key);
            site.run("add-cloud edge --rotate")
                .exits(0)
                .says("is not revoked")
                .says(&key.join("/"));
            assert_ne!(site.attribute("Token"), old);
            site.assert_settled("");
            assert!(site.accepts(&old));

            site.juju.state().credentials.remove(&key.map(String::from));
            site.run("add-cloud edge").exits(0);
            assert_eq!(site.account(&site.attribute("rbac-id")).len(), 4);
        }
    }
}

#[test]
fn an_external_users_credential_is_found_through_its_model() {
    for line in LINES {
        let site = Site::in_use(line);
        site.copy_credential(["other", "eve@external", "hers"]);
        site.juju.state().model("web").credential =
            ["other", "eve@external", "hers"].map(Into::into);
        site.run("add-cloud edge --rotate")
            .exits(0)
            .says("eve@external's credential");
    }
}

#[test]
fn on_juju_4_no_token_is_revoked_that_a_credential_of_the_same_name_may_hold() {
    let site = Site::in_use(Line::Juju4);
    site.copy_credential(["twin", "admin", "edge"]);
    for flags in ["--rotate", ""] {
        let ran = site
            .run(&format!("add-cloud edge {flags}"))
            .says("twin/admin/edge may hold it");
        assert!(ran.calls.iter().all(|call| call.verb != "delete"));
    }
}

#[test]
fn remove_cloud_keeps_an_account_that_another_cloud_needs() {
    let site = Site::new(Line::Juju3);
    site.run("add-cloud edge").exits(0);
    site.copy_credential(["twin", "admin", "twin"]);
    site.run("remove-cloud edge")
        .exits(0)
        .says("twin/admin/twin holds it")
        .wrote_nothing();
}

#[test]
fn an_account_or_binding_of_our_name_that_someone_else_made_is_left_alone() {
    for (kind, flags) in [
        ("serviceaccount", ""),
        ("clusterrolebinding", "--clusterrole=view --user=eve"),
    ] {
        let site = Site::new(Line::Juju3);
        site.run("add-cloud edge").exits(0);
        let id = site.attribute("rbac-id");
        site.run("remove-cloud edge").exits(0);

        let object = format!("-n kube-system {kind} juju-credential-{id}");
        site.lab.kubectl(&format!("create {object} {flags}"));
        site.lab
            .kubectl(&format!("label {object} juju-credential={id}"));
        let before = site.lab.get(&object);

        site.read_only("add-cloud edge")
            .exits(1)
            .says("tfsafe did not create");
        site.read_only("remove-cloud edge").exits(0);
        assert_eq!(site.lab.get(&object), before);
    }
}
