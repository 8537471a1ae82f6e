//! Reads the declared objects in bulk, and settles each as its reply comes in if no dry
//! run is needed.

use std::collections::{BTreeMap, HashMap};

use super::decide::decide;
use super::evidence::Evidence;
use super::local_diff::LocalDiff;
use super::object::failed;
use super::planned::PlannedChange;
use crate::apply::context::Context;
use crate::apply::desired::Desired;
use crate::change::Action;
use crate::cluster::{Batch, Error, Resource, Stored};
use crate::normalize::facts::SECRET;
use crate::normalize::metadata;
use crate::parallel;

/// What reading an object came to.
pub enum Reading {
    Settled(Box<PlannedChange>),
    /// The server must be asked. The object stays unparsed until then, since there may
    /// be tens of thousands.
    NeedsDryRun(Option<Stored>),
}

impl Reading {
    /// Whether a report has nothing to say about the object but that it is in sync.
    pub fn is_silent(&self) -> bool {
        match self {
            Self::Settled(planned) => {
                planned.record.action == Action::InSync && planned.record.notes.is_empty()
            }
            Self::NeedsDryRun(_) => false,
        }
    }
}

/// One reading for each of `objects`, in order.
pub async fn read(context: Context<'_>, objects: &[Desired]) -> Vec<Reading> {
    let settle_or_fail = |desired: &Desired, stored: Result<Option<Stored>, Error>| {
        if stored.is_err() && desired.subject.group_kind() == SECRET {
            context.cluster.secrets.write().miss(&desired.subject);
        }
        settle(context, desired, stored)
            .unwrap_or_else(|error| Reading::Settled(Box::new(failed(desired, error))))
    };
    let is_served = |desired: &Desired| desired.kind.is_served;
    let readings = read_each(context, objects, is_served, &settle_or_fail).await;
    context.cluster.forget_reads_ahead();
    readings
}

/// Compares one object with its manifest, and decides if that is enough.
fn settle(
    context: Context<'_>,
    desired: &Desired,
    stored: Result<Option<Stored>, Error>,
) -> Result<Reading, Error> {
    let Some(stored) = stored? else {
        return Ok(Reading::NeedsDryRun(None));
    };
    let live = stored.parse(&desired.kind.resource)?;
    let desired = &desired.unpacked();
    let local = LocalDiff::new(context.options, desired, &live);
    let needs_dry_run = local.needs_dry_run();
    // An object that is in sync may still hold secrets that its manifest does not.
    let has_other_values = !local.ignored.is_empty()
        || (desired.subject.group_kind() == SECRET && live["data"] != desired.value["data"]);
    if needs_dry_run || has_other_values {
        context.cluster.secrets.write().learn(&live);
    }
    if needs_dry_run {
        return Ok(Reading::NeedsDryRun(Some(stored.detach())));
    }
    context.progress.advance();
    Ok(Reading::Settled(Box::new(decide(
        &local,
        Evidence::NotNeeded,
    ))))
}

/// For each of `objects`, whether it is gone or going.
pub async fn find_missing(context: Context<'_>, objects: &[Desired]) -> Vec<Result<bool, Error>> {
    let is_missing = |desired: &Desired, stored: Result<Option<Stored>, Error>| match stored? {
        Some(stored) => Ok(metadata::is_being_deleted(
            &stored.parse(&desired.kind.resource)?,
        )),
        None => Ok(true),
    };
    read_each(context, objects, |_| true, &is_missing).await
}

/// The objects of one kind and namespace by name, each with its position in the input.
type ByName<'d> = HashMap<&'d str, (usize, &'d Desired)>;
/// Makes something of an object's live state, or of the failure to read it.
type Examiner<'e, T> = dyn Fn(&Desired, Result<Option<Stored>, Error>) -> T + Sync + 'e;

/// Reads `objects` one kind and namespace at a time. One that cannot exist yet is not
/// asked for.
async fn read_each<T: Send>(
    context: Context<'_>,
    objects: &[Desired],
    may_exist: fn(&Desired) -> bool,
    examine: &Examiner<'_, T>,
) -> Vec<T> {
    let mut collections: BTreeMap<(&Resource, Option<&str>), ByName<'_>> = BTreeMap::new();
    for (position, desired) in objects.iter().enumerate() {
        let collection = collections
            .entry((&desired.kind.resource, desired.subject.namespace.as_deref()))
            .or_default();
        collection.insert(&desired.subject.name, (position, desired));
    }
    let reads = context.concurrently(
        collections,
        |((resource, namespace), mut unread)| async move {
            let names = unread
                .iter()
                .filter(|(_, (_, desired))| may_exist(desired))
                .map(|(name, _)| *name)
                .collect();
            let mut examined = Vec::with_capacity(unread.len());
            let each_batch = |batch: Batch<'_>| {
                let pairs = batch
                    .into_iter()
                    .filter_map(|(name, stored)| Some((unread.remove(name)?, stored)));
                examined.extend(parallel::map(
                    pairs.collect(),
                    |((position, desired), stored)| (position, examine(desired, stored)),
                ));
                Ok(())
            };
            let end = context
                .cluster
                .collection(resource, namespace)
                .read_batches(names, each_batch)
                .await;
            for (position, desired) in unread.into_values() {
                examined.push((position, examine(desired, end.clone().map(|()| None))));
            }
            examined
        },
    );
    let mut all: Vec<(usize, T)> = reads.await.into_iter().flatten().collect();
    all.sort_unstable_by_key(|(position, _)| *position);
    all.into_iter().map(|(_, examined)| examined).collect()
}
