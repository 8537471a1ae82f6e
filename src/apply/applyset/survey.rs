//! A set as it is on the cluster, for a front end that keeps a state of its own.

use std::collections::BTreeMap;

use serde_json::Value;

use super::members::Membership;
use super::parent::Parent;
use crate::apply::context::Context;
use crate::apply::set_name::SetName;
use crate::change::{Action, Error, Record, Refusal, Subject};
use crate::cluster::Run;

/// The parents and the members of one set.
pub struct Survey {
    parent: Parent,
    /// The parent, and any that the set had before it was renamed.
    pub parents: BTreeMap<Subject, Value>,
    pub members: BTreeMap<Subject, Value>,
}

impl Survey {
    /// Reads the set. `known` were members before, and are found even if the parent is
    /// gone.
    pub async fn read(
        context: Context<'_>,
        name: &SetName,
        known: &[Subject],
    ) -> Result<Self, Error> {
        let parent = Parent::named(context, name).read(context.cluster).await?;
        let mut parents = Parent::owned(context).await?;
        parents.retain(|held| held.id != parent.id);
        parents.push(parent.clone());
        let mut scope = parent.scope_of(known);
        scope.managers.insert(context.options.field_manager.clone());
        let membership = Membership::within(context, &parents, &[], scope).await?;
        let members = membership.orphans(context).await?.into_iter();
        Ok(Self {
            parent,
            parents: parents
                .into_iter()
                .filter_map(|parent| Some((parent.subject, parent.live?)))
                .collect(),
            members: members
                .map(|member| (member.resource.subject(&member.live), member.live))
                .collect(),
        })
    }

    /// Refuses the set if it has another owner. This reads only the parent.
    pub async fn check_owner(context: Context<'_>, name: &SetName) -> Result<Record, Error> {
        let parent = Parent::named(context, name).read(context.cluster).await?;
        Ok(Record {
            refusal: parent.has_another_owner().then_some(Refusal::OtherOwner),
            ..Record::new(parent.subject, Action::Update)
        })
    }

    /// Whether the set has a parent that tfsafe made, under this name or a former one.
    pub async fn exists(context: Context<'_>, name: &SetName) -> Result<bool, Error> {
        Ok(Parent::named(context, name).exists(context.cluster).await?
            || !Parent::owned(context).await?.is_empty())
    }

    /// Names the parent.
    pub fn parent(&self) -> &Subject {
        &self.parent.subject
    }

    /// The live parent, if there is one.
    pub fn live_parent(&self) -> Option<&Value> {
        self.parent.live.as_ref()
    }

    /// Whether the set belongs to another than the run's owner.
    pub fn has_another_owner(&self) -> bool {
        self.parent.has_another_owner()
    }

    /// Puts back a parent that is gone, so that it leads to the members again.
    pub async fn restore_parent(&mut self, context: Context<'_>) -> Result<(), Error> {
        let mut scope = self.parent.scope_of(self.members.keys());
        scope.managers.insert(context.options.field_manager.clone());
        Ok(self
            .parent
            .extend_scope(context.cluster, &scope, None, Run::Real)
            .await?)
    }
}
