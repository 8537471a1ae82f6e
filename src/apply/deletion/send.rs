//! Sends a DELETE, held to the object that the guard has just judged.

use serde_json::Value;

use super::guard::{Judgement, Verdict, judge};
use super::removal::{Intent, Purpose, Removal};
use super::search::search;
use crate::apply::context::Context;
use crate::apply::ownership::was_written_since;
use crate::cluster::{Error, Object, Run};
use crate::normalize::metadata;

/// After this many 409s that changed no verdict, the UID alone is the precondition.
/// Otherwise an object that a controller writes all the time could never be deleted.
const CONFLICTS_BEFORE_UID_ALONE: usize = 3;

/// How an attempt to delete ended.
pub enum Ending {
    /// The deletion has begun.
    Deleted(Judgement),
    /// The object, as it is here, was not deleted.
    Stopped(Value, Judgement),
    /// Another object has taken the name.
    Replaced,
}

/// Looks up what would go with `removals`, and judges each.
pub async fn judge_now(
    context: Context<'_>,
    intent: Intent<'_>,
    removals: &[&Removal],
) -> Result<Vec<Judgement>, Error> {
    if removals.is_empty() {
        return Ok(Vec::new());
    }
    let graph = search(context, intent, removals).await?;
    Ok(judge(&graph, intent, removals, context.options))
}

/// Deletes `planned`, whose `removal` has just been given `judgement`, if that allows it and
/// `is_as_planned` holds. If the object has changed, both are asked again.
pub async fn delete_guarded(
    context: Context<'_>,
    intent: Intent<'_>,
    (object, planned): (&Object<'_>, &Value),
    (mut removal, mut judgement): (Removal, Judgement),
    is_as_planned: &(dyn Fn(&Value, &Judgement) -> bool + Sync),
) -> Result<Ending, Error> {
    let mut live = planned.clone();
    let mut conflicts = 0;
    loop {
        if metadata::is_being_deleted(&live) {
            return Ok(Ending::Deleted(judgement));
        }
        if judgement.verdict != Verdict::Delete || !is_as_planned(&live, &judgement) {
            return Ok(Ending::Stopped(live, judgement));
        }
        let version =
            (conflicts < CONFLICTS_BEFORE_UID_ALONE).then(|| metadata::resource_version(&live));
        let conflict = match object
            .delete(&live, version, context.options.cascade.into(), Run::Real)
            .await
        {
            Ok(()) => return Ok(Ending::Deleted(judgement)),
            Err(error) if error.is_conflict() => error,
            Err(error) => return Err(error),
        };
        conflicts += 1;
        live = match object.get().await? {
            None => return Ok(Ending::Deleted(judgement)),
            Some(now) if metadata::uid(&now) != metadata::uid(&live) => {
                return Ok(Ending::Replaced);
            }
            Some(now)
                if conflicts > CONFLICTS_BEFORE_UID_ALONE && !metadata::is_being_deleted(&now) =>
            {
                return Err(conflict);
            }
            Some(now) => now,
        };
        let mut now = Removal::of(
            removal.purpose,
            removal.object.subject.clone(),
            &live,
            intent.membership,
        );
        // The caller knows the replacement, and holds the object's spec to its plan.
        if removal.purpose == Purpose::Recreate {
            now.claims = removal.claims.clone();
        }
        if now != removal {
            removal = now;
            judgement = judge_now(context, intent, &[&removal])
                .await?
                .pop()
                .unwrap_or(judgement);
        }
        let mut managers = intent.membership.scope.managers.iter();
        if removal.purpose == Purpose::Orphan
            && judgement.verdict == Verdict::Delete
            && managers.any(|manager| was_written_since(planned, &live, manager))
        {
            judgement = Judgement::plain(Verdict::Spare("a later run has written it".into()));
        }
    }
}
