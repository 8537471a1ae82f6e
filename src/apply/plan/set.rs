//! Plans what a run does to its set: the parent, and the members that are pruned.

use std::collections::{HashMap, HashSet};

use super::planned::PlannedChange;
use crate::apply::applyset::{
    Member, Membership, PARENT_NOTE, Parent, Runs, Scope, kind_taken_for_namespace,
};
use crate::apply::context::Context;
use crate::apply::deletion::{Candidate, Deletion, Purpose};
use crate::apply::desired::Desired;
use crate::change::{Action, Error, Record, Refusal, Subject};
use crate::cluster::{Resource, Run};
use crate::normalize::facts::SECRET;
use crate::normalize::metadata;

/// What is to be done to the set.
pub struct SetPlan {
    pub parent: Parent,
    /// The write that the parent needs before any member is written, if it needs one.
    pub parent_record: Option<Record>,
    /// What the parent must record for the declared objects.
    pub scope: Scope,
    /// The objects that were created once, also under the set's former names.
    pub runs: Runs,
}

/// A set as it is on the cluster.
pub struct LiveSet {
    parent: Parent,
    membership: Membership,
    orphans: Vec<Member>,
}

impl LiveSet {
    /// Reads the parent and, with `--prune`, the members that are not `declared`.
    pub async fn read(
        context: Context<'_>,
        parent: &Parent,
        former: &[Parent],
        mut declared: HashSet<Subject>,
        kinds: &[Resource],
    ) -> Result<Self, Error> {
        let parent = parent.read(context.cluster).await?;
        let parents: Vec<Parent> = former.iter().chain([&parent]).cloned().collect();
        if !context.options.prune {
            return Ok(Self {
                parent,
                membership: Membership::unread(&parents),
                orphans: Vec::new(),
            });
        }
        let cannot_list = |error| Error::from(error).context("cannot list the set's members");
        declared.insert(parent.subject.clone());
        let membership = Membership {
            lasting_id: Some(parent.id.clone()),
            declared,
            ..Membership::of(context, &parents, kinds)
                .await
                .map_err(cannot_list)?
        };
        let mut orphans = membership.orphans(context).await.map_err(cannot_list)?;
        orphans.retain(|orphan| {
            context
                .options
                .selector
                .matches(|key| metadata::label(&orphan.live, key))
        });
        // No write would hasten a deletion that has begun, so it is drift only to
        // whoever waits.
        orphans.retain(|orphan| context.options.wait || !metadata::is_being_deleted(&orphan.live));

        Ok(Self {
            parent,
            membership,
            orphans,
        })
    }

    /// An old value may be a copy of a member's secret, whether or not this run prunes that member.
    pub async fn learn_secrets(&self, context: Context<'_>) {
        let learn = |member: &Member| context.cluster.secrets.write().learn(&member.live);
        self.orphans.iter().for_each(learn);
        let is_whole_set = context.options.prune && context.options.selector.is_empty();
        if !is_whole_set && self.parent.scope().kinds.contains(SECRET.1) {
            match Membership::secrets(context, &self.parent).await {
                Ok(secrets) => secrets.iter().for_each(learn),
                Err(_) => context
                    .cluster
                    .secrets
                    .write()
                    .miss("the list of the set's Secrets"),
            }
        }
    }

    /// Gives who the members are, and those that are to be pruned with the `former` parents.
    /// Without pruning, a former parent may still lead to members.
    pub fn take_members(
        &mut self,
        former: &[Parent],
        prunes: bool,
    ) -> (Membership, Vec<Candidate>) {
        let orphans = self
            .orphans
            .drain(..)
            .map(|Member { resource, live }| Candidate {
                purpose: Purpose::Orphan,
                resource,
                live,
            });
        let parents = former
            .iter()
            .filter(|_| prunes)
            .filter_map(Candidate::of_parent);
        (
            std::mem::take(&mut self.membership),
            orphans.chain(parents).collect(),
        )
    }

    /// Plans the parent, given the `changes` of the declared objects.
    pub async fn plan(
        self,
        context: Context<'_>,
        former: &[Parent],
        changes: &[PlannedChange],
    ) -> SetPlan {
        let parent = self.parent;
        let scope = Scope {
            managers: [context.options.field_manager.clone()].into(),
            released_kinds: former
                .iter()
                .flat_map(|former| former.scope().released_kinds)
                .collect(),
            ..parent.scope_of(changes.iter().map(|planned| &planned.record.subject))
        };
        let parent_record = plan_parent(context, &parent, &scope, changes).await;
        SetPlan {
            runs: former
                .iter()
                .chain([&parent])
                .flat_map(Parent::runs)
                .collect(),
            parent,
            parent_record,
            scope,
        }
    }
}

/// A forgotten `-n` moves every object to the context's namespace, and leaves the real ones
/// to be pruned.
pub fn refuse_trade_for_namesakes(
    objects: &[Desired],
    membership: &Membership,
    deletions: &mut [Deletion],
) {
    if deletions.is_empty() {
        return;
    }
    let guessed = objects
        .iter()
        .filter(|desired| desired.has_default_namespace)
        .map(|desired| &desired.subject);
    // Names that carry a version or a hash have no namesakes, but the namespace is new to the set.
    let is_stray = |subject: &&Subject| {
        subject
            .namespace
            .as_ref()
            .is_some_and(|name| !membership.scope.namespaces.contains(name))
    };
    let stray = guessed.clone().find(is_stray);
    let guessed: HashMap<_, _> = guessed
        .map(|subject| ((subject.group_kind(), &subject.name), subject))
        .collect();
    for deletion in deletions
        .iter_mut()
        .filter(|deletion| deletion.purpose == Purpose::Orphan && deletion.record.writes())
    {
        let subject = deletion.record.subject.clone();
        let namesake = guessed.get(&(subject.group_kind(), &subject.name)).copied();
        if let Some(namesake) = namesake.or(stray.filter(|_| subject.namespace.is_some())) {
            deletion.record.refusal = Some(Refusal::Namesake(Subject::clone(namesake)));
            deletion.obstacle = None;
        }
    }
}

async fn plan_parent(
    context: Context<'_>,
    parent: &Parent,
    scope: &Scope,
    changes: &[PlannedChange],
) -> Option<Record> {
    if parent.covers(scope) {
        return None;
    }
    let action = if parent.live.is_some() {
        Action::Update
    } else {
        Action::Create
    };
    let mut record = Record::new(parent.subject.clone(), action).with_note(PARENT_NOTE);
    if action == Action::Create {
        record.warn(
            context
                .options
                .applyset
                .as_ref()
                .and_then(kind_taken_for_namespace),
        );
    }
    if parent.has_another_owner() {
        return Some(record.with_refusal(Refusal::OtherOwner));
    }
    let is_namespace_new = changes.iter().any(|planned| {
        planned.record.action == Action::Create && parent.lives_in(&planned.record.subject)
    });
    if !is_namespace_new {
        let preview = parent
            .clone()
            .extend_scope(context.cluster, scope, None, Run::Dry)
            .await;
        record.refusal = preview.err().map(|error| error.refusal());
    }
    Some(record)
}
