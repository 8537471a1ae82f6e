//! A plan that somebody approved, at the prompt or with `--expect`, binds the run.

use serde_json::{Value, json};
use tfsafe_harness::Verdict;

use crate::support::manifests::{CLAIM, JOB, WIDGET, WIDGET_CRD, config_map, namespace, secret};
use crate::support::{Lab, Ran, Tripwire, once};
use crate::terminal::assert_exits;

const PRUNE: &str = "--applyset shop --prune";

/// Saves the plan as plan.json.
#[track_caller]
fn review(lab: &Lab, verb: &str, manifest: &str, flags: &str) -> Ran {
    let ran = lab
        .prepare(verb, manifest, &format!("{flags} --dry-run -o json"))
        .run()
        .exits(0)
        .wrote_nothing();
    lab.write("plan.json", &ran.stdout);
    ran
}

fn apply_reviewed(lab: &Lab, manifest: &str, flags: &str) -> Ran {
    lab.apply(manifest, &format!("{flags} --expect plan.json"))
}

#[test]
fn a_reviewed_plan_runs_and_a_rerun_finishes_it_wherever_it_was_killed() {
    let flags = format!("{PRUNE} --recreate");
    let next = [
        config_map("a", "2"),
        config_map("new", "1"),
        secret("login", "second"),
        JOB.replace("migrate:1", "migrate:2"),
    ]
    .concat();
    for nth in 1.. {
        let (lab, tripwire) = (Lab::new(), Tripwire::default());
        lab.apply(
            &[
                &config_map("a", "1"),
                &config_map("old", "1"),
                &secret("login", "first"),
                JOB,
            ]
            .concat(),
            &flags,
        )
        .exits(0);
        let _proxy = lab.proxy(tripwire.for_cluster());
        review(&lab, "apply", &next, &flags);
        let was_killed = tripwire.cut(
            lab.prepare(
                "apply",
                &next,
                &format!("{flags} --expect plan.json --concurrency 1"),
            ),
            nth,
        );
        apply_reviewed(&lab, &next, &flags).exits(0);
        lab.assert_settled(&next, &flags);
        if !was_killed {
            return assert!(nth > 6, "only {nth} writes were seen");
        }
    }
}

#[test]
fn what_was_not_reviewed_is_named_and_stops_the_first_write() {
    let flags = format!("{PRUNE} --force-conflicts");
    let next = config_map("a", "2, other: declared") + &config_map("new", "1");
    let hotfix = |lab: &Lab| {
        lab.patch(
            "kubectl-edit",
            "configmap/a",
            json!({"data": {"other": "hotfix"}}),
        )
    };
    let other_from = |lab: &Lab| {
        drop(
            lab.apply(&config_map("a", "3, other: declared"), "")
                .exits(0),
        )
    };
    let latecomer = |lab: &Lab| {
        drop(
            lab.apply(&config_map("latecomer", "1"), "--applyset shop")
                .exits(0),
        )
    };
    let namesake = |lab: &Lab| {
        lab.kubectl("delete configmap/old");
        lab.apply(&config_map("old", "1"), "--applyset shop")
            .exits(0);
    };
    type Row<'r> = (fn(&Lab), &'r str, &'r str);
    let rows: [Row<'_>; 6] = [
        (
            hotfix,
            &next,
            "ConfigMap $NS/a: the approved plan did not show this: the change of data.other",
        ),
        (other_from, &next, "the change of data.key"),
        (
            latecomer,
            &next,
            "latecomer: the approved plan did not show this: it is to be deleted",
        ),
        (
            namesake,
            &next,
            "old: the approved plan did not show this: another object has taken its name",
        ),
        (
            |_| {},
            &next.replace("key: 1", "key: 9"),
            "new: the approved plan did not show this: the declared value of data.key",
        ),
        (
            |_| {},
            &config_map("new", "1"),
            "it was to be updated and is now to be deleted",
        ),
    ];
    for (meanwhile, manifest, complaint) in rows {
        let lab = Lab::new();
        lab.apply(
            &(config_map("a", "1, other: declared") + &config_map("old", "1")),
            &flags,
        )
        .exits(0);
        review(&lab, "apply", &next, &flags);
        meanwhile(&lab);
        apply_reviewed(&lab, manifest, &flags)
            .exits(1)
            .says(&lab.fill(complaint))
            .wrote_nothing();
    }
}

#[test]
fn a_change_during_the_run_is_shown_or_if_a_plan_was_approved_refused() {
    for (expect, status, left) in [("--expect plan.json", 1, "hotfix"), ("", 0, "declared")] {
        let (lab, next) = (Lab::new(), config_map("a", "2, other: declared"));
        lab.apply(&config_map("a", "1, other: declared"), "")
            .exits(0);
        let hotfix = once(lab.meanwhile(r#"patch configmap/a -p {"data":{"other":"hotfix"}}"#));
        let _proxy = lab.proxy(move |request, _| {
            if request.is_write() {
                hotfix();
            }
            Verdict::Relay
        });
        review(&lab, "apply", &next, "");
        lab.apply(&next, &format!("--force-conflicts {expect}"))
            .exits(status)
            .says("data.other   hotfix → declared");
        assert_eq!(lab.get("configmap/a")["data"]["other"], left);
    }
}

#[test]
fn an_edit_while_the_prompt_waits_stops_the_first_write() {
    let lab = Lab::new();
    lab.apply(
        &(config_map("a", "1, other: declared") + &config_map("old", "1")),
        PRUNE,
    )
    .exits(0);
    let next = config_map("a", "2, other: declared") + &config_map("new", "1");
    let mut terminal = lab
        .prepare("apply", &next, &format!("{PRUNE} --force-conflicts"))
        .on_terminal();
    terminal.exp_string("[y/N]").unwrap();
    lab.patch(
        "kubectl-edit",
        "configmap/a",
        json!({"data": {"other": "hotfix"}}),
    );
    terminal.send_line("y").unwrap();
    assert!(assert_exits(terminal, 1).contains("the change of data.other"));
    assert_eq!(
        lab.names("configmaps"),
        ["configmap/a", "configmap/old", "configmap/shop"]
    );
    assert_eq!(lab.get("configmap/a")["data"]["other"], "hotfix");
}

#[test]
fn an_object_whose_crd_changes_is_approved_by_its_content() {
    let lab = Lab::new();
    lab.apply(&[WIDGET_CRD, WIDGET].concat(), "").exits(0);
    let crd = WIDGET_CRD.replace(
        "size:",
        "colour: {type: string}, shape: {type: string, default: round}, size:",
    );
    let next =
        |colour: &str| crd.clone() + &WIDGET.replace("size: 1", &format!("colour: {colour}"));
    assert_eq!(
        review(&lab, "apply", &next("red"), "").json()["records"][1]["estimate"],
        true
    );
    apply_reviewed(&lab, &next("blue"), "")
        .exits(1)
        .says("spec.colour")
        .wrote_nothing();
    apply_reviewed(&lab, &next("red"), "").exits(0);
    assert_eq!(
        lab.get("widgets.$NS.example.com/one")["spec"],
        json!({"colour": "red", "shape": "round"})
    );
}

#[test]
fn a_verify_with_read_only_rights_can_be_the_review() {
    let (lab, next) = (
        Lab::as_guest(),
        config_map("a", "2") + &config_map("new", "1"),
    );
    let as_admin = format!("--token {}", lab.cluster.new_admin().token);
    lab.apply(&config_map("a", "1"), &as_admin).exits(0);
    lab.grant("get,list", "configmaps");
    lab.write("plan.json", lab.verify(&next, "-o json").exits(2).stdout);
    apply_reviewed(&lab, &next.replace("key: 2", "key: 3"), &as_admin).exits(1);
    apply_reviewed(&lab, &next, &as_admin)
        .exits(0)
        .says("1 created, 1 updated");
}

#[test]
fn a_reviewed_deletion_takes_no_more_than_it_showed() {
    let (lab, app) = (Lab::with_controllers(), namespace("$NS-new"));
    lab.apply(&app, "").exits(0);
    review(&lab, "delete", &app, "--allow-data-loss");
    lab.apply(CLAIM, "-n $NS-new").exits(0);
    let delete = |flags: &str| {
        lab.prepare(
            "delete",
            &app,
            &format!("--expect plan.json --allow-data-loss {flags}"),
        )
        .run()
    };
    delete("")
        .exits(1)
        .says("with 1 PersistentVolumeClaim")
        .says("would be deleted with it")
        .wrote_nothing();
    review(&lab, "delete", &app, "--cascade=orphan --allow-data-loss");
    delete("")
        .exits(1)
        .says("would be deleted with it")
        .wrote_nothing();
    review(&lab, "delete", &app, "--allow-data-loss");
    delete("").exits(0).says("1 deleted");
    delete("").exits(0).says("1 already gone");
}

#[test]
fn a_file_that_is_no_plan_for_this_server_is_refused_with_the_cause() {
    let (lab, app) = (Lab::new(), config_map("a", "1"));
    let plan = review(&lab, "apply", &app, "");
    let edited = |pointer: &str, value: Value| {
        let mut report = plan.json();
        *report.pointer_mut(pointer).unwrap() = value;
        report.to_string()
    };
    for (text, complaint) in [
        (String::new(), "empty or cut short"),
        (plan.stdout[..200].into(), "empty or cut short"),
        (secret("login", "hunter2"), "not a JSON report"),
        (r#"{"version": "hunter2"}"#.into(), "not a JSON report"),
        (edited("/version", 2.into()), "another version"),
        (edited("/mode", "write".into()), "was carried out"),
        (edited("/facts", json!({})), "does not name its server"),
        (
            edited("/facts/server", "https://other.example.com".into()),
            "is for the server https://other.example.com",
        ),
        (lab.verify("kind: [", "-o json").stdout, "a run that failed"),
    ] {
        lab.write("plan.json", text);
        let ran = apply_reviewed(&lab, &app, "-o json")
            .exits(1)
            .says(complaint)
            .never_says("hunter2")
            .wrote_nothing();
        assert_eq!(ran.json()["errors"][0]["code"], "bad-plan");
    }
    lab.apply(&app, "--expect missing.json")
        .exits(1)
        .says("--expect missing.json: ");
    // PowerShell's `>` saves UTF-16 with CRLF.
    let saved = format!("\u{feff}{}", plan.stdout.replace('\n', "\r\n"));
    lab.write(
        "plan.json",
        saved
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    apply_reviewed(&lab, &app, "").exits(0).says("1 created");
}

#[test]
fn a_plan_holds_no_secret_no_copy_of_one_and_no_checksum() {
    let lab = Lab::new();
    let app = |password: &str, checksum: &str| {
        let copy = config_map(
            &format!("copy, annotations: {{checksum/login: {checksum}}}"),
            &format!("'db://a:{password}@db'"),
        );
        secret("login", password) + &copy
    };
    for (password, checksum) in [
        ("hunter2-is-the-first", "abc123first"),
        ("hunter2-is-the-second", "abc123second"),
    ] {
        review(&lab, "apply", &app(password, checksum), "")
            .hides("hunter2")
            .never_says("abc123");
        apply_reviewed(&lab, &app(password, checksum), "")
            .exits(0)
            .hides("hunter2");
    }
}

#[test]
fn json_names_the_cluster_and_gives_each_refusal_and_error_a_code() {
    let lab = Lab::new();
    lab.apply(&(config_map("a", "1") + JOB), "").exits(0);
    lab.patch(
        "kubectl-edit",
        "configmap/a",
        json!({"data": {"key": "edited"}}),
    );
    let app = [
        config_map("a", "1"),
        JOB.replace("migrate:1", "migrate:2"),
        config_map("B", "1"),
        config_map("c", "1"),
    ]
    .concat();
    let report = lab.apply(&app, "-o json").exits(1).json();
    assert_eq!(
        report["facts"],
        json!({"context": "lab", "server": lab.cluster.server()})
    );
    let codes: Value = report["records"]
        .as_array()
        .unwrap()
        .iter()
        .map(|record| record["code"].clone())
        .collect();
    assert_eq!(codes, json!(["conflict", "immutable", "invalid", null]));
    let report = lab.apply("kind: [", "-o json").exits(1).json();
    assert_eq!(
        (&report["errors"][0]["code"], &report["facts"]["context"]),
        (&json!("bad-input"), &json!("lab"))
    );
}

#[test]
fn what_could_not_be_read_at_the_review_is_approved_by_its_content() {
    let lab = Lab::with_controllers();
    lab.apply(&[WIDGET_CRD, WIDGET].concat(), "").exits(0);
    let (_, first) = WIDGET_CRD.split_once("  versions:\n").unwrap();
    let second = first
        .replace("name: v1", "name: v2")
        .replace("storage: true", "storage: false");
    let account = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: $NS-new}, automountServiceAccountToken: false}\n";
    let widget = WIDGET.replace("/v1", "/v2").replace("size: 1", "size: 2");
    let next = [WIDGET_CRD, &second, &widget, &namespace("$NS-new"), account].concat();
    review(&lab, "apply", &next, "");
    lab.apply(&namespace("$NS-new"), "").exits(0);
    tfsafe_harness::eventually("the account is made", || {
        lab.get("sa/default -n $NS-new").is_object()
    });
    apply_reviewed(&lab, &next, "").exits(0);
    lab.assert_settled(&next, "");
}
