//! Runs that are cut off, and a controller behind a bad network.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use tfsafe_harness::free_port;
use tfsafe_harness::juju::{Line, Mishap};

use super::{LINES, Site};
use crate::support::Tripwire;

/// Runs `setup`, cuts `args` off after each of its writes in turn, runs it again, and
/// checks the result.
fn cut_after_each_write(line: Line, setup: fn(&Site), args: &str, check: fn(&Site, &str)) -> usize {
    let survives = |nth: &usize| {
        let (site, tripwire) = (Site::new(line), Tripwire::default());
        let _proxy = site.lab.proxy(tripwire.for_cluster());
        site.juju.sabotage(tripwire.for_controller());
        let facts = site.run("verify edge -o json").json()["facts"].take();
        let id = facts["account"]
            .as_str()
            .unwrap()
            .trim_start_matches("juju-credential-");
        setup(&site);
        let was_cut = tripwire.cut(site.lab.tfsafe(args), *nth);
        site.run(args).exits(0);
        check(&site, id);
        was_cut
    };
    (1..).take_while(survives).count()
}

fn has_one_working_account(site: &Site, id: &str) {
    assert_eq!(
        (site.attribute("rbac-id").as_str(), site.account(id).len()),
        (id, 4)
    );
    assert!(site.accepts(&site.attribute("Token")));
    site.assert_settled("--config juju-no-proxy=a");
}

fn add(site: &Site) {
    site.run("add-cloud edge --config juju-no-proxy=a").exits(0);
}

#[test]
fn a_registration_that_is_cut_off_is_finished_by_a_rerun() {
    let writes = LINES.map(|line| {
        cut_after_each_write(
            line,
            |_| {},
            "add-cloud edge --config juju-no-proxy=a",
            has_one_working_account,
        )
    });
    assert_eq!(writes, [7, 7]);
}

#[test]
fn a_rotation_that_is_cut_off_is_finished_by_a_rerun() {
    assert_eq!(
        cut_after_each_write(
            Line::Juju3,
            add,
            "add-cloud edge --rotate",
            has_one_working_account
        ),
        3
    );
}

#[test]
fn a_removal_that_is_cut_off_is_finished_by_a_rerun() {
    let is_gone = |site: &Site, id: &str| {
        assert!(site.account(id).is_empty() && site.juju.state().clouds.len() == 1)
    };
    assert_eq!(
        cut_after_each_write(Line::Juju3, add, "remove-cloud edge", is_gone),
        5
    );
}

#[test]
fn with_one_call_in_three_spoiled_it_still_ends_right() {
    for line in LINES {
        let (site, count) = (Site::new(line), AtomicUsize::new(0));
        site.juju
            .sabotage(move |_| match count.fetch_add(1, SeqCst) % 12 {
                2 => Some(Mishap::Disconnect),
                5 | 11 => Some(Mishap::LoseReply),
                8 => Some(Mishap::Refuse("try again".into(), "try again")),
                _ => None,
            });
        add(&site);
        has_one_working_account(&site, &site.attribute("rbac-id"));
        site.run("remove-cloud edge").exits(0);
    }
}

#[test]
fn a_controller_that_is_silent_or_absent_is_named() {
    let site = Site::new(Line::Juju3);
    site.juju.sabotage(|_| Some(Mishap::Hang));
    site.run("verify edge --request-timeout 500ms --timeout 2s")
        .exits(1)
        .says(&site.juju.address())
        .says("no answer within the request timeout");
    let absent = format!("127.0.0.1:{}", free_port());
    site.change_entry(|entry| entry["api-endpoints"][0] = absent.as_str().into());
    site.run("verify edge --timeout 2s")
        .exits(1)
        .says(&absent)
        .says("refused");
}

#[test]
fn a_write_that_does_not_stick_is_caught_by_reading_back() {
    let site = Site::new(Line::Juju4);
    site.juju
        .sabotage(|frame| (frame.method() == "SetModelDefaults").then_some(Mishap::Pretend));
    site.run("add-cloud edge --config juju-no-proxy=a")
        .exits(1)
        .says("read back after writing")
        .says("juju-no-proxy");
}
