//! The report for people. It carries colour codes, which the stream drops where there
//! is no terminal.

use anstyle::Style;

use super::blocks::blocks;
use super::diagnostics::{errors, warnings};
use super::escape::printable;
use super::style::{CHANGED, FAINT, REMOVED, View};
use super::summary::summary;
use crate::change::Outcome;

/// Three parts, to be printed in this order, since Terraform quotes only the end of a
/// failure.
pub struct Text {
    pub results: String,
    /// Warnings and errors, for stderr.
    pub diagnostics: String,
    pub summary: String,
}

impl Text {
    /// Renders `outcome`.
    pub fn of(outcome: &Outcome, view: View) -> Self {
        let facts = outcome
            .facts
            .iter()
            .map(|(name, value)| format!("{FAINT}{name:<18}{FAINT:#}{}", printable(value)));
        let body = blocks(outcome, view)
            .into_iter()
            .flat_map(|block| [block.head].into_iter().chain(block.body));
        Self {
            results: paragraph(facts.chain(body)),
            diagnostics: diagnostics(outcome, view),
            summary: paragraph((!outcome.records.is_empty()).then(|| summary(outcome))),
        }
    }
}

/// The warnings and errors alone.
pub fn diagnostics(outcome: &Outcome, view: View) -> String {
    let warnings = warnings(outcome, view)
        .into_iter()
        .map(|text| labelled(CHANGED, "warning", &text));
    let errors = errors(outcome, view)
        .into_iter()
        .map(|text| labelled(REMOVED, "error", &text));
    paragraph(warnings.chain(errors))
}

/// A warning as a line of its own, for one that cannot wait for the report.
pub fn warning(text: &str) -> String {
    paragraph([labelled(CHANGED, "warning", text)])
}

fn labelled(style: Style, label: &str, text: &str) -> String {
    format!("{}{label}:{style:#} {}", style.bold(), printable(text))
}

fn paragraph(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::{Action, Author, Change, Mode, Record, Side, SourceLocation, Subject};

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
            View::at("2026-01-01T12:30:00Z"),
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
