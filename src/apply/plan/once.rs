//! Objects that are created once: Helm's install hooks and, with `--run-once`, Jobs that
//! remove themselves. The set's parent records each, so that one that is gone is no drift.

use super::planned::PlannedChange;
use crate::apply::applyset::Runs;
use crate::apply::desired::Desired;
use crate::change::Action;

/// Skips each object that has run as it is declared now, and is gone or going.
pub fn skip_finished(objects: &[Desired], changes: &mut [PlannedChange], runs: &Runs) {
    for (desired, planned) in objects.iter().zip(changes) {
        let Some(version) = &desired.runs_once else {
            continue;
        };
        let is_recorded = runs.get(&desired.subject.to_string()) == Some(version);
        match planned.record.action {
            Action::Create if is_recorded => {
                let record = desired
                    .record(Action::Skip)
                    .with_note("it was created once, and is not created again");
                *planned = PlannedChange::idle(record);
            }
            Action::InSync if !is_recorded => planned
                .record
                .notes
                .push("the set's parent records that it was created".into()),
            _ => {}
        }
    }
}
