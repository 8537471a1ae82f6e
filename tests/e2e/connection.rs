//! kubectl's ways of saying which cluster, and as whom.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use tfsafe_harness::{Authority, Tunnel};

use crate::support::manifests::config_map;
use crate::support::{Lab, Ran};

/// Exits 2 if it gets through to the cluster.
fn probe(lab: &Lab, flags: &str) -> Ran {
    lab.verify(&config_map("a", "1"), flags)
}

fn use_user(lab: &Lab, user: Value) {
    let mut kubeconfig = lab.kubeconfig();
    kubeconfig["users"][0]["user"] = user;
    lab.write(".kube/config", kubeconfig.to_string());
}

fn use_plugin(lab: &Lab, script: &str) {
    let plugin = lab.write(".kube/bin/plugin", format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(plugin, fs::Permissions::from_mode(0o755)).unwrap();
    let exec = json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "bin/plugin", "interactiveMode": "IfAvailable"});
    use_user(lab, json!({"exec": exec}));
}

#[test]
fn the_flag_beats_the_variable_which_beats_the_home_folder() {
    let lab = Lab::new();
    for name in ["flag", "variable"] {
        lab.write(
            name,
            lab.kubeconfig()
                .to_string()
                .replace(&format!("\"{}\"", lab.namespace), &format!("\"{name}\"")),
        );
    }
    probe(&lab, "").says(&lab.fill("ConfigMap $NS/a"));
    lab.tfsafe("verify -f app.yaml")
        .env("KUBECONFIG", "variable")
        .run()
        .says("ConfigMap variable/a");
    lab.tfsafe("verify -f app.yaml --kubeconfig flag")
        .env("KUBECONFIG", "variable")
        .run()
        .says("ConfigMap flag/a");
    lab.tfsafe("verify -f app.yaml")
        .env("KUBE_CONFIG_PATH", "variable")
        .run()
        .says(&lab.fill("ConfigMap $NS/a"));
}

#[test]
fn listed_kubeconfigs_are_merged_and_a_missing_one_is_skipped() {
    let lab = Lab::new();
    let context = json!({"name": "mine", "context": {"cluster": "lab", "user": "lab", "namespace": "default"}});
    lab.write(
        "first",
        json!({"current-context": "mine", "contexts": [context]}).to_string(),
    );
    let verify = |flags| {
        lab.prepare("verify", &config_map("a", "1"), flags)
            .env("KUBECONFIG", "absent:first:.kube/config")
            .run()
    };
    verify("").exits(2).says("ConfigMap default/a");
    verify("--context lab")
        .exits(2)
        .says(&lab.fill("ConfigMap $NS/a"));
    verify("--context nowhere")
        .exits(1)
        .says("it has: mine, lab");
}

#[test]
fn a_broken_kubeconfig_is_never_a_reason_to_use_another() {
    let lab = Lab::new();
    lab.write("broken", "clusters: 3");
    for (variable, cause) in [
        ("absent", "looked for absent"),
        ("broken:.kube/config", "broken:1"),
    ] {
        let ran = lab
            .prepare("apply", &config_map("a", "1"), "")
            .env("KUBECONFIG", variable)
            .run();
        assert!(ran.exits(1).says(cause).calls.is_empty());
    }
}

#[test]
fn flags_alone_are_enough() {
    let lab = Lab::new();
    fs::remove_file(lab.home().join(".kube/config")).unwrap();
    lab.write("ca.crt", &lab.cluster.endpoint.ca);
    lab.write("wrong.crt", Authority::new("other").pem());
    let with = |flags| {
        probe(
            &lab,
            &format!(
                "--server {} --token {} {flags}",
                lab.cluster.server(),
                lab.user.token
            ),
        )
    };
    with("--certificate-authority ca.crt").exits(2);
    with("--insecure-skip-tls-verify").exits(2);
    with("--certificate-authority wrong.crt")
        .exits(1)
        .says("certificate");
    with("--certificate-authority ca.crt --tls-server-name other")
        .exits(1)
        .says("certificate");
}

#[test]
fn a_client_certificate_may_lie_beside_the_kubeconfig() {
    let lab = Lab::new();
    let identity = lab.cluster.authority.client("alice", "system:masters");
    lab.write(".kube/alice.crt", identity.certificate);
    lab.write(".kube/alice.key", identity.key);
    use_user(
        &lab,
        json!({"client-certificate": "alice.crt", "client-key": "alice.key"}),
    );
    probe(&lab, "").exits(2);
}

#[test]
fn impersonation_reaches_the_server() {
    let lab = Lab::new();
    probe(&lab, "--as nobody")
        .exits(1)
        .says("User \"nobody\" cannot get");
    probe(
        &lab,
        "--as nobody --as-group other --as-group system:masters",
    )
    .exits(2);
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
fn a_proxy_is_used_where_kubectl_would_use_it() {
    let lab = Lab::new();
    let tunnel = Tunnel::start(&lab.cluster.endpoint.address);
    let is_proxied = |flags, no_proxy| {
        let verify = lab.prepare("verify", &config_map("a", "1"), flags);
        verify
            .env("HTTPS_PROXY", tunnel.url())
            .env("NO_PROXY", no_proxy)
            .run()
            .exits(2);
        tunnel.take_count() > 0
    };
    assert!(is_proxied(
        "--server https://cluster.invalid --tls-server-name localhost",
        ""
    ));
    assert!(!is_proxied("", ""), "HTTPS_PROXY spares loopback");

    let mut kubeconfig = lab.kubeconfig();
    kubeconfig["clusters"][0]["cluster"]["proxy-url"] = tunnel.url().into();
    lab.write(".kube/config", kubeconfig.to_string());
    assert!(is_proxied("", "*"), "proxy-url beats NO_PROXY");
}

#[test]
fn rejected_credentials_say_so() {
    probe(&Lab::new(), "--token wrong")
        .exits(1)
        .says("does not accept these credentials");
}

#[test]
fn flags_may_come_before_the_verb_as_with_kubectl() {
    let lab = Lab::new();
    lab.write("app.yaml", config_map("a", "1"));
    lab.tfsafe("--context lab -n default verify -f app.yaml")
        .run()
        .exits(2)
        .says("default/a");
}
