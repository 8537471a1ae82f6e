//! The ConfigMap that says where a set's members can be found.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::SetName;
use crate::apply::Context;
use crate::apply::plan::ROUNDS;
use crate::apply::removal::Removal;
use crate::change::{Problem, Subject};
use crate::cluster::{Cluster, Error, Object, Resource, Run, Selector};

const ID: &str = "applyset.kubernetes.io/id";
const TOOLING: &str = "applyset.kubernetes.io/tooling";
const KINDS: &str = "applyset.kubernetes.io/contains-group-kinds";
const NAMESPACES: &str = "applyset.kubernetes.io/additional-namespaces";
/// Tells a member from an object that only inherited the label, also after `--field-manager` has changed.
const MANAGERS: &str = "tfsafe/field-managers";
const TOKEN: &str = "tfsafe/token";
const HOLDER: &str = "tfsafe/holder";
const RECORD_MANAGER: &str = "tfsafe-applyset";

/// Where members may be.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// `Kind.group`
    pub kinds: BTreeSet<String>,
    /// Other than the record's own.
    pub namespaces: BTreeSet<String>,
    pub managers: BTreeSet<String>,
}

impl Scope {
    fn union(&self, other: &Self) -> Self {
        Self {
            kinds: &self.kinds | &other.kinds,
            namespaces: &self.namespaces | &other.namespaces,
            managers: &self.managers | &other.managers,
        }
    }
}

pub struct ApplySet {
    pub subject: Subject,
    pub id: String,
    /// Who is to hold it, if this run says.
    holder: Option<String>,
    stored: Option<Value>,
}

fn config_maps() -> Resource {
    Resource::stable("", "ConfigMap", "configmaps", true)
}

impl ApplySet {
    fn named(context: Context<'_>, namespace: Option<&str>, name: &str) -> Self {
        let namespace = namespace.unwrap_or(context.namespace());
        let digest = Sha256::digest(format!("{name}.{namespace}.ConfigMap."));
        Self {
            subject: Subject::new("", "ConfigMap", Some(namespace), name),
            id: format!("applyset-{}-v1", BASE64_URL_SAFE_NO_PAD.encode(digest)),
            holder: context.options.holder.clone(),
            stored: None,
        }
    }

    pub async fn read(context: Context<'_>, name: &SetName) -> Result<Self, Problem> {
        let mut set = Self::named(context, name.namespace.as_deref(), &name.name);
        set.stored = set.object(context.cluster).get().await.map_err(|error| set.problem(error))?;
        if set.exists() && !set.is_ours() {
            return Err(
                set.problem("it exists and is not a record that tfsafe made; give the set another name")
            );
        }
        Ok(set)
    }

    /// Every set of this run's holder. One who may not look in all namespaces has them in its own.
    pub async fn held(context: Context<'_>) -> Result<Vec<Self>, Problem> {
        let Some(holder) = &context.options.holder else { return Ok(Vec::new()) };
        let (resource, selector) = (config_maps(), format!("{HOLDER}={holder}"));
        let list = async |namespace| {
            context.cluster.collection(&resource, namespace).list(Selector::Labels(&selector), |_| true).await
        };
        let records = match list(None).await {
            Err(error) if error.is_forbidden() => list(Some(context.namespace())).await?,
            records => records?,
        };
        let sets = records.into_iter().map(|record| {
            let [namespace, name] = ["namespace", "name"].map(|field| record["metadata"][field].as_str());
            let set = Self::named(context, namespace, name.unwrap_or_default());
            Self { stored: Some(record), ..set }
        });
        Ok(sets.filter(Self::is_ours).collect())
    }

    fn is_ours(&self) -> bool {
        self.label(ID) == Some(&self.id)
            && self.annotation(TOOLING).is_some_and(|it| it.starts_with("tfsafe/"))
    }

    fn has_its_holder(&self) -> bool {
        self.holder.is_none() || self.holder.as_deref() == self.label(HOLDER)
    }

    pub fn problem(&self, cause: impl std::fmt::Display) -> Problem {
        Problem::new(format!("the set's record, {}: {cause}", self.subject))
    }

    pub fn namespace(&self) -> &str {
        self.subject.namespace.as_deref().unwrap_or_default()
    }

    pub fn exists(&self) -> bool {
        self.stored.is_some()
    }

    pub fn token(&self) -> Option<&str> {
        self.annotation(TOKEN)
    }

    pub fn scope(&self) -> Scope {
        let list = |name| {
            self.annotation(name)
                .unwrap_or_default()
                .split(',')
                .filter(|it| !it.is_empty())
                .map(String::from)
                .collect()
        };
        Scope { kinds: list(KINDS), namespaces: list(NAMESPACES), managers: list(MANAGERS) }
    }

    /// The scope of just these members.
    pub fn scope_of<'s>(
        &self,
        members: impl Iterator<Item = &'s Subject>,
        managers: BTreeSet<String>,
    ) -> Scope {
        let mut scope = Scope { managers, ..Scope::default() };
        for Subject { group, kind, namespace, .. } in members {
            scope.kinds.insert(if group.is_empty() { kind.clone() } else { format!("{kind}.{group}") });
            scope.namespaces.extend(namespace.clone().filter(|namespace| namespace != self.namespace()));
        }
        scope
    }

    pub fn covers(&self, scope: &Scope) -> bool {
        self.exists() && self.has_its_holder() && self.scope().union(scope) == self.scope()
    }

    /// Records `scope` beside what is recorded, before any member is written.
    pub async fn widen(&mut self, cluster: &Cluster, scope: &Scope, run: Run) -> Result<(), Error> {
        self.update(cluster, run, |set| (set.scope().union(scope), set.token().map(Into::into))).await
    }

    /// After a run that succeeded: forgets where no member is left, and stores `token`.
    pub async fn close(
        &mut self,
        cluster: &Cluster,
        remaining: Option<&Scope>,
        token: Option<&str>,
    ) -> Result<(), Error> {
        let known = self.scope();
        self.update(cluster, Run::Real, |set| {
            // A run beside this one may have recorded members that we know nothing of.
            let scope = remaining.filter(|_| set.scope() == known).cloned().unwrap_or_else(|| set.scope());
            (scope, token.or(set.token()).map(Into::into))
        })
        .await
    }

    pub fn removal(&self) -> Option<Removal> {
        let removal = Removal::of(&config_maps(), self.stored.as_ref()?);
        Some(Removal { record: removal.record.noting("the set's record"), ..removal })
    }

    async fn update(
        &mut self,
        cluster: &Cluster,
        run: Run,
        wanted: impl Fn(&Self) -> (Scope, Option<String>),
    ) -> Result<(), Error> {
        let (object, mut attempts) = (self.object(cluster), 1..ROUNDS);
        loop {
            let (scope, token) = wanted(self);
            let result = match &self.stored {
                Some(_)
                    if scope == self.scope() && token.as_deref() == self.token() && self.has_its_holder() =>
                {
                    return Ok(());
                }
                Some(stored) => object.apply(stored, self.body(&scope, token), RECORD_MANAGER, run).await,
                None => object.create_new(&self.body(&scope, token), RECORD_MANAGER, run).await,
            };
            match result {
                Err(error) if error.is_conflict() && attempts.next().is_some() => {
                    self.stored = object.get().await?
                }
                Ok(_) if run == Run::Dry => return Ok(()),
                other => return other.map(|answer| self.stored = Some(answer)),
            }
        }
    }

    fn body(&self, scope: &Scope, token: Option<String>) -> Value {
        let list = |items: &BTreeSet<String>| Vec::from_iter(items.iter().map(String::as_str)).join(",");
        let tooling = concat!("tfsafe/v", env!("CARGO_PKG_VERSION")).to_owned();
        let annotations = [
            (TOOLING, tooling),
            (KINDS, list(&scope.kinds)),
            (NAMESPACES, list(&scope.namespaces)),
            (MANAGERS, list(&scope.managers)),
        ];
        let annotations: Value = annotations.into_iter().chain(token.map(|token| (TOKEN, token))).collect();
        let holder = self.holder.as_deref().or(self.label(HOLDER)).map(|holder| (HOLDER, holder));
        let labels: Value = [(ID, self.id.as_str())].into_iter().chain(holder).collect();
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {
            "name": self.subject.name, "namespace": self.namespace(), "labels": labels, "annotations": annotations,
        }})
    }

    fn label(&self, name: &str) -> Option<&str> {
        self.stored.as_ref()?["metadata"]["labels"][name].as_str()
    }

    fn annotation(&self, name: &str) -> Option<&str> {
        self.stored.as_ref()?["metadata"]["annotations"][name].as_str()
    }

    fn object<'c>(&self, cluster: &'c Cluster) -> Object<'c> {
        cluster.object(&config_maps(), Some(self.namespace()), &self.subject.name)
    }
}
