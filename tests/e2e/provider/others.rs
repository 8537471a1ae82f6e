//! Reading and patching objects that belong to others.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;
use tfsafe_harness::Verdict;
use tfsafe_harness::http::{Request, Response};

use super::{Project, config_map, resource};
use crate::busy::{keep_writing, status};
use crate::support::manifests::{self, DEPLOYMENT};
use crate::support::{Lab, once};

#[test]
fn many_data_sources_share_one_connection_and_one_discovery() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.apply(&manifests::config_map("a", "1"), "").exits(0);
    project.configure("data \"tfsafe_object\" \"it\" {\n count = 200\n api_version = \"v1\"\n kind = \"ConfigMap\"\n name = \"a\"\n}");
    let calls = project.plan().exits(0).calls;
    let count = |uri: &str| {
        calls
            .iter()
            .filter(|call| call.uri.split('?').next() == Some(uri))
            .count()
    };
    assert_eq!(
        (count("/api/v1"), count("/api/v1/namespaces/kube-system")),
        (1, 1)
    );
    assert_eq!(calls.len(), 202);
}

#[test]
fn a_bad_kind_rule_or_selector_is_named() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    for (source, arguments, complaint) in [
        (
            "object",
            r#"kind = "ConfigMop"; name = "a""#,
            "no kind ConfigMop",
        ),
        (
            "object",
            r#"kind = "ConfigMap"; name = "../secrets/a""#,
            "cannot be a name",
        ),
        (
            "object",
            r#"kind = "ConfigMap"; name = "a"; wait_for = ["spec.size"]"#,
            "spec.size does not fit",
        ),
        (
            "objects",
            r#"kind = "ConfigMap"; selector = "a in b""#,
            "Invalid selector",
        ),
    ] {
        project.configure(
            &resource(source, &format!(r#"api_version = "v1"; {arguments}"#))
                .replace("resource ", "data "),
        );
        project.plan().exits(1).says(complaint);
    }
}

#[test]
fn a_patch_gives_a_field_back_to_its_owner_with_one_rollout() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.apply(DEPLOYMENT, "").exits(0);
    let patch = r#"{ apiVersion = "apps/v1", kind = "Deployment", metadata = { name = "web" }, spec = { replicas = 7, minReadySeconds = 3 } }"#;
    project.configure(&resource(
        "patch",
        &format!("manifest = {patch}; force_conflicts = true"),
    ));
    project.apply();
    project.run("destroy -auto-approve").exits(0);
    let live = lab.get("deployment/web");
    assert_eq!(live["metadata"]["generation"], 3);
    assert!(live["spec"]["minReadySeconds"].is_null());
    lab.assert_settled(DEPLOYMENT, "");
}

#[test]
fn the_retry_of_a_patch_still_knows_what_it_overwrote() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.apply(&manifests::config_map("a", "theirs"), "")
        .exits(0);
    let configure = |more| {
        project.configure(&resource(
            "patch",
            &format!(
                "manifest = {}; force_conflicts = true; {more}",
                config_map("a", "ours")
            ),
        ))
    };
    configure(r#"wait_for = ["data.gate"]; timeout = "1s""#);
    project
        .run("apply -auto-approve")
        .exits(1)
        .says("data.gate is not set");
    configure("");
    project.apply().wrote_nothing();
    project.run("destroy -auto-approve").exits(0);
    assert_eq!(lab.get("configmap/a")["data"], json!({"key": "theirs"}));
}

#[test]
fn the_last_of_two_patches_of_one_field_puts_back_the_original() {
    for second in ["first", "second"] {
        let lab = Lab::new();
        let project = Project::new(&lab);
        lab.apply(&manifests::config_map("a", "theirs"), "")
            .exits(0);
        let patch = |label: &str, value| {
            resource(
                "patch",
                &format!(
                    "manifest = {}; force_conflicts = true",
                    config_map("a", value)
                ),
            )
            .replace("\"it\"", label)
        };
        for blocks in [
            patch("one", "first"),
            patch("one", "first") + &patch("two", second),
            patch("two", second),
            String::new(),
        ] {
            project.configure(&blocks);
            project.run("apply -auto-approve").exits(0);
        }
        let live = lab.get("configmap/a");
        assert_eq!(
            (&live["data"]["key"], &live["metadata"]["annotations"]),
            (&json!("theirs"), &json!(null))
        );
    }
}

#[test]
fn a_change_that_another_makes_during_a_preview_is_not_the_patchs() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.kubectl("create configmap auth --from-literal=theirs=old");
    let edit = once(lab.meanwhile(r#"patch configmap auth -p {"data":{"theirs":"new"}}"#));
    let _proxy = lab.proxy(move |request, _| {
        if request.target.contains("dryRun") {
            edit();
        }
        Verdict::Relay
    });
    let manifest = r#"{ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "auth" }, data = { ours = "v" } }"#;
    project.configure(&resource("patch", &format!("manifest = {manifest}")));
    project
        .plan()
        .exits(2)
        .says("data.ours")
        .never_says("data.theirs");
    assert_eq!(lab.get("configmap/auth")["data"]["theirs"], "new");
}

const SERVICE: &str = "{apiVersion: v1, kind: Service, metadata: {name: web, labels: {tier: old}}, spec: {ports: [{port: 80}]}}";
const LABELS: &str = r#"manifest = { apiVersion = "v1", kind = "Service", metadata = { name = "web", labels = { tier = "new", added = "v" } } }"#;

#[test]
fn a_busy_status_starves_neither_a_patch_nor_its_destroy() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.apply(SERVICE, "").exits(0);
    let _proxy = keep_writing(&lab, "services/web/status", status, |_| {});
    project.configure(&resource(
        "patch",
        &format!("{LABELS}; force_conflicts = true"),
    ));
    let labels = || lab.get("service/web")["metadata"]["labels"].clone();
    project.apply().exits(0);
    assert_eq!(labels(), json!({"tier": "new", "added": "v"}));
    project.plan().exits(0);
    project.run("destroy -auto-approve").exits(0);
    assert_eq!(labels(), json!({"tier": "old"}));
    lab.assert_settled(SERVICE, "");
}

#[test]
fn a_change_that_another_makes_beside_a_busy_status_is_not_the_patchs() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.apply(SERVICE, "").exits(0);
    let annotate = once(lab.meanwhile("annotate service web synced=now"));
    let _proxy = keep_writing(&lab, "services/web/status", status, move |request| {
        if !String::from_utf8_lossy(&request.body).contains("resourceVersion") {
            annotate();
        }
    });
    project.configure(&resource(
        "patch",
        &format!("{LABELS}; force_conflicts = true"),
    ));
    project
        .plan()
        .exits(2)
        .says("metadata.labels.added")
        .never_says("synced");
    assert_eq!(
        lab.get("service/web")["metadata"]["annotations"]["synced"],
        "now"
    );
}

#[test]
fn a_patch_of_a_busy_object_shows_what_the_server_drops_along_with_it() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.apply(&SERVICE.replace("spec: {", "spec: {type: NodePort, "), "")
        .exits(0);
    let _proxy = keep_writing(&lab, "services/web/status", status, |_| {});
    let manifest = r#"{ apiVersion = "v1", kind = "Service", metadata = { name = "web" }, spec = { type = "ClusterIP" } }"#;
    project.configure(&resource(
        "patch",
        &format!("manifest = {manifest}; force_conflicts = true"),
    ));
    project.plan().exits(2).says("spec.externalTrafficPolicy");
    project.apply().exits(0);
    project.run("destroy -auto-approve").exits(0);
    assert_eq!(lab.get("service/web")["spec"]["type"], "NodePort");
}

#[test]
fn a_patch_of_a_busy_object_keeps_an_owner_that_came_after_its_read() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.apply(SERVICE, "").exits(0);
    let file = lab.write("web.yaml", SERVICE.replace(", labels: {tier: old}", ""));
    let args = format!(
        "apply --server-side --field-manager gitops -f {}",
        file.display()
    );
    let share = once(lab.meanwhile(&args));
    let _proxy = keep_writing(&lab, "services/web/status", status, move |request| {
        if request.body.starts_with(b"[") {
            share();
        }
    });
    project.configure(&resource(
        "patch",
        &format!("{LABELS}; force_conflicts = true"),
    ));
    project.apply().exits(0);
    let managers = lab.kubectl("get service/web -o jsonpath={.metadata.managedFields[*].manager}");
    assert!(managers.contains("gitops"), "{managers}");
    assert_eq!(managers.matches("tfsafe-patch").count(), 1, "{managers}");
}

#[test]
fn a_patch_that_stopped_between_its_two_writes_is_destroyed_whole() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.apply(SERVICE, "").exits(0);
    let manifest = r#"{ apiVersion = "v1", kind = "Service", metadata = { name = "web", labels = { tier = "new", added = "v" } }, spec = { ports = [{ port = 81, name = "extra" }] } }"#;
    lab.patch(
        "kubectl-edit",
        "service/web",
        json!({"spec": {"ports": [{"port": 80, "name": "main"}]}}),
    );
    let ports = lab.get("service/web")["spec"]["ports"].clone();
    let (cluster, writes) = (lab.cluster, AtomicUsize::new(0));
    let url = lab.fill("/api/v1/namespaces/$NS/services/web/status");
    let proxy = lab.proxy(move |request, _| {
        if request.target.contains("fieldManager=tfsafe-patches") {
            return Verdict::Answer(Response::status(403, "Forbidden", "not now"));
        }
        let busy = status(writes.fetch_add(1, Ordering::Relaxed).to_string());
        cluster.send(Request::new("PATCH", &url).json("application/merge-patch+json", &busy));
        Verdict::Relay
    });
    project.configure(&resource(
        "patch",
        &format!("manifest = {manifest}; force_conflicts = true"),
    ));
    project.run("apply -auto-approve").exits(1).says("not now");
    assert_eq!(lab.get("service/web")["metadata"]["labels"]["added"], "v");
    drop(proxy);
    lab.write(".kube/config", lab.kubeconfig().to_string());

    project
        .run("destroy -auto-approve")
        .exits(0)
        .says("metadata.labels.added");
    let service = lab.get("service/web");
    assert_eq!(service["metadata"]["labels"], json!({"tier": "old"}));
    assert_eq!(service["spec"]["ports"], ports);
}
