//! The reports for programs. `docs/json.md` describes the format; within a version, fields are only ever added.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::escape::printable_json;
use super::summary::summary;
use crate::change::{Action, Change, Outcome, Place, Record, Side, Status};

const VERSION: u32 = 1;
/// How many drifted objects a Terraform plan names.
const NAMED: usize = 20;

pub fn json(outcome: &Outcome) -> String {
    let mut counts: BTreeMap<Action, usize> = BTreeMap::new();
    outcome.records.iter().for_each(|record| *counts.entry(record.action).or_default() += 1);
    let errors = outcome
        .problems
        .iter()
        .map(|it| json!({"message": it.cause, "source": it.place.as_ref().map(place)}));
    let report = json!({
        "version": VERSION,
        "mode": outcome.mode,
        "status": outcome.status(),
        "facts": outcome.facts.iter().cloned().collect::<BTreeMap<_, _>>(),
        "records": outcome.records.iter().map(record).collect::<Value>(),
        "warnings": outcome.warnings,
        "errors": errors.collect::<Value>(),
        "summary": counts,
    });
    printable_json(&format!("{report:#}\n"))
}

/// The flat map of strings that Terraform's `external` data source reads. It lands in the state, so it has no values.
pub fn external(outcome: &Outcome, token: &str) -> String {
    let drifted = outcome.records.iter().filter(|it| it.action.is_drift() || it.action == Action::Unknown);
    let mut drifted = drifted.map(|it| it.subject.to_string());
    let named: Vec<_> = drifted.by_ref().take(NAMED).collect();
    let more = Some(drifted.count()).filter(|count| *count > 0).map(|count| format!(" and {count} more"));
    let answer = json!({
        "in_sync": (outcome.status() == Status::Ok).to_string(),
        "summary": summary(outcome),
        "drifted": named.join(", ") + &more.unwrap_or_default(),
        "token": token,
    });
    printable_json(&format!("{answer}\n"))
}

fn record(record: &Record) -> Value {
    json!({
        "subject": record.subject,
        "source": record.place.as_ref().map(place),
        "action": record.action,
        "done": record.done,
        "changes": record.changes.iter().map(change).collect::<Value>(),
        "notes": record.notes,
        "warnings": record.warnings,
        "refusal": record.refusal,
        "error": record.error,
    })
}

fn place(place: &Place) -> Value {
    json!({"file": *place.file, "line": place.line})
}

/// A side that is absent or hidden has no key, since `null` is a value that a field can have.
fn change(change: &Change) -> Map<String, Value> {
    let sides = [("from", &change.from), ("to", &change.to)];
    let is_hidden = sides.iter().any(|(_, side)| **side == Side::Hidden);
    let shown = sides.into_iter().filter_map(|(key, side)| {
        if let Side::Shown(value) = side { Some((key, value.clone())) } else { None }
    });
    let always =
        [("path", json!(change.path)), ("hidden", json!(is_hidden)), ("author", json!(change.author))];
    always.into_iter().chain(shown).map(|(key, value)| (key.into(), value)).collect()
}
