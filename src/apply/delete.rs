//! One run of `delete`: of what manifests name, or of a whole set and its record.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use futures::{StreamExt, TryStreamExt};

use super::applyset::{ApplySet, leavers};
use super::removal::{self, Removal};
use super::resolve::identify;
use super::run::is_home;
use super::{Context, SetName};
use crate::change::{Action, Mode, Outcome, Problem, Record, Subject};
use crate::cluster::{Resource, Stored};
use crate::manifest::Manifest;

pub struct Deletion<'a> {
    context: Context<'a>,
    /// Each is gone before the next starts, so that a set's record outlives the members that it leads to.
    phases: Vec<Vec<Removal>>,
    gone: Vec<Record>,
}

impl<'a> Deletion<'a> {
    pub async fn of_manifests(context: Context<'a>, manifests: &[Manifest]) -> Result<Self, Problem> {
        // Any served version reaches the same object.
        let kinds: BTreeSet<_> = manifests.iter().map(|manifest| manifest.subject.group_kind()).collect();
        let lookups = kinds.into_iter().map(async |(group, kind)| {
            context.cluster.find_kind(group, kind).await.map(|found| ((group, kind), found))
        });
        let resources: BTreeMap<_, _> = context.concurrently(lookups).try_collect().await?;

        let mut groups: BTreeMap<(&Resource, Option<String>), BTreeMap<&str, Record>> = BTreeMap::new();
        let mut gone = Vec::new();
        for manifest in manifests {
            let record = |subject| Record {
                place: Some(manifest.place.clone()),
                ..Record::new(subject, Action::Gone)
            };
            let Some(Some(resource)) = resources.get(&manifest.subject.group_kind()) else {
                // Only a CRD's kind comes and goes, and its group has a dot.
                if !manifest.subject.group.contains('.') {
                    let cause = format!(
                        "the cluster has no kind {} in this group; check the apiVersion",
                        manifest.subject.kind
                    );
                    return Err(Problem::at(manifest.place.clone(), cause));
                }
                gone.push(record(manifest.subject.clone()).noting("the cluster has no such kind"));
                continue;
            };
            let subject = identify(context, manifest, resource)
                .map_err(|cause| Problem::at(manifest.place.clone(), cause))?;
            groups
                .entry((resource, subject.namespace.clone()))
                .or_default()
                .insert(&manifest.subject.name, record(subject));
        }
        let reads = groups
            .into_iter()
            .map(|((resource, namespace), records)| read(context, resource, namespace, records));
        let mut removals = context.concurrently(reads).boxed_local().try_concat().await?;
        removals.sort_by(|a, b| a.record.subject.cmp(&b.record.subject));
        Ok(Self::new(context, vec![removals], gone).await)
    }

    /// A holder deletes the sets that are its own, whatever their names, and never a namesake on another cluster.
    pub async fn of_set(context: Context<'a>, name: &SetName) -> Result<Self, Problem> {
        let named = ApplySet::read(context, name).await?;
        let gone = Record::new(named.subject.clone(), Action::Gone).noting("there is no such set");
        let sets =
            if context.options.holder.is_some() { ApplySet::held(context).await? } else { vec![named] };
        let (mut members, mut homes, mut records) = (Vec::new(), Vec::new(), Vec::new());
        for set in &sets {
            for (removal, _) in leavers(context, set, &HashSet::<&Subject>::new()).await? {
                let holds_a_record = sets.iter().any(|set| is_home(&removal.record.subject, set));
                if holds_a_record { &mut homes } else { &mut members }.push(removal);
            }
            records.extend(set.removal());
        }
        let gone = Vec::from_iter(records.is_empty().then_some(gone));
        Ok(Self::new(context, vec![members, homes, records], gone).await)
    }

    async fn new(context: Context<'a>, mut phases: Vec<Vec<Removal>>, gone: Vec<Record>) -> Self {
        for phase in phases.iter_mut().filter(|_| context.mode == Mode::DryRun) {
            removal::preview(context, phase).await;
        }
        Self { context, phases, gone }
    }

    pub fn outcome(&self) -> Outcome {
        let records =
            self.phases.iter().flatten().map(|removal| &removal.record).chain(&self.gone).cloned().collect();
        Outcome { records, warnings: self.context.cluster.warnings(), ..Outcome::new(self.context.mode) }
    }

    pub async fn execute(mut self) -> Outcome {
        for phase in &mut self.phases {
            if !removal::execute(self.context, phase, true).await {
                break;
            }
        }
        let is_interrupted = self.context.cluster.interrupt.is_cancelled();
        Outcome { problems: Vec::from_iter(is_interrupted.then(Problem::interrupted)), ..self.outcome() }
    }
}

async fn read(
    context: Context<'_>,
    resource: &Resource,
    namespace: Option<String>,
    mut records: BTreeMap<&str, Record>,
) -> Result<Vec<Removal>, Problem> {
    let mut found = Vec::new();
    let names = records.keys().copied().collect();
    let each = |name: &str, stored: Option<Stored>| {
        found.extend(records.remove(name).map(|record| match stored.map(|it| it.parse(resource)) {
            None => {
                Ok(Removal { record, resource: resource.clone(), uid: String::new(), is_released: false })
            }
            Some(live) => live.map(|live| Removal {
                record: Record { action: Action::Delete, ..record },
                ..Removal::of(resource, &live)
            }),
        }));
    };
    context.cluster.collection(resource, namespace.as_deref()).read(names, each).await?;
    Ok(found.into_iter().collect::<Result<_, _>>()?)
}
