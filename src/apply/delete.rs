//! `delete` as a job: of what manifests name, or of a whole set and its parent.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::applyset::{Member, Membership, Parent};
use super::context::Context;
use super::deletion::{Candidate, Deleter, Deletion, Intent, Purpose, deleted_by};
use super::plan::defer_blocked;
use super::resolve::identify;
use super::selection::matches_nothing;
use super::set_name::SetName;
use crate::change::{
    Action, Approval, Code, Error, Mode, Outcome, Record, Results, SourceLocation, Subject, Target,
};
use crate::cluster::{self, Batch, Resource, Run};
use crate::manifest::Manifest;
use crate::normalize::facts::built_in_groups;
use crate::normalize::metadata;
use crate::workflow::Job;

/// Deletes objects, and waits until they are gone.
pub enum Delete<'a> {
    Manifests(Context<'a>, Vec<Manifest>),
    Set(Context<'a>, &'a SetName),
}

/// What a `delete` is to do.
#[derive(Default)]
pub struct DeletePlan {
    deletions: Vec<Deletion>,
    /// The objects of the input that `-l` leaves out.
    left_out: HashSet<Subject>,
    kinds: Vec<Resource>,
    membership: Membership,
    /// The parents of the sets. They go last, since they lead a rerun to the members.
    parents: Vec<Parent>,
    /// The objects that are gone already, or that may not be read.
    settled: Vec<Record>,
}

impl DeletePlan {
    fn intent<'a>(&'a self, deleted: &'a HashMap<Subject, String>) -> Intent<'a> {
        Intent {
            applied: &[],
            left_out: &self.left_out,
            kinds: &self.kinds,
            membership: &self.membership,
            deleted,
        }
    }

    /// Has the guard and the server judge `candidates`.
    async fn with_deletions(
        mut self,
        context: Context<'_>,
        candidates: Vec<Candidate>,
    ) -> Result<Self, Error> {
        let deleted = Candidate::uids(&candidates);
        let planned = Deletion::plan(context, self.intent(&deleted), candidates, &[]).await;
        (self.deletions, _) = planned.map_err(|error| {
            Error::from(error).context("cannot tell what the deletions would take along")
        })?;
        defer_blocked(context, &[], &mut [], &mut self.deletions).await;
        Ok(self)
    }
}

impl<'a> Delete<'a> {
    fn context(&self) -> Context<'a> {
        let (Self::Manifests(context, _) | Self::Set(context, _)) = self;
        *context
    }
}

impl Job for Delete<'_> {
    type Plan = DeletePlan;

    fn target(&self) -> Option<Target> {
        Some(self.context().cluster.target())
    }

    fn max_deletes(&self) -> Option<usize> {
        self.context().options.max_deletes
    }

    async fn plan(&self) -> Result<DeletePlan, Vec<Error>> {
        match self {
            Self::Manifests(context, manifests) => Ok(plan_manifests(*context, manifests).await?),
            Self::Set(context, name) => Ok(plan_set(*context, name).await?),
        }
    }

    fn report(&self, plan: &DeletePlan, mode: Mode) -> Outcome {
        let records = plan
            .deletions
            .iter()
            .map(|deletion| &deletion.record)
            .chain(&plan.settled)
            .cloned()
            .collect();
        Outcome {
            records,
            warnings: self.context().cluster.warnings(),
            ..Outcome::new(mode)
        }
    }

    fn question(&self, plan: &DeletePlan) -> Option<String> {
        (!plan.deletions.is_empty()).then(|| "Delete these?".into())
    }

    async fn execute(&self, plan: &DeletePlan, approval: &Approval) -> Results {
        let context = self.context();
        let mut results = Results::default();
        let deleted = deleted_by(&plan.deletions);
        let deleter = Deleter {
            context,
            approval,
            intent: plan.intent(&deleted),
        };
        if plan.parents.is_empty() {
            deleter
                .delete(
                    plan.deletions.iter().collect(),
                    !context.options.skips_waiting,
                    &mut results,
                )
                .await;
        } else {
            let ending = delete_set(deleter, plan, &mut results).await;
            results.errors.extend(ending.err());
        }
        if context.is_interrupted() {
            results.errors.push(Error::interrupted());
        }
        results
    }
}

/// The names of one kind and namespace, each with where the input has it.
type Names<'m> = BTreeMap<&'m str, &'m SourceLocation>;

async fn plan_manifests(context: Context<'_>, manifests: &[Manifest]) -> Result<DeletePlan, Error> {
    let is_selected = |manifest: &&Manifest| manifest.matches(&context.options.selector);
    let resources = find_resources(context, manifests).await?;
    let (manifests, others): (Vec<_>, Vec<_>) = manifests.iter().partition(is_selected);
    if manifests.is_empty() {
        return Err(matches_nothing());
    }
    let subject_of = |manifest: &Manifest| {
        identify(
            context,
            manifest,
            resources.get(&manifest.subject.group_kind())?,
        )
        .ok()
    };
    let mut plan = DeletePlan {
        left_out: others.into_iter().filter_map(subject_of).collect(),
        kinds: resources.values().cloned().collect(),
        ..DeletePlan::default()
    };
    let mut positions = HashMap::new();
    let mut collections: BTreeMap<(&Resource, Option<String>), Names<'_>> = BTreeMap::new();
    for (position, manifest) in manifests.into_iter().enumerate() {
        let at_its_line = |cause| Error::at(manifest.location.clone(), cause);
        match resources.get(&manifest.subject.group_kind()) {
            Some(resource) => {
                let subject = identify(context, manifest, resource).map_err(at_its_line)?;
                positions.insert(subject.clone(), (position, &manifest.location));
                collections
                    .entry((resource, subject.namespace))
                    .or_default()
                    .insert(&manifest.subject.name, &manifest.location);
            }
            None if is_misspelt(context, &manifest.subject).await? => {
                let kind = &manifest.subject.kind;
                let cause = format!("the cluster has no kind {kind} in this group");
                return Err(at_its_line(cause + "; check the kind and the apiVersion"));
            }
            None => {
                let record = Record::new(manifest.subject.clone(), Action::Gone)
                    .with_note("the cluster has no such kind");
                plan.settled.push(Record {
                    location: Some(manifest.location.clone()),
                    ..record
                });
            }
        }
    }
    let mut existing = Vec::new();
    for found in context
        .concurrently(&collections, |((resource, namespace), names)| {
            read(context, resource, namespace.as_deref(), names)
        })
        .await
    {
        for reading in found? {
            match reading {
                Reading::Live(candidate) => existing.push(candidate),
                Reading::Settled(record) => plan.settled.push(*record),
            }
        }
    }
    // The replies came in any order.
    plan.settled.sort_by_key(|record| {
        positions
            .get(&record.subject)
            .map(|(position, _)| *position)
    });
    let mut plan = plan.with_deletions(context, existing).await?;
    for Deletion { record, .. } in &mut plan.deletions {
        record.location = positions
            .get(&record.subject)
            .map(|(_, location)| SourceLocation::clone(location));
    }
    plan.deletions.sort_by_key(|deletion| {
        positions
            .get(&deletion.record.subject)
            .map(|(position, _)| *position)
    });
    Ok(plan)
}

/// A custom kind comes and goes with its CRD. One that is not served in a built-in
/// group, or that a built-in group of nearly the same name has, is a typo.
async fn is_misspelt(context: Context<'_>, subject: &Subject) -> Result<bool, cluster::Error> {
    if context.cluster.is_built_in(&subject.group).await {
        return Ok(true);
    }
    for group in
        built_in_groups().filter(|group| strsim::damerau_levenshtein(group, &subject.group) <= 3)
    {
        if context
            .cluster
            .find_kind(&group, &subject.kind)
            .await?
            .is_some()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Any served version reaches the same object, but the manifest's own may be the only
/// one that needs no conversion webhook.
async fn find_resources<'m>(
    context: Context<'_>,
    manifests: &'m [Manifest],
) -> Result<BTreeMap<(&'m str, &'m str), Resource>, cluster::Error> {
    let versions: BTreeMap<_, _> = manifests
        .iter()
        .map(|manifest| (manifest.subject.group_kind(), manifest.version.as_str()))
        .collect();
    let lookups = context.concurrently(versions, |((group, kind), version)| async move {
        let served = context.cluster.resources(group, version).await?;
        let resource = match served.into_iter().find(|resource| resource.kind == kind) {
            Some(resource) => Some(resource),
            None => context.cluster.find_kind(group, kind).await?,
        };
        Ok(resource.map(|resource| ((group, kind), resource)))
    });
    lookups
        .await
        .into_iter()
        .filter_map(Result::transpose)
        .collect()
}

/// What reading one object of the input came to.
enum Reading {
    Live(Candidate),
    /// It is gone, or may not be read.
    Settled(Box<Record>),
}

async fn read(
    context: Context<'_>,
    resource: &Resource,
    namespace: Option<&str>,
    names: &Names<'_>,
) -> Result<Vec<Reading>, cluster::Error> {
    let mut found = Vec::new();
    let each = |batch: Batch<'_>| {
        for (name, stored) in batch {
            let subject = Subject::new(&resource.group, &resource.kind, namespace, name);
            let record = |action| Record {
                location: names.get(name).copied().cloned(),
                ..Record::new(subject, action)
            };
            found.push(match stored {
                Ok(Some(stored)) => Reading::Live(Candidate {
                    purpose: Purpose::Named,
                    resource: resource.clone(),
                    live: stored.parse(resource)?,
                }),
                Ok(None) => Reading::Settled(Box::new(record(Action::Gone))),
                Err(error) => Reading::Settled(Box::new(record(Action::Unknown).with_error(error))),
            });
        }
        Ok(())
    };
    let wanted: BTreeSet<&str> = names.keys().copied().collect();
    let collection = context.cluster.collection(resource, namespace);
    collection.read_batches(wanted, each).await?;
    Ok(found)
}

/// An owner deletes the sets that are its own, whatever their names, and never a
/// namesake on another cluster.
async fn plan_set(context: Context<'_>, name: &SetName) -> Result<DeletePlan, Error> {
    let named = Parent::named(context, name).read(context.cluster).await?;
    let no_such_set = Record::new(named.subject.clone(), Action::Gone).with_note(
        "there is no such set; if only its parent was deleted, apply the set again, and then \
         delete it",
    );
    let mut parents = if context.options.owner.is_some() {
        Parent::owned(context).await?
    } else {
        vec![named]
    };
    parents.retain(|parent| parent.live.is_some());
    if parents.is_empty() {
        return Ok(DeletePlan {
            settled: vec![no_such_set],
            ..DeletePlan::default()
        });
    }
    let membership = Membership::of(context, &parents, &[]).await?;
    let members = membership.orphans(context).await?.into_iter();
    let members = members.map(|Member { resource, live }| Candidate {
        purpose: Purpose::Orphan,
        resource,
        live,
    });
    let candidates = members
        .chain(parents.iter().filter_map(Candidate::of_parent))
        .collect();
    DeletePlan {
        membership,
        parents,
        ..DeletePlan::default()
    }
    .with_deletions(context, candidates)
    .await
}

/// The parent's namespace takes the parent along, so everything else is settled before
/// that is deleted. A failure that belongs to an object is in its record.
async fn delete_set(
    deleter: Deleter<'_>,
    plan: &DeletePlan,
    results: &mut Results,
) -> Result<(), Error> {
    let context = deleter.context;
    let (members, parents): (Vec<_>, Vec<_>) = plan
        .deletions
        .iter()
        .partition(|deletion| deletion.purpose == Purpose::Orphan);
    let holds_a_parent = |deletion: &&Deletion| {
        plan.parents
            .iter()
            .any(|parent| parent.lives_in(&deletion.record.subject))
    };
    let (parent_namespaces, members): (Vec<_>, Vec<_>) =
        members.into_iter().partition(holds_a_parent);
    let waits = !context.options.skips_waiting;
    if !deleter
        .delete(members, waits || !parent_namespaces.is_empty(), results)
        .await
    {
        return Ok(());
    }
    // A member may have been spared since the plan, and its namespace must leave the set
    // before it does.
    deleter.spare_anew(&parent_namespaces, results).await?;
    if !deleter
        .release(Deleter::releases(&plan.deletions, results), results)
        .await
    {
        return Ok(());
    }
    for parent in &plan.parents {
        require_no_member(context, plan, &parent.read(context.cluster).await?, results).await?;
    }
    if !deleter.delete(parent_namespaces, waits, results).await
        || !deleter.delete(parents, waits, results).await
    {
        return Ok(());
    }
    // An apply that wrote a member just now may already have seen the parent there, and
    // ended.
    for parent in &plan.parents {
        if let Err(error) = require_no_member(context, plan, parent, results).await {
            let mut restored = parent.read(context.cluster).await?;
            restored
                .extend_scope(context.cluster, &parent.scope(), None, Run::Real)
                .await?;
            return Err(error);
        }
    }
    Ok(())
}

/// A parent must outlive every member, also one that another run has added or written
/// since the plan.
async fn require_no_member(
    context: Context<'_>,
    plan: &DeletePlan,
    parent: &Parent,
    results: &Results,
) -> Result<(), Error> {
    let membership = Membership::of(
        context,
        std::slice::from_ref(parent),
        &plan.membership.resources,
    )
    .await?;
    let is_deleted = |deletion: &&Deletion| {
        results
            .get(&deletion.record.subject)
            .unwrap_or(&deletion.record)
            .action
            == Action::Delete
    };
    let going: HashSet<_> = plan
        .deletions
        .iter()
        .filter(is_deleted)
        .map(|deletion| metadata::uid(&deletion.live))
        .collect();
    let members = membership.orphans(context).await?;
    match members
        .iter()
        .find(|member| !going.contains(metadata::uid(&member.live)))
    {
        None => Ok(()),
        Some(Member { resource, live }) => {
            let message = format!(
                "{} has joined the set or been written meanwhile, so the set stays; run again",
                resource.subject(live)
            );
            Err(parent.error(Error::new(Code::Contended, message)))
        }
    }
}
