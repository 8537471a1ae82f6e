//! Reads what the engine found or did, as Terraform's warnings, errors and `drift`.

use super::call::Call;
use super::diagnostic::Failure;
use crate::change::{Action, Outcome, Record, Refusal};
use crate::report::{Dialect, change_lines};

/// What is about to happen, which says how much another resource may still mend.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    /// A create or an update is planned. If the apply fails, nothing is lost.
    Write,
    /// A replacement is planned, perhaps with a credential that only reads.
    Replacement,
    /// The first half of a replacement is about to run.
    Deletion,
}

/// Whether the refusal of `record` may be gone by the time of the apply.
pub fn may_be_lifted(record: &Record, occasion: Occasion) -> bool {
    record.error.is_none()
        && match record.refusal {
            Some(Refusal::MissingNamespace(_) | Refusal::BeingDeleted | Refusal::NoAccount) => true,
            Some(Refusal::Forbidden(_) | Refusal::Unavailable(_)) => occasion != Occasion::Deletion,
            Some(
                Refusal::Denied(_)
                | Refusal::NoStorageClass { .. }
                | Refusal::UnknownStorageClass { .. },
            ) => occasion == Occasion::Write,
            _ => false,
        }
}

/// Fails for what no other resource can mend, and warns of the rest.
pub fn judge_plan(call: &Call<'_>, outcome: &Outcome, occasion: Occasion) -> Result<(), Failure> {
    failures(outcome, |record| {
        record.is_blocked() && !may_be_lifted(record, occasion)
    })?;
    call.ledger().note_definitions(&outcome.records);
    warn_of(call, outcome);
    for record in outcome.records.iter().filter(|record| record.is_blocked()) {
        let is_expected = matches!(record.refusal, Some(Refusal::MissingNamespace(_)))
            && call.ledger().creates_namespace_of(&record.subject);
        if let (Some(cause), false) = (Dialect::Terraform.refusal(record), is_expected) {
            call.warn(
                &record.subject,
                format!(
                    "It would be refused now: {cause}. Another resource of this run may change \
                     that, so the apply decides."
                ),
            );
        }
    }
    Ok(())
}

/// Whether `record` is worth an update. A mere change of ownership is not.
pub fn differs(record: &Record) -> bool {
    record.action.is_drift() || record.action == Action::Unknown || !record.changes.is_empty()
}

/// One line for each difference. It holds no value unless `shows_values`.
pub fn drift(records: &[Record], shows_values: impl Fn(&Record) -> bool) -> Vec<String> {
    let mut lines = Vec::new();
    for record in records.iter().filter(|record| differs(record)) {
        let differences = match record.action {
            Action::Unknown if record.changes.is_empty() => Vec::new(),
            _ if record.is_auxiliary && !record.notes.is_empty() => record.notes.clone(),
            Action::Create => vec!["missing".into()],
            Action::Delete | Action::Keep => vec!["no longer declared".into()],
            _ if record.changes.is_empty() => vec!["differs".into()],
            _ if shows_values(record) => record.changes.iter().flat_map(change_lines).collect(),
            _ => record
                .changes
                .iter()
                .map(|change| change.path.clone())
                .collect(),
        };
        lines.extend(
            differences
                .iter()
                .map(|difference| format!("{}: {difference}", record.subject)),
        );
    }
    lines
}

/// Passes on the warnings of a run.
pub fn warn_of(call: &Call<'_>, outcome: &Outcome) {
    for warning in &outcome.warnings {
        call.warn("tfsafe has a warning", warning);
    }
    for record in &outcome.records {
        for warning in Dialect::Terraform.warnings(record) {
            call.warn(&record.subject, warning);
        }
    }
}

/// The errors of a run, and those of its records that `counts`.
pub fn failures(outcome: &Outcome, counts: impl Fn(&Record) -> bool) -> Result<(), Failure> {
    let records = outcome.records.iter().filter(|record| counts(record));
    records
        .map(Failure::of_record)
        .chain([outcome.errors.clone().into()])
        .collect::<Failure>()
        .into_result()
}

/// How a run that writes has ended. The outer error is that of a run that wrote nothing.
pub fn ending(call: &Call<'_>, outcome: &Outcome) -> Result<Result<(), Failure>, Failure> {
    warn_of(call, outcome);
    match failures(outcome, Record::is_blocked) {
        Err(failure) if !outcome.records.iter().any(|record| record.done) => Err(failure),
        ending => Ok(ending),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::{ServerText, Subject};

    #[test]
    fn the_closer_a_deletion_the_less_is_left_to_hope() {
        let text = || ServerText(String::new());
        for (refusal, expected) in [
            (Refusal::MissingNamespace(text()), [true, true, true]),
            (Refusal::Forbidden(text()), [true, true, false]),
            (Refusal::Denied(text()), [true, false, false]),
            (Refusal::Conflict(Vec::new()), [false, false, false]),
        ] {
            let record = Record::new(Subject::new("", "Kind", None, "a"), Action::Create)
                .with_refusal(refusal);
            assert_eq!(
                [Occasion::Write, Occasion::Replacement, Occasion::Deletion]
                    .map(|occasion| may_be_lifted(&record, occasion)),
                expected,
                "{record:?}"
            );
        }
    }
}
