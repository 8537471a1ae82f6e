//! What a reviewer sees of a plan, and how honest a dry run is.

use serde_json::json;

use crate::support::Lab;
use crate::support::manifests::{
    DEPLOYMENT, JOB, WIDGET, WIDGET_CRD, config_map, config_maps, secret,
};

const NAMESPACE: &str = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: $NS-new}}\n";

fn labelled(version: &str, value: &str) -> String {
    let map = |number| {
        config_map(
            &format!("map-{number}, labels: {{version: {version}}}"),
            if number == 0 { value } else { "same" },
        )
    };
    (0..20).map(map).collect()
}

#[test]
fn a_shared_change_is_shown_once_but_listed_for_each_object_in_json_and_in_full() {
    let lab = Lab::new();
    lab.apply(&labelled("v1", "old"), "").exits(0);
    let next = labelled("v2", "new");
    let count = |flags: &str, text: &str| {
        lab.verify(&next, flags)
            .exits(2)
            .stdout
            .matches(text)
            .count()
    };
    assert_eq!(
        [count("", "v1 → v2"), count("-o markdown", "v1 → v2")],
        [1, 1]
    );
    assert_eq!(
        [count("--full", "v1 → v2"), count("-o json", "\"v2\"")],
        [20, 20]
    );
    lab.verify(&next, "")
        .says("~ 20 objects")
        .says("and 17 more; see --full")
        .says("old → new");
    lab.apply(&next, "").exits(0).says("~ 20 objects   updated");
}

#[test]
fn every_object_is_named_for_a_shared_change_that_is_no_label() {
    let lab = Lab::new();
    lab.apply(&config_maps(9, "old"), "").exits(0);
    let report = lab.verify(&config_maps(9, "new"), "").exits(2).stdout;
    assert_eq!(
        [
            report.matches("old → new").count(),
            report.matches("/map-").count()
        ],
        [1, 9]
    );
}

#[test]
fn a_copy_of_a_secret_is_hidden_in_every_format_and_still_approved() {
    let lab = Lab::new();
    let app = |password: &str| {
        let secret = format!(
            "---\n{{apiVersion: v1, kind: Secret, metadata: {{name: db}}, stringData: {{key: {password}}}}}\n"
        );
        secret
            + &config_map("url", &format!("'db://{password}@db'"))
            + &config_map(&format!("new-{}", password.len()), password)
    };
    let (old, new) = ("tern-pebble-41", "moss-anvil-5200");
    lab.apply(&app(old), "").exits(0);
    for format in ["text", "markdown", "json"] {
        let ran = lab
            .verify(&app(new), &format!("--full -o {format}"))
            .exits(2);
        lab.write("plan", ran.says("data.key").hides(old).hides(new).stdout);
    }
    lab.apply(&app(new), "--expect plan").exits(0);
}

#[test]
fn max_deletes_counts_recreations_and_holds_for_delete_too() {
    let lab = Lab::new();
    let flags = "--applyset shop --prune --recreate --max-deletes";
    lab.apply(&(config_maps(1, "1") + JOB), &format!("{flags} 0"))
        .exits(0);
    let next = JOB.replace("migrate:1", "migrate:2");
    lab.verify(&next, &format!("{flags} 1"))
        .exits(2)
        .says("warning: the plan deletes");
    let refused = lab
        .apply(&next, &format!("{flags} 1 -o json"))
        .exits(1)
        .wrote_nothing();
    assert_eq!(refused.json()["errors"][0]["code"], "too-many-deletions");
    lab.apply(&next, &format!("{flags} 2")).exits(0);
    lab.tfsafe("delete --applyset shop --max-deletes 1")
        .run()
        .exits(1)
        .wrote_nothing();
}

#[test]
fn an_object_of_a_new_namespace_is_validated_in_another_whatever_that_one_holds() {
    let lab = Lab::new();
    let in_new = |manifest: &str| {
        NAMESPACE.to_owned()
            + &manifest.replacen("{name: web}", "{name: web, namespace: $NS-new}", 1)
    };
    let invalid = in_new(&DEPLOYMENT.replace("replicas: 2", "replicas: -1"));
    lab.apply(&invalid, "")
        .exits(1)
        .says("spec.replicas")
        .wrote_nothing();

    // Neither a namesake nor a LimitRange in the other namespace says anything about it.
    lab.apply(DEPLOYMENT, "").exits(0);
    lab.apply(&in_new(DEPLOYMENT), "--dry-run --strict")
        .exits(0)
        .never_says("unconfirmed");
    let limits = "{apiVersion: v1, kind: LimitRange, metadata: {name: small}, spec: {limits: [{type: Container, default: {cpu: 1m}}]}}";
    lab.apply(limits, "").exits(0);
    let pod = "---\n{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: a, image: a, resources: {requests: {cpu: 1}}}]}}";
    lab.apply(&in_new(pod), "--dry-run").exits(0);
}

#[test]
fn what_a_dry_run_cannot_confirm_is_marked_and_counted_and_fails_strict() {
    let lab = Lab::new();
    lab.apply(&format!("{WIDGET_CRD}{WIDGET}"), "--dry-run --strict")
        .exits(0)
        .never_says("unconfirmed");
    let service = |name: &str, port: u16| {
        format!(
            "---\n{{apiVersion: v1, kind: Service, metadata: {{name: {name}}}, spec: {{type: NodePort, ports: [{{port: 80, nodePort: {port}}}]}}}}\n"
        )
    };
    lab.apply(&service("a", 30_061), "").exits(0);
    let moved = service("a", 30_062) + &service("b", 30_061);
    lab.apply(&moved, "--dry-run")
        .exits(0)
        .says("   unconfirmed")
        .says("1 of these unconfirmed");
    let strict = lab
        .apply(&moved, "--dry-run --strict -o json")
        .exits(1)
        .json();
    assert_eq!(
        (&strict["unconfirmed"], &strict["records"][1]["code"]),
        (&json!(1), &json!("unconfirmed"))
    );
    lab.apply(&moved, "--strict").exits(0);
}

#[test]
fn a_copy_is_hidden_in_a_path_when_indented_and_when_its_secret_is_left_out() {
    let lab = Lab::new();
    let (password, line) = (
        "tern-pebble-41",
        "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQ",
    );
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"},
        "stringData": {"a": password, "b": format!("-----BEGIN KEY-----\n{line}\n-----END KEY-----\n")}});
    let account = |references: &str| {
        format!(
            "---\n{{apiVersion: v1, kind: ServiceAccount, metadata: {{name: a, labels: {{a: b}}}}, secrets: [{references}]}}\n"
        )
    };
    lab.apply(&account(""), "").exits(0);
    let indented = config_map(
        "a, labels: {a: b}",
        &format!("\"key: |\\n  -----BEGIN KEY-----\\n  {line}\\n\""),
    );
    let app = format!(
        "{secret}\n{indented}{}",
        account(&format!("{{name: {password}}}"))
    );
    for flags in ["--full", "--full -l a=b", "-o json -l a=b"] {
        lab.verify(&app, flags)
            .exits(2)
            .says("secrets[")
            .hides(password)
            .hides(line);
    }
}

#[test]
fn a_container_with_a_copy_of_a_secret_is_shown_and_approved_but_for_that_copy() {
    let lab = Lab::new();
    let app = |sidecar: &str| secret("db", "tern-pebble-41") + DEPLOYMENT + sidecar;
    let sidecar =
        "        - {name: side, image: reviewed, env: [{name: KEY, value: tern-pebble-41}]}\n";
    lab.apply(&app(""), "").exits(0);
    lab.verify(&app(sidecar), "")
        .says("reviewed")
        .hides("tern-pebble-41");
    lab.write(
        "plan",
        lab.verify(&app(sidecar), "-o json")
            .hides("tern-pebble-41")
            .stdout,
    );
    lab.apply(&app(&sidecar.replace("reviewed", "other")), "--expect plan")
        .exits(1)
        .wrote_nothing();
    lab.apply(&app(sidecar), "--expect plan").exits(0);
}
