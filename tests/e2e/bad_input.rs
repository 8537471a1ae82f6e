//! Bad input gets its place and its cause, and nothing is written, not even the good
//! objects beside it.

use std::io::{self, Write};
use std::thread;

use crate::support::Lab;
use crate::support::manifests::{DEPLOYMENT, config_map};

#[track_caller]
fn assert_refused(lab: &Lab, file: &str, content: &str, place: &str, cause: &str) {
    lab.write("app/good.yaml", config_map("good", "1"));
    let path = lab.write(format!("app/{file}"), content);
    lab.tfsafe("apply -n $NS -f app")
        .run()
        .exits(1)
        .says(&format!("app/{place}: "))
        .says(cause)
        .wrote_nothing();
    std::fs::remove_file(path).unwrap();
}

#[test]
fn a_wrong_object_is_refused() {
    let (lab, map) = (Lab::new(), config_map("a", "1"));
    for (content, line, cause) in [
        ("a: 1\nb: [}".into(), 2, "not valid YAML"),
        (
            map.replace("ConfigMap", "ConfigMop"),
            2,
            "did you mean ConfigMap?",
        ),
        (
            map.replace("v1", "example.com/v9"),
            2,
            "no kind ConfigMap in example.com/v9",
        ),
        (
            DEPLOYMENT.replace("replicas", "replcas"),
            6,
            "the nearest is replicas",
        ),
        (
            DEPLOYMENT.replace("replicas: 2", "replicas: two"),
            6,
            "must be a whole number",
        ),
        (map.replace("{name: a}", "{}"), 2, "no metadata.name"),
        (map.replace("key: 1", "key: 1.10"), 5, "quote it"),
        (
            map.clone() + &config_map("a", "2"),
            7,
            "also declared at app/bad.yaml:2",
        ),
        (
            map.replace("name: a", "name: a, namespace: other"),
            2,
            "not in the namespace that -n gives",
        ),
        (
            map.replace("name: a", "name: ../secrets/a"),
            2,
            "cannot be the name",
        ),
    ] {
        assert_refused(
            &lab,
            "bad.yaml",
            &content,
            &format!("bad.yaml:{line}"),
            cause,
        );
    }
}

#[test]
fn a_file_that_is_no_manifest_is_named_for_what_it_is() {
    let (lab, map) = (Lab::new(), config_map("a", "1"));
    for (file, content, line, cause) in [
        (
            "a.yaml",
            "apiVersion: v1\nkind: ConfigMap\nmetadata:\n\tname: a\n".into(),
            4,
            "indented with a tab",
        ),
        (
            "a.yaml",
            map.clone() + "data: {}\n",
            6,
            "\"data\" is repeated from line 5",
        ),
        (
            "a.yaml",
            map.clone() + "{{- if .Values.more }}\nimmutable: true\n",
            6,
            "unrendered template",
        ),
        (
            "a.yaml",
            config_map("a", "${value}"),
            5,
            "unrendered template",
        ),
        (
            "kustomization.yaml",
            "resources: [good.yaml]".into(),
            1,
            "kubectl kustomize",
        ),
        ("values.yaml", "replicas: 1".into(), 1, "--chart"),
    ] {
        assert_refused(&lab, file, &content, &format!("{file}:{line}"), cause);
    }
}

#[test]
fn an_object_given_twice_alike_is_one_object() {
    Lab::new()
        .apply(&config_map("a", "1").repeat(2), "")
        .exits(0)
        .says("1 created");
}

#[test]
fn input_with_no_objects_is_an_error() {
    let lab = Lab::new();
    lab.apply("# nothing\n---\n", "")
        .exits(1)
        .says("no objects in app.yaml");
    lab.write("app/sub/a.yaml", config_map("a", "1"));
    lab.tfsafe("apply -f app")
        .run()
        .exits(1)
        .says("-R reads subfolders");
    lab.tfsafe("apply -f absent.yaml")
        .run()
        .exits(1)
        .says("absent.yaml: No such file");
}

#[test]
fn nesting_and_aliases_have_limits() {
    let lab = Lab::new();
    lab.apply(&"[".repeat(100_000), "")
        .exits(1)
        .says("limit of 100 levels");
    let laughs: String = (1..40)
        .map(|level| {
            format!(
                "a{level}: &a{level} [{0}, {0}, {0}]\n",
                format!("*a{}", level - 1)
            )
        })
        .collect();
    lab.apply(&format!("a0: &a0 lol\n{laughs}"), "")
        .exits(1)
        .says("aliases expand to over the limit");
}

#[test]
fn an_endless_stream_is_refused() {
    let lab = Lab::new();
    for args in ["apply -f -", "apply -f app.yaml --kubeconfig -"] {
        let (reader, mut writer) = io::pipe().unwrap();
        let chunk = config_map("a", "1").repeat(10_000);
        thread::spawn(move || while writer.write_all(chunk.as_bytes()).is_ok() {});
        lab.tfsafe(args)
            .stdin_from(reader)
            .run()
            .exits(1)
            .says("limit");
    }
}
