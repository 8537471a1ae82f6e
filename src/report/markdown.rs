//! The report as a comment on a pull request.
//!
//! Every name and value stands in a fenced block, on a line that begins with a sign, a word
//! of ours or four spaces. So none can close the fence, and none can become markup.

use super::blocks::{Block, blocks};
use super::diagnostics::{errors, foreseen_refusals, warnings};
use super::escape::printable;
use super::style::{View, plain};
use super::summary::summary;
use crate::change::{Action, Outcome};

/// GitHub takes 65,536 characters, which leaves a pipeline room for words of its own.
const MAX_BYTES: usize = 60_000;
/// What is set aside for the summary, the headings and the counts of what is missing.
const FRAME_BYTES: usize = 2_000;

struct Section {
    title: &'static str,
    is_collapsed: bool,
    entries: Vec<Entry>,
}

/// A line, and the details beneath it.
struct Entry {
    head: Part,
    body: Part,
}

struct Part {
    text: String,
    fits: bool,
}

/// The report of `-o markdown`.
pub fn markdown(outcome: &Outcome, view: View) -> String {
    let mut sections = sections(outcome, view);
    // Every name comes before any detail, and each in the order of the sections.
    let mut room = MAX_BYTES - FRAME_BYTES;
    let entries = sections.iter_mut().flat_map(|section| &mut section.entries);
    let named: Vec<_> = entries
        .filter_map(|entry| entry.head.take_from(&mut room).then_some(entry))
        .collect();
    for entry in named {
        entry.body.take_from(&mut room);
    }
    let summary = match summary(outcome) {
        _ if outcome.records.is_empty() => "the run failed".into(),
        summary => summary,
    };
    let body: String = sections.iter().map(Section::render).collect();
    format!("### tfsafe: {summary}\n{body}")
}

fn sections(outcome: &Outcome, view: View) -> Vec<Section> {
    let lines = |label: &str, texts: Vec<String>| -> Vec<Entry> {
        texts
            .iter()
            .map(|text| Entry::new(&format!("{label}: {}", printable(text)), &[]))
            .collect()
    };
    let mut facts = Vec::new();
    if let Some(target) = &outcome.target {
        facts.extend(lines("context", Vec::from_iter(target.context.clone())));
        facts.extend(lines("server", vec![target.server.clone()]));
    }
    for (name, value) in outcome.facts.iter().filter(|(name, _)| *name != "context") {
        facts.extend(lines(name, vec![value.clone()]));
    }
    let mut refusals = lines("error", errors(outcome, view));
    refusals.extend(lines("refused", foreseen_refusals(outcome, view)));

    let [
        mut deletions,
        mut recreations,
        mut creates,
        mut updates,
        mut others,
    ] = [(); 5].map(|()| Vec::new());
    for Block { record, head, body } in blocks(outcome, view) {
        let entries = match record.action {
            Action::Delete => &mut deletions,
            _ if record.is_removal() => &mut recreations,
            _ if record.loses_objects() => &mut deletions,
            Action::Create => &mut creates,
            Action::Update => &mut updates,
            _ => &mut others,
        };
        entries.push(Entry::new(&head, &body));
    }
    let section = |title, is_collapsed, entries| Section {
        title,
        is_collapsed,
        entries,
    };
    vec![
        section("", false, facts),
        section("Deletions", false, deletions),
        section("Recreations", false, recreations),
        section("Refusals and errors", false, refusals),
        section("Warnings", true, lines("warning", warnings(outcome, view))),
        section("Updates", true, updates),
        section("New objects", true, creates),
        section("Other objects", true, others),
    ]
}

impl Entry {
    fn new(head: &str, body: &[String]) -> Self {
        let part = |text: String| Part {
            text: plain(&text),
            fits: false,
        };
        Self {
            head: part(format!("{head}\n")),
            body: part(body.iter().map(|line| format!("{line}\n")).collect()),
        }
    }
}

impl Part {
    /// Takes this part's share of `room`, and returns whether there was enough.
    fn take_from(&mut self, room: &mut usize) -> bool {
        self.fits = self.text.len() <= *room;
        if self.fits {
            *room -= self.text.len();
        }
        self.fits
    }
}

impl Section {
    fn render(&self) -> String {
        if self.entries.is_empty() {
            return String::new();
        }
        let parts = self
            .entries
            .iter()
            .flat_map(|entry| [&entry.head, &entry.body]);
        let shown: String = parts
            .filter(|part| part.fits)
            .map(|part| part.text.as_str())
            .collect();
        let mut body = if shown.is_empty() {
            shown
        } else {
            format!("\n```diff\n{shown}```\n")
        };

        let count = |test: fn(&&Entry) -> bool| self.entries.iter().filter(test).count();
        let missing = count(|entry| !entry.head.fits);
        let bare = count(|entry| entry.head.fits && !entry.body.fits);
        if missing > 0 {
            body += &format!("\n**{missing} more are missing here**, for lack of room.\n");
        }
        if bare > 0 {
            body += &format!("\nThe details of {bare} are missing here, for lack of room.\n");
        }
        if missing + bare > 0 {
            body += "`-o text --full` shows everything.\n";
        }
        match (self.title, self.is_collapsed) {
            ("", _) => body,
            (title, false) => format!("\n#### {title}\n{body}"),
            (title, true) => format!("\n<details><summary>{title}</summary>\n{body}\n</details>\n"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::{Change, Mode, Record, Side, Subject, Target};

    fn report(records: Vec<Record>) -> String {
        let target = Some(Target {
            context: Some("```".into()),
            server: "https://a".into(),
        });
        markdown(
            &Outcome {
                target,
                records,
                ..Outcome::new(Mode::DryRun)
            },
            View::at("2026-01-01T00:00:00Z"),
        )
    }

    fn record(name: &str, action: Action) -> Record {
        Record::new(Subject::new("", "ConfigMap", Some("shop"), name), action)
    }

    fn update(name: &str, to: &str) -> Record {
        Record {
            changes: vec![Change::new(
                "data.key",
                Side::Shown("a".into()),
                Side::Shown(to.into()),
            )],
            ..record(name, Action::Update)
        }
    }

    #[test]
    fn deletions_come_before_the_collapsed_details_and_no_text_leaves_its_fence() {
        let records = vec![
            update("a", "```\n</details>"),
            record("b\n```", Action::Delete),
        ];
        insta::assert_snapshot!(report(records), @r"
        ### tfsafe: 1 to update, 1 to delete

        ```diff
        context: ```
        server: https://a
        ```

        #### Deletions

        ```diff
        - ConfigMap shop/b\n```
        ```

        <details><summary>Updates</summary>

        ```diff
        ~ ConfigMap shop/a
            data.key
              @ line 1
              - a
              + ```
              + </details>
        ```

        </details>
        ");
    }

    #[test]
    fn details_give_way_before_deletions_and_what_is_missing_is_counted() {
        for deletions in [0, 1_500, 5_000] {
            let updates =
                (0..500).map(|number| update(&format!("u{number}"), &format!("{number:é<150}")));
            let deleted =
                (0..deletions).map(|number| record(&format!("gone-{number:04}"), Action::Delete));
            let report = report(updates.chain(deleted).collect());
            let named = report.matches("- ConfigMap shop/gone-").count();
            assert!(report.len() <= MAX_BYTES && report.contains("missing here"));
            assert_eq!(named == deletions, deletions <= 1_500);
            assert!(
                named == deletions || report.contains(&format!("**{} more", deletions - named))
            );
        }
    }
}
