//! Plans the whole input.

use std::collections::{BTreeMap, HashMap};

use super::blockers::defer_blocked;
use super::create::plan_create_in_new_namespace;
use super::decide::decide;
use super::evidence::Evidence;
use super::local_diff::LocalDiff;
use super::losses::{guard, mark_taken_along};
use super::object::{conceal, failed, plan_object};
use super::once::skip_finished;
use super::outsiders::{dropped_by_chart, superseded};
use super::planned::{Operation, PlannedChange};
use super::read::{Reading, read};
use super::set::{LiveSet, SetPlan, refuse_trade_for_namesakes};
use crate::apply::applyset::{Membership, Parent};
use crate::apply::context::Context;
use crate::apply::deletion::{Candidate, Deletion, Intent};
use crate::apply::desired::Desired;
use crate::apply::selection::LeftOut;
use crate::apply::stage::Stage;
use crate::apply::steps::Step;
use crate::change::{Action, Error, Record, Subject};
use crate::cluster::{Precondition, Resource, Stored};
use crate::normalize::facts::NAMESPACE;

/// What the manifests and flags declare, whatever the objects' live state.
pub struct Input {
    pub objects: Vec<Desired>,
    pub steps: Vec<Step>,
    /// The objects that are depended on and not declared, each with its kind.
    pub dependencies: BTreeMap<Subject, Resource>,
    /// The kinds of the whole input that the cluster already serves.
    pub kinds: Vec<Resource>,
    /// The parent of the set that the objects belong to, not yet read.
    pub parent: Option<Parent>,
    /// The parents that the set had before it was renamed.
    pub former_parents: Vec<Parent>,
    pub left_out: LeftOut,
}

/// All that a run is to do. `verify`, `--dry-run` and `apply` build the same one, and
/// nothing changes it.
pub struct ApplyPlan {
    /// One for each object of the input, in order.
    pub changes: Vec<PlannedChange>,
    /// The members that have left the input, and the parents that the set had before it was
    /// renamed.
    pub deletions: Vec<Deletion>,
    pub membership: Membership,
    pub set: Option<SetPlan>,
}

impl Input {
    /// Reads and compares, and writes nothing.
    pub async fn plan(&self, context: Context<'_>) -> Result<ApplyPlan, Error> {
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
        let mut live_set = live_set?;
        // A run that finds all in sync shows no value and no message, and so need not
        // look for secrets.
        let may_wait = self.objects.iter().any(|desired| desired.is_awaited);
        if may_wait || context.options.prune || !readings.iter().all(Reading::is_silent) {
            self.learn_secrets(context);
            self.left_out.learn_live_secrets(context).await;
            if let Some(live_set) = &live_set {
                live_set.learn_secrets(context).await;
            }
        }

        let (mut membership, mut candidates) = match &mut live_set {
            Some(live_set) => live_set.take_members(&self.former_parents, context.options.prune),
            None => Default::default(),
        };
        candidates.extend(dropped_by_chart(context, &self.objects, &mut membership).await?);
        candidates.extend(superseded(context).await?);

        let mut changes = self.plan_objects(context, readings).await;
        if !candidates.is_empty() {
            membership.declared_uids = changes
                .iter()
                .filter_map(|planned| planned.record.uid.clone())
                .collect();
        }
        let deleted = Candidate::uids(&candidates);
        let intent = self.intent(&membership, &deleted);
        let mut deletions = guard(context, intent, &self.objects, &mut changes, candidates)
            .await
            .map_err(|error| {
                Error::from(error).context("cannot tell what the deletions would take along")
            })?;
        refuse_trade_for_namesakes(&self.objects, &membership, &mut deletions);
        let set = match live_set {
            Some(live_set) => Some(live_set.plan(context, &self.former_parents, &changes).await),
            None => None,
        };
        if let Some(set) = &set {
            skip_finished(&self.objects, &mut changes, &set.runs);
        }
        defer_blocked(context, &self.objects, &mut changes, &mut deletions).await;
        mark_taken_along(&mut changes, &deletions);
        let secrets = context.cluster.secrets.read();
        for (desired, planned) in self.objects.iter().zip(&mut changes) {
            conceal(&mut planned.record, desired, &secrets);
        }
        Ok(ApplyPlan {
            changes,
            deletions,
            membership,
            set,
        })
    }

    /// What the guard needs to know of a run on this input.
    pub fn intent<'a>(
        &'a self,
        membership: &'a Membership,
        deleted: &'a HashMap<Subject, String>,
    ) -> Intent<'a> {
        Intent {
            applied: &self.objects,
            left_out: &self.left_out.subjects,
            kinds: &self.kinds,
            membership,
            deleted,
        }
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
                        plan_unsettled(context, &desired.unpacked(), stored, written).await;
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
        (live, _) => plan_object(context, desired, live, Precondition::Version).await,
    };
    // Reading the manifest has checked it against that CRD's fields and types.
    planned.record.is_validated |= crd_action.is_some();
    planned
}
