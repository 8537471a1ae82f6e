//! The report of a whole run, and the exit status that follows from it.

use std::collections::HashMap;

use serde::Serialize;

use super::action::Action;
use super::error::{Code, Error};
use super::record::Record;
use super::subject::Subject;

/// The question that a run answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Is it true?
    Verify,
    /// Could it be made true?
    DryRun,
    /// Make it true.
    Write,
}

/// The exit status, which is that of Terraform's `-detailed-exitcode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Ok = 0,
    Error = 1,
    Drift = 2,
}

/// The cluster that a run is about.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// The kubeconfig's context, if one was used.
    pub context: Option<String>,
    pub server: String,
}

/// What a run found, and what it did.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub mode: Mode,
    pub target: Option<Target>,
    /// What else the run worked with, as a name and a value.
    pub facts: Vec<(&'static str, String)>,
    pub records: Vec<Record>,
    pub warnings: Vec<String>,
    /// The failures that belong to the run or its input, and not to one record.
    pub errors: Vec<Error>,
    /// What the last successful run of the Terraform module stored in the set's parent.
    pub token: Option<String>,
}

/// What an executor did: a record for each subject that it reached.
#[derive(Debug, Default)]
pub struct Results {
    /// Boxed, since a table that grows holds its entries three times over.
    records: HashMap<Subject, Box<Record>>,
    pub warnings: Vec<String>,
    pub errors: Vec<Error>,
}

impl Results {
    /// Stores what became of a subject, in place of any earlier result.
    pub fn insert(&mut self, record: Record) {
        self.records.insert(record.subject.clone(), record.into());
    }

    /// What became of `subject`, if the executor reached it.
    pub fn get(&self, subject: &Subject) -> Option<&Record> {
        self.records.get(subject).map(Box::as_ref)
    }

    /// Every result, in no order.
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.records.values().map(Box::as_ref)
    }

    /// Whether any action was carried out.
    pub fn has_written(&self) -> bool {
        self.records.values().any(|record| record.done)
    }
}

impl Outcome {
    /// Fails each write of a dry run that the server could not confirm, as `--strict` asks.
    pub fn require_confirmation(&mut self) {
        let is_dry_run = self.mode == Mode::DryRun;
        for record in &mut self.records {
            if is_dry_run && record.is_unconfirmed() && !record.is_blocked() {
                let cause = "the server could not confirm this write, and --strict forbids that; \
                             apply what it needs first, or drop --strict";
                record.error = Some(Error::new(Code::Unconfirmed, cause));
            }
        }
    }

    /// The same outcome with the values of every change hidden.
    pub fn without_values(mut self) -> Self {
        for change in self
            .records
            .iter_mut()
            .flat_map(|record| &mut record.changes)
        {
            change.hide();
        }
        self
    }

    /// Makes an empty outcome.
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            target: None,
            facts: Vec::new(),
            records: Vec::new(),
            warnings: Vec::new(),
            errors: Vec::new(),
            token: None,
        }
    }

    /// Makes the outcome of a run that ended before it had a plan.
    pub fn failed(mode: Mode, errors: impl Into<Vec<Error>>) -> Self {
        Self {
            errors: errors.into(),
            ..Self::new(mode)
        }
    }

    /// Turns the report of a plan into the report of its execution.
    pub fn after(mut self, mut results: Results) -> Self {
        for record in &mut self.records {
            if let Some(result) = results.records.remove(&record.subject) {
                *record = *result;
            }
        }
        let mut unplanned: Vec<Record> =
            results.records.into_values().map(|boxed| *boxed).collect();
        unplanned.sort_by(|a, b| a.subject.cmp(&b.subject));
        self.records.extend(unplanned);
        results
            .warnings
            .retain(|warning| !self.warnings.contains(warning));
        self.warnings.extend(results.warnings);
        self.errors.extend(results.errors);
        self
    }

    /// Whether anything known so far forbids the first write.
    pub fn stops_the_run(&self) -> bool {
        !self.errors.is_empty() || self.records.iter().any(Record::stops_the_run)
    }

    /// The exit status. An error outranks drift, which outranks what could not be
    /// compared.
    pub fn status(&self) -> Status {
        let any = |test: fn(&Record) -> bool| self.records.iter().any(test);
        match self.mode {
            _ if !self.errors.is_empty() || any(|record| record.error.is_some()) => Status::Error,
            Mode::DryRun | Mode::Write if any(Record::is_blocked) => Status::Error,
            Mode::Verify if any(|record| record.action.is_drift()) => Status::Drift,
            Mode::Verify if any(|record| record.action == Action::Unknown) => Status::Error,
            _ => Status::Ok,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::Refusal;

    fn record(action: Action) -> Record {
        Record::new(Subject::new("", "ConfigMap", None, "a"), action)
    }

    fn status(mode: Mode, records: &[Record]) -> Status {
        Outcome {
            records: records.to_vec(),
            ..Outcome::new(mode)
        }
        .status()
    }

    #[test]
    fn an_error_outranks_drift_which_outranks_the_unknown() {
        let (failed, drift, unknown) = (
            record(Action::InSync).with_error(Error::input("no")),
            record(Action::Update),
            record(Action::Unknown),
        );
        assert_eq!(
            status(Mode::Verify, &[failed, drift.clone()]),
            Status::Error
        );
        assert_eq!(
            status(Mode::Verify, &[unknown.clone(), drift]),
            Status::Drift
        );
        assert_eq!(status(Mode::Verify, &[unknown]), Status::Error);
        assert_eq!(
            status(Mode::Verify, &[record(Action::Own), record(Action::Keep)]),
            Status::Ok
        );
    }

    #[test]
    fn a_refusal_is_drift_to_verify_and_an_error_to_a_dry_run() {
        let refused = [record(Action::Update).with_refusal(Refusal::BeingDeleted)];
        assert_eq!(status(Mode::Verify, &refused), Status::Drift);
        assert_eq!(status(Mode::DryRun, &refused), Status::Error);
        assert_eq!(status(Mode::DryRun, &[record(Action::Update)]), Status::Ok);
    }
}
