//! Guards the writes that make objects go: a recreation, fewer replicas of a StatefulSet that
//! then deletes their claims, and an object that names an owner or an account that is gone.

use std::collections::{HashMap, HashSet};

use k8s_openapi::api::core::v1::ServiceAccount;

use super::planned::{Operation, PlannedChange};
use crate::apply::context::Context;
use crate::apply::deletion::{
    Candidate, Deletion, Found, Intent, Judgement, Owner, Purpose, Verdict,
};
use crate::apply::desired::Desired;
use crate::apply::options::Cascade;
use crate::change::{Action, Record, Refusal, Subject};
use crate::cluster::{Error, Resource};
use crate::normalize::facts::SECRET;
use crate::normalize::metadata;

/// Judges `changes`, and plans the deletion of `candidates`, as the parts of one run.
pub async fn guard(
    context: Context<'_>,
    intent: Intent<'_>,
    objects: &[Desired],
    changes: &mut [PlannedChange],
    candidates: Vec<Candidate>,
) -> Result<Vec<Deletion>, Error> {
    let removals = Vec::from_iter(
        changes
            .iter()
            .filter_map(|planned| planned.removal.as_deref()),
    );
    let (deletions, judgements) = Deletion::plan(context, intent, candidates, &removals).await?;
    let removing = changes
        .iter_mut()
        .filter(|planned| planned.removal.is_some());
    for (planned, judgement) in removing.zip(judgements) {
        abide_by(planned, judgement, context.options.cascade);
    }
    let records = changes
        .iter()
        .map(|planned| &planned.record)
        .chain(deletions.iter().map(|deletion| &deletion.record));
    let going = &records
        .flat_map(uids_lost_by)
        .chain(intent.deleted.values().cloned())
        .collect();
    let tokens = objects
        .iter()
        .zip(&mut *changes)
        .filter(|(desired, planned)| {
            desired.subject.group_kind() == SECRET && planned.operation != Operation::None
        });
    context
        .concurrently(tokens, |(desired, planned)| async move {
            if lacks_its_account(context, intent, desired).await {
                planned.refuse(Refusal::NoAccount);
            }
        })
        .await;
    let with_new_owners = objects
        .iter()
        .zip(changes)
        .filter_map(|(desired, planned)| Some((desired, new_owners(desired, planned)?, planned)));
    let checks = context.concurrently(with_new_owners, |(desired, owners, planned)| async move {
        match has_a_live_owner(context, &desired.subject, &owners, going).await {
            Ok(true) => {}
            Ok(false) => planned.refuse(Refusal::NoLiveOwner(
                owners
                    .iter()
                    .map(|owner| format!("{} {}", owner.kind, owner.name))
                    .collect(),
            )),
            // A new object has nothing to lose.
            Err(error) if planned.record.action == Action::Create => planned
                .record
                .warn([format!("cannot tell whether its owners exist: {error}")]),
            Err(error) => planned.refuse(Refusal::Unreadable(format!(
                "cannot tell whether its new owners exist, and without one Kubernetes would \
                 delete it: {error}"
            ))),
        }
    });
    checks.await;
    Ok(deletions)
}

fn abide_by(planned: &mut PlannedChange, judgement: Judgement, cascade: Cascade) {
    let is_recreation = planned
        .removal
        .as_ref()
        .is_some_and(|removal| removal.purpose == Purpose::Recreate);
    let record = &mut planned.record;
    record.takes_along = judgement.takes_along;
    record.orphans_dependents = is_recreation && cascade == Cascade::Orphan;
    record.warn(judgement.warnings);
    match (judgement.verdict, &mut record.refusal) {
        (
            Verdict::Refuse(Refusal::DataLoss { .. }),
            Some(Refusal::Immutable { loses_data, .. }),
        ) => *loses_data = true,
        (Verdict::Refuse(refusal), _) => planned.refuse(refusal),
        _ => {}
    }
}

/// The owners that the object has after the write, if the write gives it others and some.
fn new_owners(desired: &Desired, planned: &PlannedChange) -> Option<Vec<Owner>> {
    let is_created = matches!(planned.record.action, Action::Create | Action::Recreate)
        && planned.operation != Operation::None;
    let owners = if is_created && desired.value.may_contain("ownerReferences") {
        Owner::all_of(&desired.value.unpacked())
    } else {
        planned.new_owners.clone()
    };
    (!owners.is_empty()).then_some(owners)
}

fn uids_lost_by(record: &Record) -> Vec<String> {
    let others = record
        .takes_along
        .iter()
        .flat_map(|contents| contents.objects())
        .map(|lost| lost.uid.clone());
    others
        .chain(record.uid.clone().filter(|_| record.action.deletes()))
        .collect()
}

/// Whether `secret` holds the token of an account that is known to be neither live nor declared.
async fn lacks_its_account(context: Context<'_>, intent: Intent<'_>, secret: &Desired) -> bool {
    let manifest = secret.value.unpacked();
    let is_token = manifest["type"] == "kubernetes.io/service-account-token";
    let found = Found::of(secret.subject.clone(), &manifest, intent.membership);
    // Kubernetes makes the default account with its namespace.
    let Some(account) = found
        .goes_with
        .filter(|account| is_token && account.name != "default")
    else {
        return false;
    };
    if intent
        .applied
        .iter()
        .any(|desired| desired.subject == account)
    {
        return false;
    }
    let object = context.cluster.object(
        &Resource::of::<ServiceAccount>(),
        account.namespace.as_deref(),
        &account.name,
    );
    matches!(object.get().await, Ok(None))
}

async fn has_a_live_owner(
    context: Context<'_>,
    subject: &Subject,
    owners: &[Owner],
    going: &HashSet<String>,
) -> Result<bool, Error> {
    for owner in owners.iter().filter(|owner| !going.contains(&owner.uid)) {
        let Some(resource) = context.cluster.find_kind(&owner.group, &owner.kind).await? else {
            continue;
        };
        // The garbage collector cannot look for such an owner, and leaves the object alone.
        if resource.is_namespaced && subject.namespace.is_none() {
            return Ok(true);
        }
        let live = context
            .cluster
            .object(&resource, subject.namespace.as_deref(), &owner.name)
            .get()
            .await?;
        if live.is_some_and(|live| {
            metadata::uid(&live) == owner.uid && !metadata::is_being_deleted(&live)
        }) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Says of each declared object that another step takes along which step that is.
pub fn mark_taken_along(changes: &mut [PlannedChange], deletions: &[Deletion]) {
    let records = changes
        .iter()
        .map(|planned| &planned.record)
        .chain(deletions.iter().map(|deletion| &deletion.record));
    let lost_by = |record: &Record| {
        let lost = record
            .takes_along
            .iter()
            .flat_map(|contents| contents.objects());
        Vec::from_iter(lost.map(|lost| (lost.subject.clone(), record.subject.clone())))
    };
    let mut causes: HashMap<Subject, Subject> = records.flat_map(lost_by).collect();
    for planned in changes {
        planned.record.goes_with = causes.remove(&planned.record.subject);
    }
}
