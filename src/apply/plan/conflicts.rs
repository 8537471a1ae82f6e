//! Conflicts are ours to judge: a conflict is a real change to a field that another manager owns. The server's
//! own list would also hold values that are only spelled differently.

use std::collections::BTreeSet;

use super::Situation;
use crate::change::{Action, Change, Record};
use crate::normalize::{Difference, Nature, facts};

/// How many conflicting fields a refusal names; the diff above it has them all.
const NAMED_CONFLICTS: usize = 5;

impl Situation<'_> {
    /// Puts `changes` into `record`, with their authors, and refuses them if they undo another manager's work.
    pub fn describe(
        &self,
        record: &mut Record,
        changes: Vec<Difference>,
        is_clashing: impl Fn(&Difference) -> bool,
    ) {
        let mut conflicts = BTreeSet::new();
        for difference in changes {
            let author = self.owners.author(&difference.unit).filter(|_| difference.nature != Nature::Order);
            let declared = self.differences.iter().filter(|it| it.nature != Nature::Order).map(|it| &it.unit);
            let is_contested =
                declared.chain(&self.contradictions).any(|path| path.overlaps(&difference.path))
                    || is_clashing(&difference);
            let is_reverted = self.options.revert_edits
                && self.hand_additions.iter().any(|it| difference.path.is_within(&it.path));
            if let Some(author) = author.as_ref().filter(|_| is_contested && !is_reverted) {
                conflicts.insert((difference.unit.to_string(), author.manager.clone()));
            }
            let is_secret = facts::is_secret(&self.desired.subject, &difference.path);
            record.changes.push(Change { author, ..difference.into_change(is_secret) });
        }
        if record.action == Action::Update {
            record.refusal = self.conflict_refusal(&Vec::from_iter(conflicts));
        }
    }

    /// `conflicts` are (field, manager).
    pub fn conflict_refusal(&self, conflicts: &[(String, String)]) -> Option<String> {
        let mut named: Vec<_> = conflicts
            .iter()
            .take(NAMED_CONFLICTS)
            .map(|(path, manager)| format!("{manager} owns {path}"))
            .collect();
        named.extend(
            (conflicts.len() > NAMED_CONFLICTS)
                .then(|| format!("and {} more", conflicts.len() - NAMED_CONFLICTS)),
        );
        let is_refused = !conflicts.is_empty() && !self.options.force_conflicts;
        is_refused.then(|| {
            format!(
                "conflict: {}; --force-conflicts overwrites, --ignore PATH leaves a field alone",
                named.join(", ")
            )
        })
    }
}
