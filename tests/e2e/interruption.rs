//! Runs that are cut off, run side by side, or lose their reader.

use std::io;
use std::sync::{Arc, Barrier};

use serde_json::json;
use tfsafe_harness::Verdict;

use crate::support::manifests::{DEPLOYMENT, JOB, config_map, config_maps};
use crate::support::{Lab, Tripwire};

const FLAGS: &str = "--applyset shop --prune --recreate --force-conflicts";

#[test]
fn ctrl_c_lets_the_write_under_way_finish_and_starts_no_other() {
    for signal in ["INT", "TERM"] {
        let (lab, meeting) = (Lab::new(), Arc::new(Barrier::new(2)));
        let held = meeting.clone();
        let proxy = lab.proxy(move |request, _| {
            if request.is_write() && request.target.contains("map-2") {
                held.wait();
                held.wait();
            }
            Verdict::Relay
        });
        let running = lab
            .prepare("apply", &config_maps(10, "1"), "--concurrency 1")
            .spawn();
        meeting.wait();
        running.signal(signal);
        meeting.wait();
        running
            .finish()
            .exits(1)
            .says("3 created, 7 not done")
            .says("run the same command again");
        assert_eq!(lab.names("configmaps").len(), 3);
        drop(proxy);
    }
}

#[test]
fn after_a_kill_at_any_write_a_rerun_reaches_the_same_state() {
    let next = [
        &config_map("adopted", "1"),
        &config_map("new", "1"),
        DEPLOYMENT,
        &JOB.replace("migrate:1", "migrate:2"),
    ]
    .concat();
    let account = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: pruned}}\n";
    for nth in 1.. {
        let (lab, tripwire) = (Lab::new(), Tripwire::default());
        lab.kubectl_with("apply -f -", &config_map("adopted", "'1', dropped: x"));
        lab.apply(&[account, JOB].concat(), FLAGS).exits(0);
        let _proxy = lab.proxy(tripwire.for_cluster());
        if !tripwire.cut(lab.prepare("apply", &next, FLAGS), nth) {
            return assert!(nth > 8, "only {nth} writes were seen");
        }
        lab.connect_to(&lab.cluster.server());
        lab.apply(&next, FLAGS).exits(0);
        lab.assert_settled(&next, FLAGS);
        let adopted = lab.get("configmap/adopted");
        assert_eq!(adopted["data"], json!({"key": "1"}), "after write {nth}");
        assert_eq!(
            adopted["metadata"]["managedFields"]
                .as_array()
                .unwrap()
                .len(),
            1,
            "after write {nth}"
        );
        lab.tfsafe("delete --applyset shop")
            .run()
            .exits(0)
            .says("5 deleted");
        assert_eq!(
            lab.names("configmaps,serviceaccounts,deployments,jobs"),
            [""; 0],
            "after write {nth}"
        );
    }
}

#[test]
fn what_a_killed_run_created_is_pruned_by_one_with_other_input() {
    let (lab, tripwire) = (Lab::new(), Tripwire::default());
    let _proxy = lab.proxy(tripwire.for_cluster());
    assert!(tripwire.cut(lab.prepare("apply", DEPLOYMENT, FLAGS), 2));
    lab.apply(&config_map("a", "1"), FLAGS)
        .exits(0)
        .says("1 deleted");
}

#[test]
fn two_runs_at_once_both_end_right() {
    let lab = Lab::new();
    lab.kubectl_with("apply -f -", &config_maps(10, "old, dropped: x"));
    for app in [
        config_maps(40, "1") + JOB,
        config_maps(20, "2") + &JOB.replace("migrate:1", "migrate:2"),
    ] {
        let runs = [
            lab.prepare("apply", &app, FLAGS),
            lab.prepare("apply", &app, FLAGS),
        ]
        .map(|run| run.spawn());
        for run in runs {
            run.finish().exits(0);
        }
        lab.assert_settled(&app, FLAGS);
    }
    assert_eq!(lab.names("configmaps").len(), 21);
}

#[test]
fn a_closed_stdout_keeps_the_exit_status() {
    let lab = Lab::new();
    for (verb, status) in [("verify", 2), ("apply", 0), ("verify", 0)] {
        let (_, writer) = io::pipe().unwrap();
        assert_eq!(
            lab.prepare(verb, DEPLOYMENT, "")
                .stdout_to(writer)
                .run()
                .exits(status)
                .stderr,
            ""
        );
    }
}
