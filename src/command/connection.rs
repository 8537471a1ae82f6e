//! How to reach a cluster.

use tokio_util::sync::CancellationToken;

use crate::change::Error;
use crate::cluster::Cluster;
use crate::environment::Environment;
use crate::kubeconfig::{Overrides, Selection, Source, select};
use crate::retry::Limits;

/// A kubeconfig, what is laid over it, and how long to keep trying.
pub struct Connection {
    pub source: Source,
    pub overrides: Overrides,
    pub environment: Environment,
    pub limits: Limits,
}

impl Connection {
    /// Reads the kubeconfig, and picks its cluster and user.
    pub fn select(&self) -> Result<Selection, Error> {
        Ok(select(&self.source, &self.overrides, &self.environment)?)
    }

    /// Prepares a connection to the cluster that `select` picks.
    pub async fn connect(&self, interrupt: &CancellationToken) -> Result<Cluster, Error> {
        Ok(Cluster::connect(self.select()?, self.limits, interrupt.clone()).await?)
    }

    /// Whether the user said which cluster is meant, as opposed to taking whichever
    /// context is current.
    pub fn names_its_cluster(&self) -> bool {
        let Overrides {
            context,
            context_of_cluster,
            cluster,
            server,
            ..
        } = &self.overrides;
        !matches!(self.source, Source::Environment)
            || [context, context_of_cluster, cluster, server]
                .iter()
                .any(|flag| flag.is_some())
    }
}
