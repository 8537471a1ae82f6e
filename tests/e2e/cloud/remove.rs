//! `remove-cloud`

use tfsafe_harness::juju::{Line, Mishap, OWN_CLOUD};

use super::{LINES, Site};
use crate::terminal::{answer, assert_exits};

#[test]
fn the_cloud_goes_with_its_account_once_no_model_uses_it() {
    for line in LINES {
        let site = Site::in_use(line);
        let id = site.attribute("rbac-id");
        site.read_only("remove-cloud edge")
            .exits(1)
            .says("admin/web");
        site.juju.state().models.retain(|model| model.name != "web");
        site.read_only("remove-cloud edge --dry-run")
            .exits(0)
            .says("5 to delete");
        site.run("remove-cloud edge").exits(0).says("5 deleted");
        assert!(site.account(&id).is_empty() && !site.juju.state().clouds.contains_key("edge"));
        site.read_only("remove-cloud edge")
            .exits(0)
            .says("already gone");
        site.read_only(&format!("remove-cloud {OWN_CLOUD}"))
            .exits(1)
            .says("own cloud");
    }
}

#[test]
fn the_account_stays_if_the_controller_refuses() {
    let site = Site::new(Line::Juju3);
    site.run("add-cloud edge").exits(0);
    site.juju.sabotage(|frame| {
        frame
            .is_write()
            .then(|| Mishap::Refuse("not now".into(), ""))
    });
    site.run("remove-cloud edge")
        .exits(1)
        .says("not now")
        .wrote_nothing();
}

#[test]
fn it_asks_first_on_a_terminal() {
    let site = Site::new(Line::Juju3);
    site.run("add-cloud edge").exits(0);
    for (reply, status) in [("n", 1), ("y", 0)] {
        assert_exits(
            answer(
                site.lab.tfsafe("remove-cloud edge").on_terminal(),
                "5 to delete",
                reply,
            ),
            status,
        );
        assert_eq!(site.juju.state().clouds.contains_key("edge"), reply == "n");
    }
}

/// A cloud on Juju 4 that has a default of its own, and one for its region.
fn with_defaults() -> Site {
    let site = Site::new(Line::Juju4);
    site.run("add-cloud edge --config resource-tags=team=a")
        .exits(0);
    let key = ["edge", "default", "juju-no-proxy"].map(Into::into);
    site.juju
        .state()
        .regional_defaults
        .insert(key, "here".into());
    site
}

#[test]
fn on_juju_4_the_defaults_go_first_but_only_if_nothing_else_is_in_the_way() {
    let site = with_defaults();
    site.juju.state().add_model("web", "edge");
    site.read_only("remove-cloud edge")
        .exits(1)
        .says("admin/web");
    site.juju.state().models.retain(|model| model.name != "web");
    site.read_only("remove-cloud edge --dry-run")
        .exits(0)
        .says("juju-no-proxy, resource-tags");
    site.run("remove-cloud edge").exits(0);
    assert!(!site.juju.state().clouds.contains_key("edge"));
}

#[test]
fn the_defaults_are_put_back_if_the_cloud_stays() {
    let site = with_defaults();
    let (defaults, regional) = (site.defaults(), site.juju.state().regional_defaults.clone());
    site.juju.sabotage(|frame| {
        (frame.method() == "RemoveClouds").then(|| Mishap::Refuse("not now".into(), ""))
    });
    site.run("remove-cloud edge")
        .exits(1)
        .says("not now")
        .says("were put back")
        .wrote_nothing();
    assert_eq!(site.defaults(), defaults);
    assert_eq!(site.juju.state().regional_defaults, regional);
}

#[test]
fn a_cloud_whose_defaults_cannot_be_read_can_be_removed() {
    let site = with_defaults();
    site.set_default("edge", "automatically-retry-hooks", "yes");
    let attempts = std::sync::atomic::AtomicUsize::new(0);
    site.juju.sabotage(move |frame| {
        let is_second = frame.method() == "RemoveClouds"
            && attempts.fetch_add(1, std::sync::atomic::Ordering::SeqCst) == 1;
        is_second.then(|| Mishap::Refuse("not now".into(), ""))
    });
    site.run("remove-cloud edge")
        .exits(1)
        .says("stay unset: automatically-retry-hooks");
    assert_eq!(site.defaults()["resource-tags"], "team=a");
    site.run("remove-cloud edge").exits(0);
    assert!(!site.juju.state().clouds.contains_key("edge"));
}
