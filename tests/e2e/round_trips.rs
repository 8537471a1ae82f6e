//! Work that is started early saves a round trip, and changes no answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use tfsafe_harness::http::Response;
use tfsafe_harness::{Tunnel, Verdict, eventually};

use crate::support::Lab;
use crate::support::manifests::{DEPLOYMENT, WIDGET, WIDGET_CRD, config_map, config_maps};

/// Fails a request that ends in `held`, unless the Deployment is read while that one waits.
fn hold_until_the_read(lab: &Lab, held: &'static str) -> (impl Sized, Arc<AtomicBool>) {
    let was_read = Arc::new(AtomicBool::new(false));
    let flag = was_read.clone();
    let proxy = lab.proxy(move |request, _| {
        let path = request.target.split('?').next().unwrap();
        flag.fetch_or(path.contains("/deployments/"), SeqCst);
        let deadline = Instant::now() + Duration::from_secs(20);
        while path.ends_with(held) && !flag.load(SeqCst) {
            if Instant::now() > deadline {
                return Verdict::Answer(Response::status(400, "BadRequest", "nothing was read"));
            }
            thread::sleep(Duration::from_millis(10));
        }
        Verdict::Relay
    });
    (proxy, was_read)
}

#[test]
fn with_no_cache_an_object_is_read_while_its_schema_is_fetched() {
    let lab = Lab::new();
    let _proxy = hold_until_the_read(&lab, "/openapi/v3/apis/apps/v1");
    lab.verify(DEPLOYMENT, "").exits(2);
}

#[test]
fn with_a_cache_an_object_is_read_while_discovery_is_checked() {
    let lab = Lab::new();
    let (_proxy, was_read) = hold_until_the_read(&lab, "/apis/apps/v1");
    was_read.store(true, SeqCst);
    lab.apply(DEPLOYMENT, "").exits(0);
    was_read.store(false, SeqCst);
    let ran = lab.verify(DEPLOYMENT, "").exits(0);
    let reads = ran
        .calls
        .iter()
        .filter(|call| call.uri.contains("/deployments/"));
    assert_eq!(reads.count(), 1);
}

#[test]
fn a_kind_that_has_moved_since_the_last_run_is_read_where_it_is_now() {
    let lab = Lab::new();
    lab.apply(&[WIDGET_CRD, WIDGET].concat(), "").exits(0);
    lab.verify(WIDGET, "").exits(0);
    lab.kubectl("delete crd widgets.$NS.example.com");
    let moved = WIDGET_CRD
        .replace("Namespaced", "Cluster")
        .replace("widgets", "gadgets");
    lab.kubectl_with("create -f -", &moved);
    eventually("the server serves the new kind", || {
        lab.kubectl("get --raw /apis").contains(&lab.namespace)
            && lab
                .kubectl("api-resources --api-group $NS.example.com")
                .contains("gadgets")
    });
    lab.kubectl_with("create -f -", &WIDGET.replace("size: 1", "size: 2"));
    lab.verify(WIDGET, "").exits(2).says("1 to update");
}

#[test]
fn the_requests_of_a_run_share_one_handshake() {
    let lab = Lab::new();
    let tunnel = Tunnel::start(&lab.cluster.endpoint.address);
    let mut kubeconfig = lab.kubeconfig();
    kubeconfig["clusters"][0]["cluster"]["proxy-url"] = tunnel.url().into();
    lab.write(".kube/config", kubeconfig.to_string());
    for _ in 0..2 {
        lab.apply(&(config_maps(3, "1") + DEPLOYMENT), "").exits(0);
        assert_eq!(tunnel.take_count(), 1);
    }
}

#[test]
fn a_request_that_gets_no_answer_is_tried_again_on_another_connection() {
    let lab = Lab::new();
    let tunnel = Tunnel::stalling(&lab.cluster.endpoint.address, 6_000);
    let mut kubeconfig = lab.kubeconfig();
    kubeconfig["clusters"][0]["cluster"]["proxy-url"] = tunnel.url().into();
    lab.write(".kube/config", kubeconfig.to_string());
    // Both limits pass before a ping would find the connection dead.
    lab.verify(DEPLOYMENT, "--request-timeout 3s --timeout 15s")
        .exits(2);
    assert!(tunnel.take_count() > 1);
}

#[test]
fn an_early_read_that_fails_is_tried_again() {
    let lab = Lab::new();
    let is_failing = Arc::new(AtomicBool::new(false));
    let flag = is_failing.clone();
    let _proxy = lab.proxy(move |request, _| {
        if request.target.contains("/configmaps/") && flag.swap(false, SeqCst) {
            Verdict::Drop
        } else {
            Verdict::Relay
        }
    });
    lab.apply(&config_map("a", "1"), "").exits(0);
    is_failing.store(true, SeqCst);
    lab.verify(&config_map("a", "1"), "").exits(0);
    assert!(!is_failing.load(SeqCst));
}
