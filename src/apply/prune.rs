//! Plans what `--prune` removes.

use std::collections::HashSet;

use super::Context;
use super::applyset::{ApplySet, leavers};
use super::removal::{self, Removal};
use super::resolve::Desired;
use crate::change::{Action, Mode, Subject};
use crate::cluster::Error;
use crate::normalize::facts::holds_data;

/// The members of `set` and of its `former` selves that are not among `objects`.
pub async fn plan(
    context: Context<'_>,
    set: Option<&ApplySet>,
    former: &[ApplySet],
    objects: &[Desired],
) -> Result<Vec<Removal>, Error> {
    let Some(set) = set.filter(|_| context.options.prune) else { return Ok(Vec::new()) };
    let stay: HashSet<&Subject> =
        objects.iter().map(|desired| &desired.subject).chain([&set.subject]).collect();
    let mut found = leavers(context, set, &stay).await?;
    for former in former {
        for (removal, live) in leavers(context, former, &stay).await? {
            // Nothing can stay in a set whose record goes.
            found.push((Removal { is_released: removal.record.action == Action::Keep, ..removal }, live));
        }
    }
    let mut removals = Vec::new();
    for (mut removal, live) in found {
        let record = &mut removal.record;
        if !live["metadata"]["deletionTimestamp"].is_null() {
            // No write would hasten it, so it is drift only to whoever waits.
            if !context.options.wait {
                continue;
            }
        } else if record.action == Action::Delete
            && holds_data(&record.subject)
            && !context.options.allow_data_loss
        {
            record.refusal =
                Some("pruning it would delete all that it holds; --allow-data-loss allows that".into());
        }
        removals.push(removal);
    }
    if context.mode == Mode::DryRun {
        removal::preview(context, &mut removals).await;
    }
    Ok(removals)
}
