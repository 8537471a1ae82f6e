//! Keeps a set's parent true, so that it leads to every member whenever a run stops and
//! whatever runs beside it.
//!
//! A run that adds members records their kinds before, and reads the parent again
//! after. A run that forgets a kind looks for members before, and again after. So of
//! two runs that overlap, one sees the other's write.

use crate::apply::applyset::{Membership, Parent, Runs, Scope};
use crate::apply::context::Context;
use crate::apply::deletion::{Deleter, Deletion, Intent};
use crate::apply::desired::Desired;
use crate::apply::plan::{PlannedChange, SetPlan};
use crate::change::{Action, Code, Error, Record, Results};
use crate::cluster::{self, Run};
use crate::normalize::metadata;

/// Records where the declared objects are, before any of them is written.
pub async fn record_scope(context: Context<'_>, set: &SetPlan, results: &mut Results) -> bool {
    let Some(record) = &set.parent_record else {
        return true;
    };
    let unrefused = Record {
        refusal: None,
        ..record.clone()
    };
    let written = set
        .parent
        .clone()
        .extend_scope(context.cluster, &set.scope, None, Run::Real)
        .await;
    let has_succeeded = written.is_ok();
    results.insert(match written {
        Ok(()) => Record {
            done: true,
            ..unrefused
        },
        Err(error) => unrefused.with_error(error),
    });
    has_succeeded
}

/// Takes the kept members out of the set, once the parent says which kinds to search
/// for them later.
pub async fn release(
    deleter: Deleter<'_>,
    set: &SetPlan,
    deletions: &[Deletion],
    results: &mut Results,
) -> Result<bool, Error> {
    let releases = Deleter::releases(deletions, results);
    if releases.is_empty() {
        return Ok(true);
    }
    let released_kinds = releases
        .iter()
        .map(|(_, record)| Scope::kind_of(&record.subject))
        .collect();
    extend(
        deleter.context,
        set,
        &Scope {
            released_kinds,
            ..Scope::default()
        },
        None,
    )
    .await?;
    Ok(deleter.release(releases, results).await)
}

/// Which objects the parent is to record as created once. One whose write or wait has
/// failed is not added, so that the next run creates it again if it is gone by then.
pub fn runs_after<'a>(
    mut runs: Runs,
    items: impl Iterator<Item = (&'a Desired, &'a PlannedChange)>,
    results: &Results,
    is_whole_set: bool,
) -> Runs {
    let mut declared = Runs::new();
    for (desired, planned) in
        items.filter(|(desired, _)| desired.runs_once.is_some() || desired.removes_itself())
    {
        let key = desired.subject.to_string();
        let record = results.get(&desired.subject).unwrap_or(&planned.record);
        let is_as_declared =
            !record.is_blocked() && (record.done || record.action == Action::InSync);
        let version = match &desired.runs_once {
            Some(version) if is_as_declared => Some(version.clone()),
            _ => runs.get(&key).cloned(),
        };
        declared.extend(version.map(|version| (key, version)));
    }
    if is_whole_set {
        return declared;
    }
    runs.extend(declared);
    runs
}

/// Has the parent record `runs`, unless it did so at the time of the plan.
pub async fn record_runs(context: Context<'_>, set: &SetPlan, runs: &Runs) -> Result<(), Error> {
    let recorded = set.parent.runs();
    if *runs == recorded {
        return Ok(());
    }
    let mut parent = confirm(context, set, None).await?;
    let written = parent.record_runs(context.cluster, &recorded, runs).await;
    written.map_err(|error| set.parent.error(error))
}

/// Sees that the parent still records the declared objects, and stores `token`.
pub async fn confirm(
    context: Context<'_>,
    set: &SetPlan,
    token: Option<&str>,
) -> Result<Parent, Error> {
    extend(context, set, &set.scope, token).await
}

async fn extend(
    context: Context<'_>,
    set: &SetPlan,
    scope: &Scope,
    token: Option<&str>,
) -> Result<Parent, Error> {
    let mut parent = set.parent.read(context.cluster).await?;
    if parent.has_another_owner() {
        let cause = "another resource or module has taken the set meanwhile; plan again";
        return Err(parent.error(Error::new(Code::Contended, cause)));
    }
    parent
        .extend_scope(context.cluster, scope, token, Run::Real)
        .await
        .map_err(|error| set.parent.error(error))?;
    Ok(parent)
}

/// Forgets the kinds, namespaces and managers that no member has any more.
pub async fn narrow(
    context: Context<'_>,
    set: &SetPlan,
    mut parent: Parent,
    intent: Intent<'_>,
) -> Result<(), cluster::Error> {
    let recorded = parent.scope();
    let declared = Scope {
        released_kinds: recorded.released_kinds.clone(),
        ..set.scope.clone()
    };
    if declared == recorded {
        return Ok(());
    }
    let membership = Membership {
        declared_uids: intent.membership.declared_uids.clone(),
        // Objects that the run left out count as orphans here, so that the parent keeps
        // their kinds.
        declared: intent
            .applied
            .iter()
            .map(|desired| desired.subject.clone())
            .collect(),
        ..Membership::of(
            context,
            std::slice::from_ref(&parent),
            &intent.membership.resources,
        )
        .await?
    };
    let needed = declared.union(&scope_of_orphans(context, set, &membership).await?);
    if needed != recorded {
        parent.narrow_scope(context.cluster, &needed).await?;
        let latecomers = scope_of_orphans(context, set, &membership).await?;
        parent
            .extend_scope(context.cluster, &latecomers, None, Run::Real)
            .await?;
    }
    Ok(())
}

/// What the parent must record for the members that are spared, or that another run has
/// added.
async fn scope_of_orphans(
    context: Context<'_>,
    set: &SetPlan,
    membership: &Membership,
) -> Result<Scope, cluster::Error> {
    let mut orphans = membership.orphans(context).await?;
    orphans.retain(|orphan| {
        !metadata::is_being_deleted(&orphan.live)
            && !membership
                .declared_uids
                .contains(metadata::uid(&orphan.live))
    });
    let subjects: Vec<_> = orphans
        .iter()
        .map(|orphan| orphan.resource.subject(&orphan.live))
        .collect();
    let mut scope = set.parent.scope_of(&subjects);
    if !orphans.is_empty() {
        scope.managers = membership.scope.managers.clone();
    }
    Ok(scope)
}
