//! The body of a report for people: a block of lines for each object, or for each group of
//! objects that share changes.

use anstyle::Style;

use super::diff;
use super::escape::printable;
use super::shared::{Group, Shared};
use super::style::{ADDED, CHANGED, FAINT, REMOVED, View};
use super::summary::{is_marked_unconfirmed, state};
use crate::change::{Action, Change, Mode, Outcome, Record, TakesAlong};

/// How many objects are named for a label or an annotation that they share.
const NAMED: usize = 3;

/// How many of the objects that go with another are named.
const LOST_NAMED: usize = 20;

/// What is shown of one object, or of one group.
pub struct Block<'r> {
    /// The object's record, or the first of the group's.
    pub record: &'r Record,
    /// The line that says what it is about.
    pub head: String,
    /// The lines beneath it, which are indented.
    pub body: Vec<String>,
}

/// The blocks of all that is worth a mention, with the groups last.
pub fn blocks(outcome: &Outcome, view: View) -> Vec<Block<'_>> {
    let Outcome { mode, records, .. } = outcome;
    let shared = if view.is_full {
        Shared::default()
    } else {
        Shared::find(records, *mode)
    };
    let objects = records.iter().enumerate().filter_map(|(position, record)| {
        of_object(record, &shared.own_changes(position, record), *mode, view)
    });
    let groups = shared
        .groups
        .iter()
        .filter_map(|group| of_group(group, *mode, view));
    objects.chain(groups).collect()
}

/// Whether a refusal is only a forecast of what a write would meet, and no reason for
/// this run to fail.
pub fn is_foreseen(record: &Record, mode: Mode) -> bool {
    mode == Mode::Verify && record.action != Action::Unknown
}

fn of_object<'r>(
    record: &'r Record,
    changes: &[&Change],
    mode: Mode,
    view: View,
) -> Option<Block<'r>> {
    let notes = notes(record, mode, view);
    let is_told_by_its_groups = changes.is_empty() && !record.changes.is_empty();
    let is_settled = record.action == Action::InSync && !record.is_blocked();
    if notes.is_empty() && (is_settled || is_told_by_its_groups) {
        return None;
    }
    let (sign, style) = sign(record);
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
    if is_marked_unconfirmed(record, mode) {
        head.push("unconfirmed".into());
    }
    let mut body: Vec<_> = changes
        .iter()
        .flat_map(|change| diff::lines(change, view))
        .collect();
    if let (Some(content), Action::Create, true) = (&record.content, record.action, view.is_full) {
        body.extend(diff::content(content, view));
    }
    body.extend(
        notes
            .iter()
            .map(|note| format!("{FAINT}note:{FAINT:#} {}", printable(note))),
    );
    Some(Block::new(record, head, body))
}

fn of_group<'r>(group: &Group<'r>, mode: Mode, view: View) -> Option<Block<'r>> {
    let record = group.records.first()?;
    let mut head = vec![format!(
        "{CHANGED}~ {} objects{CHANGED:#}",
        group.records.len()
    )];
    if mode == Mode::Write {
        head.push(state(record, mode).into());
    }
    let unconfirmed = group
        .records
        .iter()
        .filter(|record| is_marked_unconfirmed(record, mode))
        .count();
    if unconfirmed > 0 {
        head.push(format!("{unconfirmed} unconfirmed"));
    }
    // It matters little which objects get a label, but much which get anything else.
    let is_metadata = |change: &&Change| {
        ["metadata.labels", "metadata.annotations"]
            .iter()
            .any(|map| change.path.starts_with(map))
    };
    let named = if group.changes.iter().all(is_metadata) {
        NAMED
    } else {
        usize::MAX
    };
    let names = group
        .records
        .iter()
        .map(|record| printable(&record.subject));
    let mut body = Vec::new();
    for change in &group.changes {
        let mut change = Change::clone(change);
        if let Some(author) = &mut change.author {
            author.time = None;
        }
        body.extend(diff::lines(&change, view));
    }
    body.push(format!(
        "{FAINT}in:{FAINT:#} {}",
        view.some_of(names.collect(), named)
    ));
    Some(Block::new(record, head, body))
}

impl<'r> Block<'r> {
    fn new(record: &'r Record, head: Vec<String>, body: Vec<String>) -> Self {
        Self {
            record,
            head: head.join("   "),
            body: body.iter().map(|line| format!("    {line}")).collect(),
        }
    }
}

fn sign(record: &Record) -> (char, Style) {
    match record.action {
        _ if record.error.is_some() => ('!', REMOVED),
        Action::Create => ('+', ADDED),
        Action::Update => ('~', CHANGED),
        Action::Recreate => ('±', REMOVED),
        Action::Delete => ('-', REMOVED),
        Action::Unknown => ('?', CHANGED),
        Action::Own | Action::Keep | Action::Gone | Action::Skip | Action::InSync => {
            ('=', Style::new())
        }
    }
}

fn notes(record: &Record, mode: Mode, view: View) -> Vec<String> {
    let mut notes = record.notes.clone();
    if record.action == Action::Own {
        notes.push("no value changes, only who owns the declared fields".into());
    }
    notes.extend(
        record
            .takes_along
            .as_ref()
            .map(|contents| takes_along(contents, view)),
    );
    if record.orphans_dependents {
        notes.push("the objects that it owns stay".into());
    }
    notes.extend(
        record
            .goes_with
            .as_ref()
            .map(|holder| format!("it goes with {holder}, and is put back")),
    );
    if is_foreseen(record, mode) && !record.lacks_rights() {
        notes.extend(
            view.refusal(record)
                .map(|refusal| format!("a write would be refused: {refusal}")),
        );
    }
    notes
}

/// For example, `with 1 PersistentVolumeClaim, 12 others, among them PersistentVolumeClaim shop/data`.
pub fn takes_along(contents: &TakesAlong, view: View) -> String {
    let names = Vec::from_iter(
        contents
            .objects()
            .iter()
            .map(|lost| lost.subject.to_string()),
    );
    let numbers = numbers(contents);
    match names.len() {
        0 => numbers,
        count if count == contents.count + contents.others => {
            format!("{numbers}: {}", view.some_of(names, LOST_NAMED))
        }
        _ => format!("{numbers}, among them {}", view.some_of(names, LOST_NAMED)),
    }
}

fn numbers(
    TakesAlong {
        kind,
        count,
        others,
        ..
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
