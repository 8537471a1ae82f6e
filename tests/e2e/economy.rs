//! What makes a run fast, counted in requests, and that none of it costs an answer.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use tfsafe_harness::Verdict;
use tfsafe_harness::http::Response;

use crate::support::manifests::{
    DEPLOYMENT, WIDGET, WIDGET_CRD, config_map, config_maps, namespace,
};
use crate::support::{Lab, Ran};

fn requests<'r>(ran: &'r Ran, about: &str) -> Vec<&'r str> {
    ran.calls
        .iter()
        .filter(|call| call.uri.contains(about))
        .map(|call| call.verb.as_str())
        .collect()
}

#[test]
fn objects_in_sync_take_one_list_and_only_changed_ones_a_dry_run() {
    let (lab, app) = (Lab::new(), config_maps(100, "1"));
    lab.apply(&app, "").exits(0);
    assert_eq!(
        requests(&lab.verify(&app, "").exits(0), "configmaps"),
        ["list"]
    );
    // The second request is the dry run of the set's parent.
    assert_eq!(
        requests(
            &lab.verify(&app, "--applyset none --prune").exits(2),
            "configmaps?"
        ),
        ["list", "create"]
    );
    assert_eq!(
        requests(
            &lab.apply(&app.replacen("key: 1", "key: 2", 1), "").exits(0),
            "configmaps"
        ),
        ["list", "patch", "patch"]
    );
    assert_eq!(
        requests(&lab.verify(&config_maps(3, "1"), "").exits(2), "configmaps")[..3],
        ["get"; 3]
    );
}

#[test]
fn a_few_objects_among_many_are_not_found_by_listing_them_all() {
    let lab = Lab::new();
    lab.apply(&config_maps(200, "1"), "").exits(0);
    let last: String = (95..100)
        .map(|number| config_map(&format!("map-{number}"), "1"))
        .collect();
    let ran = lab.verify(&last, "").exits(0);
    assert_eq!(
        (
            requests(&ran, "configmaps?").len(),
            requests(&ran, "limit=40").len()
        ),
        (1, 1)
    );
}

#[test]
fn no_more_requests_are_under_way_than_concurrency_allows() {
    let (lab, under_way, most) = (
        Lab::new(),
        AtomicUsize::new(0),
        Arc::new(AtomicUsize::new(0)),
    );
    let seen = most.clone();
    let _proxy = lab.proxy(move |request, server| {
        seen.fetch_max(under_way.fetch_add(1, SeqCst) + 1, SeqCst);
        let response = server.send(request).unwrap();
        under_way.fetch_sub(1, SeqCst);
        Verdict::Answer(response)
    });
    lab.apply(&(config_maps(60, "1") + DEPLOYMENT), "--concurrency 3")
        .exits(0);
    assert!((2..=3).contains(&most.load(SeqCst)), "{most:?}");
}

#[test]
fn schemas_are_fetched_once_and_a_corrupt_cache_changes_nothing() {
    let lab = Lab::new();
    assert_eq!(
        requests(&lab.apply(DEPLOYMENT, "").exits(0), "openapi/v3/").len(),
        1
    );
    assert_eq!(
        requests(&lab.verify(DEPLOYMENT, "").exits(0), "openapi/v3/").len(),
        0
    );
    let cache = if cfg!(target_os = "macos") {
        "Library/Caches/tfsafe/schemas"
    } else {
        ".cache/tfsafe/schemas"
    };
    let entry = fs::read_dir(lab.home().join(cache))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let whole = fs::read(&entry).unwrap();
    let mut altered = whole.clone();
    altered[whole
        .windows(10)
        .position(|window| window == b"\"replicas\"")
        .unwrap()
        + 1] = b'x';
    for corrupt in [&altered[..], &whole[..whole.len() / 2], b""] {
        fs::write(&entry, corrupt).unwrap();
        assert_eq!(
            requests(&lab.verify(DEPLOYMENT, "").exits(0), "openapi/v3/").len(),
            1
        );
    }
}

#[test]
fn a_changed_crd_is_not_judged_by_its_cached_schema() {
    let lab = Lab::new();
    lab.apply(&[WIDGET_CRD, WIDGET].concat(), "").exits(0);
    lab.verify(WIDGET, "").exits(0);
    lab.apply(
        &WIDGET_CRD.replace("size:", "colour: {type: string}, size:"),
        "",
    )
    .exits(0);
    let coloured = WIDGET.replace("size:", "colour: red, size:");
    tfsafe_harness::eventually("the server serves the new schema", || {
        lab.verify(&coloured, "").status == Some(2)
    });
    lab.verify(&WIDGET.replace("size:", "weight:"), "")
        .exits(1)
        .says("not a known field");
}

#[test]
fn a_home_folder_that_cannot_be_written_is_no_obstacle() {
    let lab = Lab::new();
    // A file in the folder's place stops root too.
    lab.write(".cache", "");
    assert_eq!(lab.apply(DEPLOYMENT, "").exits(0).stderr, "");
}

#[test]
fn a_page_of_large_objects_is_broken_off_and_ours_are_fetched_one_by_one() {
    let lab = Lab::new();
    let strangers: String = (0..12)
        .map(|number| config_map(&format!("large-{number}"), &"x".repeat(900_000)))
        .collect();
    lab.kubectl_with("create -f -", &strangers);
    lab.apply(&config_maps(5, "1"), "").exits(0);
    let ran = lab
        .verify(&config_maps(6, "1"), "")
        .exits(2)
        .says("1 to create, 5 in sync");
    assert_eq!(
        requests(&ran, "configmaps/map-")
            .iter()
            .filter(|verb| **verb == "get")
            .count(),
        6
    );
}

#[test]
fn large_objects_of_our_own_are_read_in_shorter_pages() {
    let (lab, app) = (Lab::new(), config_maps(500, &"x".repeat(18_000)));
    lab.apply(&app, "").exits(0);
    let ran = lab.verify(&app, "").exits(0);
    assert_eq!(requests(&ran, "configmaps/map-"), [""; 0]);
    assert!(requests(&ran, "limit=62").len() > 1);
}

#[test]
fn an_input_so_large_that_it_is_packed_is_applied_and_compared_alike() {
    let (lab, app) = (Lab::new(), config_maps(2_001, "1"));
    lab.apply(&app, "").exits(0);
    lab.verify(&app.replacen("key: 1", "key: 2", 1), "")
        .exits(2)
        .says("1 to update")
        .says("in sync");
}

#[test]
fn a_set_in_many_namespaces_is_listed_once_for_each_kind_unless_that_is_forbidden() {
    let lab = Lab::new();
    let homes = Vec::from_iter((0..6).map(|number| format!("{}-{number}", lab.namespace)));
    lab.apply(
        &homes.iter().map(|home| namespace(home)).collect::<String>(),
        "",
    )
    .exits(0);
    let app = |count: usize| -> String {
        homes[..count]
            .iter()
            .map(|home| config_map(&format!("a, namespace: {home}"), "1"))
            .collect()
    };
    let flags = "--applyset shop --prune";
    lab.apply(&app(6), flags).exits(0);
    let ran = lab.verify(&app(5), flags).exits(2).says("1 to delete");
    assert_eq!(
        requests(&ran, "labelSelector")
            .iter()
            .filter(|verb| **verb == "list")
            .count(),
        1
    );

    let _proxy = lab.proxy(
        |request, _| match request.target.starts_with("/api/v1/configmaps") {
            true => Verdict::Answer(Response::status(
                403,
                "Forbidden",
                "forbidden at the cluster scope",
            )),
            false => Verdict::Relay,
        },
    );
    lab.apply(&app(5), flags).exits(0).says("1 deleted");
}
