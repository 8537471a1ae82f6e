//! Each row is a manifest, a live object and the server's evidence, and the plan that
//! follows from them.

use std::sync::Arc;

use http::StatusCode;
use serde_json::json;

use super::*;
use crate::apply::applyset::label::PART_OF;
use crate::apply::catalog::Kind;
use crate::apply::desired::Desired;
use crate::apply::options::Options;
use crate::apply::plan::write::Write;
use crate::change::{Code, Declared, Immutability, Side, SourceLocation, Subject};
use crate::cluster;

fn manifest(spec: Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Db", "metadata": {"name": "main"}, "spec": spec})
}

/// An object with this `spec`, whose fields the given managers own.
fn live(spec: Value, managers: &[(&str, &[&str])]) -> Value {
    let entry = |(manager, fields): &(&str, &[&str])| {
        let fields: Value = fields
            .iter()
            .map(|field| (format!("f:{field}"), json!({})))
            .collect();
        let operation = if *manager == "tfsafe" {
            "Apply"
        } else {
            "Update"
        };
        json!({"manager": manager, "operation": operation, "apiVersion": "example.com/v1", "fieldsV1": {"f:spec": fields}})
    };
    let mut object = manifest(spec);
    object["metadata"]["uid"] = "1".into();
    object["metadata"]["managedFields"] = managers.iter().map(entry).collect();
    object
}

fn ours(spec: Value) -> Value {
    let fields: Vec<&str> = spec
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect();
    live(spec.clone(), &[("tfsafe", &fields)])
}

fn options(flags: &str) -> Options {
    Options {
        field_manager: "tfsafe".into(),
        force_conflicts: flags.contains("force"),
        recreate: flags.contains("recreate"),
        strict: flags.contains("strict"),
        wait: flags.contains("wait"),
        ..Options::default()
    }
}

fn plan(declared: Value, live: &Value, flags: &str, evidence: Evidence) -> PlannedChange {
    let schema = json!({"type": "object", "properties": {"spec": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}});
    let crd = json!({"spec": {
        "group": "example.com",
        "names": {"kind": "Db", "plural": "dbs"},
        "versions": [{"name": "v1", "served": true, "schema": {"openAPIV3Schema": schema}}],
    }});
    let desired = Desired {
        subject: Subject::new("example.com", "Db", None, "main"),
        location: SourceLocation {
            file: "db.yaml".into(),
            line: 1,
        },
        kind: Arc::new(Kind::by_crd(&crd.into(), "v1").unwrap()),
        value: Declared::new(declared),
        ignore: Vec::new(),
        wait_for: Vec::new(),
        is_awaited: false,
        depends_on: Vec::new(),
        former_sets: Vec::new(),
        may_recreate: options(flags).recreate,
        runs_once: None,
        has_default_namespace: false,
    };
    let options = options(flags);
    let local = LocalDiff::new(&options, &desired, live);
    assert_eq!(
        local.needs_dry_run(),
        !matches!(evidence, Evidence::NotNeeded)
    );
    decide(&local, evidence)
}

fn accepted(answer: Value) -> Evidence {
    Evidence::Accepted(Box::new(Preview {
        answer,
        ..Preview::default()
    }))
}

fn error(code: u16, message: &str, field: &str) -> cluster::Error {
    let status = json!({"message": message, "details": {"causes": [{"field": field}]}});
    cluster::Error::from_reply(
        StatusCode::from_u16(code).unwrap(),
        None,
        status.to_string().as_bytes(),
        str::to_owned,
    )
}

fn immutable(replacement: Replacement) -> Evidence {
    let what = Immutability {
        fields: vec!["spec.size".into()],
        reason: None,
    };
    Evidence::Immutable(Box::new(Recreation { what, replacement }))
}

/// The action, the operation, the code of what blocks it, and the paths that change.
fn summary(planned: &PlannedChange) -> String {
    let operation = format!("{:?}", planned.operation);
    let mut words = vec![
        format!("{:?}", planned.record.action),
        operation.split('(').next().unwrap().into(),
    ];
    words.extend(planned.record.code().map(|code| format!("{code:?}")));
    words.extend(
        planned
            .record
            .changes
            .iter()
            .map(|change| change.path.clone()),
    );
    words.join(" ")
}

#[track_caller]
fn assert_rows(declared: &Value, rows: Vec<(Value, &str, Evidence, &str)>) {
    for (row, (live, flags, evidence, expected)) in rows.into_iter().enumerate() {
        assert_eq!(
            summary(&plan(declared.clone(), &live, flags, evidence)),
            expected,
            "row {row}"
        );
    }
}

#[test]
fn some_objects_are_settled_without_the_server() {
    let with = |pointer: &str, value: Value| {
        let mut object = ours(json!({"size": 2}));
        object["metadata"][pointer] = value;
        object
    };
    let going = || with("deletionTimestamp", "2026-01-01T00:00:00Z".into());
    let extended = live(
        json!({"size": 2, "zone": "a"}),
        &[("tfsafe", &["size"]), ("operator", &["zone"])],
    );
    assert_rows(
        &manifest(json!({"size": 2})),
        vec![
            (
                ours(json!({"size": 2})),
                "",
                Evidence::NotNeeded,
                "InSync None",
            ),
            (extended, "", Evidence::NotNeeded, "InSync None"),
            (going(), "", Evidence::NotNeeded, "Create None BeingDeleted"),
            (
                going(),
                "wait",
                Evidence::NotNeeded,
                "Create CreateWhenGone",
            ),
        ],
    );
    let mut member = manifest(json!({"size": 2}));
    member["metadata"]["labels"] = json!({PART_OF: "ours"});
    assert_rows(
        &member,
        vec![(
            with("labels", json!({PART_OF: "theirs"})),
            "force",
            Evidence::NotNeeded,
            "Update None OtherSet",
        )],
    );
}

#[test]
fn an_accepted_write_is_judged_by_what_it_changes_and_whose_that_is() {
    let applied = || accepted(ours(json!({"size": 2})));
    let edited = |size| live(json!({"size": size}), &[("kubectl-edit", &["size"])]);
    let overridden = || accepted(ours(json!({"size": 1})));
    let stamped = accepted(live(
        json!({"size": 2, "stamp": "b"}),
        &[("tfsafe", &["size"])],
    ));
    assert_rows(
        &manifest(json!({"size": 2})),
        vec![
            (
                ours(json!({"size": 1})),
                "",
                applied(),
                "Update Update spec.size",
            ),
            (
                ours(json!({"size": 2, "zone": "a"})),
                "",
                applied(),
                "Update Update spec.zone",
            ),
            (edited(1), "", applied(), "Update None Conflict spec.size"),
            (edited(1), "force", applied(), "Update Update spec.size"),
            (edited(2), "", applied(), "Own Update"),
            (
                live(json!({"size": 1, "stamp": "a"}), &[("tfsafe", &["size"])]),
                "",
                stamped,
                "Update Update spec.size",
            ),
            (ours(json!({"size": 1})), "", overridden(), "InSync None"),
            (
                ours(json!({"size": 1})),
                "strict",
                overridden(),
                "InSync None Overridden",
            ),
        ],
    );
}

#[test]
fn removing_a_clashing_field_of_another_manager_is_a_conflict() {
    let object = live(json!({"disk": 1}), &[("operator", &["disk"])]);
    let write = Write {
        is_patch: true,
        clashing: vec!["spec.disk".parse().unwrap()],
        ..Write::default()
    };
    let evidence = || {
        Evidence::Accepted(Box::new(Preview {
            write: write.clone(),
            answer: ours(json!({"size": 2})),
            ..Preview::default()
        }))
    };
    assert_eq!(
        plan(manifest(json!({"size": 2})), &object, "", evidence())
            .record
            .code(),
        Some(Code::Conflict)
    );
    let Operation::Update(update) =
        plan(manifest(json!({"size": 2})), &object, "force", evidence()).operation
    else {
        panic!("no update")
    };
    assert_eq!(update.target.unwrap()["spec"], json!({"size": 2}));
}

#[test]
fn without_a_preview_the_local_diff_is_shown_as_unconfirmed() {
    let refused = |code, message| Evidence::Refused(error(code, message, ""));
    let old = || ours(json!({"size": 1}));
    assert_rows(
        &manifest(json!({"size": 2})),
        vec![
            (
                old(),
                "",
                refused(403, "User \"a\" cannot patch"),
                "Update None Forbidden spec.size",
            ),
            (
                old(),
                "recreate",
                refused(422, "a policy says no"),
                "Update None Denied spec.size",
            ),
            (
                old(),
                "",
                refused(500, "failed calling webhook"),
                "Update Deferred Unavailable spec.size",
            ),
            (old(), "", Evidence::AwaitsCrd, "Update Deferred spec.size"),
            (
                live(json!({"size": 1}), &[("operator", &["size"])]),
                "",
                Evidence::AwaitsCrd,
                "Update Deferred Conflict spec.size",
            ),
        ],
    );
    assert!(
        !plan(
            manifest(json!({"size": 2})),
            &old(),
            "",
            Evidence::AwaitsCrd
        )
        .record
        .is_previewed
    );
}

#[test]
fn a_recreation_needs_consent_and_a_replacement_that_can_be_made() {
    let possible = || immutable(Replacement::Possible);
    let refused = |error| immutable(Replacement::Refused(error));
    let old = || ours(json!({"size": 1}));
    let edited = || live(json!({"size": 1}), &[("autoscaler", &["size"])]);
    assert_rows(
        &manifest(json!({"size": 2})),
        vec![
            (old(), "", possible(), "Recreate None Immutable spec.size"),
            (old(), "recreate", possible(), "Recreate Recreate spec.size"),
            (
                edited(),
                "recreate",
                possible(),
                "Recreate None Conflict spec.size",
            ),
            (
                edited(),
                "recreate force",
                possible(),
                "Recreate Recreate spec.size",
            ),
            (
                old(),
                "recreate",
                refused(error(403, "exceeded quota", "")),
                "Recreate None Irreplaceable spec.size",
            ),
            (
                old(),
                "recreate",
                refused(error(422, "too large", "spec.size")),
                "Update None Invalid spec.size",
            ),
        ],
    );
}

#[test]
fn a_secret_inside_the_object_is_hidden() {
    let holding = |word| json!({"manifest": {"kind": "Secret", "stringData": {"word": word}}});
    let planned = plan(
        manifest(holding("new")),
        &ours(holding("old")),
        "",
        accepted(ours(holding("new"))),
    );
    let [change] = &planned.record.changes[..] else {
        panic!("{:?}", planned.record)
    };
    assert_eq!((&change.from, &change.to), (&Side::Hidden, &Side::Hidden));
}
