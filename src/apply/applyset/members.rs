//! Who is in a set, and finding the members that are no longer wanted.

use std::collections::{BTreeSet, HashSet};

use k8s_openapi::api::core::v1::Secret;
use serde_json::Value;

use super::label;
use super::parent::Parent;
use super::scope::Scope;
use crate::apply::context::Context;
use crate::change::Subject;
use crate::cluster::{Error, Name, Resource, Selector};

/// Up to this many namespaces are listed one by one, since a list of all has the server look
/// at every object of the kind.
const FEW_NAMESPACES: usize = 4;

/// A live member of a set.
pub struct Member {
    pub resource: Resource,
    pub live: Value,
}

/// Tells the members of the sets that a run works on from all other objects.
#[derive(Clone, Default)]
pub struct Membership {
    /// The ids of the sets: one, and those that it had before it was renamed.
    pub ids: Vec<String>,
    /// Their parents.
    pub parents: Vec<Subject>,
    /// The id of the set that goes on after this run, if one does.
    pub lasting_id: Option<String>,
    /// What the parents record, with every namespace spelled out.
    pub scope: Scope,
    /// The recorded kinds, released ones included, that the cluster still serves.
    pub resources: Vec<Resource>,
    /// The objects that are to stay.
    pub declared: HashSet<Subject>,
    /// Their UIDs. Two API groups can serve the same object, as they do an Event.
    pub declared_uids: HashSet<String>,
    /// The objects that count as members although another tool made them.
    pub inherited: HashSet<Subject>,
}

impl Membership {
    /// Reads what `parents` record. A kind among `known` is read at that version, and
    /// needs no discovery.
    pub async fn of(
        context: Context<'_>,
        parents: &[Parent],
        known: &[Resource],
    ) -> Result<Self, Error> {
        Self::within(context, parents, known, Scope::default()).await
    }

    /// The same as `of`, but members are also looked for in `scope`.
    pub async fn within(
        context: Context<'_>,
        parents: &[Parent],
        known: &[Resource],
        mut scope: Scope,
    ) -> Result<Self, Error> {
        for parent in parents {
            scope = scope.union(&parent.scope());
            scope.namespaces.insert(parent.namespace().into());
        }
        let kinds: BTreeSet<_> = scope
            .kinds
            .union(&scope.released_kinds)
            .map(|name| Scope::group_kind(name))
            .collect();
        let found = context.concurrently(kinds, |(group, kind)| async move {
            match known
                .iter()
                .find(|resource| resource.group == group && resource.kind == kind)
            {
                Some(resource) => Ok(Some(resource.clone())),
                None => context.cluster.find_kind(group, kind).await,
            }
        });
        // A recorded kind that is no longer served has no objects left.
        let resources = found
            .await
            .into_iter()
            .filter_map(Result::transpose)
            .collect::<Result<_, _>>()?;
        Ok(Self {
            scope,
            resources,
            ..Self::unread(parents)
        })
    }

    /// Knows these sets by their names alone, for a run that looks for no members.
    pub fn unread(parents: &[Parent]) -> Self {
        Self {
            ids: parents.iter().map(|parent| parent.id.clone()).collect(),
            parents: parents
                .iter()
                .map(|parent| parent.subject.clone())
                .collect(),
            ..Self::default()
        }
    }

    /// The Secrets among the members of one set.
    pub async fn secrets(context: Context<'_>, parent: &Parent) -> Result<Vec<Member>, Error> {
        let mut membership = Self {
            scope: parent.scope(),
            ..Self::unread(std::slice::from_ref(parent))
        };
        membership
            .scope
            .namespaces
            .insert(parent.namespace().into());
        membership
            .orphans_of(context, &Resource::of::<Secret>())
            .await
    }

    /// Whether `live` is a member. A label that a controller only copied makes none.
    pub fn has(&self, live: &Value) -> bool {
        label::set_of(live).is_some_and(|id| self.is_ours(id))
            && self
                .scope
                .managers
                .iter()
                .any(|manager| label::is_applied_by(live, manager))
    }

    /// Whether `id` is that of one of these sets.
    pub fn is_ours(&self, id: &str) -> bool {
        self.ids.iter().any(|ours| ours == id)
    }

    /// The members that are not declared, sorted by name.
    pub async fn orphans(&self, context: Context<'_>) -> Result<Vec<Member>, Error> {
        let is_recorded = |resource: &&Resource| {
            let kind = Subject::new(&resource.group, &resource.kind, None, "");
            self.scope.kinds.contains(&Scope::kind_of(&kind))
        };
        let resources = self.resources.iter().filter(is_recorded);
        let mut members = Vec::new();
        for found in context
            .concurrently(resources, |resource| self.orphans_of(context, resource))
            .await
        {
            members.extend(found?);
        }
        members.sort_by_cached_key(|member| member.resource.subject(&member.live));
        Ok(members)
    }

    async fn orphans_of(
        &self,
        context: Context<'_>,
        resource: &Resource,
    ) -> Result<Vec<Member>, Error> {
        let namespaces = &self.scope.namespaces;
        if !resource.is_namespaced || namespaces.len() > FEW_NAMESPACES {
            match self.list(context, resource, None).await {
                Err(error) if resource.is_namespaced && error.is_forbidden() => {}
                listed => return listed,
            }
        }
        let mut members = Vec::new();
        for found in context
            .concurrently(namespaces, |namespace| {
                self.list(context, resource, Some(namespace))
            })
            .await
        {
            members.extend(found?);
        }
        Ok(members)
    }

    async fn list(
        &self,
        context: Context<'_>,
        resource: &Resource,
        namespace: Option<&str>,
    ) -> Result<Vec<Member>, Error> {
        let labels = format!("{} in ({})", label::PART_OF, self.ids.join(","));
        let is_undeclared = |Name { name, namespace }: &Name| {
            let subject = Subject::new(&resource.group, &resource.kind, namespace.as_deref(), name);
            let is_in_scope = namespace
                .as_ref()
                .is_none_or(|namespace| self.scope.namespaces.contains(namespace));
            is_in_scope && !self.declared.contains(&subject)
        };
        let objects = context
            .cluster
            .collection(resource, namespace)
            .list(Selector::Labels(&labels), is_undeclared)
            .await?;
        let members = objects.into_iter().filter(|live| self.has(live));
        Ok(members
            .map(|live| Member {
                resource: resource.clone(),
                live,
            })
            .collect())
    }
}
