//! Objects that are created once: Helm's install hooks and, with `--run-once`, Jobs that
//! remove themselves. The set's parent records each, so that one that is gone is no drift.

use super::applyset::Runs;
use super::plan::PlannedChange;
use super::resolve::Desired;
use crate::change::{Action, Results};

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

/// What the parent is to record after a run. An object whose write or wait has failed is
/// not added, so that the next run creates it again if it is gone by then.
pub fn record<'a>(
    mut runs: Runs,
    items: impl Iterator<Item = (&'a Desired, &'a PlannedChange)>,
    results: &Results,
    is_whole_set: bool,
) -> Runs {
    let mut declared = Runs::new();
    for (desired, planned) in
        items.filter(|(desired, _)| desired.runs_once.is_some() || desired.removes_itself())
    {
        let key = desired.subject.to_string();
        let record = results.get(&desired.subject).unwrap_or(&planned.record);
        let is_as_declared =
            !record.is_blocked() && (record.done || record.action == Action::InSync);
        let version = match &desired.runs_once {
            Some(version) if is_as_declared => Some(version.clone()),
            _ => runs.get(&key).cloned(),
        };
        declared.extend(version.map(|version| (key, version)));
    }
    if is_whole_set {
        return declared;
    }
    runs.extend(declared);
    runs
}
