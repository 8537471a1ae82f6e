//! Plans what a run does to its set: the parent, and the members that are pruned.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::ConfigMap;

use super::planned::PlannedChange;
use crate::apply::applyset::{
    Member, Membership, PARENT_NOTE, Parent, Runs, Scope, kind_taken_for_namespace,
};
use crate::apply::context::Context;
use crate::apply::deletion::{Deletion, Inventory, Purpose};
use crate::change::{Action, Error, Record, Refusal, Subject};
use crate::cluster::{Resource, Run};
use crate::normalize::metadata;

/// What is to be done to the set.
pub struct SetPlan {
    pub parent: Parent,
    /// The write that the parent needs before any member is written, if it needs one.
    pub parent_record: Option<Record>,
    /// What the parent must record for the declared objects.
    pub scope: Scope,
    pub membership: Membership,
    /// The objects that were created once, also under the set's former names.
    pub runs: Runs,
    /// The members that have left the input.
    pub orphans: Vec<Deletion>,
    /// The parents that the set had before it was renamed. They go once their members
    /// have moved.
    pub former_parents: Vec<Deletion>,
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
        if !context.options.prune {
            return Ok(Self {
                parent,
                membership: Membership::default(),
                orphans: Vec::new(),
            });
        }
        let cannot_list = |error| Error::from(error).context("cannot list the set's members");
        let parents: Vec<Parent> = former.iter().chain([&parent]).cloned().collect();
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
        orphans
            .iter()
            .for_each(|orphan| context.cluster.secrets.write().learn(&orphan.live));
        Ok(Self {
            parent,
            membership,
            orphans,
        })
    }

    /// Plans the set, given the `changes` of the declared objects.
    pub async fn plan(
        self,
        context: Context<'_>,
        former: &[Parent],
        changes: &[PlannedChange],
    ) -> SetPlan {
        let Self {
            parent,
            mut membership,
            orphans,
        } = self;
        membership.declared_uids = changes
            .iter()
            .filter_map(|planned| planned.record.uid.clone())
            .collect::<HashSet<_>>();
        let inventory = &Inventory::new(context, &membership.resources);
        let purpose = Purpose::Orphan(&membership);
        let orphans = context
            .concurrently(orphans, |Member { resource, live }| async move {
                Deletion::plan(context, inventory, purpose, &resource, live).await
            })
            .await;
        let mut former_parents = Vec::new();
        // Without pruning, a former parent may still lead to members.
        let former_to_delete = if context.options.prune { former } else { &[] };
        for live in former_to_delete
            .iter()
            .filter_map(|former| former.live.clone())
        {
            let mut deletion = Deletion::plan(
                context,
                inventory,
                Purpose::Named,
                &Resource::of::<ConfigMap>(),
                live,
            )
            .await;
            deletion.record.notes.push(PARENT_NOTE.into());
            former_parents.push(deletion);
        }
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
            membership: membership.clone(),
            orphans,
            former_parents,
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
    if parent.is_held_by_another() {
        return Some(record.with_refusal(Refusal::OtherHolder));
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
