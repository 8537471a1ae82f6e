//! Sends a DELETE, held to the object that the guard has just judged.

use serde_json::Value;

use super::dependents::{Dependents, Inventory};
use super::guard::{Judgement, Purpose, Verdict, judge};
use crate::apply::context::Context;
use crate::change::Subject;
use crate::cluster::{Error, Object, Run};
use crate::normalize::facts::{CRD, NAMESPACE};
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

/// Looks up what would go with `live`, and judges its deletion.
pub async fn judge_now(
    context: Context<'_>,
    inventory: &Inventory<'_>,
    purpose: Purpose<'_>,
    subject: &Subject,
    live: &Value,
) -> Result<Judgement, Error> {
    let is_unguarded =
        matches!(purpose, Purpose::Named) && !matches!(subject.group_kind(), NAMESPACE | CRD);
    let dependents = if is_unguarded || metadata::is_being_deleted(live) {
        Dependents::default()
    } else {
        inventory.dependents(subject, live).await?
    };
    Ok(judge(purpose, subject, live, &dependents, context.options))
}

/// Deletes `live` if the guard allows that and `is_as_planned` holds, both for the
/// object as it is at that moment.
pub async fn delete_guarded(
    context: Context<'_>,
    inventory: &Inventory<'_>,
    purpose: Purpose<'_>,
    (subject, object): (&Subject, &Object<'_>),
    mut live: Value,
    is_as_planned: &(dyn Fn(&Value, &Judgement) -> bool + Sync),
) -> Result<Ending, Error> {
    let mut conflicts = 0;
    loop {
        let judgement = judge_now(context, inventory, purpose, subject, &live).await?;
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
        match object.get().await? {
            None => return Ok(Ending::Deleted(judgement)),
            Some(now) if metadata::uid(&now) != metadata::uid(&live) => {
                return Ok(Ending::Replaced);
            }
            Some(now)
                if conflicts > CONFLICTS_BEFORE_UID_ALONE && !metadata::is_being_deleted(&now) =>
            {
                return Err(conflict);
            }
            Some(now) => live = now,
        }
    }
}
