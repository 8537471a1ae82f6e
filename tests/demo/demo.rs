//! `cargo demo`. It is built as a test only to be given the path of the `tfsafe` binary.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tfsafe_harness::Cluster;
use tfsafe_harness::juju::{Controller, Line};

/// Runs tfsafe with nothing of this machine's kubeconfig or Juju store in reach.
fn tfsafe(home: &Path, args: &str, expected: i32) {
    println!("$ tfsafe {args}");
    let mut command = Command::new(env!("CARGO_BIN_EXE_tfsafe"));
    command
        .args(args.split(' '))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env_clear();
    command
        .env("HOME", home)
        .env("KUBECONFIG", home.join("kubeconfig"))
        .env("JUJU_DATA", home);
    let status = command
        .envs(std::env::var("TERM").map(|term| ("TERM", term)))
        .status()
        .unwrap();
    assert_eq!(status.code(), Some(expected));
    if expected != 0 {
        println!("(exit {expected})");
    }
}

fn edit_autoscaler(cluster: &Cluster, manager: &str, patch: Value) {
    let (manager, patch) = (format!("--field-manager={manager}"), patch.to_string());
    cluster.kubectl(
        &[
            "patch",
            "-n",
            "shop",
            "hpa/web",
            "--type=merge",
            &manager,
            "-p",
            &patch,
        ],
        "",
    );
}

fn main() {
    println!(
        "# Starting a throwaway etcd, kube-apiserver and kube-controller-manager on loopback."
    );
    let (cluster, home) = (
        Cluster::start().with_controllers(),
        tempfile::tempdir().unwrap(),
    );
    fs::write(
        home.path().join("kubeconfig"),
        cluster.kubeconfig(&cluster.new_admin()).to_string(),
    )
    .unwrap();
    let run = |args: &str, expected| tfsafe(home.path(), args, expected);
    run("apply -f examples", 0);

    println!("\n# The server respelled 1000m and dropped []. Neither is a difference.");
    run("verify -f examples", 0);

    println!(
        "\n# Someone edits the autoscaler's metric, and a controller rewrites a declared annotation."
    );
    let target = json!({"type": "AverageValue", "averageValue": "500m"});
    let metrics = json!([{"type": "Resource", "resource": {"name": "cpu", "target": target}}]);
    edit_autoscaler(
        &cluster,
        "kubectl-edit",
        json!({"spec": {"metrics": metrics}}),
    );
    edit_autoscaler(
        &cluster,
        "tuner",
        json!({"metadata": {"annotations": {"tuned": "today"}}}),
    );
    run("verify -f examples", 2);

    println!("\n# The metric goes back, and the controller keeps its annotation.");
    run(
        "apply -f examples --force-conflicts --ignore metadata.annotations.tuned",
        0,
    );
    run("verify -f examples --ignore metadata.annotations.tuned", 0);

    println!(
        "\n# The objects become a set, and the autoscaler leaves the input. This is the plan for a pull request."
    );
    run(
        "apply -f examples --applyset shop/shop --ignore metadata.annotations.tuned -o name",
        0,
    );
    let fewer = "-f examples/namespace.yaml,examples/web.yaml --applyset shop/shop --prune";
    run(&format!("verify {fewer} -o markdown"), 2);
    run(&format!("apply {fewer} --max-deletes 1 --yes"), 0);

    println!(
        "\n# The cluster becomes a Juju cloud. The controller here is the tests' stand-in for Juju 3.6, not Juju."
    );
    let controller = Controller::start(Line::Juju3);
    controller.write_store(home.path());
    let class = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: local}, provisioner: example.com/a}";
    cluster.kubectl(&["create", "-f", "-"], class);
    run("add-cloud edge", 0);
    controller.state().add_model("web", "edge");
    println!(
        "\n# A new model's workload-storage: {}",
        controller.state().setting("web", "workload-storage")
    );

    drop(cluster);
    println!("# Everything is stopped.");
}
