//! The warnings and errors of a report, with one line for each cause.

use std::collections::BTreeMap;

use super::blocks::is_foreseen;
use super::style::View;
use crate::change::{Outcome, Record, Status, Subject};

/// How many objects are named for a cause that they share.
const NAMED: usize = 3;

/// The warnings of the run, and then those of its records.
pub fn warnings(outcome: &Outcome, view: View) -> Vec<String> {
    let mut warnings = outcome.warnings.clone();
    // A read-only credential is refused every dry run, which is worth saying only once.
    let is_harmless = harmless(outcome);
    let mut forbidden = outcome
        .records
        .iter()
        .filter(|record| is_harmless(record) && record.lacks_rights());
    if let Some(example) = forbidden.find_map(|record| view.refusal(record)) {
        warnings.push(format!(
            "some writes could not be previewed, for example: {example}"
        ));
    }
    warnings.extend(by_cause(&outcome.records, view, |record| {
        view.dialect.warnings(record)
    }));
    warnings
}

/// All that makes the run fail.
pub fn errors(outcome: &Outcome, view: View) -> Vec<String> {
    let is_harmless = harmless(outcome);
    let failures = |record: &Record| {
        let refusal = if is_harmless(record) {
            None
        } else {
            view.refusal(record)
        };
        record
            .error
            .iter()
            .map(|error| view.dialect.error(error))
            .chain(refusal)
            .collect()
    };
    let mut errors = by_cause(&outcome.records, view, failures);
    errors.extend(outcome.errors.iter().map(|error| view.dialect.error(error)));
    errors
}

/// What `verify` foresees that an apply would be refused.
pub fn foreseen_refusals(outcome: &Outcome, view: View) -> Vec<String> {
    by_cause(&outcome.records, view, |record| {
        match is_foreseen(record, outcome.mode) && !record.lacks_rights() {
            true => Vec::from_iter(view.refusal(record)),
            false => Vec::new(),
        }
    })
}

/// Tells the records whose refusal does not fail the run. Drift outranks an object that the
/// credential could not have compared.
fn harmless(outcome: &Outcome) -> impl Fn(&Record) -> bool {
    let (mode, has_drift) = (outcome.mode, outcome.status() == Status::Drift);
    move |record| is_foreseen(record, mode) || (has_drift && record.lacks_rights())
}

fn by_cause(
    records: &[Record],
    view: View,
    causes: impl Fn(&Record) -> Vec<String>,
) -> Vec<String> {
    let mut groups: BTreeMap<String, Vec<(String, String)>> = BTreeMap::new();
    for record in records {
        for cause in causes(record) {
            let name = match &record.location {
                Some(location) => format!("{location}: {}", record.subject),
                None => record.subject.to_string(),
            };
            let group = groups.entry(without_name(&cause, &record.subject));
            group.or_default().push((name, cause));
        }
    }
    let line = |(shared, members): (String, Vec<(String, String)>)| match &members[..] {
        [(name, cause)] => format!("{name}: {cause}"),
        _ => {
            let names = members.into_iter().map(|(name, _)| name);
            format!("{}: {shared}", view.some_of(names.collect(), NAMED))
        }
    };
    groups.into_iter().map(line).collect()
}

/// The server names the object in each 403, though the cause is often the same for thousands.
fn without_name(cause: &str, subject: &Subject) -> String {
    let named = format!(" \"{}\" is forbidden:", subject.name);
    cause.replacen(&named, " is forbidden:", 1)
}
