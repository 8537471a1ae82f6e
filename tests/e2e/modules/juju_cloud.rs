//! The module `terraform/juju-cloud`.

use serde_json::{Value, json};
use tfsafe_harness::Verdict;
use tfsafe_harness::juju::Line;

use super::Terraform;
use crate::cloud::{LINES, Site};

/// The inputs of the cloud `edge`, and `more`.
fn edge(site: &Site, mut more: Value) -> Value {
    more["name"] = "edge".into();
    more["kubeconfig"] = site.lab.kubeconfig().to_string().into();
    more
}

#[test]
fn a_cloud_is_updated_in_place_mends_drift_and_is_removed() {
    let site = Site::new(Line::Juju3);
    let (lab, terraform) = (&site.lab, Terraform::new(&site.lab));
    let configure = |server: &str, proxy: &str| {
        lab.write(
            "kubeconfig",
            lab.kubeconfig()
                .to_string()
                .replace(&lab.cluster.server(), server),
        );
        let inputs = json!({"name": "edge", "kubeconfig": r#"${file("kubeconfig")}"#, "config": {"juju-no-proxy": proxy}});
        terraform.configure(
            "juju-cloud",
            inputs,
            json!({"output": {"names": {"value": "${module.it.cloud}/${module.it.credential}"}}}),
        );
    };
    let old = tfsafe_harness::Proxy::start(lab.cluster, |_, _| Verdict::Relay);
    configure(&old.server(), "a");
    terraform.apply().says("names = \"edge/edge\"");
    site.juju.state().add_model("web", "edge");
    site.juju.take_writes();

    drop(old);
    configure(&lab.cluster.server(), "b");
    terraform.apply().hides(&lab.user.token);
    assert_eq!(site.juju.take_writes(), ["UpdateCloud", "SetModelDefaults"]);

    site.juju.state().defaults.get_mut("edge").unwrap()["juju-no-proxy"] = "edited".into();
    terraform
        .apply()
        .says("edge will be updated: juju-no-proxy")
        .never_says("Warning");
    assert_eq!(site.juju.take_writes(), ["SetModelDefaults"]);

    site.juju.state().models.pop();
    let staging = site.with_staging("staging");
    site.run("add-cloud edge").exits(0);
    terraform
        .run("destroy -auto-approve")
        .exits(0)
        .says("5 deleted")
        .hides(&lab.user.token);
    assert!(
        staging.state().clouds.contains_key("edge")
            && !site.juju.state().clouds.contains_key("edge")
    );
}

#[test]
fn naming_the_same_controller_removes_nothing_and_naming_another_moves_the_cloud() {
    let site = Site::new(Line::Juju3);
    let terraform = Terraform::new(&site.lab);
    let staging = site.with_staging("prod");
    let apply = |controller: Value| {
        terraform.configure(
            "juju-cloud",
            edge(&site, json!({"controller": controller})),
            json!({}),
        );
        terraform.apply();
        site.juju.take_writes()
    };
    assert!(!apply(Value::Null).is_empty());
    assert!(apply("prod".into()).is_empty());
    assert!(apply(Value::Null).is_empty());
    apply("staging".into());
    assert!(
        staging.state().clouds.contains_key("edge")
            && !site.juju.state().clouds.contains_key("edge")
    );
}

#[test]
fn a_key_that_leaves_the_inputs_is_unset_and_no_other() {
    for line in LINES {
        let site = Site::new(line);
        let terraform = Terraform::new(&site.lab);
        // The whole map is unknown in the first plan.
        let late = r#"${terraform_data.late.id == "" ? {} : {http-proxy = "http://me:hunter2@proxy", no-proxy = "b"}}"#;
        let rest = json!({"resource": {"terraform_data": {"late": {}}}});
        terraform.configure("juju-cloud", edge(&site, json!({"config": late})), rest);
        terraform.apply();
        site.juju
            .state()
            .defaults
            .get_mut("edge")
            .unwrap()
            .insert("ftp-proxy".into(), "theirs".into());
        site.juju.take_writes();

        terraform.configure(
            "juju-cloud",
            edge(&site, json!({"config": {"no-proxy": "b"}})),
            json!({}),
        );
        terraform.apply().hides("hunter2");
        assert_eq!(site.juju.take_writes(), ["UnsetModelDefaults"]);
        let defaults = site.juju.state().defaults["edge"].clone();
        let values = ["http-proxy", "no-proxy", "ftp-proxy"].map(|key| defaults.get(key).cloned());
        assert_eq!(values, [None, Some("b".into()), Some("theirs".into())]);
    }
}

#[test]
fn what_an_apply_cannot_mend_is_a_warning_and_no_change() {
    let site = Site::new(Line::Juju3);
    let terraform = Terraform::new(&site.lab);
    terraform.configure("juju-cloud", edge(&site, json!({})), json!({}));
    terraform.apply();
    site.juju.state().add_model("web", "edge");
    site.juju.state().models.last_mut().unwrap().config["workload-storage"] = "".into();
    terraform.plan().exits(0).says("repair_models");
}

#[test]
fn a_state_of_the_first_release_is_upgraded_with_no_write() {
    let site = Site::new(Line::Juju3);
    let terraform = Terraform::new(&site.lab);
    let inputs = edge(&site, json!({"config": {"no-proxy": "a"}}));
    site.run("add-cloud edge --config no-proxy=a").exits(0);
    site.lab
        .write("terraform.tfstate", include_str!("juju-cloud-0.1.tfstate"));
    site.juju.take_writes();
    terraform.configure("juju-cloud", inputs, json!({}));
    terraform.apply().says("6 in sync");
    assert!(site.juju.take_writes().is_empty());
    terraform.run("destroy -auto-approve").exits(0);
    assert!(!site.juju.state().clouds.contains_key("edge"));
}
