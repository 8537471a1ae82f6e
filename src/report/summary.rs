//! The last line of a report.

use std::collections::BTreeMap;

use crate::change::{Action, Mode, Outcome, Record};

/// What has become, or is to become, of a record.
pub fn state(record: &Record, mode: Mode) -> &'static str {
    let (pending, done) = match record.action {
        _ if record.error.is_some() => return "failed",
        _ if record.is_blocked() && mode != Mode::Verify => return "refused",
        Action::Create => ("to create", "created"),
        Action::Update => ("to update", "updated"),
        Action::Recreate => ("to recreate", "recreated"),
        Action::Delete => ("to delete", "deleted"),
        Action::Own if mode != Mode::Verify => ("to take over", "taken over"),
        Action::Keep => return "kept",
        Action::Skip => return "skipped",
        Action::Gone => return "already gone",
        Action::Unknown => return "unconfirmed",
        Action::Own | Action::InSync => return "in sync",
    };
    match mode {
        _ if record.done => done,
        Mode::Write => "not done",
        Mode::Verify | Mode::DryRun => pending,
    }
}

/// Whether a plan says of a write that it is unconfirmed, beside what it is.
pub fn is_marked_unconfirmed(record: &Record, mode: Mode) -> bool {
    mode != Mode::Write
        && record.is_unconfirmed()
        && !["unconfirmed", "failed", "refused"].contains(&state(record, mode))
}

/// Counts the records by their state.
pub fn summary(outcome: &Outcome) -> String {
    let mut counts: BTreeMap<&str, (Action, usize)> = BTreeMap::new();
    for record in &outcome.records {
        counts
            .entry(state(record, outcome.mode))
            .or_insert((record.action, 0))
            .1 += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(state, (action, _))| (*state == "in sync", *action));
    let counts = counts
        .iter()
        .map(|(state, (_, count))| format!("{count} {state}"));
    let counts = Vec::from_iter(counts).join(", ");
    let count = |test: &dyn Fn(&&Record) -> bool| outcome.records.iter().filter(test).count();
    let uncompared = count(&|record| state(record, outcome.mode) == "unconfirmed");
    match count(&|record| is_marked_unconfirmed(record, outcome.mode)) {
        0 => counts,
        marked => format!("{counts}; {} of these unconfirmed", marked + uncompared),
    }
}
