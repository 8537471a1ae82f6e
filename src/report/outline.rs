//! A plan with one line for each object, and no value, as the Terraform modules show it.

use k8s_openapi::jiff::Timestamp;

use super::blocks::takes_along;
use super::diff;
use super::escape::printable;
use super::refusal::Dialect;
use super::style::{View, plain};
use super::text;
use crate::change::{Action, Change, Outcome, Record};

/// How many of an object's fields are named.
const NAMED: usize = 10;

/// Names every object that is to be written, and those that are to be deleted first.
pub fn outline(records: &[Record]) -> String {
    let (deletions, others): (Vec<_>, Vec<_>) = records
        .iter()
        .partition(|record| record.is_removal() || record.loses_objects());
    let lines = deletions.into_iter().chain(others).filter_map(line);
    lines.map(|line| printable(line) + "\n").collect()
}

fn line(record: &Record) -> Option<String> {
    let fate = match (record.action, &record.goes_with) {
        (_, Some(holder)) => format!("will be deleted with {holder}, and put back"),
        (Action::Create, _) => "will be created".into(),
        (Action::Update, _) => "will be updated".into(),
        (Action::Recreate, _) => "will be deleted and recreated".into(),
        (Action::Delete, _) => "will be deleted".into(),
        (Action::Own, _) => "will be taken over".into(),
        (Action::Keep, _) if record.writes() => "will leave the set, and is kept".into(),
        (Action::Unknown, _) => "will be compared in the apply".into(),
        (Action::Keep | Action::Gone | Action::Skip | Action::InSync, _) => return None,
    };
    let mut line = format!("{} {fate}", record.subject);
    if let Some(contents) = &record.takes_along {
        line += &format!(", {}", takes_along(contents, view()));
    }
    let paths = record.changes.iter().map(|change| change.path.as_str());
    if !record.changes.is_empty() {
        line += &format!(": {}", Vec::from_iter(paths.take(NAMED)).join(", "));
    }
    if record.changes.len() > NAMED {
        line += &format!(" and {} more fields", record.changes.len() - NAMED);
    }
    Some(line)
}

/// One change with its values, as the command line shows it.
pub fn change_lines(change: &Change) -> Vec<String> {
    let bare = Change {
        author: None,
        ..change.clone()
    };
    diff::lines(&bare, view())
        .iter()
        .map(|line| plain(line))
        .collect()
}

/// The warnings and errors of `outcome`, with no colours.
pub fn diagnostics(outcome: &Outcome) -> String {
    plain(&text::diagnostics(outcome, view()))
}

fn view() -> View {
    View {
        dialect: Dialect::Terraform,
        is_full: false,
        now: Timestamp::now(),
    }
}
