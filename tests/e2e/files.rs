//! A file as people really save it gives what the clean file gives.

use std::ffi::OsStr;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use crate::support::Lab;
use crate::support::manifests::{DEPLOYMENT, config_map};

const CLEAN: &str = "apiVersion: v1
kind: ConfigMap
metadata:
  name: a
data:
  text: |
    café
    ---
    end
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: b
";

/// With CRLF, with a BOM, and as a PowerShell redirect writes it.
fn encodings(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        text.replace('\n', "\r\n").into(),
        windows.clone().into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ]
}

#[test]
fn a_manifest_means_the_same_however_it_was_saved() {
    let lab = Lab::new();
    lab.apply(CLEAN, "").exits(0);
    assert_eq!(lab.get("configmap/a")["data"]["text"], "café\n---\nend\n");
    let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"text": "café\n---\nend\n"}});
    let account = json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "b"}});
    let spellings = [
        CLEAN
            .replace(":\n", ": # after a key\n# on its own\n")
            .replace("v1\n", "v1  # after a value\n"),
        format!("---\n# only a comment\n---\n\n---\n{CLEAN}...\n---\n"),
        format!(
            "---\n# Source: shop/templates/a.yaml\n{}",
            CLEAN.replace("\n---\n", "\n---\n# Source: b.yaml\n")
        ),
        format!("{:#}", json!([map, account])).replace("  ", "\t"),
        format!("{map:#}\n{account}\n"),
        json!({"apiVersion": "v1", "kind": "List", "items": [map, account]})
            .to_string()
            .replace('é', "\\u00e9"),
        lab.kubectl("get configmap/a serviceaccount/b -o yaml --show-managed-fields"),
    ];
    for content in spellings
        .iter()
        .flat_map(|text| encodings(text).into_iter().chain([text.clone().into()]))
    {
        lab.write("saved.yaml", &content);
        lab.tfsafe("apply -f saved.yaml")
            .run()
            .exits(0)
            .says("2 in sync")
            .wrote_nothing();
        lab.tfsafe("verify -f -")
            .stdin(content)
            .run()
            .exits(0)
            .says("2 in sync");
    }
}

#[test]
fn an_export_can_be_applied_to_another_namespace() {
    let (from, to) = (Lab::new(), Lab::new());
    from.apply(DEPLOYMENT, "").exits(0);
    let export = from.kubectl("get deploy -o yaml").replace(
        &format!("namespace: {}\n", from.namespace),
        "namespace: $NS\n",
    );
    to.apply(&export, "").exits(0).says("1 created");
    to.assert_settled(&export, "");
}

#[test]
fn a_folder_gives_its_manifests_whatever_they_are_named() {
    let lab = Lab::new();
    for (number, name) in [
        "A.YML",
        "with space.yaml",
        "ünï;$(id).json",
        "-dash.yml",
        "sub/deep.yaml",
    ]
    .iter()
    .enumerate()
    {
        lab.write(
            format!("app/{name}"),
            config_map(&format!("map-{number}"), "1"),
        );
    }
    for litter in ["README.md", "A.YML~", "._A.YML", ".git/config.yaml"] {
        lab.write(format!("app/{litter}"), "not: [a manifest");
    }
    lab.write("extra", config_map("extra", "1"));
    lab.tfsafe("verify -f app")
        .run()
        .exits(2)
        .says("4 to create");
    lab.tfsafe("verify -R -f app extra")
        .run()
        .exits(2)
        .says("6 to create");
    lab.tfsafe("verify -f extra -f")
        .arg(OsStr::new("app/with space.yaml"))
        .run()
        .exits(2)
        .says("2 to create");
}

#[test]
fn a_kubeconfig_means_the_same_however_it_was_saved() {
    let lab = Lab::new();
    lab.apply(CLEAN, "").exits(0);
    let yaml = serde_yaml::to_string(&lab.kubeconfig()).unwrap();
    let encoded = BASE64_STANDARD.encode(&yaml);
    let wrapped: String = encoded
        .as_bytes()
        .chunks(76)
        .map(|line| String::from_utf8_lossy(line) + "\n")
        .collect();
    let tabbed = format!("{:#}", lab.kubeconfig()).replace("  ", "\t");
    for text in [
        format!("---\n# comment\n---\n{yaml}---\n"),
        yaml,
        tabbed,
        encoded,
        wrapped,
    ] {
        for content in encodings(&text) {
            lab.write("saved", content);
            lab.tfsafe("verify -f app.yaml --kubeconfig saved")
                .run()
                .exits(0);
        }
    }
}

#[test]
fn a_broken_kubeconfig_gets_its_place_and_cause() {
    let lab = Lab::new();
    for (content, message) in [
        (
            "clusters:\n\t- name: a\n",
            "saved:2: not a valid kubeconfig, plain or base64: this line is indented with a tab",
        ),
        // As in kubectl, the last of a repeated key counts.
        (
            "current-context: a\ncurrent-context: b\n",
            "has no context \"b\"",
        ),
        (
            "kind: Config\nclusters: {{ .clusters }}\n",
            "saved:2: not a valid kubeconfig, plain or base64: this looks like an unrendered template",
        ),
    ] {
        lab.write("saved", content);
        lab.verify(CLEAN, "--kubeconfig saved")
            .exits(1)
            .says(message);
    }
}
