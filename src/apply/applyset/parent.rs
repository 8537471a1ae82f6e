//! A set's parent: the ConfigMap that says where its members can be found.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::label::ID;
use super::scope::Scope;
use crate::apply::context::{Context, MAX_ATTEMPTS};
use crate::apply::set_name::SetName;
use crate::apply::set_owner::SetOwner;
use crate::change::{Error, Subject};
use crate::cluster::{self, Cluster, Object, Precondition, Resource, Run, Selector};
use crate::normalize::facts::NAMESPACE;
use crate::normalize::metadata;

/// The note by which a report tells a parent from the objects of the input.
pub const PARENT_NOTE: &str = "the set's parent";

const TOOLING: &str = "applyset.kubernetes.io/tooling";
const KINDS: &str = "applyset.kubernetes.io/contains-group-kinds";
const NAMESPACES: &str = "applyset.kubernetes.io/additional-namespaces";
const MANAGERS: &str = "tfsafe/field-managers";
const RELEASED_KINDS: &str = "tfsafe/released-group-kinds";
const RUNS: &str = "tfsafe/created-once";
const TOKEN: &str = "tfsafe/token";

const PARENT_MANAGER: &str = "tfsafe-applyset";

/// The objects that are not created again, each with the version of it that was.
pub type Runs = BTreeMap<String, String>;

/// The parent of one set, as it was last read or written.
#[derive(Clone)]
pub struct Parent {
    pub subject: Subject,
    pub id: String,
    /// Who is to own the set, if this run says.
    owner: Option<SetOwner>,
    pub live: Option<Value>,
}

impl Parent {
    /// Addresses a parent without reading it.
    pub fn named(context: Context<'_>, name: &SetName) -> Self {
        let namespace = name.namespace.as_deref().unwrap_or(context.namespace());
        let digest = Sha256::digest(format!("{}.{namespace}.ConfigMap.", name.name));
        Self {
            subject: Subject::new("", "ConfigMap", Some(namespace), &name.name),
            id: format!("applyset-{}-v1", BASE64_URL_SAFE_NO_PAD.encode(digest)),
            owner: context.options.owner.clone(),
            live: None,
        }
    }

    /// The same parent as it is now. It need not exist.
    pub async fn read(&self, cluster: &Cluster) -> Result<Self, Error> {
        let live = self
            .object(cluster)
            .get()
            .await
            .map_err(|error| self.error(error))?;
        let parent = Self {
            live,
            ..self.clone()
        };
        if parent.live.is_some() && !parent.is_ours() {
            return Err(self.error(Error::input(
                "it exists and is not a parent that tfsafe made; give the set another name",
            )));
        }
        Ok(parent)
    }

    /// The parent of every set that this run's owner has. A user who may not look in
    /// all namespaces has them in the default one.
    pub async fn owned(context: Context<'_>) -> Result<Vec<Self>, Error> {
        let Some(owner) = &context.options.owner else {
            return Ok(Vec::new());
        };
        let resource = Resource::of::<ConfigMap>();
        let labels = format!("{}={}", SetOwner::LABEL, owner.id);
        let mut found = context
            .cluster
            .collection(&resource, None)
            .list(Selector::Labels(&labels), |_| true)
            .await;
        if found.as_ref().is_err_and(cluster::Error::is_forbidden) {
            found = context
                .cluster
                .collection(&resource, Some(context.namespace()))
                .list(Selector::Labels(&labels), |_| true)
                .await;
        }
        let parents = found?.into_iter().map(|live| {
            let Subject {
                namespace, name, ..
            } = resource.subject(&live);
            Self {
                live: Some(live),
                ..Self::named(context, &SetName { namespace, name })
            }
        });
        let mut parents: Vec<_> = parents.filter(Self::is_ours).collect();
        if let Some(name) = &owner.imported {
            let imported = Self::named(context, name).read(context.cluster).await?;
            parents.retain(|parent| parent.id != imported.id);
            parents.extend(imported.live.is_some().then_some(imported));
        }
        Ok(parents)
    }

    /// Whether the ConfigMap exists and is this parent.
    pub async fn exists(self, cluster: &Cluster) -> Result<bool, Error> {
        let live = self
            .object(cluster)
            .get()
            .await
            .map_err(|error| self.error(error))?;
        Ok(Self { live, ..self }.is_ours())
    }

    fn is_ours(&self) -> bool {
        self.label(ID) == Some(&self.id)
            && self
                .annotation(TOOLING)
                .is_some_and(|tool| tool.starts_with("tfsafe/"))
    }

    /// Says that `error` is about this parent.
    pub fn error(&self, error: impl Into<Error>) -> Error {
        error
            .into()
            .context(format_args!("{PARENT_NOTE}, {}", self.subject))
    }

    /// The namespace that the parent lives in.
    pub fn namespace(&self) -> &str {
        self.subject.namespace.as_deref().unwrap_or_default()
    }

    /// Whether `subject` is the namespace that the parent lives in.
    pub fn lives_in(&self, subject: &Subject) -> bool {
        subject.group_kind() == NAMESPACE && subject.name == self.namespace()
    }

    /// The token that the last successful run of the Terraform module stored.
    pub fn token(&self) -> Option<&str> {
        self.annotation(TOKEN)
    }

    /// The objects that the parent records as created once.
    pub fn runs(&self) -> Runs {
        serde_json::from_str(self.annotation(RUNS).unwrap_or_default()).unwrap_or_default()
    }

    /// Whether the set has another owner than this run's, and is to keep that one.
    pub fn has_another_owner(&self) -> bool {
        let Some((ours, live)) = self.owner.as_ref().zip(self.label(SetOwner::LABEL)) else {
            return false;
        };
        let is_this = |name: &SetName| {
            name.name == self.subject.name && name.namespace == self.subject.namespace
        };
        ours.id != live && !ours.imported.as_ref().is_some_and(is_this)
    }

    /// The id of the owner that the parent is to have.
    fn owner_id(&self) -> Option<&str> {
        self.owner
            .as_ref()
            .map(|owner| owner.id.as_str())
            .or(self.label(SetOwner::LABEL))
    }

    /// What the parent records.
    pub fn scope(&self) -> Scope {
        let list = |name| {
            let items = self.annotation(name).unwrap_or_default().split(',');
            items
                .filter(|item| !item.is_empty())
                .map(String::from)
                .collect()
        };
        Scope {
            kinds: list(KINDS),
            namespaces: list(NAMESPACES),
            managers: list(MANAGERS),
            released_kinds: list(RELEASED_KINDS),
        }
    }

    /// The kinds and namespaces of just these members.
    pub fn scope_of<'s>(&self, members: impl IntoIterator<Item = &'s Subject>) -> Scope {
        let mut scope = Scope::default();
        for member in members {
            scope.kinds.insert(Scope::kind_of(member));
            scope.namespaces.extend(member.namespace.clone());
        }
        scope.namespaces.remove(self.namespace());
        scope
    }

    /// Whether the parent exists, has the right owner, and records all of `scope`.
    pub fn covers(&self, scope: &Scope) -> bool {
        let has_its_owner = self.owner_id() == self.label(SetOwner::LABEL);
        self.live.is_some() && has_its_owner && self.scope().union(scope) == self.scope()
    }

    /// Records `scope` beside what is recorded, and stores `token` if one is given.
    pub async fn extend_scope(
        &mut self,
        cluster: &Cluster,
        scope: &Scope,
        token: Option<&str>,
        run: Run,
    ) -> Result<(), cluster::Error> {
        let mut attempts = 1..MAX_ATTEMPTS;
        while !self.covers(scope) || token.is_some_and(|token| self.token() != Some(token)) {
            let body = self.body(&self.scope().union(scope), token);
            match self.write(cluster, body, run).await {
                Err(error) if error.is_conflict() && attempts.next().is_some() => {
                    self.live = self.object(cluster).get().await?;
                    if self.has_another_owner() {
                        return Err(error);
                    }
                }
                result => return result,
            }
        }
        Ok(())
    }

    /// Records the change from `old` to `new`, beside whatever another run has recorded.
    pub async fn record_runs(
        &mut self,
        cluster: &Cluster,
        old: &Runs,
        new: &Runs,
    ) -> Result<(), cluster::Error> {
        let mut attempts = 1..MAX_ATTEMPTS;
        loop {
            let mut runs = self.runs();
            runs.retain(|object, _| !old.contains_key(object));
            runs.extend(new.clone());
            let mut body = self.body(&self.scope(), None);
            body["metadata"]["annotations"][RUNS] = json!(runs).to_string().into();
            match self.write(cluster, body, Run::Real).await {
                Err(error) if error.is_conflict() && attempts.next().is_some() => {
                    self.live = self.object(cluster).get().await?
                }
                result => return result,
            }
        }
    }

    /// Records just `scope`, unless another run has written the parent since it was read.
    pub async fn narrow_scope(
        &mut self,
        cluster: &Cluster,
        scope: &Scope,
    ) -> Result<(), cluster::Error> {
        match self.write(cluster, self.body(scope, None), Run::Real).await {
            Err(error) if error.is_conflict() => Ok(()),
            result => result,
        }
    }

    async fn write(
        &mut self,
        cluster: &Cluster,
        body: Value,
        run: Run,
    ) -> Result<(), cluster::Error> {
        let object = self.object(cluster);
        let answer = match &self.live {
            Some(live) => {
                object
                    .apply(live, body, Precondition::Version, PARENT_MANAGER, run)
                    .await?
            }
            None => object.create_new(&body, PARENT_MANAGER, run).await?,
        };
        if run == Run::Real {
            self.live = Some(answer);
        }
        Ok(())
    }

    fn body(&self, scope: &Scope, token: Option<&str>) -> Value {
        let list =
            |items: &BTreeSet<String>| Vec::from_iter(items.iter().map(String::as_str)).join(",");
        let mut annotations = json!({
            TOOLING: concat!("tfsafe/v", env!("CARGO_PKG_VERSION")),
            KINDS: list(&scope.kinds),
            NAMESPACES: list(&scope.namespaces),
            MANAGERS: list(&scope.managers),
        });
        if !scope.released_kinds.is_empty() {
            annotations[RELEASED_KINDS] = list(&scope.released_kinds).into();
        }
        if let Some(runs) = self.annotation(RUNS) {
            annotations[RUNS] = runs.into();
        }
        if let Some(token) = token.or(self.token()) {
            annotations[TOKEN] = token.into();
        }
        let mut labels = json!({ID: self.id});
        if let Some(id) = self.owner_id() {
            labels[SetOwner::LABEL] = id.into();
        }
        let metadata = json!({
            "name": self.subject.name,
            "namespace": self.namespace(),
            "labels": labels,
            "annotations": annotations,
        });
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})
    }

    fn label(&self, name: &str) -> Option<&str> {
        metadata::label(self.live.as_ref()?, name)
    }

    fn annotation(&self, name: &str) -> Option<&str> {
        metadata::annotation(self.live.as_ref()?, name)
    }

    fn object<'c>(&self, cluster: &'c Cluster) -> Object<'c> {
        cluster.object(
            &Resource::of::<ConfigMap>(),
            Some(self.namespace()),
            &self.subject.name,
        )
    }
}
