//! Objects that a controller writes between any two of our requests.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use tfsafe_harness::http::Request;
use tfsafe_harness::{Proxy, Verdict};

use crate::support::manifests::config_map;
use crate::support::{Lab, once};

fn service(release: &str) -> String {
    let metadata =
        json!({"name": "web", "labels": {"release": release}, "annotations": {"text": "<a&b>"}});
    format!(
        "---\n{}\n",
        json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"ports": [{"port": 80}]}})
    )
}

/// Before each request that is no read, patches `path` with what `patch` makes of a new
/// number.
pub fn keep_writing(
    lab: &Lab,
    path: &str,
    patch: fn(String) -> Value,
    before: impl Fn(&Request) + Send + Sync + 'static,
) -> Proxy {
    let (cluster, writes) = (lab.cluster, AtomicUsize::new(0));
    let url = lab.fill(&format!(
        "/api/v1/namespaces/$NS/{path}?fieldManager=controller"
    ));
    lab.proxy(move |request, _| {
        if request.method != "GET" {
            let patch = patch(writes.fetch_add(1, Ordering::Relaxed).to_string());
            cluster.send(Request::new("PATCH", &url).json("application/merge-patch+json", &patch));
            before(request);
        }
        Verdict::Relay
    })
}

pub fn status(number: String) -> Value {
    let condition = json!({"type": "Busy", "status": "True", "reason": "Busy", "message": number, "lastTransitionTime": "2026-01-01T00:00:00Z"});
    json!({"status": {"conditions": [condition]}})
}

#[test]
fn a_busy_status_starves_no_kind_of_write() {
    let lab = Lab::new();
    lab.kubectl_with("apply -f -", &service("adopted"));
    let _proxy = keep_writing(&lab, "services/web/status", status, |_| {});
    let release = || lab.get("service/web")["metadata"]["labels"]["release"].clone();
    for name in ["one", "two"] {
        lab.verify(&service(name), "").exits(2);
        lab.apply(&service(name), "").exits(0).says("1 updated");
        assert_eq!(release(), name);
        lab.assert_settled(&service(name), "--server-check");
    }
    lab.patch(
        "kubectl-edit",
        "service/web",
        json!({"metadata": {"labels": {"release": "edited"}}}),
    );
    lab.apply(&service("two"), "")
        .exits(1)
        .says("conflict")
        .wrote_nothing();
    lab.apply(&service("two"), "--force-conflicts").exits(0);
    assert_eq!(release(), "two");
    lab.assert_settled(&service("two"), "");
}

#[test]
fn a_write_with_no_resource_version_still_overwrites_no_edit() {
    // An apply, and the JSON patch of an adoption.
    for creator in ["apply --server-side --field-manager=tfsafe", "apply"] {
        let lab = Lab::new();
        lab.kubectl_with(&format!("{creator} -f -"), &service("one"));
        let hotfix = once(lab.meanwhile("label service/web release=hotfix --overwrite"));
        let _proxy = keep_writing(&lab, "services/web/status", status, move |request| {
            if request.is_write()
                && !String::from_utf8_lossy(&request.body).contains("resourceVersion")
            {
                hotfix();
            }
        });
        lab.apply(&service("two"), "").exits(1).says("conflict");
        assert_eq!(
            lab.get("service/web")["metadata"]["labels"]["release"],
            "hotfix"
        );
    }
}

#[test]
fn an_object_that_is_written_all_the_time_is_deleted_by_its_uid_in_the_end() {
    let lab = Lab::new();
    lab.apply(&config_map("lease", "1"), "--applyset shop")
        .exits(0);
    let _proxy = keep_writing(
        &lab,
        "configmaps/lease",
        |number| json!({"data": {"renewed": number}}),
        |_| {},
    );
    let ran = lab
        .apply(&config_map("a", "1"), "--applyset shop --prune")
        .exits(0)
        .says("1 deleted");
    assert_eq!(
        ran.writes()
            .iter()
            .filter(|call| call.verb == "delete")
            .count(),
        4
    );
}
