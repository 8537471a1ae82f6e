//! Plans the whole input.

use std::collections::{HashMap, HashSet};

use super::blockers::defer_blocked;
use super::create::plan_create_in_new_namespace;
use super::decide::decide;
use super::evidence::Evidence;
use super::local_diff::LocalDiff;
use super::object::{conceal, failed, plan_object};
use super::once::skip_finished;
use super::planned::{Operation, PlannedChange};
use super::read::{Reading, read};
use super::set::{LiveSet, SetPlan};
use crate::apply::applyset::Parent;
use crate::apply::context::Context;
use crate::apply::deletion::{Inventory, holder_by_name};
use crate::apply::desired::Desired;
use crate::apply::options::Cascade;
use crate::apply::selection::LeftOut;
use crate::apply::stage::Stage;
use crate::change::{Action, Error, Record, Subject};
use crate::cluster::{Precondition, Resource, Stored};
use crate::normalize::facts::NAMESPACE;

/// What the manifests and flags declare, whatever the objects' live state.
pub struct Input {
    pub objects: Vec<Desired>,
    /// The kinds of those objects that the cluster already serves.
    pub kinds: Vec<Resource>,
    /// The parent of the set that the objects belong to, not yet read.
    pub parent: Option<Parent>,
    /// The parents that the set had before it was renamed.
    pub former_parents: Vec<Parent>,
    pub left_out: LeftOut,
}

/// All that a run is to do. `verify`, `--dry-run` and `apply` build the same one, and
/// nothing changes it.
pub struct Plan {
    /// One for each object of the input, in order.
    pub changes: Vec<PlannedChange>,
    pub set: Option<SetPlan>,
}

impl Input {
    /// Reads and compares, and writes nothing.
    pub async fn plan(&self, context: Context<'_>) -> Result<Plan, Error> {
        context.progress.begin("comparing", self.objects.len());
        let read_set = async {
            let Some(parent) = &self.parent else {
                return Ok(None);
            };
            let declared = self
                .objects
                .iter()
                .map(|desired| &desired.subject)
                .chain(&self.left_out.subjects);
            LiveSet::read(
                context,
                parent,
                &self.former_parents,
                declared.cloned().collect(),
                &self.kinds,
            )
            .await
            .map(Some)
        };
        let (readings, live_set) = futures::join!(read(context, &self.objects), read_set);
        let live_set = live_set?;
        // A run that finds all in sync shows no value and no message, and so need not
        // look for secrets.
        if context.options.wait || context.options.prune || !readings.iter().all(Reading::is_silent)
        {
            self.learn_secrets(context);
        }

        let mut changes = self.plan_objects(context, readings).await;
        let set = match live_set {
            Some(live_set) => Some(live_set.plan(context, &self.former_parents, &changes).await),
            None => None,
        };
        if let Some(set) = &set {
            skip_finished(&self.objects, &mut changes, &set.runs);
        }
        let orphans = set.as_ref().map_or(&[][..], |set| &set.orphans);
        defer_blocked(context, &self.objects, &mut changes, orphans).await;
        let records = changes
            .iter()
            .map(|planned| &planned.record)
            .chain(orphans.iter().map(|orphan| &orphan.record));
        let deleted: Vec<Record> = records
            .filter(|record| record.action.deletes())
            .cloned()
            .collect();
        let deleted = Deleted::of(&deleted, context.options.cascade);
        let secrets = context.cluster.secrets.read();
        for (desired, planned) in self.objects.iter().zip(&mut changes) {
            planned.record.goes_with = deleted.taking_along(desired, planned);
            conceal(&mut planned.record, desired, &secrets);
        }
        Ok(Plan { changes, set })
    }

    fn learn_secrets(&self, context: Context<'_>) {
        let mut secrets = context.cluster.secrets.write();
        for desired in &self.objects {
            if desired.value.may_contain("Secret") {
                secrets.learn(&desired.value.unpacked());
            }
            secrets.exempt_names_of(&desired.subject);
        }
    }

    /// Namespaces and CRDs come first: whether they are to be written decides what can
    /// be asked about the rest.
    async fn plan_objects(
        &self,
        context: Context<'_>,
        readings: Vec<Reading>,
    ) -> Vec<PlannedChange> {
        let inventory = &Inventory::new(context, &self.kinds);
        let mut changes = Vec::with_capacity(readings.len());
        let mut definitions = Vec::new();
        let mut others = Vec::new();
        for (position, (desired, reading)) in self.objects.iter().zip(readings).enumerate() {
            match reading {
                Reading::Settled(planned) => changes.push((position, *planned)),
                Reading::NeedsDryRun(stored)
                    if Stage::of(&desired.subject) == Stage::Definitions =>
                {
                    definitions.push((position, desired, stored))
                }
                Reading::NeedsDryRun(stored) => others.push((position, desired, stored)),
            }
        }
        for unsettled in [definitions, others] {
            let records = changes.iter().map(|(_, planned)| &planned.record);
            let written = records.filter(|record| {
                record.action.is_drift() && Stage::of(&record.subject) == Stage::Definitions
            });
            let written: &HashMap<Subject, Action> = &written
                .map(|record| (record.subject.clone(), record.action))
                .collect();
            let planned =
                context.concurrently(unsettled, |(position, desired, stored)| async move {
                    let planned =
                        plan_unsettled(context, inventory, desired, stored, written).await;
                    context.progress.advance();
                    (position, planned)
                });
            changes.extend(planned.await);
        }
        changes.sort_unstable_by_key(|(position, _)| *position);
        changes.into_iter().map(|(_, planned)| planned).collect()
    }
}

/// Plans an object that the local diff did not settle. `definitions` are the namespaces
/// and CRDs to be written.
async fn plan_unsettled(
    context: Context<'_>,
    inventory: &Inventory<'_>,
    desired: &Desired,
    stored: Option<Stored>,
    definitions: &HashMap<Subject, Action>,
) -> PlannedChange {
    let live = match stored
        .map(|stored| stored.parse(&desired.kind.resource))
        .transpose()
    {
        Ok(live) => live,
        Err(error) => return failed(desired, error),
    };
    let namespace = desired
        .subject
        .namespace
        .as_deref()
        .map(|name| Subject::new(NAMESPACE.0, NAMESPACE.1, None, name));
    let is_namespace_new =
        namespace.is_some_and(|namespace| definitions.get(&namespace) == Some(&Action::Create));
    let crd_action = desired
        .kind
        .crd
        .as_ref()
        .and_then(|crd| definitions.get(crd));
    let estimate = |action| Record {
        is_previewed: false,
        ..desired.record(action)
    };
    let deferred = || Operation::Deferred(Vec::new());
    let mut planned = match (live, crd_action) {
        // The object may well exist, at a version that is served.
        (None, Some(Action::Update)) if !desired.kind.is_served => PlannedChange::new(
            estimate(Action::Unknown).with_note("compared once its CRD serves this version"),
            deferred(),
        ),
        (None, None) if is_namespace_new && desired.kind.is_served => {
            plan_create_in_new_namespace(context, desired).await
        }
        (None, _) if is_namespace_new || crd_action == Some(&Action::Create) => {
            PlannedChange::new(estimate(Action::Create), Operation::Create)
        }
        (None, _) if crd_action.is_some() || !desired.kind.is_served => {
            PlannedChange::new(estimate(Action::Create), deferred())
        }
        (Some(live), Some(_)) => decide(
            &LocalDiff::new(context.options, desired, &live),
            Evidence::AwaitsCrd,
        ),
        (live, _) => plan_object(context, inventory, desired, live, Precondition::Version).await,
    };
    // Reading the manifest has checked it against that CRD's fields and types.
    planned.record.is_validated |= crd_action.is_some();
    planned
}

/// The objects that a plan deletes, for finding the declared ones that go with them.
struct Deleted<'r> {
    subjects: HashSet<&'r Subject>,
    /// Those whose dependents the garbage collector deletes.
    by_uid: HashMap<&'r str, &'r Subject>,
}

impl<'r> Deleted<'r> {
    fn of(records: &'r [Record], cascade: Cascade) -> Self {
        let owners = if cascade == Cascade::Orphan {
            &[]
        } else {
            records
        };
        Self {
            subjects: records.iter().map(|record| &record.subject).collect(),
            by_uid: owners
                .iter()
                .filter_map(|record| Some((record.uid.as_deref()?, &record.subject)))
                .collect(),
        }
    }

    /// The deleted object that `desired` goes with, if there is one.
    fn taking_along(&self, desired: &Desired, planned: &PlannedChange) -> Option<Subject> {
        if self.subjects.is_empty() {
            return None;
        }
        if planned
            .owners
            .iter()
            .all(|uid| self.by_uid.contains_key(uid.as_str()))
            && let Some(uid) = planned.owners.first()
        {
            return self.by_uid.get(uid.as_str()).copied().cloned();
        }
        let holder = holder_by_name(&desired.subject, &desired.value.unpacked())
            .or(desired.kind.crd.clone());
        holder.filter(|holder| self.subjects.contains(holder))
    }
}
