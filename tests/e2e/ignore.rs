//! `--ignore` and its annotation.

use serde_json::json;

use crate::support::Lab;
use crate::support::manifests::{DEPLOYMENT, config_map};

#[test]
fn a_printed_path_is_one_that_ignore_accepts() {
    let lab = Lab::new();
    let app = DEPLOYMENT.replace(
        "{name: web}",
        "{name: web, annotations: {a.example.com/b: one}}",
    );
    lab.apply(&app, "").exits(0);
    lab.kubectl("annotate deploy/web --overwrite a.example.com/b=two");
    lab.kubectl("set image deploy/web web=web:2");
    let report = lab.verify(&app, "-o json").exits(2).json();
    let paths = report["records"][0]["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|change| change["path"].as_str().unwrap());
    lab.assert_settled(
        &app,
        &paths
            .map(|path| format!("--ignore Deployment/web:{path} "))
            .collect::<String>(),
    );
}

#[test]
fn the_ignore_annotation_leaves_a_field_to_its_other_writer() {
    let lab = Lab::new();
    let app = DEPLOYMENT.replace(
        "{name: web}",
        "{name: web, annotations: {tfsafe/ignore: spec.replicas}}",
    );
    lab.apply(&app, "").exits(0);
    assert_eq!(lab.get("deploy/web")["spec"]["replicas"], 2);
    lab.kubectl("scale deploy/web --replicas=7");
    lab.apply(&app.replace("web:1", "web:2"), "--force-conflicts")
        .exits(0)
        .says("1 updated");
    assert_eq!(lab.get("deploy/web")["spec"]["replicas"], 7);
}

#[test]
fn a_new_list_entry_is_created_with_its_ignored_fields() {
    let (lab, flags) = (
        Lab::new(),
        "--recreate --ignore spec.template.spec.containers[*].image",
    );
    lab.apply(DEPLOYMENT, flags).exits(0);
    lab.kubectl("set image deploy/web web=web:9");
    let next = format!("{DEPLOYMENT}        - {{name: side, image: side}}\n");
    lab.apply(&next, flags).exits(0).says("1 updated");
    assert_eq!(
        lab.kubectl("get deploy/web -o jsonpath={..image}"),
        "web:9 side"
    );
    lab.assert_settled(&next, flags);
}

#[test]
fn an_update_that_an_ignored_value_makes_invalid_is_no_reason_to_recreate() {
    let (lab, flags) = (
        Lab::new(),
        "--recreate --ignore spec.template.spec.containers[*].resources.limits",
    );
    let sized = |cpu: u32| {
        format!(
            "{DEPLOYMENT}          resources: {{requests: {{cpu: {cpu}}}, limits: {{cpu: {cpu}}}}}\n"
        )
    };
    lab.apply(&sized(1), flags).exits(0);
    lab.apply(&sized(2), flags)
        .exits(1)
        .says("must be less than or equal")
        .wrote_nothing();
}

#[test]
fn a_secrets_key_is_ignored_under_the_name_it_was_declared_by() {
    let (lab, secret) = (
        Lab::new(),
        "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {key: first}}",
    );
    lab.apply(secret, "").exits(0);
    lab.patch(
        "rotator",
        "secret/a",
        json!({"stringData": {"key": "second"}}),
    );
    lab.assert_settled(secret, "--force-conflicts --ignore stringData.key");
}

#[test]
fn ignoring_all_labels_keeps_no_object_out_of_its_set() {
    let (lab, flags) = (
        Lab::new(),
        "--applyset shop --prune --ignore metadata.labels",
    );
    lab.kubectl("create configmap a");
    lab.apply(&config_map("a", "1"), flags).exits(0);
    lab.apply(&config_map("b", "1"), flags)
        .exits(0)
        .says("1 deleted");
}

#[test]
fn a_path_that_fits_nothing_is_pointed_out() {
    Lab::new()
        .verify(DEPLOYMENT, "--ignore spec.replcas")
        .says("the ignored path spec.replcas fits no object");
}

#[test]
fn a_prefix_stands_for_the_labels_or_annotations_that_begin_with_it() {
    let lab = Lab::new();
    let app = |value: &str, other: &str| {
        format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a, annotations: {{example.com/a: {value}, example.com/b: {value}, example.org/a: {other}}}}}}}"
        )
    };
    let flags = r#"--ignore metadata.annotations["example.com/*"]"#;
    lab.apply(&app("one", "one"), flags)
        .exits(0)
        .never_says("fits no object");
    lab.kubectl("annotate configmap/a --overwrite example.com/b=theirs");
    lab.assert_settled(&app("two", "one"), flags);
    lab.apply(&app("two", "two"), flags)
        .exits(0)
        .never_says("example.com");
    assert_eq!(
        lab.get("configmap/a")["metadata"]["annotations"],
        serde_json::json!({"example.com/a": "one", "example.com/b": "theirs", "example.org/a": "two"})
    );
}
