//! The cluster that the provider reaches, beside the one that a resource lives on.

use serde_json::Value;

use super::object_id::ObjectId;
use crate::change::{Mode, Subject};
use crate::command::{Client, Kind};
use crate::normalize::metadata;
use crate::retry::{Limits, RetryPolicy, parse_timeout};
use crate::terraform::cluster_id::ClusterId;
use crate::terraform::provider::baseline::{Baseline, Live, Seen};
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::lifecycle::Change;
use crate::terraform::provider::private::{Instance, MARK, Private};
use crate::terraform::provider::state::State;

/// A connection, with the time limits of one resource.
pub struct Target {
    pub client: Client,
    /// The same with the replies of earlier calls, for what seldom changes.
    remembering: Client,
    pub id: ClusterId,
}

/// An id with the namespace that its kind calls for, and its object if that exists.
pub struct Located {
    pub id: ObjectId,
    pub kind: Kind,
    pub object: Option<Value>,
}

impl Located {
    /// The object's UID.
    pub fn uid(&self) -> Option<&str> {
        self.object.as_ref().map(metadata::uid)
    }

    /// Whether this is the object that `state` holds. An imported state holds any.
    pub fn is_held_by(&self, state: &State) -> bool {
        self.object.is_some() && state.text("uid").is_none_or(|uid| self.uid() == Some(uid))
    }

    /// The object by its name.
    pub fn live(&self) -> Live {
        self.object
            .iter()
            .map(|object| (self.id.subject.clone(), object.clone()))
            .collect()
    }
}

impl Target {
    /// Connects, unless the connection is unknown.
    pub async fn connect(call: &Call<'_>, arguments: &State) -> Result<Option<Self>, Failure> {
        Self::open(call, arguments, call.provider.is_planning()).await
    }

    /// Connects for a call that writes or waits, and so must see every change.
    pub async fn require(call: &Call<'_>, arguments: &State) -> Result<Self, Failure> {
        Self::open(call, arguments, false)
            .await?
            .ok_or_else(Failure::unknown_connection)
    }

    async fn open(
        call: &Call<'_>,
        arguments: &State,
        remembers: bool,
    ) -> Result<Option<Self>, Failure> {
        let mut limits = Limits::default();
        if let Some(timeout) = arguments.text("timeout") {
            limits.timeout =
                parse_timeout(timeout).map_err(|cause| Failure::invalid("timeout", cause))?;
        }
        let replies = Some(call.provider.replies.clone());
        Ok(call.provider.cluster().await?.map(|(client, id)| Self {
            client: client.for_another_run(limits, replies.clone().filter(|_| remembers)),
            remembering: client.for_another_run(limits, replies),
            id: id.clone(),
        }))
    }

    /// Connects for a refresh, and notes the cluster. There is nothing to read if the connection
    /// is unknown, or leads to another cluster.
    pub async fn for_refresh(
        call: &Call<'_>,
        instance: &mut Instance,
    ) -> Result<Option<Self>, Failure> {
        let Instance { state, private } = instance;
        let target = Self::connect(call, state).await?;
        private.baseline.cluster = target.as_ref().map(|target| target.id.to_string());
        let Some(target) = target.filter(|target| target.is_home_of(state, private)) else {
            return Ok(None);
        };
        let known_uid = home(state, private).and_then(|home| home.uid);
        private.home = Some(
            ClusterId {
                uid: target.id.uid.clone().or(known_uid),
                ..target.id.clone()
            }
            .to_string(),
        );
        if !state
            .text("cluster")
            .is_some_and(|shown| shown.starts_with(&target.address()))
        {
            state.set("cluster", target.address());
        }
        Ok(Some(target))
    }

    /// Connects for a destroy. Only on its own cluster does an absent object count as deleted.
    pub async fn for_destroy(
        call: &Call<'_>,
        instance: &Instance,
        mode: Mode,
    ) -> Result<Option<Self>, Failure> {
        let Instance { state, private } = instance;
        let target = match mode {
            Mode::Write => Some(Self::require(call, state).await?),
            _ => Self::connect(call, state).await?,
        };
        let Some(other) = target
            .as_ref()
            .filter(|target| !target.is_home_of(state, private))
        else {
            return Ok(target);
        };
        let (id, home) = (
            state.text("id").unwrap_or_default(),
            home(state, private).unwrap_or_default(),
        );
        let difference = format!(
            "{id} lives on {home}, and the provider reaches {}.",
            other.id
        );
        // A tainted resource may have no private data at all, and so no objects in it.
        let was_planned_blind =
            private.baseline.cluster.is_none() && !private.baseline.objects.is_empty();
        if mode == Mode::Write && was_planned_blind {
            call.warn(
                "The cluster was replaced, so the resource is only forgotten",
                difference,
            );
            return Ok(None);
        }
        Err(Failure::new(
            "The resource is on another cluster",
            format!(
                "{difference} Point the provider at that cluster or, if it is gone, run \
                 `terraform state rm`."
            ),
        ))
    }

    /// Whether the resource lives on this cluster. One that was just imported does.
    fn is_home_of(&self, state: &State, private: &Private) -> bool {
        home(state, private).is_none_or(|home| home.is_same(&self.id))
    }

    /// Whether the prior state of `change` is of another cluster.
    pub fn is_new_for(&self, change: Change<'_>) -> bool {
        change
            .prior
            .is_some_and(|prior| !self.is_home_of(prior, change.private))
    }

    /// What every credential sees alike, so that one may plan and another apply.
    fn address(&self) -> String {
        ClusterId {
            uid: None,
            ..self.id.clone()
        }
        .to_string()
    }

    /// The attribute `cluster` after a create or an update.
    pub fn attribute(&self, change: Change<'_>) -> String {
        let prior = change.prior.filter(|_| !self.is_new_for(change));
        let recorded = prior.and_then(|prior| prior.text("cluster"));
        recorded.map_or_else(|| self.address(), Into::into)
    }

    /// Fails if the plan was made for another cluster.
    pub fn check(&self, baseline: &Baseline) -> Result<(), Failure> {
        match &baseline.cluster {
            Some(seen) if !ClusterId::parse(seen).is_same(&self.id) => {
                Err(Failure::outdated(format!(
                    "The plan is for the cluster {seen}, and the provider reaches {}",
                    self.id
                )))
            }
            _ => Ok(()),
        }
    }

    /// The private data of a resource that has just written `live`.
    pub fn private(&self, live: &Live) -> Private {
        let id = Some(self.id.to_string());
        Private {
            home: id.clone(),
            baseline: Baseline {
                cluster: id,
                objects: Seen::all(live),
                ..Baseline::default()
            },
            ..Private::default()
        }
    }

    /// The kind of `id`, if it exists.
    pub async fn kind(&self, id: &ObjectId) -> Result<Option<Kind>, Failure> {
        match self.remembering.kind(&id.subject, &id.version).await {
            Ok(Some(kind)) if kind.version == id.version => Ok(Some(kind)),
            _ => Ok(self.client.kind(&id.subject, &id.version).await?),
        }
    }

    /// Reads the object, unless its kind does not exist.
    pub async fn locate(&self, mut id: ObjectId) -> Result<Option<Located>, Failure> {
        let Some(kind) = self.kind(&id).await? else {
            return Ok(None);
        };
        let namespace = id.subject.namespace.take();
        id.subject.namespace = kind
            .is_namespaced
            .then(|| namespace.unwrap_or(self.client.default_namespace().into()));
        let object = self.client.get(&kind, &id.subject).await?;
        Ok(Some(Located { id, kind, object }))
    }

    /// The same, but a kind that an operator is yet to bring is awaited. Discovery cannot be watched.
    pub async fn await_kind(&self, call: &Call<'_>, id: ObjectId) -> Result<Located, Failure> {
        if let Some(located) = self.locate(id.clone()).await? {
            return Ok(located);
        }
        let may_come = !self.client.is_built_in(&id.subject.group).await;
        let mut retries = RetryPolicy::new(self.client.limits().timeout);
        let interrupt = &call.provider.interrupt;
        while may_come && interrupt.run_until_cancelled(retries.pause(None)).await == Some(true) {
            if let Some(located) = self.locate(id.clone()).await? {
                return Ok(located);
            }
        }
        Err(no_such_kind(&id))
    }

    /// Sets or removes the mark of a failed create on an object.
    pub async fn mark(&self, id: ObjectId, mark: Option<&str>) -> Result<(), Failure> {
        match self.locate(id).await? {
            Some(Located {
                kind,
                object: Some(live),
                ..
            }) if metadata::label(&live, MARK) != mark => {
                Ok(self.client.label(&kind, &live, MARK, mark).await?)
            }
            _ => Ok(()),
        }
    }
}

/// Says that the cluster does not serve the kind of `id`.
pub fn no_such_kind(id: &ObjectId) -> Failure {
    let Subject { group, kind, .. } = &id.subject;
    Failure::new(
        format!("The cluster has no kind {kind}"),
        format!("It serves none in the API group {group:?}. Check the kind and the API version."),
    )
}

fn home(state: &State, private: &Private) -> Option<ClusterId> {
    private
        .home
        .as_deref()
        .or(state.text("cluster"))
        .map(ClusterId::parse)
}
