//! The report for people. It carries colour codes, which the stream drops where there
//! is no terminal.

use std::collections::BTreeMap;

use anstyle::{AnsiColor, Style};
use k8s_openapi::jiff::Timestamp;

use super::diff::{self, ADDED, FAINT, REMOVED};
use super::escape::printable;
use super::refusal::Dialect;
use super::summary::{state, summary};
use crate::change::{Action, Mode, Outcome, Record, TakesAlong};

const CHANGED: Style = AnsiColor::Yellow.on_default();
/// How many objects are named for a cause that they share.
const NAMED: usize = 3;

/// Three parts, to be printed in this order, since Terraform quotes only the end of a
/// failure.
pub struct Text {
    pub results: String,
    /// Warnings and errors, for stderr.
    pub diagnostics: String,
    pub summary: String,
}

impl Text {
    /// Renders `outcome`. Ages are counted up to `now`.
    pub fn of(outcome: &Outcome, dialect: Dialect, now: Timestamp) -> Self {
        let Outcome {
            mode,
            facts,
            records,
            warnings,
            errors,
            ..
        } = outcome;
        let facts = facts
            .iter()
            .map(|(name, value)| format!("{FAINT}{name:<18}{FAINT:#}{}", printable(value)));
        let is_quiet = |record: &&Record| {
            record.action == Action::InSync
                && record.notes.is_empty()
                && record.goes_with.is_none()
                && !record.is_blocked()
        };
        let results = facts.chain(
            records
                .iter()
                .filter(|record| !is_quiet(record))
                .flat_map(|record| lines(record, *mode, dialect, now)),
        );

        let warnings = warnings
            .iter()
            .cloned()
            .chain(by_cause(records, |record| dialect.warnings(record)));
        let failures = |record: &Record| {
            let refusal = if is_foreseen(record, *mode) {
                None
            } else {
                dialect.refusal(record)
            };
            record
                .error
                .iter()
                .map(ToString::to_string)
                .chain(refusal)
                .collect()
        };
        let errors = by_cause(records, failures).chain(errors.iter().map(ToString::to_string));

        Self {
            results: paragraph(results),
            diagnostics: paragraph(
                warnings
                    .map(|text| labelled(CHANGED, "warning", &text))
                    .chain(errors.map(|text| labelled(REMOVED, "error", &text))),
            ),
            summary: paragraph((!records.is_empty()).then(|| summary(outcome))),
        }
    }
}

/// A warning as a line of its own, for one that cannot wait for the report.
pub fn warning(text: &str) -> String {
    paragraph([labelled(CHANGED, "warning", text)])
}

fn labelled(style: Style, label: &str, text: &str) -> String {
    format!("{}{label}:{style:#} {}", style.bold(), printable(text))
}

/// Whether a refusal is only a forecast of what a write would meet, and no reason for
/// this run to fail.
fn is_foreseen(record: &Record, mode: Mode) -> bool {
    mode == Mode::Verify && record.action != Action::Unknown
}

fn lines(record: &Record, mode: Mode, dialect: Dialect, now: Timestamp) -> Vec<String> {
    let (sign, style) = match record.action {
        _ if record.error.is_some() => ('!', REMOVED),
        Action::Create => ('+', ADDED),
        Action::Update => ('~', CHANGED),
        Action::Recreate => ('±', REMOVED),
        Action::Delete => ('-', REMOVED),
        Action::Unknown => ('?', CHANGED),
        Action::Own | Action::Keep | Action::Gone | Action::InSync => ('=', Style::new()),
    };
    let mut head = vec![format!(
        "{style}{sign} {}{style:#}",
        printable(&record.subject)
    )];
    head.extend(
        record
            .location
            .as_ref()
            .map(|location| format!("{FAINT}{}{FAINT:#}", printable(location))),
    );
    if mode == Mode::Write || !matches!(sign, '+' | '~' | '-') {
        head.push(state(record, mode).into());
    }
    let changes = record
        .changes
        .iter()
        .flat_map(|change| diff::lines(change, now));
    let notes = notes(record, mode, dialect).into_iter();
    let body =
        changes.chain(notes.map(|note| format!("{FAINT}note:{FAINT:#} {}", printable(note))));
    [head.join("   ")]
        .into_iter()
        .chain(body.map(|line| format!("    {line}")))
        .collect()
}

fn notes(record: &Record, mode: Mode, dialect: Dialect) -> Vec<String> {
    let mut notes = record.notes.clone();
    if record.action == Action::Own {
        notes.push("no value changes, only who owns the declared fields".into());
    }
    notes.extend(record.takes_along.as_ref().map(takes_along));
    if record.orphans_dependents {
        notes.push("the objects that it owns stay".into());
    }
    notes.extend(
        record
            .goes_with
            .as_ref()
            .map(|holder| format!("it goes with {holder}, and is put back")),
    );
    if is_foreseen(record, mode) {
        notes.extend(
            dialect
                .refusal(record)
                .map(|refusal| format!("a write would be refused: {refusal}")),
        );
    }
    notes
}

/// For example, `with 3 PersistentVolumeClaims, 12 others`.
pub fn takes_along(
    TakesAlong {
        kind,
        count,
        others,
    }: &TakesAlong,
) -> String {
    let counted = |count: usize, noun: &str| match count {
        1 => format!("1 {noun}"),
        _ if noun.ends_with(['s', 'x', 'y']) => format!("{count} {noun} objects"),
        _ => format!("{count} {noun}s"),
    };
    match (*count, *others) {
        (0, others) => format!("with {}", counted(others, "object")),
        (count, 0) => format!("with {}", counted(count, kind)),
        (count, others) => format!(
            "with {}, {}",
            counted(count, kind),
            counted(others, "other")
        ),
    }
}

/// One line for each cause, however many records have it.
fn by_cause(
    records: &[Record],
    causes: impl Fn(&Record) -> Vec<String>,
) -> impl Iterator<Item = String> {
    let mut groups: BTreeMap<String, Vec<&Record>> = BTreeMap::new();
    for record in records {
        for cause in causes(record) {
            groups.entry(cause).or_default().push(record);
        }
    }
    groups.into_iter().map(|(cause, records)| {
        let name = |record: &&Record| match &record.location {
            Some(location) => format!("{location}: {}", record.subject),
            None => record.subject.to_string(),
        };
        let more = (records.len() > NAMED).then(|| format!("and {} more", records.len() - NAMED));
        format!(
            "{}: {cause}",
            records
                .iter()
                .take(NAMED)
                .map(name)
                .chain(more)
                .collect::<Vec<_>>()
                .join(", ")
        )
    })
}

fn paragraph(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::{Author, Change, Side, SourceLocation, Subject};

    #[test]
    fn drift_says_what_changed_and_who_changed_it() {
        let record = |kind, name, action| Record {
            location: Some(SourceLocation {
                file: "app.yaml".into(),
                line: 1,
            }),
            ..Record::new(Subject::new("", kind, Some("shop"), name), action)
        };
        let author = Some(Author {
            manager: "kubectl-edit".into(),
            time: Some("2026-01-01T09:00:00Z".into()),
        });
        let scaled = Change {
            author,
            ..Change::new(
                "spec.replicas",
                Side::Shown(5.into()),
                Side::Shown(2.into()),
            )
        };
        let password = Change::new("data.password", Side::Hidden, Side::Hidden);
        let records = vec![
            Record {
                changes: vec![scaled],
                ..record("Deployment", "web", Action::Update)
            },
            Record {
                changes: vec![password],
                ..record("Secret", "db", Action::Update)
            },
            record("Service", "web", Action::InSync),
            record("ConfigMap", "flags", Action::Create),
        ];
        let text = Text::of(
            &Outcome {
                records,
                ..Outcome::new(Mode::Verify)
            },
            Dialect::CommandLine,
            "2026-01-01T12:30:00Z".parse().unwrap(),
        );
        insta::assert_snapshot!(anstream::adapter::strip_str(&(text.results + &text.diagnostics + &text.summary)), @r"
        ~ Deployment shop/web   app.yaml:1
            spec.replicas   5 → 2   changed by kubectl-edit, 3 h ago
        ~ Secret shop/db   app.yaml:1
            data.password   (hidden)
        + ConfigMap shop/flags   app.yaml:1
        1 to create, 2 to update, 1 in sync
        ");
    }
}
