//! Each row is an approved record, a new one, and what the first does not cover.

use serde_json::{Value, json};

use super::*;
use crate::change::Action::*;
use crate::change::{Content, Lost};

fn record(action: Action) -> Record {
    let uid = (action != Create).then(|| "first".into());
    Record {
        uid,
        ..Record::new(Subject::new("", "ConfigMap", Some("shop"), "a"), action)
    }
}

fn change(path: &str, from: impl Into<Value>, to: impl Into<Value>) -> Change {
    let side = |value: Value| {
        if value.is_null() {
            Side::Absent
        } else {
            Side::Shown(value)
        }
    };
    Change::new(path, side(from.into()), side(to.into()))
}

fn hidden(path: &str) -> Change {
    Change::new(path, Side::Hidden, Side::Hidden)
}

fn update(changes: &[Change]) -> Record {
    Record {
        changes: changes.to_vec(),
        ..record(Update)
    }
}

fn declaring(record: Record, object: Value, hidden: &[&str]) -> Record {
    let hidden = hidden.iter().map(ToString::to_string).collect();
    Record {
        content: Some(Content {
            object: object.into(),
            hidden,
        }),
        ..record
    }
}

fn claim(uid: &str) -> Subject {
    Subject::new("", "Claim", None, uid)
}

/// A deletion that takes `count` claims along, and names those with these UIDs.
fn holding(count: usize, uids: Option<&[&str]>) -> Record {
    let lost = |uid: &&str| Lost {
        subject: claim(uid),
        uid: uid.to_string(),
    };
    Record {
        takes_along: Some(TakesAlong {
            count,
            objects: uids.map(|uids| uids.iter().map(lost).collect()),
            ..TakesAlong::default()
        }),
        ..record(Delete)
    }
}

#[track_caller]
fn assert_rows(rows: Vec<(Record, Record, Vec<Unapproved>)>) {
    for (row, (approved, new, expected)) in rows.into_iter().enumerate() {
        assert_eq!(uncovered(Some(&approved), &new), expected, "row {row}");
    }
}

#[test]
fn an_update_is_held_to_its_from_and_to_values() {
    let (a, b) = (change("a", 1, 2), change("b", 1, 2));
    let both = || update(&[a.clone(), b.clone()]);
    let new_a = || vec![Unapproved::Change("a".into())];
    assert_rows(vec![
        (both(), both(), vec![]),
        (both(), update(&[change("a", 1, 2)]), vec![]),
        (both(), record(Own), vec![]),
        (both(), record(InSync), vec![]),
        (update(&[change("b", 1, 2)]), both(), new_a()),
        (both(), update(&[change("a", 3, 2)]), new_a()),
        (both(), update(&[change("a", 1, 3)]), new_a()),
        (both(), update(&[hidden("a")]), new_a()),
        (update(&[hidden("a")]), update(&[hidden("a")]), vec![]),
        (update(&[hidden("b")]), update(&[hidden("a")]), new_a()),
        (
            update(&[hidden("a")]),
            update(&[change("a", 1, 2)]),
            new_a(),
        ),
        (
            both(),
            Record {
                uid: Some("second".into()),
                ..both()
            },
            vec![Unapproved::Replaced],
        ),
    ]);
}

#[test]
fn only_the_same_action_or_a_lesser_one_is_covered() {
    let other = |approved, now| {
        vec![Unapproved::Action {
            approved: Some(approved),
            now,
        }]
    };
    let release = || Record {
        action: Keep,
        ..update(&[change("label", "set", Value::Null)])
    };
    assert_rows(vec![
        (
            record(InSync),
            update(&[change("a", 1, 2)]),
            other(InSync, Update),
        ),
        (
            record(Create),
            update(&[change("a", Value::Null, 2)]),
            other(Create, Update),
        ),
        (record(Update), record(Create), other(Update, Create)),
        (record(Update), record(Recreate), other(Update, Recreate)),
        (record(Keep), record(Delete), other(Keep, Delete)),
        (record(Keep), release(), other(Keep, Keep)),
        (record(Delete), release(), vec![]),
        (record(Delete), record(Gone), vec![]),
        (record(Create), record(Own), vec![]),
    ]);
    assert_eq!(
        uncovered(None, &record(Own)),
        [Unapproved::Action {
            approved: None,
            now: Own
        }]
    );
    assert_eq!(uncovered(None, &record(InSync)), []);
}

#[test]
fn a_new_object_is_held_to_its_content() {
    let with = |action, value| declaring(record(action), json!({"data": {"a/b": value}}), &[]);
    let secret = |key: &str| {
        declaring(
            record(Create),
            json!({"data": {key: null}}),
            &[&format!("/data/{key}")],
        )
    };
    let at = |pointers: &[&str]| {
        pointers
            .iter()
            .map(|pointer| Unapproved::Content(pointer.to_string()))
            .collect()
    };
    let put_back = || Record {
        goes_with: Some(record(Delete).subject),
        ..with(InSync, 1)
    };
    assert_rows(vec![
        (with(Create, 1), with(Create, 1), vec![]),
        (with(Create, 1), with(Create, 2), at(&["/data/a~1b"])),
        (with(Recreate, 1), with(Create, 1), vec![]),
        (with(Recreate, 1), with(Create, 2), at(&["/data/a~1b"])),
        (put_back(), with(Create, 1), vec![]),
        (put_back(), with(Create, 2), at(&["/data/a~1b"])),
        (secret("a"), secret("a"), vec![]),
        (secret("a"), secret("b"), at(&["/data/a", "/data/b"])),
        (record(Create), with(Create, 1), at(&[""])),
    ]);
}

#[test]
fn what_was_not_previewed_is_held_to_its_content_and_loses_no_value_unseen() {
    let approved = || {
        declaring(
            Record {
                is_previewed: false,
                ..update(&[change("a", 1, 2)])
            },
            json!(1),
            &[],
        )
    };
    let new = |change| declaring(update(&[change]), json!(1), &[]);
    let unseen = |path: &str| vec![Unapproved::Change(path.into())];
    assert_rows(vec![
        (approved(), new(change("a", 1, "2")), vec![]),
        (approved(), new(change("default", Value::Null, 1)), vec![]),
        (
            approved(),
            new(Change {
                is_dropped: true,
                ..change("ours", 5, 7)
            }),
            vec![],
        ),
        (approved(), new(change("a", "hotfix", 2)), unseen("a")),
        (approved(), new(change("b", "hotfix", 2)), unseen("b")),
        (
            approved(),
            declaring(update(&[change("a", 1, 2)]), json!(2), &[]),
            vec![Unapproved::Content("".into())],
        ),
        (
            approved(),
            record(Recreate),
            vec![Unapproved::Action {
                approved: Some(Update),
                now: Recreate,
            }],
        ),
    ]);
}

#[test]
fn a_deletion_takes_no_more_than_was_shown() {
    let orphaning = || Record {
        orphans_dependents: true,
        ..record(Delete)
    };
    assert_rows(vec![
        (
            holding(2, Some(&["a", "b"])),
            holding(1, Some(&["b"])),
            vec![],
        ),
        (
            holding(2, Some(&["a", "b"])),
            holding(1, Some(&["c"])),
            vec![Unapproved::TakesAlong(claim("c"))],
        ),
        (
            record(Delete),
            holding(1, Some(&["c"])),
            vec![Unapproved::TakesAlong(claim("c"))],
        ),
        (holding(1, None), holding(1, Some(&["c"])), vec![]),
        (
            holding(0, None),
            holding(1, Some(&["c"])),
            vec![Unapproved::TakesAlong(claim("c"))],
        ),
        (record(Delete), orphaning(), vec![]),
        (orphaning(), record(Delete), vec![Unapproved::Cascades]),
        (
            record(Delete),
            Record {
                uid: Some("second".into()),
                ..record(Delete)
            },
            vec![Unapproved::Replaced],
        ),
    ]);
}

#[test]
fn with_no_plan_approved_only_an_unasked_deletion_is_refused() {
    assert!(Approval::Flags.check(&record(Recreate)).is_ok());
    assert!(
        Approval::Deletions(HashSet::new())
            .check(&update(&[change("a", 1, 2)]))
            .is_ok()
    );
    assert!(
        Approval::Deletions(HashSet::new())
            .check(&record(Recreate))
            .is_err()
    );
}

#[test]
fn changes_whose_paths_differ_only_in_a_hidden_secret_are_each_covered() {
    let path = "env[name=(hidden)].value";
    let approved = update(&[change(path, 1, 2), change(path, 3, 4)]);
    assert_eq!(uncovered(Some(&approved), &approved), []);
    assert_eq!(
        uncovered(Some(&approved), &update(&[change(path, 1, 4)])),
        [Unapproved::Change(path.into())]
    );
}
