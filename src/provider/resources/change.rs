//! What the lifecycle asks of a resource, and what the resource answers.

use crate::change::{Action, Outcome, Record};
use crate::provider::call::Call;
use crate::provider::diagnostic::Failure;
use crate::provider::private::{Instance, Private};
use crate::provider::state::State;
use crate::report::Dialect;

/// A create or an update, to plan or to apply.
#[derive(Clone, Copy)]
pub struct ResourceChange<'c> {
    pub call: &'c Call<'c>,
    /// `None` for a create.
    pub prior: Option<&'c State>,
    pub private: &'c Private,
    pub config: &'c State,
}

/// What a configuration needs.
pub enum Verdict {
    InSync,
    /// A write, or possibly one.
    Write,
    /// A replacement, since this attribute changes.
    Replace(&'static str),
}

impl Verdict {
    /// Whether any of `records` is a difference.
    pub fn of(records: &[Record]) -> Self {
        if records.iter().any(differs) {
            Self::Write
        } else {
            Self::InSync
        }
    }
}

/// An apply that has succeeded, or has failed after a write.
pub struct Applied {
    pub instance: Instance,
    pub outcome: Result<(), Failure>,
}

/// Whether `record` is worth an update. A mere change of ownership is not.
pub fn differs(record: &Record) -> bool {
    record.action.is_drift() || record.action == Action::Unknown || !record.changes.is_empty()
}

/// One line for each difference, with no value in it.
pub fn drift(records: &[Record]) -> Vec<String> {
    let mut lines = Vec::new();
    for record in records.iter().filter(|record| differs(record)) {
        let subject = &record.subject;
        match record.action {
            Action::Unknown => {}
            Action::Create => lines.push(format!("{subject}: missing")),
            Action::Delete | Action::Keep => lines.push(format!("{subject}: no longer declared")),
            _ if record.changes.is_empty() => lines.push(format!("{subject}: differs")),
            _ => lines.extend(
                record
                    .changes
                    .iter()
                    .map(|change| format!("{subject}: {}", change.path)),
            ),
        }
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
    let all = records
        .map(Failure::of_record)
        .chain([outcome.errors.clone().into()]);
    all.collect::<Failure>().into_result()
}

/// How a run that writes has ended. The outer error is that of a run that wrote nothing.
pub fn ending(call: &Call<'_>, outcome: &Outcome) -> Result<Result<(), Failure>, Failure> {
    warn_of(call, outcome);
    match failures(outcome, Record::is_blocked) {
        Err(failure) if !outcome.records.iter().any(|record| record.done) => Err(failure),
        ending => Ok(ending),
    }
}
