//! Model defaults other than the storage classes.

use serde_json::json;
use tfsafe_harness::juju::{Line, OWN_CLOUD};

use super::{LINES, Site};

#[test]
fn named_defaults_are_kept_true_and_others_are_left_alone() {
    for line in LINES {
        let site = Site::new(line);
        let flags = "--skip-storage --inherit juju-no-proxy --config automatically-retry-hooks=false --config logging-config=<root>=INFO";
        site.set_default(OWN_CLOUD, "juju-no-proxy", "10.0.0.0/8");
        let own = site.juju.state().defaults[OWN_CLOUD].clone();
        site.run(&format!("add-cloud edge {flags}")).exits(0);
        let retries = if line == Line::Juju3 {
            json!(false)
        } else {
            json!("false")
        };
        let expected = json!({"juju-no-proxy": "10.0.0.0/8", "automatically-retry-hooks": retries, "logging-config": "<root>=INFO"});
        assert_eq!(site.defaults(), expected);
        site.set_default("edge", "juju-http-proxy", "theirs");
        site.assert_settled(flags);
        site.set_default("edge", "juju-no-proxy", "edited");
        site.assert_settled("--skip-storage");
        site.read_only(&format!("verify edge {flags}"))
            .exits(2)
            .says("juju-no-proxy   edited → 10.0.0.0/8");
        site.run(&format!("add-cloud edge {flags}")).exits(0);
        assert_eq!(site.defaults()["juju-http-proxy"], "theirs");
        assert_eq!(site.juju.state().defaults[OWN_CLOUD], own);
    }
}

#[test]
fn a_default_that_the_controller_respells_is_no_drift() {
    for (line, stored) in [(Line::Juju3, "env=b team=a"), (Line::Juju4, "team=a env=b")] {
        let site = Site::new(line);
        let run = |verb| {
            let flags = format!("{verb} edge --config automatically-retry-hooks=False --config");
            site.lab
                .tfsafe(&flags)
                .arg("resource-tags=team=a env=b")
                .run()
        };
        run("add-cloud").exits(0);
        assert_eq!(site.defaults()["resource-tags"], stored);
        run("verify").exits(0);
    }
}

#[test]
fn a_value_that_does_not_fit_its_key_is_refused_before_any_write() {
    for line in LINES {
        let site = Site::new(line);
        site.read_only("add-cloud edge --config automatically-retry-hooks=yes")
            .exits(1)
            .says("automatically-retry-hooks takes true or false");
        site.read_only("add-cloud edge --config resource-tags=team")
            .exits(1)
            .says("resource-tags takes pairs");
    }
}

#[test]
fn tags_that_juju_4_gives_as_a_map_are_inherited_as_text() {
    let site = Site::new(Line::Juju4);
    site.set_default(OWN_CLOUD, "resource-tags", "a=1 b=2");
    site.run("add-cloud edge --inherit resource-tags").exits(0);
    assert_eq!(site.defaults()["resource-tags"], "a=1 b=2");
    site.assert_settled("--inherit resource-tags");
}

#[test]
fn a_good_value_mends_a_bad_one_that_keeps_juju_4_from_reading_any() {
    let site = Site::in_use(Line::Juju4);
    site.set_default("edge", "automatically-retry-hooks", "yes");
    site.read_only("verify edge").says("does not fit its type");
    let flags = "--config automatically-retry-hooks=true";
    site.read_only(&format!("verify edge {flags}"))
        .exits(2)
        .says("does not fit its type");
    site.run("add-cloud edge --config logging-config=INFO")
        .exits(1)
        .says("automatically-retry-hooks");
    site.run(&format!("add-cloud edge {flags}")).exits(0);
    site.assert_settled(flags);
}

#[test]
fn what_is_inherited_is_the_value_in_the_controllers_own_region() {
    let site = Site::new(Line::Juju3);
    site.change_entry(|entry| entry["region"] = "".into());
    site.set_default(OWN_CLOUD, "juju-no-proxy", "everywhere");
    site.juju.state().clouds.get_mut(OWN_CLOUD).unwrap()["regions"] =
        json!([{"name": "other"}, {"name": "default"}]);
    site.juju.state().regional_defaults.insert(
        [OWN_CLOUD, "default", "juju-no-proxy"].map(Into::into),
        "here".into(),
    );
    site.run("add-cloud edge --inherit juju-no-proxy").exits(0);
    assert_eq!(site.defaults()["juju-no-proxy"], "here");

    site.juju.state().regional_defaults.insert(
        ["edge", "default", "workload-storage"].map(Into::into),
        "archive".into(),
    );
    site.read_only("verify edge")
        .says("warning: ModelDefaults edge: the region default has its own workload-storage");
}
