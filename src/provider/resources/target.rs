//! The cluster that the provider reaches, beside the one that a resource lives on.

use crate::change::Mode;
use crate::cluster::Cluster;
use crate::provider::baseline::Baseline;
use crate::provider::call::Call;
use crate::provider::diagnostic::Failure;
use crate::provider::private::Instance;
use crate::provider::state::State;
use crate::retry::{Limits, parse_timeout};
use crate::terraform::ClusterId;

/// A connection, with the time limits of one resource.
pub struct Target {
    pub cluster: Cluster,
    pub id: ClusterId,
}

impl Target {
    /// Connects, unless the connection is unknown.
    pub async fn connect(call: &Call<'_>, arguments: &State) -> Result<Option<Self>, Failure> {
        let mut limits = Limits::default();
        if let Some(timeout) = arguments.text("timeout") {
            limits.timeout =
                parse_timeout(timeout).map_err(|cause| Failure::invalid("timeout", cause))?;
        }
        let connected = call.provider.cluster(limits).await?;
        Ok(connected.map(|(cluster, id)| Self { cluster, id }))
    }

    /// Connects for an apply, when all is known.
    pub async fn require(call: &Call<'_>, arguments: &State) -> Result<Self, Failure> {
        let target = Self::connect(call, arguments).await?;
        target.ok_or_else(|| Failure::new("The provider's connection is still unknown", ""))
    }

    /// Connects for a refresh, and notes the cluster. There is nothing to read if the
    /// connection is unknown, or leads to another cluster.
    pub async fn for_refresh(
        call: &Call<'_>,
        instance: &mut Instance,
    ) -> Result<Option<Self>, Failure> {
        let Instance { state, private } = instance;
        let target = Self::connect(call, state).await?;
        private.baseline.cluster = target.as_ref().map(|target| target.id.to_string());
        let Some(target) = target.filter(|target| target.is_cluster_of(state)) else {
            return Ok(None);
        };
        let known_uid = state
            .text("cluster")
            .and_then(|recorded| ClusterId::parse(recorded).uid);
        let id = ClusterId {
            uid: target.id.uid.clone().or(known_uid),
            ..target.id.clone()
        };
        state.set("cluster", id.to_string());
        Ok(Some(target))
    }

    /// Connects for a destroy. Only on its own cluster does an absent object count as
    /// deleted.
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
            .filter(|target| !target.is_cluster_of(state))
        else {
            return Ok(target);
        };
        let (id, recorded) = (
            state.text("id").unwrap_or_default(),
            state.text("cluster").unwrap_or_default(),
        );
        let difference = format!(
            "{id} lives on {recorded}, and the provider reaches {}.",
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
                "{difference} Point the provider at that cluster or, if it is gone, run `terraform state rm`."
            ),
        ))
    }

    /// Whether the resource lives on this cluster. One that was just imported does.
    pub fn is_cluster_of(&self, state: &State) -> bool {
        state
            .text("cluster")
            .is_none_or(|recorded| ClusterId::parse(recorded).is_same(&self.id))
    }

    /// The attribute `cluster` after a create or an update.
    pub fn attribute(&self, prior: Option<&State>) -> String {
        let recorded = prior
            .filter(|prior| self.is_cluster_of(prior))
            .and_then(|prior| prior.text("cluster"));
        recorded.map_or_else(|| self.id.to_string(), Into::into)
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
}
