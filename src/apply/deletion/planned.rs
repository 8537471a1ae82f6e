//! The plan for one object that is to be deleted.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::Value;

use super::guard::{Judgement, Verdict};
use super::removal::{Intent, Purpose, Removal};
use super::send::judge_now;
use crate::apply::applyset::{Membership, PARENT_NOTE, Parent, label};
use crate::apply::context::Context;
use crate::apply::dependencies::{self, Turn};
use crate::apply::options::{Cascade, Options};
use crate::apply::stage::Stage;
use crate::change::{Action, Change, Record, Side, Subject};
use crate::cluster::{self, Cluster, Object, Resource, Run};
use crate::normalize::facts::is_built_in_group;
use crate::normalize::metadata;

/// An object that a run means to delete, and that the guard has yet to judge.
pub struct Candidate {
    pub purpose: Purpose,
    pub resource: Resource,
    pub live: Value,
}

impl Candidate {
    /// The parent of a set, if it exists.
    pub fn of_parent(parent: &Parent) -> Option<Self> {
        Some(Self {
            purpose: Purpose::Named,
            resource: Resource::of::<ConfigMap>(),
            live: parent.live.clone()?,
        })
    }

    /// What the guard is asked about.
    pub fn removal(&self, membership: &Membership) -> Removal {
        Removal::of(
            self.purpose,
            self.resource.subject(&self.live),
            &self.live,
            membership,
        )
    }

    /// The names and UIDs of `candidates`, for an `Intent`.
    pub fn uids(candidates: &[Self]) -> HashMap<Subject, String> {
        let entry = |candidate: &Self| {
            (
                candidate.resource.subject(&candidate.live),
                metadata::uid(&candidate.live).into(),
            )
        };
        candidates.iter().map(entry).collect()
    }
}

/// An object that is to be deleted, or that the guard spares.
#[derive(Clone)]
pub struct Deletion {
    pub record: Record,
    pub purpose: Purpose,
    pub resource: Resource,
    /// The object that was judged.
    pub live: Value,
    /// How the server refused the dry run, if it did. The record says so too, unless another
    /// step of the run lifts the refusal.
    pub obstacle: Option<cluster::Error>,
    needs_its_operator: bool,
}

/// The names and UIDs of those of `deletions` that are not spared, for an `Intent`.
pub fn deleted_by<'d>(
    deletions: impl IntoIterator<Item = &'d Deletion>,
) -> HashMap<Subject, String> {
    let deleted = deletions
        .into_iter()
        .filter(|deletion| deletion.record.action == Action::Delete);
    deleted
        .map(|deletion| {
            (
                deletion.record.subject.clone(),
                metadata::uid(&deletion.live).into(),
            )
        })
        .collect()
}

/// The objects of one wave are deleted together, and are gone before the next wave
/// starts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wave {
    /// What could refuse the other deletions.
    Admission,
    /// Operators must still run, to take their finalizers off these.
    CustomResources,
    /// The same holds for the objects that go with these CRDs.
    CrdsWithFinalizers,
    /// The rest goes in the reverse of the order in which it is written.
    BuiltIn(Reverse<Stage>),
}

impl Deletion {
    /// Judges `candidates` together with the writes in `others`, and asks the server whether it
    /// would refuse any deletion. The judgements of `others` come second.
    pub async fn plan(
        context: Context<'_>,
        intent: Intent<'_>,
        candidates: Vec<Candidate>,
        others: &[&Removal],
    ) -> Result<(Vec<Self>, Vec<Judgement>), cluster::Error> {
        let removals = Vec::from_iter(
            candidates
                .iter()
                .map(|candidate| candidate.removal(intent.membership)),
        );
        let all = Vec::from_iter(removals.iter().chain(others.iter().copied()));
        let mut judgements = judge_now(context, intent, &all).await?;
        let of_others = judgements.split_off(candidates.len());
        let deletions = context.concurrently(
            candidates.into_iter().zip(judgements),
            |(candidate, judgement)| async move {
                let Candidate {
                    purpose,
                    resource,
                    live,
                } = candidate;
                let mut record =
                    describe(resource.subject(&live), &live, &judgement, context.options);
                if intent.membership.parents.contains(&record.subject) {
                    record.notes.push(PARENT_NOTE.into());
                }
                let needs_its_operator = judgement.needs_its_operator;
                Self {
                    record,
                    purpose,
                    resource,
                    live,
                    obstacle: None,
                    needs_its_operator,
                }
                .previewed(context)
                .await
            },
        );
        Ok((deletions.await, of_others))
    }

    async fn previewed(mut self, context: Context<'_>) -> Self {
        if self.record.action != Action::Delete
            || self.record.is_blocked()
            || metadata::is_being_deleted(&self.live)
        {
            return self;
        }
        let object = self.object(context.cluster);
        let preview = object
            .delete(&self.live, None, context.options.cascade.into(), Run::Dry)
            .await;
        self.record.warn(object.take_warnings());
        self.obstacle = preview.err().filter(|error| !error.is_conflict());
        self.record.refusal = self.obstacle.as_ref().map(cluster::Error::refusal);
        self
    }

    /// What the guard is asked about.
    pub fn removal(&self, membership: &Membership) -> Removal {
        Removal::of(
            self.purpose,
            self.record.subject.clone(),
            &self.live,
            membership,
        )
    }

    /// Addresses the object.
    pub fn object<'c>(&self, cluster: &'c Cluster) -> Object<'c> {
        let Subject {
            namespace, name, ..
        } = &self.record.subject;
        cluster.object(&self.resource, namespace.as_deref(), name)
    }

    /// When the object is deleted, among others.
    pub fn wave(&self) -> Wave {
        let subject = &self.record.subject;
        if subject.group == "admissionregistration.k8s.io" {
            Wave::Admission
        } else if !is_built_in_group(&subject.group) {
            Wave::CustomResources
        } else if self.needs_its_operator {
            Wave::CrdsWithFinalizers
        } else {
            Wave::BuiltIn(Reverse(Stage::of(subject)))
        }
    }
}

/// Sorts `deletions` into their waves, each after those that depend on it. A cycle among live
/// objects must not keep them from being deleted, so it is ignored.
pub fn in_waves(deletions: Vec<&Deletion>) -> BTreeMap<Turn<Wave>, Vec<&Deletion>> {
    let positions: HashMap<_, usize> = deletions
        .iter()
        .map(|deletion| &deletion.record.subject)
        .zip(0..)
        .collect();
    let mut after = vec![Vec::new(); deletions.len()];
    for (dependent, deletion) in deletions.iter().enumerate() {
        for needed in dependencies::of(&deletion.live).unwrap_or_default() {
            if let Some(list) = positions
                .get(&needed)
                .and_then(|position| after.get_mut(*position))
            {
                list.push(dependent);
            }
        }
    }
    let (turns, _) = dependencies::turns(
        &Vec::from_iter(deletions.iter().map(|deletion| deletion.wave())),
        &after,
    );
    let mut waves: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (turn, deletion) in turns.into_iter().zip(deletions) {
        waves.entry(turn).or_default().push(deletion);
    }
    waves
}

/// The record that shows `judgement`.
pub fn describe(
    subject: Subject,
    live: &Value,
    judgement: &Judgement,
    options: &Options,
) -> Record {
    let record = |action| Record {
        uid: Some(metadata::uid(live).into()),
        warnings: judgement.warnings.clone(),
        ..Record::new(subject, action)
    };
    let with_dependents = |record| Record {
        takes_along: judgement.takes_along.clone(),
        orphans_dependents: options.cascade == Cascade::Orphan,
        ..record
    };
    match &judgement.verdict {
        Verdict::Delete => with_dependents(record(Action::Delete)),
        Verdict::Refuse(refusal) => {
            with_dependents(record(Action::Delete)).with_refusal(refusal.clone())
        }
        Verdict::Spare(reason) => record(Action::Keep).with_note(reason),
        Verdict::Release(reason) => {
            let unlabel = Change::new(
                label::path().to_string(),
                Side::Shown(label::set_of(live).into()),
                Side::Absent,
            );
            Record {
                changes: vec![unlabel],
                ..record(Action::Keep)
            }
            .with_note(format!("{reason}, so it only leaves the set"))
        }
    }
}
