//! The shape of one update: what is sent, and what is removed beside it. Dry runs
//! refine it.

use serde_json::Value;

use super::local_diff::LocalDiff;
use crate::apply::ownership::OwnershipState;
use crate::cluster::Precondition;
use crate::normalize::{Path, merge, remove_all};

/// How an update is to be made.
#[derive(Clone, Debug, Default)]
pub struct Write {
    /// Whether apply cannot reach the target, so that it is built here and sent as a
    /// JSON patch.
    pub is_patch: bool,
    /// Whether the entries of `managedFields` must first move to the manifest's API
    /// version.
    pub migrates_entries: bool,
    /// Undeclared fields that make the manifest invalid.
    pub clashing: Vec<Path>,
    /// Undeclared fields from which the server would copy a stale value back.
    pub aliases: Vec<Path>,
    /// Declared values that admission replaced at creation, and that are sent as they
    /// are live.
    pub pinned: Vec<Path>,
    /// Fields that we gave up and that admission would set alike, so they stay with no
    /// owner.
    pub spared: Vec<Path>,
}

impl Write {
    /// The first thing to try: a plain apply, unless that is known not to be enough.
    pub fn new(local: &LocalDiff<'_>, precondition: Precondition) -> Self {
        let apply_prunes = matches!(
            local.owners.state,
            OwnershipState::Settled | OwnershipState::OtherVersion
        );
        // An apply with no `resourceVersion` is not forced, so it cannot take a field
        // from another manager.
        let needs_force = || {
            local.owners.shares(&local.gained.leaves())
                || local
                    .differences
                    .iter()
                    .any(|difference| local.owners.author(&difference.unit).is_some())
        };
        let is_patch = local.unwanted().next().is_some()
            || (!apply_prunes && !local.given_up.is_empty())
            || (precondition == Precondition::AllButStatus && needs_force());
        Self {
            is_patch,
            ..Self::default()
        }
    }

    /// What to apply.
    pub fn body(&self, local: &LocalDiff<'_>) -> Value {
        let mut body = local.declared.clone().into_owned();
        for unit in &self.pinned {
            unit.set(&mut body, unit.get(local.live).cloned());
        }
        body
    }

    /// The live object, less what must go, merged with the manifest.
    pub fn target(&self, local: &LocalDiff<'_>) -> Value {
        let mut target = local.live.clone();
        let dropped = local.dropped();
        let gone = dropped.iter().filter(|path| !self.spared.contains(path));
        remove_all(gone.chain(self.removals(local)), &mut target);
        merge(&mut target, &self.body(local), local.schema());
        target
    }

    /// What must go although it was never ours.
    pub fn removals<'a>(&'a self, local: &'a LocalDiff<'_>) -> impl Iterator<Item = &'a Path> {
        local.unwanted().chain(&self.clashing).chain(&self.aliases)
    }
}
