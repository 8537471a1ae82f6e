//! The service account and its token.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use tfsafe_harness::juju::{Line, Mishap};
use tfsafe_harness::{Identity, Verdict, eventually, version_1_client};

use super::{LINES, Site};

#[test]
fn the_controller_gets_an_accounts_token_and_not_the_users() {
    let site = Site::in_use(Line::Juju3);
    let (id, token) = (site.attribute("rbac-id"), site.attribute("Token"));
    assert!(token != site.lab.user.token && site.accepts(&token));
    let names: Vec<_> = site
        .account(&id)
        .iter()
        .map(|path| path.rsplit('/').next().unwrap().to_owned())
        .collect();
    assert_eq!(names, vec![format!("juju-credential-{id}"); 4]);
}

#[test]
fn rotation_revokes_the_old_token_only_once_the_controller_holds_the_new() {
    for line in LINES {
        let site = Site::in_use(line);
        let (id, old) = (site.attribute("rbac-id"), site.attribute("Token"));
        site.juju.sabotage(|frame| {
            frame
                .is_write()
                .then(|| Mishap::Refuse("blocked".into(), "operation is blocked"))
        });
        let failed = site.run("add-cloud edge --rotate").exits(1).says("blocked");
        assert!(failed.calls.iter().all(|call| call.verb != "delete"));

        site.juju.sabotage(|_| None);
        site.run("add-cloud edge --rotate")
            .exits(0)
            .says("Token   (hidden)");
        assert!(site.attribute("Token") != old && site.accepts(&site.attribute("Token")));
        assert_eq!(
            (site.attribute("rbac-id"), site.account(&id).len()),
            (id, 4)
        );
        site.assert_settled("");
    }
}

#[test]
fn a_credential_that_no_longer_works_is_drift_and_is_replaced() {
    let site = Site::in_use(Line::Juju3);
    let (id, old) = (site.attribute("rbac-id"), site.attribute("Token"));
    site.lab
        .kubectl(&format!("delete clusterrolebinding juju-credential-{id}"));
    site.read_only("verify edge")
        .exits(2)
        .says("+ ClusterRoleBinding");
    site.run("add-cloud edge").exits(0);
    assert_eq!(site.attribute("Token"), old);

    site.lab.kubectl(&format!(
        "delete -n kube-system secret juju-credential-{id}"
    ));
    eventually("the server forgets the token", || !site.accepts(&old));
    site.read_only("verify edge")
        .exits(2)
        .says("the stored token no longer works");
    site.run("add-cloud edge").exits(0);
    assert!(!site.accepts(&old), "a revoked token came back to life");

    site.juju.state().credential("edge").is_valid = false;
    site.read_only("verify edge")
        .exits(2)
        .says("valid   false → true");
    site.run("add-cloud edge").exits(0);
    site.assert_settled("");
}

#[test]
fn a_working_credential_that_add_k8s_made_is_kept_and_never_removed() {
    let site = Site::new(Line::Juju3);
    site.run("add-cloud edge --skip-service-account").exits(0);
    let name = site.lab.fill("juju-credential-$NS");
    site.lab
        .kubectl(&format!("create -n kube-system serviceaccount {name}"));
    site.lab.kubectl(&format!(
        "create clusterrolebinding {name} --clusterrole=cluster-admin --serviceaccount=kube-system:{name}"
    ));
    let metadata =
        json!({"name": name, "annotations": {"kubernetes.io/service-account.name": name}});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "type": "kubernetes.io/service-account-token", "metadata": metadata});
    site.lab
        .kubectl_with("create -n kube-system -f -", &secret.to_string());
    let token = || {
        Some(
            site.lab.get(&format!("-n kube-system secret/{name}"))["data"]["token"]
                .as_str()?
                .to_owned(),
        )
    };
    eventually("the token is issued", || token().is_some());
    let token = String::from_utf8(BASE64_STANDARD.decode(token().unwrap()).unwrap()).unwrap();
    site.juju.state().credential("edge").attrs =
        json!({"Token": token, "rbac-id": site.lab.namespace});

    site.assert_settled("");
    site.run("remove-cloud edge")
        .exits(0)
        .says("tfsafe did not create it")
        .wrote_nothing();
}

#[test]
fn the_kubeconfigs_own_credential_and_a_named_class_need_no_cluster() {
    let site = Site::new(Line::Juju3);
    let _proxy = site.lab.proxy(|_, _| Verdict::Hang);
    let flags = "--skip-service-account --storage anything";
    site.run(&format!("add-cloud edge {flags}")).exits(0);
    assert_eq!(
        site.juju.state().credential("edge").attrs,
        json!({"Token": site.lab.user.token})
    );
    site.assert_settled(flags);
    site.run(&format!("add-cloud edge {flags} --token renewed"))
        .exits(0)
        .says("~ Credential edge");
    assert_eq!(site.attribute("Token"), "renewed");
}

#[test]
fn a_token_that_the_cluster_rejects_never_replaces_one_that_works() {
    for line in LINES {
        let site = Site::in_use(line);
        site.read_only("add-cloud edge --skip-service-account --token wrong")
            .exits(1);
    }
}

#[test]
fn with_no_cluster_a_token_is_untested_until_verify_tries_it() {
    for line in LINES {
        let site = Site::new(line);
        let flags = "--skip-service-account --skip-storage --token wrong";
        let added = site
            .run(&format!("add-cloud edge {flags}"))
            .exits(0)
            .says("untested");
        assert!(added.calls.is_empty());
        site.read_only(&format!("verify edge {flags}"))
            .exits(2)
            .says("it does not work");
    }
}

#[test]
fn a_version_1_certificate_works_with_and_without_a_service_account() {
    for line in LINES {
        let site = Site::new(line);
        let Identity { certificate, key } =
            version_1_client(&site.lab.cluster.authority, "genrsa 2048");
        let mut kubeconfig = site.lab.kubeconfig();
        kubeconfig["users"][0]["user"] = json!({
            "client-certificate-data": BASE64_STANDARD.encode(&certificate),
            "client-key-data": BASE64_STANDARD.encode(&key),
        });
        site.lab.write(".kube/config", kubeconfig.to_string());
        site.run("add-cloud edge --skip-service-account").exits(0);
        assert_eq!(site.attribute("ClientCertificateData"), certificate);
        site.assert_settled("--skip-service-account");
        site.run("add-cloud edge").exits(0);
        assert!(site.accepts(&site.attribute("Token")));
        site.assert_settled("");
    }
}
