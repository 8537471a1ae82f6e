//! `add-cloud` and its kin: a real cluster, and the harness's stand-in for a controller.

mod account;
mod credential;
mod defaults;
mod faults;
mod keyring;
mod login;
pub mod moving;
mod piped;
pub mod real_controller;
mod register;
mod remove;
mod storage;
mod users;
mod warnings;

use std::sync::Once;

use serde_json::Value;
use tfsafe_harness::Cluster;
use tfsafe_harness::http::Request;
use tfsafe_harness::juju::{Controller, Line};

use crate::support::{Lab, Ran};

pub const STORE: &str = ".local/share/juju";
pub const LINES: [Line; 2] = [Line::Juju3, Line::Juju4];

/// A cluster whose default class is `fast`, and a controller in the client store.
pub struct Site {
    pub lab: Lab,
    pub juju: Controller,
}

fn add_classes(cluster: &Cluster) {
    let classes = "
{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/a, metadata: {name: archive}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/a,
 metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}}";
    cluster.kubectl(&["create", "-f", "-"], classes);
}

impl Site {
    pub fn new(line: Line) -> Self {
        static CLASSES: Once = Once::new();
        let site = Self::at(Lab::with_controllers(), line);
        CLASSES.call_once(|| add_classes(site.lab.cluster));
        site
    }

    fn at(lab: Lab, line: Line) -> Self {
        let juju = Controller::start(line);
        juju.write_store(&lab.home().join(STORE));
        Self { lab, juju }
    }

    /// With the cloud `edge` added, and the model `web` on it.
    pub fn in_use(line: Line) -> Self {
        let site = Self::new(line);
        site.run("add-cloud edge").exits(0);
        site.juju.state().add_model("web", "edge");
        site.juju.take_writes();
        site
    }

    pub fn run(&self, args: &str) -> Ran {
        self.lab.tfsafe(args).run()
    }

    /// Runs a command that must write to neither side.
    #[track_caller]
    fn read_only(&self, args: &str) -> Ran {
        self.juju.take_writes();
        let ran = self.run(args).wrote_nothing();
        assert_eq!(self.juju.take_writes(), [""; 0], "{}", ran.output());
        ran
    }

    #[track_caller]
    fn assert_settled(&self, flags: &str) {
        self.read_only(&format!("verify edge {flags}")).exits(0);
        self.read_only(&format!("add-cloud edge {flags}")).exits(0);
    }

    pub fn attribute(&self, name: &str) -> String {
        self.juju.state().credential("edge").attrs[name]
            .as_str()
            .unwrap()
            .into()
    }

    /// The objects of the service account with this id.
    pub fn account(&self, id: &str) -> Vec<String> {
        self.lab.names(&format!(
            "clusterroles,serviceaccounts,clusterrolebindings,secrets -n kube-system -l juju-credential={id}"
        ))
    }

    fn accepts(&self, token: &str) -> bool {
        self.lab
            .cluster
            .endpoint
            .send(&Request::new("GET", "/api/v1/namespaces").bearer(token))
            .unwrap()
            .code
            == 200
    }

    /// Edits the controller's entry in the client store.
    fn change_entry(&self, change: impl FnOnce(&mut Value)) {
        let mut entry = self.juju.entry();
        change(&mut entry);
        let store =
            serde_json::json!({"controllers": {"prod": entry}, "current-controller": "prod"});
        self.lab
            .write(format!("{STORE}/controllers.yaml"), store.to_string());
    }
}
