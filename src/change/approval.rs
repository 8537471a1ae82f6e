//! Whether an approved plan covers a new one. The prompt and `--expect` both end here.

use std::collections::{HashMap, HashSet};

use super::action::Action;
use super::field::{Change, Side};
use super::record::Record;
use super::refusal::{Refusal, Unapproved};
use super::subject::Subject;
use super::takes_along::TakesAlong;

/// What a run has been allowed to do.
#[derive(Debug)]
pub enum Approval {
    /// Nobody reviews the plan, so the flags are the consent.
    Flags,
    /// The flags are the consent, but for a deletion of any other than these. A person
    /// would have been asked about one, or it was not counted against a limit.
    Deletions(HashSet<Subject>),
    /// Somebody approved these records.
    Plan(HashMap<Subject, Record>),
    /// The same, but the records hold digests in place of values.
    Digests(HashMap<Subject, Record>),
}

impl Approval {
    /// Approves a plan as it was shown.
    pub fn of(records: impl IntoIterator<Item = Record>) -> Self {
        Self::Plan(by_subject(records))
    }

    /// Approves a plan whose records were `digested`.
    pub fn of_digests(records: Vec<Record>) -> Self {
        Self::Digests(by_subject(records))
    }

    /// Refuses `new` unless the approval covers it.
    pub fn check(&self, new: &Record) -> Result<(), Refusal> {
        let uncovered = self.uncovered(new);
        if uncovered.is_empty() {
            Ok(())
        } else {
            Err(Refusal::NotApproved(uncovered))
        }
    }

    /// What `new` would do beyond this approval.
    pub fn uncovered(&self, new: &Record) -> Vec<Unapproved> {
        match self {
            Self::Deletions(allowed) if new.loses_objects() && !allowed.contains(&new.subject) => {
                uncovered(None, new)
            }
            Self::Flags | Self::Deletions(_) => Vec::new(),
            Self::Plan(records) => uncovered(records.get(&new.subject), new),
            Self::Digests(records) => uncovered(records.get(&new.subject), &new.digested()),
        }
    }
}

fn by_subject(records: impl IntoIterator<Item = Record>) -> HashMap<Subject, Record> {
    records
        .into_iter()
        .map(|record| (record.subject.clone(), record))
        .collect()
}

/// What `new` would do that `approved` did not show. Doing less is always covered.
fn uncovered(approved: Option<&Record>, new: &Record) -> Vec<Unapproved> {
    // What could not be previewed may turn out to write, whatever its action is so far.
    if !new.writes() && new.is_previewed {
        return Vec::new();
    }
    let Some(approved) = approved.filter(|approved| covers_action(approved, new)) else {
        return vec![Unapproved::Action {
            approved: approved.map(|record| record.action),
            now: new.action,
        }];
    };
    let mut found = Vec::new();
    let changes_a_value = new.action.deletes() || !new.changes.is_empty();
    if changes_a_value && approved.uid.is_some() && approved.uid != new.uid {
        found.push(Unapproved::Replaced);
    }
    if approved.is_approved_by_content() || !new.is_previewed {
        found.extend(other_content(approved, new));
    }
    if new.action != Action::Keep {
        // Two paths are the same if they differ only in a secret that is hidden.
        let mut shown: HashMap<&str, Vec<&Change>> = HashMap::new();
        for change in &approved.changes {
            shown.entry(&change.path).or_default().push(change);
        }
        let is_new = |change: &&Change| match shown.get(change.path.as_str()) {
            Some(shown) => !shown
                .iter()
                .any(|shown| covers_change(Some(shown), change, approved)),
            None => !covers_change(None, change, approved),
        };
        found.extend(
            new.changes
                .iter()
                .filter(is_new)
                .map(|change| Unapproved::Change(change.path.clone())),
        );
    }
    let lost = TakesAlong::unapproved(approved.takes_along.as_ref(), new.takes_along.as_ref());
    found.extend(lost.into_iter().cloned().map(Unapproved::TakesAlong));
    if new.action.deletes() && approved.orphans_dependents && !new.orphans_dependents {
        found.push(Unapproved::Cascades);
    }
    found
}

fn covers_action(approved: &Record, new: &Record) -> bool {
    let changes_only_ownership =
        new.action == Action::Own || (new.action == Action::Update && new.changes.is_empty());
    // Kubernetes makes this account itself, as soon as its namespace is there.
    let comes_with_its_namespace =
        new.subject.kind == "ServiceAccount" && new.subject.name == "default";
    let may_turn_into_update =
        !approved.is_previewed && (approved.action != Action::Create || comes_with_its_namespace);
    match new.action {
        _ if changes_only_ownership => true,
        // Leaving the set is less than being deleted.
        Action::Keep => {
            approved.action == Action::Delete
                || (approved.action == Action::Keep && approved.writes())
        }
        action if action == approved.action => true,
        Action::Create => approved.is_approved_by_content(),
        Action::Update | Action::Unknown => may_turn_into_update,
        _ => false,
    }
}

fn other_content(approved: &Record, new: &Record) -> Vec<Unapproved> {
    match (&approved.content, &new.content) {
        (Some(approved), Some(new)) => approved
            .differences(new)
            .into_iter()
            .map(Unapproved::Content)
            .collect(),
        // The server previewed it then and cannot yet now, so the executor compares it
        // once it can.
        (None, Some(_)) if !approved.is_approved_by_content() => Vec::new(),
        (None, Some(_)) => vec![Unapproved::Content(String::new())],
        (_, None) => Vec::new(),
    }
}

/// `shown` is the approved change at the same path. Where the approved plan was not
/// previewed, the content has fixed every new value, so only a value that would be lost
/// unseen is not covered.
fn covers_change(shown: Option<&Change>, new: &Change, approved: &Record) -> bool {
    // The object could not even be read, since its CRD did not serve this version yet.
    let was_unread = approved.action == Action::Unknown && approved.uid.is_none();
    match shown {
        Some(shown) if is_wholly_hidden(shown) => is_wholly_hidden(new),
        Some(shown) => {
            (shown.from == new.from || shown.from == Side::Hidden)
                && (shown.to == new.to || !approved.is_previewed)
        }
        None if approved.is_previewed => false,
        None => new.from == Side::Absent || new.is_dropped || (was_unread && new.author.is_none()),
    }
}

/// A change may hide only its old value, and is then still bound to its new one.
fn is_wholly_hidden(change: &Change) -> bool {
    change.is_hidden() && !matches!(change.to, Side::Shown(_))
}

#[cfg(test)]
mod tests;
