//! The life of a cloud on a controller of your own. Each test adds clouds with random
//! names, and removes them. A cloud with a model stays, since only agents can remove that.

use std::env;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use tfsafe_harness::juju::{Client, Line};
use tfsafe_harness::{Tunnel, Verdict};

use super::{Site, moving};
use crate::support::{Invocation, Lab, Ran};

const VARIABLES: [&str; 4] = [
    "JUJU_CONTROLLER_ADDRESSES",
    "JUJU_CA_CERT",
    "JUJU_USERNAME",
    "JUJU_PASSWORD",
];

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("set {}", VARIABLES.join(", ")))
}

/// `invocation`, logged in to the real controller.
pub fn logged_in(invocation: Invocation<'_>) -> Invocation<'_> {
    VARIABLES
        .into_iter()
        .fold(invocation, |it, name| it.env(name, variable(name)))
}

/// A controller contacts a cluster only for models, so the throwaway one will do wherever the
/// controller is.
pub fn lab() -> Lab {
    Site::new(Line::Juju3).lab
}

pub fn cloud_name() -> String {
    format!("tfsafe-test-{:08x}", fastrand::u32(..))
}

/// Logs in to the controller, or to the model with this UUID.
pub fn client(model: Option<&str>) -> Client {
    let [addresses, ca, user, password] = VARIABLES.map(variable);
    Client::log_in(
        addresses.split(',').next().unwrap(),
        model,
        &ca,
        &user,
        &password,
    )
}

fn credential_tag(cloud: &str) -> String {
    format!("cloudcred-{cloud}_{}_{cloud}", variable("JUJU_USERNAME"))
}

fn run(lab: &Lab, args: &str) -> Ran {
    logged_in(lab.tfsafe(args)).run()
}

#[test]
#[ignore = "needs a Juju controller; see docs/juju.md"]
fn a_cloud_is_added_verified_rotated_and_removed() {
    let (lab, name) = (lab(), cloud_name());
    let run = |verb: &str, flags: &str| run(&lab, &format!("{verb} {name} {flags}"));
    let [first, second] = [
        "--config juju-no-proxy=one",
        "--config juju-no-proxy=two --config automatically-retry-hooks=False",
    ];
    run("verify", first).exits(2).says("+ Cloud");
    println!("{}", run("add-cloud", first).exits(0).output());
    run("verify", first).exits(0);
    run("add-cloud", first)
        .exits(0)
        .never_says("updated")
        .wrote_nothing();
    run("add-cloud", "--config automatically-retry-hooks=yes")
        .exits(1)
        .says("takes true or false");
    run("verify", second).exits(2).says("one → two");
    run("add-cloud", &format!("{second} --rotate"))
        .exits(0)
        .says("Token   (hidden)");
    run("verify", second).exits(0);

    let _proxy = lab.proxy(|_, _| Verdict::Relay);
    run("add-cloud", "").exits(0).says("~ Cloud");
    run("verify", second).exits(0);
    run("remove-cloud", "").exits(0).says("5 deleted");
    run("remove-cloud", "").exits(0).says("already gone");
}

#[test]
#[ignore = "needs a Juju controller; see docs/juju.md"]
fn a_token_that_another_cloud_holds_is_not_revoked() {
    let (lab, name, twin) = (lab(), cloud_name(), cloud_name());
    let added = run(&lab, &format!("add-cloud {name}")).exits(0).output();
    let (_, rest) = added.split_once("Secret kube-system/").unwrap();
    let secret = lab.get(&format!(
        "-n kube-system secret/{}",
        rest.split_whitespace().next().unwrap()
    ));
    let token = BASE64_STANDARD
        .decode(secret["data"]["token"].as_str().unwrap())
        .unwrap();
    let mut kubeconfig = lab.kubeconfig();
    kubeconfig["users"][0]["user"] = json!({"token": String::from_utf8(token).unwrap()});
    lab.write("twin", kubeconfig.to_string());
    let as_twin = format!("{twin} --kubeconfig twin --skip-service-account");
    run(&lab, &format!("add-cloud {as_twin}")).exits(0);

    run(&lab, &format!("add-cloud {name} --rotate"))
        .exits(0)
        .says("is not revoked")
        .says(&twin);
    run(&lab, &format!("verify {as_twin}")).exits(0);
    run(&lab, &format!("remove-cloud {twin}")).exits(0);
    run(&lab, &format!("remove-cloud {name}")).exits(0);
}

#[test]
#[ignore = "needs a Juju controller; see docs/juju.md"]
fn the_controller_is_reached_through_a_proxy() {
    let addresses = variable("JUJU_CONTROLLER_ADDRESSES");
    let (lab, tunnel) = (lab(), Tunnel::start(addresses.split(',').next().unwrap()));
    logged_in(lab.tfsafe(&format!("verify {}", cloud_name())))
        .env("JUJU_CONTROLLER_ADDRESSES", "juju.invalid:17070")
        .env("HTTPS_PROXY", tunnel.url())
        .run()
        .exits(2)
        .says("+ Cloud");
    assert!(tunnel.take_count() > 0);
}

#[test]
#[ignore = "needs a Juju controller; see docs/juju.md"]
fn a_user_who_has_no_credential_can_verify_add_and_remove() {
    let (lab, name) = (lab(), cloud_name());
    let run = |verb: &str| run(&lab, &format!("{verb} {name}"));
    let revoke = || {
        let credentials = json!({"credentials": [{"tag": credential_tag(&name)}]});
        client(None).call(("Cloud", 7), "RevokeCredentialsCheckModels", credentials);
    };
    run("add-cloud").exits(0);
    revoke();
    run("verify").exits(2).says("+ Credential");
    run("add-cloud").exits(0);
    run("verify").exits(0);
    revoke();
    run("remove-cloud").exits(0);
    run("verify").exits(2).says("+ Cloud");
}

#[test]
#[ignore = "needs a Juju controller on this machine; see docs/juju.md"]
fn a_move_names_the_model_whose_namespace_is_missing() {
    let (lab, name) = (lab(), cloud_name());
    let run = |verb: &str, flags: &str| run(&lab, &format!("{verb} {name} {flags}"));
    run("add-cloud", "").exits(0);
    let model = json!({
        "name": name,
        "owner-tag": format!("user-{}", variable("JUJU_USERNAME")),
        "cloud-tag": format!("cloud-{name}"),
        "credential": credential_tag(&name),
    });
    client(None).call(("ModelManager", 10), "CreateModel", model);
    run("verify", "").exits(0);
    run("add-cloud", "--rotate").exits(0);
    run("remove-cloud", "").exits(1).says("destroy them first");

    let old = lab.kubeconfig().to_string();
    lab.write(".kube/config", moving::new_kubeconfig());
    run("add-cloud", "")
        .exits(1)
        .says("--kubeconfig or --context");
    let warning = format!("its namespace {name} is missing");
    run("add-cloud", "--kubeconfig .kube/config")
        .exits(0)
        .says(&warning);
    run("verify", "").exits(0);
    lab.write("old", old);
    run("add-cloud", "--kubeconfig old")
        .exits(0)
        .never_says(&warning);
}
