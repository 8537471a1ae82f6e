//! Reaching a cluster wherever kubectl would.

mod kubeconfig;
mod oidc;
mod plugin;
mod route;
mod tls;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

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

/// A script that prints an `ExecCredential` with this status.
fn reply_with(status: Value) -> String {
    let credential = json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status});
    format!("printf %s '{credential}'")
}
