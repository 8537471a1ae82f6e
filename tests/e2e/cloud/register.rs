//! The cloud's definition, and what the report says of it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use tfsafe_harness::Authority;
use tfsafe_harness::juju::{Line, OWN_CLOUD};

use super::{LINES, Site};

#[test]
fn a_cloud_is_created_and_a_second_run_writes_nothing() {
    for line in LINES {
        let site = Site::new(line);
        site.read_only("verify edge").exits(2).says("+ Cloud edge");
        site.read_only("add-cloud edge --dry-run")
            .exits(0)
            .says("to create");
        site.run("add-cloud edge")
            .exits(0)
            .says("+ Cloud edge   created")
            .says("is a loopback address");
        assert_eq!(
            site.juju.take_writes(),
            ["AddCloud", "UpdateCredentialsCheckModels"]
        );
        let cloud = site.juju.state().clouds["edge"].clone();
        assert_eq!(cloud["endpoint"], site.lab.cluster.server());
        assert_eq!(
            cloud["ca-certificates"],
            json!([site.lab.cluster.endpoint.ca])
        );
        site.assert_settled("");
        site.juju.state().add_model("web", "edge");
        site.assert_settled("");
    }
}

#[test]
fn the_result_names_what_was_used_and_why() {
    let site = Site::new(Line::Juju3);
    let report = site.run("add-cloud my_edge -o json").exits(0).json();
    let facts = &report["facts"];
    assert_eq!(
        facts["kubeconfig"],
        site.lab.home().join(".kube/config").to_str().unwrap()
    );
    assert_eq!(
        [&facts["context"], &facts["credential"]],
        ["lab", "my_edge"]
    );
    assert_eq!(facts["endpoint"], site.lab.cluster.server());
    assert_eq!(
        facts["workload-storage"],
        "fast (the cluster's default class)"
    );
    assert_eq!(site.juju.state().credential("my_edge").auth_type, "oauth2");
}

#[test]
fn a_kubeconfig_that_is_only_reformatted_is_no_change() {
    let site = Site::new(Line::Juju3);
    let identity = site.lab.cluster.authority.client("alice", "system:masters");
    let mut kubeconfig = site.lab.kubeconfig();
    let [certificate, key] =
        [&identity.certificate, &identity.key].map(|pem| BASE64_STANDARD.encode(pem));
    kubeconfig["users"][0]["user"] =
        json!({"client-certificate-data": certificate, "client-key-data": key});
    site.lab.write(".kube/config", kubeconfig.to_string());
    site.run("add-cloud edge --skip-service-account").exits(0);
    site.juju.state().add_model("web", "edge");

    for (name, pem) in [
        ("ca", &site.lab.cluster.endpoint.ca),
        ("crt", &identity.certificate),
        ("key", &identity.key),
    ] {
        site.lab.write(
            format!(".kube/{name}"),
            pem.trim_end().replace('\n', "\r\n"),
        );
    }
    kubeconfig["clusters"][0]["cluster"] =
        json!({"certificate-authority": "ca", "server": site.lab.cluster.server() + "/"});
    kubeconfig["users"][0]["user"] = json!({"client-key": "key", "client-certificate": "crt"});
    site.lab
        .write(".kube/config", serde_yaml::to_string(&kubeconfig).unwrap());
    site.assert_settled("--skip-service-account");
}

#[test]
fn verify_names_each_differing_field_and_add_cloud_mends_it() {
    for line in LINES {
        let site = Site::in_use(line);
        for (field, value) in [
            ("endpoint", json!("https://127.0.0.1:1")),
            ("ca-certificates", json!([Authority::new("old").pem()])),
        ] {
            site.juju.state().clouds.get_mut("edge").unwrap()[field] = value;
            site.read_only("verify edge")
                .exits(2)
                .says("~ Cloud edge")
                .says(&format!("    {field}"));
            assert!(
                site.run("add-cloud edge --context lab")
                    .exits(0)
                    .says("1 updated")
                    .writes()
                    .is_empty()
            );
            assert_eq!(site.juju.take_writes(), ["UpdateCloud"]);
            site.assert_settled("");
        }
    }
}

#[test]
fn what_would_go_wrong_is_refused_before_any_write() {
    let site = Site::new(Line::Juju3);
    site.juju
        .state()
        .clouds
        .insert("lxd".into(), json!({"type": "lxd"}));
    for (args, cause) in [
        ("36k8s", "starts with a letter"),
        (OWN_CLOUD, "the controller's own cloud"),
        ("lxd", "not a Kubernetes one"),
        ("edge --client", "juju add-k8s --client"),
        ("edge --storage absent", "no storage class \"absent\""),
        ("edge --inherit nonsense", "no such model default"),
        ("edge --config nonsense", "KEY=VALUE"),
        ("edge --context-name absent", "no context \"absent\""),
    ] {
        site.read_only(&format!("add-cloud {args}"))
            .exits(1)
            .says(cause);
    }
}

#[test]
fn cluster_name_chooses_the_context_unless_several_match() {
    let site = Site::new(Line::Juju4);
    let mut kubeconfig = site.lab.kubeconfig();
    kubeconfig["current-context"] = "".into();
    site.lab.write(".kube/config", kubeconfig.to_string());
    site.read_only("verify edge --cluster-name lab").exits(2);
    let twin = json!({"name": "twin", "context": {"cluster": "lab", "user": "lab"}});
    kubeconfig["contexts"].as_array_mut().unwrap().push(twin);
    site.lab.write(".kube/config", kubeconfig.to_string());
    site.read_only("add-cloud edge --cluster-name lab")
        .exits(1)
        .says("several contexts");
}

#[test]
fn the_host_cloud_and_region_are_sent_as_add_k8s_sends_them() {
    let site = Site::new(Line::Juju3);
    site.run("add-cloud edge --cloud ec2 --region us-east-1")
        .exits(0);
    let frames = site.juju.state().frames.clone();
    let sent = &frames
        .iter()
        .find(|frame| frame.method() == "AddCloud")
        .unwrap()
        .0["params"]["cloud"];
    assert_eq!(sent["host-cloud-region"], "ec2/us-east-1");
    assert_eq!(
        sent["regions"],
        json!([{"name": "us-east-1", "endpoint": site.lab.cluster.server()}])
    );
    site.assert_settled("--region ec2/us-east-1");
    site.assert_settled("");
}

#[test]
fn juju_3_cannot_turn_skip_tls_verify_off() {
    for (line, status) in [(Line::Juju3, 1), (Line::Juju4, 0)] {
        let site = Site::new(line);
        site.run("add-cloud edge --insecure-skip-tls-verify")
            .exits(0);
        site.run("add-cloud edge")
            .exits(status)
            .says("skip-tls-verify");
    }
}

#[test]
fn what_a_user_may_not_read_is_unknown_and_what_it_may_not_do_is_said() {
    let site = Site::in_use(Line::Juju3);
    let password = site.juju.state().passwords["bob"].clone();
    let as_bob = |args| {
        site.lab
            .tfsafe(args)
            .env("JUJU_USERNAME", "bob")
            .env("JUJU_PASSWORD", &password)
            .run()
            .wrote_nothing()
    };
    as_bob("add-cloud other")
        .exits(1)
        .says("only a superuser may add a cloud")
        .says("bob is not one");
    as_bob("verify edge")
        .exits(1)
        .says("? Cloud edge")
        .never_says("to create");
    site.juju.state().grants.push(("bob".into(), "edge".into()));
    as_bob("verify edge")
        .exits(1)
        .says("? ModelDefaults edge")
        .never_says("? Cloud");
    assert!(site.juju.take_writes().is_empty());
}
