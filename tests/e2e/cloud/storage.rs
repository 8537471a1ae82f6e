//! Storage classes.

use serde_json::{Value, json};
use tfsafe_harness::Cluster;
use tfsafe_harness::juju::{Line, OWN_CLOUD};

use super::Site;
use crate::support::Lab;

impl Site {
    pub fn defaults(&self) -> Value {
        self.juju
            .state()
            .defaults
            .get("edge")
            .cloned()
            .unwrap_or_default()
            .into()
    }

    fn assert_model_inherits(&self, class: &str) {
        for key in ["workload-storage", "operator-storage"] {
            assert_eq!(
                self.juju.state().setting("web", key),
                json!({"value": class, "source": "controller"})
            );
        }
    }

    pub fn set_default(&self, cloud: &str, key: &str, value: &str) {
        self.juju
            .state()
            .defaults
            .entry(cloud.into())
            .or_default()
            .insert(key.into(), value.into());
    }
}

#[test]
fn a_new_model_gets_the_class_with_the_source_controller() {
    Site::in_use(Line::Juju3).assert_model_inherits("fast");
}

#[test]
fn a_chosen_class_stays_for_as_long_as_the_cluster_has_it() {
    let site = Site::new(Line::Juju3);
    site.run("add-cloud edge --storage archive").exits(0);
    site.assert_settled("");
    site.read_only("verify edge --storage fast")
        .exits(2)
        .says("workload-storage   archive → fast");
    site.set_default("edge", "workload-storage", "retired");
    site.run("add-cloud edge").exits(0).says("retired → fast");
    assert_eq!(
        site.defaults(),
        json!({"workload-storage": "fast", "operator-storage": "archive"})
    );
}

#[test]
fn with_no_class_of_its_own_choosing_it_inherits_or_fails_before_any_write() {
    let lab = Lab::on(Box::leak(Box::new(Cluster::start())));
    let (site, args) = (
        Site::at(lab, Line::Juju3),
        "add-cloud edge --skip-service-account",
    );
    site.read_only(args)
        .exits(1)
        .says("give --storage or --skip-storage");
    // On MicroK8s, add-k8s picks no class but the one of its own provisioner.
    let objects = "{apiVersion: v1, kind: Node, metadata: {name: a, labels: {microk8s.io/cluster: 'true'}}}\n---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: csi-rawfile-default}, provisioner: example.com/a}";
    site.lab.apply(objects, "").exits(0);
    site.read_only(args)
        .exits(1)
        .says("the cluster has: csi-rawfile-default");
    for key in ["workload-storage", "operator-storage"] {
        site.set_default(OWN_CLOUD, key, "csi-rawfile-default");
    }
    site.run(args)
        .exits(0)
        .says("csi-rawfile-default (the default of the controller's own cloud)");
}

#[test]
fn models_without_a_class_are_named_and_repaired_on_request() {
    let site = Site::new(Line::Juju3);
    site.run("add-cloud edge --skip-storage").exits(0);
    assert_eq!(site.defaults(), json!({}));
    site.juju.state().add_model("web", "edge");
    site.assert_settled("--skip-storage");
    site.run("add-cloud edge")
        .exits(0)
        .says("only --repair-models sets it");
    site.read_only("verify edge")
        .exits(2)
        .says("~ Model admin/web");
    site.run("add-cloud edge --repair-models")
        .exits(0)
        .says("Model admin/web   updated");
    site.assert_model_inherits("fast");
    assert!(
        !site
            .juju
            .state()
            .model("controller")
            .config
            .contains_key("workload-storage")
    );
    site.assert_settled("--repair-models");

    site.juju.state().model("web").config["workload-storage"] = "retired".into();
    site.read_only("verify edge")
        .exits(2)
        .says("admin/web")
        .says("lacks its workload-storage \"retired\"");
    site.read_only("add-cloud edge --repair-models")
        .exits(0)
        .says("warning: Model admin/web");
}

#[test]
fn juju_4_has_no_storage_keys_and_storage_says_so() {
    let site = Site::new(Line::Juju4);
    site.run("add-cloud edge --storage archive")
        .exits(0)
        .says("the storage class is ignored");
    assert_eq!(site.defaults(), json!({}));
    site.juju.state().add_model("web", "edge");
    site.assert_settled("--repair-models");
}

#[test]
fn on_juju_4_a_cluster_with_no_default_class_gets_a_warning() {
    let warning = "no default storage class";
    let bare = Site::at(Lab::on(Box::leak(Box::new(Cluster::start()))), Line::Juju4);
    bare.run("add-cloud edge --skip-service-account")
        .exits(0)
        .says(warning);
    Site::new(Line::Juju4)
        .run("add-cloud edge")
        .exits(0)
        .never_says(warning);
}
