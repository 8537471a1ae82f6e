//! `--wait-for`, and the annotations `tfsafe/wait-for` and `config.kubernetes.io/depends-on`.

use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::support::manifests::{DEPLOYMENT, config_map, secret};
use crate::support::{Lab, Ran};

fn annotated(name: &str, annotations: &str) -> String {
    format!(
        "---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, annotations: {{{annotations}}}}}}}\n"
    )
}

fn after(name: &str, other: &str) -> String {
    annotated(
        name,
        &format!("config.kubernetes.io/depends-on: /namespaces/$NS/ConfigMap/{other}"),
    )
}

#[test]
fn a_wait_makes_no_request_while_nothing_happens() {
    let lab = Lab::new();
    let count = |name: &str, pause| {
        let running = lab
            .prepare(
                "apply",
                &config_map(name, "1"),
                "--wait-for data.phase=done",
            )
            .spawn()
            .until_it_watches();
        thread::sleep(pause);
        lab.patch(
            "operator",
            &format!("configmap/{name}"),
            json!({"data": {"phase": "done"}}),
        );
        running
            .finish()
            .exits(0)
            .calls
            .iter()
            .filter(|call| call.uri.contains("/configmaps"))
            .count()
    };
    assert_eq!(
        count("brief", Duration::ZERO),
        count("long", Duration::from_secs(3))
    );
}

#[test]
fn a_rule_is_for_the_objects_whose_kind_has_its_field() {
    let (lab, app) = (Lab::new(), config_map("a", "1") + DEPLOYMENT);
    lab.apply(&app, "--wait-for status.readyReplicos")
        .exits(1)
        .says("status.readyReplicos fits no object")
        .wrote_nothing();
    lab.apply(&app, "--wait-for spec.replicas=2").exits(0);
    lab.verify(&app, "--wait-for status.readyReplicas=2 --timeout 1s")
        .exits(1)
        .says("status.readyReplicas is not set");
}

#[test]
fn a_timeout_shows_no_secret() {
    let lab = Lab::new();
    lab.apply(
        &secret("db", "hunter2-hunter2"),
        "--wait-for data.password=other --timeout 1s",
    )
    .exits(1)
    .says("data.password has another value")
    .hides("hunter2-hunter2");
}

#[test]
fn a_dependency_outside_the_input_is_awaited_by_its_own_annotation() {
    let lab = Lab::new();
    lab.apply(&annotated("gate", "tfsafe/wait-for: data.open"), "")
        .exits(0);
    lab.apply(&after("app", "gate"), "--timeout 1s")
        .exits(1)
        .says("data.open is not set")
        .wrote_nothing();
    lab.patch(
        "operator",
        "configmap/gate",
        json!({"data": {"open": "yes"}}),
    );
    lab.apply(&after("app", "gate"), "").exits(0);
}

#[test]
fn a_chain_is_written_forwards_spared_while_needed_and_deleted_backwards() {
    let lab = Lab::new();
    let order = |ran: Ran| {
        Vec::from_iter(ran.writes().iter().filter_map(|call| {
            call.uri
                .split(['/', '?'])
                .find(|part| part.len() == 1)
                .map(String::from)
        }))
        .concat()
    };
    assert_eq!(
        order(
            lab.apply(
                &[after("a", "b"), after("b", "c"), config_map("c", "1")].concat(),
                "--applyset shop"
            )
            .exits(0)
        ),
        "cba"
    );
    lab.apply(&after("a", "b"), "--applyset shop --prune")
        .exits(0)
        .says("still needs it")
        .wrote_nothing();
    assert_eq!(
        order(lab.tfsafe("delete --applyset shop").run().exits(0)),
        "abc"
    );
}
