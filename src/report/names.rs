//! The report of `-o name`, which is kubectl's.

use super::escape::printable;
use crate::change::{Action, Mode, Outcome, Record, Subject};

/// `kind.group/name` for each object that a run applies or deletes. `verify` names those
/// that differ.
pub fn names(outcome: &Outcome) -> String {
    let is_named = |record: &&Record| match (outcome.mode, record.action) {
        (Mode::Verify, action) => action.is_drift(),
        _ if record.is_blocked() => false,
        (Mode::Write, action) if action.writes() && !record.done => false,
        (_, Action::Delete) => true,
        (_, Action::Keep | Action::Gone | Action::Skip) => false,
        // A set's parent is no object of the input.
        _ => record.location.is_some() || outcome.facts.iter().any(|(name, _)| *name == "cloud"),
    };
    let line = |record: &Record| {
        let Subject {
            group, kind, name, ..
        } = &record.subject;
        let dot = if group.is_empty() { "" } else { "." };
        printable(format!("{}{dot}{group}/{name}", kind.to_lowercase())) + "\n"
    };
    outcome.records.iter().filter(is_named).map(line).collect()
}
