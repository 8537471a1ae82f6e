//! The report for programs. `docs/json.md` describes the format; within a version,
//! fields are only ever added.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::escape::printable_json;
use super::refusal::Dialect;
use crate::change::{Action, Change, Error, Mode, Outcome, Record, Side, SourceLocation};

/// The version of the format.
pub const VERSION: u32 = 1;

/// The report of `-o json`.
pub fn json(outcome: &Outcome, dialect: Dialect) -> String {
    let mut counts: BTreeMap<Action, usize> = BTreeMap::new();
    outcome
        .records
        .iter()
        .for_each(|record| *counts.entry(record.action).or_default() += 1);
    let error = |error: &Error| {
        json!({
            "message": dialect.message(error),
            "code": error.code,
            "source": error.location.as_ref().map(location),
        })
    };
    let mut facts: BTreeMap<_, _> = outcome.facts.iter().cloned().collect();
    if let Some(target) = &outcome.target {
        facts.extend(target.context.clone().map(|context| ("context", context)));
        facts.insert("server", target.server.clone());
    }
    let report = json!({
        "version": VERSION,
        "mode": outcome.mode,
        "status": outcome.status(),
        "facts": facts,
        "records": outcome.records.iter().map(|row| record(row, outcome.mode, dialect)).collect::<Value>(),
        "warnings": outcome.warnings,
        "errors": outcome.errors.iter().map(error).collect::<Value>(),
        "summary": counts,
        "unconfirmed": outcome.records.iter().filter(|record| outcome.mode != Mode::Write && record.is_unconfirmed()).count(),
    });
    printable_json(&format!("{report:#}\n"))
}

fn record(record: &Record, mode: Mode, dialect: Dialect) -> Value {
    let mut row = json!({
        "subject": record.subject,
        "source": record.location.as_ref().map(location),
        "action": record.action,
        "done": record.done,
        "changes": record.changes.iter().map(change).collect::<Value>(),
        "notes": record.notes,
        "warnings": dialect.warnings(record),
        "refusal": dialect.refusal(record),
        "error": record.error.as_ref().map(|error| dialect.message(error)),
        "code": if record.is_blocked() { record.code() } else { None },
    });
    let is_plan = mode != Mode::Write;
    let optional = [
        ("uid", json!(record.uid)),
        ("estimate", json!(!record.is_previewed)),
        ("unconfirmed", json!(is_plan && record.is_unconfirmed())),
        (
            "content",
            if is_plan && record.is_approved_by_content() {
                json!(record.content)
            } else {
                Value::Null
            },
        ),
        ("goesWith", json!(record.goes_with)),
        ("takesAlong", json!(record.takes_along)),
        ("orphansDependents", json!(record.orphans_dependents)),
    ];
    for (key, value) in optional {
        if !matches!(value, Value::Null | Value::Bool(false)) {
            row[key] = value;
        }
    }
    row
}

fn location(location: &SourceLocation) -> Value {
    json!({"file": *location.file, "line": location.line})
}

/// A side that is absent or hidden has no key, since `null` is a value that a field can
/// have.
fn change(change: &Change) -> Map<String, Value> {
    let sides = [("from", &change.from), ("to", &change.to)];
    let shown = sides.into_iter().filter_map(|(key, side)| {
        if let Side::Shown(value) = side {
            Some((key, value.clone()))
        } else {
            None
        }
    });
    let always = [
        ("path", json!(change.path)),
        ("hidden", json!(change.is_hidden())),
        ("author", json!(change.author)),
    ];
    always
        .into_iter()
        .chain(shown)
        .map(|(key, value)| (key.into(), value))
        .collect()
}
