//! kubectl's ways of saying which cluster, and as whom.

use std::fs;

use serde_json::json;
use tfsafe_harness::Authority;

use super::probe;
use crate::support::Lab;
use crate::support::manifests::config_map;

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

#[test]
fn an_entry_that_is_not_in_use_never_makes_a_kubeconfig_invalid() {
    let lab = Lab::new();
    let mut kubeconfig = lab.kubeconfig();
    for (section, entry) in [
        ("clusters", json!({"name": "blank", "cluster": null})),
        (
            "clusters",
            json!({"name": "old", "cluster": {"certificate-authority": "gone.crt"}}),
        ),
        (
            "contexts",
            json!({"name": "half", "context": {"cluster": "nowhere"}}),
        ),
        ("users", json!({"name": "nameless"})),
        (
            "users",
            json!({"name": "new", "user": {"exec": {"interactiveMode": "Later"}}}),
        ),
    ] {
        kubeconfig[section].as_array_mut().unwrap().insert(0, entry);
    }
    lab.write(".kube/config", kubeconfig.to_string());
    probe(&lab, "").exits(2);
    probe(&lab, "--context half")
        .exits(1)
        .says("no cluster \"nowhere\"");
}

#[test]
fn an_empty_flag_counts_as_not_given() {
    let flags = "--kubeconfig= --context= --cluster= --user= --server= --token= --namespace=";
    let lab = Lab::new();
    probe(&lab, flags)
        .exits(2)
        .says(&lab.fill("ConfigMap $NS/a"));
}

#[test]
fn a_missing_kubeconfig_that_a_flag_names_leads_to_no_other_cluster() {
    let ran = probe(&Lab::new(), "--kubeconfig absent");
    assert!(ran.exits(1).says("cannot read absent").calls.is_empty());
}
