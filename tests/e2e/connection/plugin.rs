//! Credential plugins, which a kubeconfig names under `exec`.

use std::fs;
use std::thread;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};
use tfsafe_harness::Verdict;

use super::{probe, reply_with, use_plugin, use_user};
use crate::support::Lab;
use crate::support::manifests::{DEPLOYMENT, config_map, config_maps};

/// How often a plugin that begins with `echo >> runs` has run since the last call.
fn take_runs(lab: &Lab) -> usize {
    let runs = fs::read_to_string(lab.home().join("runs")).unwrap();
    lab.write("runs", "");
    runs.lines().count()
}

#[test]
fn an_exec_plugin_is_run_once_and_told_that_it_may_not_prompt() {
    let lab = Lab::new();
    let credential = json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": lab.user.token}});
    use_plugin(
        &lab,
        &format!("echo \"$KUBERNETES_EXEC_INFO\" >> info; echo '{credential}'"),
    );
    probe(&lab, "").exits(2);
    let info: Value = fs::read_to_string(lab.home().join("info"))
        .unwrap()
        .parse()
        .unwrap();
    assert_eq!(info["spec"]["interactive"], false);

    use_plugin(
        &lab,
        &format!("echo '{credential}'; echo 'please log in' >&2; exit 3"),
    );
    probe(&lab, "")
        .exits(1)
        .says("please log in")
        .never_says(&lab.user.token);
}

#[test]
fn a_reply_is_read_as_client_go_reads_it() {
    let lab = Lab::new();
    let token = &lab.user.token;
    // The server does not know this certificate, so only the token can get through.
    let stranger = tfsafe_harness::Authority::new("other").client("nobody", "none");
    let soon = Timestamp::now() + Duration::from_secs(50);
    for status in [
        json!({"token": token, "clientCertificateData": "", "clientKeyData": ""}),
        json!({"token": token, "clientCertificateData": stranger.certificate, "clientKeyData": stranger.key}),
        json!({"token": token, "expirationTimestamp": soon.to_string()}),
        json!({"token": token, "expirationTimestamp": "0001-01-01T00:00:00Z"}),
    ] {
        use_plugin(&lab, &format!("echo >> runs; {}", reply_with(status)));
        probe(&lab, "").exits(2);
        assert_eq!(take_runs(&lab), 1);
    }
    use_plugin(&lab, &reply_with(json!({"token": "hunter2\nsecond line"})));
    probe(&lab, "")
        .exits(1)
        .says("line break")
        .never_says("hunter2");
}

#[test]
fn a_plugin_runs_again_once_its_reply_has_expired() {
    let lab = Lab::new();
    let expiry = Timestamp::now() + Duration::from_secs(8);
    let status = json!({"token": lab.user.token, "expirationTimestamp": expiry.to_string()});
    let proxy = lab.proxy(move |_, _| {
        while Timestamp::now() < expiry {
            thread::sleep(Duration::from_millis(50));
        }
        Verdict::Relay
    });
    use_plugin(&lab, &format!("echo >> runs; {}", reply_with(status)));
    probe(&lab, &format!("--server {}", proxy.server())).exits(2);
    assert_eq!(take_runs(&lab), 2);
}

#[test]
fn a_rejected_token_is_renewed_once_however_many_requests_carried_it() {
    let lab = Lab::new();
    let app = config_maps(3, "1") + DEPLOYMENT;
    lab.apply(&app, "").exits(0);
    let [rejected, valid] =
        ["rejected", &lab.user.token].map(|token| reply_with(json!({"token": token})));
    lab.write("runs", "");
    use_plugin(
        &lab,
        &format!("if [ -s runs ]; then {valid}; else {rejected}; fi; echo >> runs"),
    );
    lab.verify(&app, "").exits(0);
    assert_eq!(take_runs(&lab), 2);
}

#[test]
fn the_sign_in_prompt_is_heard_when_the_manifest_is_piped() {
    let lab = Lab::new();
    let reply = reply_with(json!({"token": lab.user.token}));
    use_plugin(
        &lab,
        &format!("cat > taken; echo 'enter code 4711' >&2; {reply}"),
    );
    let ran = lab.tfsafe("verify -f -").stdin(config_map("a", "1")).run();
    assert!(ran.exits(2).stderr.contains("enter code 4711"));
    assert_eq!(fs::read(lab.home().join("taken")).unwrap(), b"");
}

#[test]
fn a_missing_plugin_is_named_with_its_install_hint() {
    let lab = Lab::new();
    let exec = json!({"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "cloud-login", "installHint": "Ask the platform team."});
    use_user(&lab, json!({"exec": exec}));
    probe(&lab, "")
        .exits(1)
        .says("cloud-login is not installed: Ask the platform team.");
}
