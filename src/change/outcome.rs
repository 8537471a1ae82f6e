//! The result of a whole run, and the exit status that follows from it.

use std::fmt;

use serde::Serialize;

use super::{Action, Place, Record};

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

/// Terraform's `-detailed-exitcode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Ok = 0,
    Error = 1,
    Drift = 2,
}

/// A failure that belongs to the run or its input, not to one record.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub place: Option<Place>,
    pub cause: String,
}

impl Problem {
    pub fn new(cause: impl ToString) -> Self {
        Self { place: None, cause: cause.to_string() }
    }

    pub fn interrupted() -> Self {
        Self::new("interrupted; run the same command again to finish")
    }

    pub fn at(place: Place, cause: impl ToString) -> Self {
        Self { place: Some(place), cause: cause.to_string() }
    }
}

impl<E: std::error::Error> From<E> for Problem {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{place}: {}", self.cause),
            None => f.write_str(&self.cause),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub mode: Mode,
    /// What the run worked with, as (name, value).
    pub facts: Vec<(&'static str, String)>,
    pub records: Vec<Record>,
    pub warnings: Vec<String>,
    pub problems: Vec<Problem>,
}

impl Outcome {
    pub fn new(mode: Mode) -> Self {
        Self { mode, facts: Vec::new(), records: Vec::new(), warnings: Vec::new(), problems: Vec::new() }
    }

    pub fn failed(mode: Mode, problem: impl Into<Problem>) -> Self {
        Self { problems: vec![problem.into()], ..Self::new(mode) }
    }

    /// Whether anything known so far forbids writing.
    pub fn is_blocked(&self) -> bool {
        !self.problems.is_empty() || self.records.iter().any(Record::blocks)
    }

    pub fn status(&self) -> Status {
        let any = |test: fn(&Record) -> bool| self.records.iter().any(test);
        match self.mode {
            Mode::DryRun | Mode::Write if self.is_blocked() => Status::Error,
            Mode::DryRun | Mode::Write => Status::Ok,
            Mode::Verify if !self.problems.is_empty() || any(|record| record.error.is_some()) => {
                Status::Error
            }
            Mode::Verify if any(|record| record.action.is_drift()) => Status::Drift,
            Mode::Verify if any(|record| record.action == Action::Unknown) => Status::Error,
            Mode::Verify => Status::Ok,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::Subject;

    fn record(action: Action) -> Record {
        Record::new(Subject::new("", "ConfigMap", None, "a"), action)
    }

    fn status(mode: Mode, records: &[Record]) -> Status {
        Outcome { records: records.to_vec(), ..Outcome::new(mode) }.status()
    }

    #[test]
    fn an_error_outranks_drift_which_outranks_the_unknown() {
        let (failed, drift, unknown) =
            (record(Action::InSync).failing("no"), record(Action::Update), record(Action::Unknown));
        assert_eq!(status(Mode::Verify, &[failed, drift.clone()]), Status::Error);
        assert_eq!(status(Mode::Verify, &[unknown.clone(), drift]), Status::Drift);
        assert_eq!(status(Mode::Verify, &[unknown]), Status::Error);
        assert_eq!(status(Mode::Verify, &[record(Action::Own), record(Action::Keep)]), Status::Ok);
    }

    #[test]
    fn a_refusal_is_drift_to_verify_and_an_error_to_a_dry_run() {
        let refused = [record(Action::Update).refusing("conflict")];
        assert_eq!(status(Mode::Verify, &refused), Status::Drift);
        assert_eq!(status(Mode::DryRun, &refused), Status::Error);
        assert_eq!(status(Mode::DryRun, &[record(Action::Update)]), Status::Ok);
    }
}
