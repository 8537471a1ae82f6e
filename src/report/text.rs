//! The report for people. It carries colour codes, which the stream drops where there is no terminal.

use std::collections::BTreeMap;

use anstyle::{AnsiColor, Style};
use k8s_openapi::jiff::Timestamp;

use super::diff::{self, ADDED, FAINT, REMOVED};
use super::printable;
use super::summary::{state, summary};
use crate::change::{Action, Mode, Outcome, Record};

const CHANGED: Style = AnsiColor::Yellow.on_default();
/// How many objects are named for a cause that they share.
const NAMED: usize = 3;

/// Three parts, to be printed in this order, since Terraform quotes only the end of a failure.
pub struct Text {
    pub results: String,
    /// Warnings and errors, for stderr.
    pub complaints: String,
    pub summary: String,
}

impl Text {
    pub fn of(outcome: &Outcome, now: Timestamp) -> Self {
        let Outcome { mode, facts, records, warnings, problems } = outcome;
        let facts =
            facts.iter().map(|(name, value)| format!("{FAINT}{name:<18}{FAINT:#}{}", printable(value)));
        let is_quiet =
            |record: &&Record| record.action == Action::InSync && record.notes.is_empty() && !record.blocks();
        let results = facts
            .chain(records.iter().filter(|it| !is_quiet(it)).flat_map(|record| lines(record, *mode, now)));

        let warnings = warnings.iter().cloned().chain(by_cause(records, |record| record.warnings.iter()));
        let errors = by_cause(records, |it| {
            it.error.iter().chain(it.refusal.iter().filter(|_| !is_foreseen(it, *mode)))
        });
        let errors = errors.chain(problems.iter().map(ToString::to_string));
        let label =
            |style: Style, word| move |text| format!("{}{word}:{style:#} {}", style.bold(), printable(text));
        Self {
            results: paragraph(results),
            complaints: paragraph(
                warnings.map(label(CHANGED, "warning")).chain(errors.map(label(REMOVED, "error"))),
            ),
            summary: paragraph((!records.is_empty()).then(|| summary(outcome))),
        }
    }
}

/// Whether a refusal is only a forecast of what a write would meet, and no reason for this run to fail.
fn is_foreseen(record: &Record, mode: Mode) -> bool {
    mode == Mode::Verify && record.action != Action::Unknown
}

fn lines(record: &Record, mode: Mode, now: Timestamp) -> Vec<String> {
    let (sign, style) = match record.action {
        _ if record.error.is_some() => ('!', REMOVED),
        Action::Create => ('+', ADDED),
        Action::Update => ('~', CHANGED),
        Action::Recreate => ('±', REMOVED),
        Action::Delete => ('-', REMOVED),
        Action::Unknown => ('?', CHANGED),
        Action::Own | Action::Keep | Action::Gone | Action::InSync => ('=', Style::new()),
    };
    let mut head = vec![format!("{style}{sign} {}{style:#}", printable(&record.subject))];
    head.extend(record.place.as_ref().map(|place| format!("{FAINT}{}{FAINT:#}", printable(place))));
    if mode == Mode::Write || !matches!(sign, '+' | '~' | '-') {
        head.push(state(record, mode).into());
    }
    let changes = record.changes.iter().flat_map(|change| diff::lines(change, now));
    let takeover =
        (record.action == Action::Own).then(|| "no value changes, only who owns the declared fields".into());
    let refusal = record
        .refusal
        .iter()
        .filter(|_| is_foreseen(record, mode))
        .map(|it| format!("a write would be refused: {it}"));
    let notes = record.notes.iter().cloned().chain(takeover).chain(refusal);
    let body = changes.chain(notes.map(|note| format!("{FAINT}note:{FAINT:#} {}", printable(note))));
    [head.join("   ")].into_iter().chain(body.map(|line| format!("    {line}"))).collect()
}

/// One line for each cause, however many records have it.
fn by_cause<'r, C: Iterator<Item = &'r String>>(
    records: &'r [Record],
    causes: impl Fn(&'r Record) -> C,
) -> impl Iterator<Item = String> {
    let mut groups: BTreeMap<&String, Vec<&Record>> = BTreeMap::new();
    for record in records {
        causes(record).for_each(|cause| groups.entry(cause).or_default().push(record));
    }
    groups.into_iter().map(|(cause, records)| {
        let name = |record: &&Record| match &record.place {
            Some(place) => format!("{place}: {}", record.subject),
            None => record.subject.to_string(),
        };
        let more = (records.len() > NAMED).then(|| format!("and {} more", records.len() - NAMED));
        format!(
            "{}: {cause}",
            records.iter().take(NAMED).map(name).chain(more).collect::<Vec<_>>().join(", ")
        )
    })
}

fn paragraph(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::{Author, Change, Place, Side, Subject};

    #[test]
    fn drift_says_what_changed_and_who_changed_it() {
        let record = |kind, name, action| Record {
            place: Some(Place { file: "app.yaml".into(), line: 1 }),
            ..Record::new(Subject::new("", kind, Some("shop"), name), action)
        };
        let author =
            Some(Author { manager: "kubectl-edit".into(), time: Some("2026-01-01T09:00:00Z".into()) });
        let scaled = Change {
            path: "spec.replicas".into(),
            from: Side::Shown(5.into()),
            to: Side::Shown(2.into()),
            author,
        };
        let password =
            Change { path: "data.password".into(), from: Side::Hidden, to: Side::Hidden, author: None };
        let records = vec![
            Record { changes: vec![scaled], ..record("Deployment", "web", Action::Update) },
            Record { changes: vec![password], ..record("Secret", "db", Action::Update) },
            record("Service", "web", Action::InSync),
            record("ConfigMap", "flags", Action::Create),
        ];
        let text = Text::of(
            &Outcome { records, ..Outcome::new(Mode::Verify) },
            "2026-01-01T12:30:00Z".parse().unwrap(),
        );
        insta::assert_snapshot!(anstream::adapter::strip_str(&(text.results + &text.complaints + &text.summary)), @r"
        ~ Deployment shop/web   app.yaml:1
            spec.replicas   5 → 2   changed by kubectl-edit, 3 h ago
        ~ Secret shop/db   app.yaml:1
            data.password   (hidden)
        + ConfigMap shop/flags   app.yaml:1
        1 to create, 2 to update, 1 in sync
        ");
    }
}
