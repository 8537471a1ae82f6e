//! A bad network, and a server that has its moments.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use serde_json::json;
use tfsafe_harness::http::{Request, Response};
use tfsafe_harness::{Admission, Verdict, Webhook, eventually, free_port};

use crate::support::Lab;
use crate::support::manifests::{DEPLOYMENT, JOB, config_map, config_maps};

fn throttled() -> Verdict {
    let mut response = Response::status(429, "TooManyRequests", "too many requests");
    response.headers.push(("retry-after", "1".into()));
    Verdict::Answer(response)
}

fn leader_changed() -> Verdict {
    Verdict::Answer(Response::status(500, "", "etcdserver: leader changed"))
}

/// Counts the requests that pass `is_counted`, and gives the first `spoiled` of them
/// `verdict`.
fn spoil(
    lab: &Lab,
    spoiled: usize,
    is_counted: fn(&Request) -> bool,
    verdict: fn() -> Verdict,
) -> (tfsafe_harness::Proxy, Arc<AtomicUsize>) {
    let count = Arc::new(AtomicUsize::new(0));
    let seen = count.clone();
    let proxy = lab.proxy(move |request, _| {
        if is_counted(request) && seen.fetch_add(1, SeqCst) < spoiled {
            verdict()
        } else {
            Verdict::Relay
        }
    });
    (proxy, count)
}

#[test]
fn with_one_request_in_seven_spoiled_every_command_still_ends_right() {
    let (lab, count) = (Lab::new(), AtomicUsize::new(0));
    let _proxy = lab.proxy(
        move |request, server| match count.fetch_add(1, SeqCst) % 35 {
            0 => throttled(),
            7 => leader_changed(),
            14 => Verdict::Answer(Response {
                code: 502,
                headers: Vec::new(),
                body: b"<html>Bad Gateway</html>".into(),
            }),
            21 if !request.target.contains("watch=") => {
                server.send(request).map(|_| Verdict::Drop).unwrap()
            }
            28 => Verdict::Truncate,
            _ => Verdict::Relay,
        },
    );
    let flags = "--applyset shop --prune --recreate";
    lab.kubectl_with("apply -f -", &config_maps(20, "adopted, dropped: x"));
    lab.apply(&(config_maps(99, "1") + JOB), flags).exits(0);
    let next = config_maps(60, "2") + &JOB.replace("migrate:1", "migrate:2");
    lab.apply(&next, flags).exits(0);
    lab.assert_settled(&next, flags);
    let maps = lab.get("configmaps -l applyset.kubernetes.io/part-of");
    let data: Vec<_> = maps["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|object| &object["data"])
        .collect();
    assert_eq!(data, [&json!({"key": "2"}); 60]);
    lab.tfsafe("delete --applyset shop").run().exits(0);
    assert!(lab.names("configmaps,jobs").is_empty());
}

#[test]
fn a_transient_failure_gets_at_least_eight_attempts_within_a_short_timeout() {
    let lab = Lab::new();
    let (_proxy, attempts) = spoil(&lab, 7, Request::is_write, leader_changed);
    lab.apply(&config_map("a", "1"), "--timeout 10s").exits(0);
    assert_eq!(attempts.load(SeqCst), 8);
}

#[test]
fn a_refusal_is_not_tried_again() {
    let lab = Lab::new();
    let (_proxy, attempts) = spoil(&lab, 99, Request::is_write, || {
        Verdict::Answer(Response::status(403, "Forbidden", "no"))
    });
    lab.apply(&config_map("a", "1"), "").exits(1);
    assert_eq!(attempts.load(SeqCst), 1);
}

#[test]
fn an_edit_between_plan_and_write_is_a_conflict_and_is_not_overwritten() {
    let lab = Lab::new();
    lab.apply(&config_map("a", "1"), "").exits(0);
    let (cluster, url) = (
        lab.cluster,
        lab.fill("/api/v1/namespaces/$NS/configmaps/a?fieldManager=racer"),
    );
    let _proxy = lab.proxy(move |request, _| {
        if request.is_write() {
            cluster.send(Request::new("PATCH", &url).json(
                "application/merge-patch+json",
                &json!({"data": {"key": "theirs"}}),
            ));
        }
        Verdict::Relay
    });
    assert_eq!(
        lab.apply(&config_map("a", "2"), "")
            .exits(1)
            .says("racer owns data.key")
            .writes()
            .len(),
        1
    );
    assert_eq!(lab.get("configmap/a")["data"]["key"], "theirs");
}

#[test]
fn a_webhook_that_is_not_up_yet_is_waited_for() {
    let lab = Lab::new();
    let (webhook, audit) = (
        Webhook::register(lab.cluster, &lab.namespace),
        lab.cluster.audit(&lab.user),
    );
    let running = lab.prepare("apply", &config_map("a", "1"), "").spawn();
    eventually("it has tried thrice", || {
        audit.calls().iter().filter(|call| !call.is_read()).count() > 2
    });
    let _server = webhook.serve(|_| Admission::Allow);
    running.finish().exits(0).says("1 created");
}

#[test]
fn writers_that_race_for_a_quota_all_get_through() {
    let lab = Lab::with_controllers();
    let quota = "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: maps}, spec: {hard: {configmaps: 200}}}\n";
    lab.apply(quota, "").exits(0);
    let lost = || {
        let details = json!({"kind": "resourcequotas", "name": "maps"});
        Verdict::Answer(Response::json(
            409,
            &json!({"reason": "Conflict", "message": "the object has been modified", "details": details}),
        ))
    };
    let _proxy = spoil(&lab, 5, Request::is_write, lost);
    lab.apply(&config_maps(40, "1"), "")
        .exits(0)
        .says("40 created");
}

#[test]
fn an_expired_page_token_loses_no_object() {
    let (lab, app) = (Lab::new(), config_maps(520, "1"));
    lab.apply(&app, "--applyset shop").exits(0);
    let is_later_page = |request: &Request| request.target.contains("continue=");
    let (_proxy, pages) = spoil(&lab, 99, is_later_page, || {
        Verdict::Answer(Response::status(410, "Expired", "too old"))
    });
    lab.verify(&app, "--applyset shop")
        .exits(0)
        .says("520 in sync");
    lab.verify(&config_maps(1, "1"), "--applyset shop --prune")
        .exits(2)
        .says("519 to delete");
    // The third list is that of what the members own.
    assert_eq!(pages.load(SeqCst), 3);
}

#[test]
fn a_dropped_watch_is_taken_up_again() {
    let (lab, app) = (
        Lab::new(),
        config_map("a, finalizers: [example.com/hold]", "1"),
    );
    lab.apply(&app, "").exits(0);
    let (_proxy, watches) = spoil(
        &lab,
        2,
        |request| request.target.contains("watch="),
        || Verdict::Truncate,
    );
    let running = lab.prepare("delete", &app, "").spawn();
    eventually("it watches a third time", || watches.load(SeqCst) > 2);
    lab.patch(
        "operator",
        "configmap/a",
        json!({"metadata": {"finalizers": null}}),
    );
    running.finish().exits(0);
}

#[test]
fn a_token_that_expires_mid_run_is_read_again() {
    let lab = Lab::new();
    let (old, new, file) = (
        lab.user.token.clone(),
        lab.cluster.new_admin().token,
        lab.write("token", &lab.user.token),
    );
    let has_expired = AtomicBool::new(false);
    let proxy = lab.proxy(move |request, _| {
        if request.is_write() && !has_expired.load(SeqCst) {
            std::fs::write(&file, &new).unwrap();
            has_expired.store(true, SeqCst);
        }
        match has_expired.load(SeqCst)
            && request.get_header("authorization").unwrap().ends_with(&old)
        {
            true => Verdict::Answer(Response::status(401, "Unauthorized", "Unauthorized")),
            false => Verdict::Relay,
        }
    });
    let mut kubeconfig = lab.kubeconfig();
    kubeconfig["users"][0]["user"] = json!({"tokenFile": "token"});
    lab.write("config", kubeconfig.to_string());
    let flags = format!(
        "--kubeconfig config --server {} --concurrency 1",
        proxy.server()
    );
    lab.apply(&config_maps(5, "1"), &flags)
        .exits(0)
        .says("5 created");
}

#[test]
fn a_request_that_is_never_answered_is_made_again() {
    let lab = Lab::new();
    let _proxy = spoil(&lab, 1, Request::is_write, || Verdict::Hang);
    lab.apply(DEPLOYMENT, "--request-timeout 2s").exits(0);
}

#[test]
fn a_server_that_is_silent_or_absent_is_named() {
    let lab = Lab::new();
    let proxy = lab.proxy(|_, _| Verdict::Hang);
    lab.verify(DEPLOYMENT, "--request-timeout 300ms --timeout 2s")
        .exits(1)
        .says(&proxy.server())
        .says("no answer in time");
    let absent = format!("https://127.0.0.1:{}", free_port());
    lab.connect_to(&absent);
    lab.verify(DEPLOYMENT, "--timeout 2s")
        .exits(1)
        .says(&absent)
        .says("refused");
}

#[test]
fn a_reply_that_is_not_kubernetes_is_an_error_and_never_a_verdict() {
    let lab = Lab::new();
    lab.apply(&config_maps(5, "1"), "").exits(0);
    for body in [
        "<html>Please log in</html>",
        "",
        "null",
        "[]",
        "{}",
        r#"{"items": [1]}"#,
    ] {
        let _proxy = lab.proxy(
            move |request, _| match request.target.contains("configmaps") {
                true => Verdict::Answer(Response {
                    code: 200,
                    headers: Vec::new(),
                    body: body.into(),
                }),
                false => Verdict::Relay,
            },
        );
        for count in [1, 5] {
            lab.verify(&config_maps(count, "1"), "")
                .exits(1)
                .says("not what Kubernetes sends");
        }
    }
    for code in [200, 404] {
        let _proxy = lab.proxy(move |_, _| Verdict::Answer(Response::json(code, &json!({}))));
        for args in [
            "delete -f app.yaml",
            "delete --applyset shop",
            "verify -f app.yaml",
        ] {
            lab.tfsafe(args)
                .run()
                .exits(1)
                .says("not what Kubernetes sends");
        }
    }
}

#[test]
fn a_kind_that_is_not_served_is_called_so_whatever_is_left_of_its_schemas() {
    let lab = Lab::new();
    let _proxy = lab.proxy(|request, _| match request.target.as_str() {
        "/apis/apps/v1" => Verdict::Answer(Response::status(404, "NotFound", "not found")),
        target if target.starts_with("/openapi/v3/apis/apps/v1") => Verdict::Answer(Response {
            body: Vec::new(),
            ..Response::json(200, &json!(null))
        }),
        _ => Verdict::Relay,
    });
    lab.verify(DEPLOYMENT, "")
        .exits(1)
        .says("the cluster has no kind Deployment");
}
