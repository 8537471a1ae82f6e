//! What discovery said in an earlier run. It only says which work to start early, and the server is
//! asked again in any case, so a stale entry changes no answer.

use serde::{Deserialize, Serialize};

use super::cache;
use super::client::Cluster;
use super::resource::{Resource, root};
use super::schemas::SchemaIndex;

/// One API version of one server.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct LastSeen {
    pub resources: Vec<Resource>,
    /// Where its schemas were, if that run parsed them.
    schemas_url: Option<String>,
}

impl LastSeen {
    /// Parses the schemas that this run will most likely need.
    pub fn preload_schemas(&self, cluster: &Cluster) {
        if let Some(url) = &self.schemas_url {
            cluster.preload_schemas(url);
        }
    }
}

impl Cluster {
    /// What `remember` was last given for this API version.
    pub fn last_seen(&self, group: &str, version: &str) -> Option<LastSeen> {
        self.discovery_entry(group, version)?.read()
    }

    /// Keeps the kinds of one API version for the next run, unless they are as `before`.
    pub async fn remember(
        &self,
        index: &SchemaIndex,
        resources: Vec<Resource>,
        before: Option<&LastSeen>,
    ) {
        let Some(Resource { group, version, .. }) = resources.first() else {
            return;
        };
        let Some(entry) = self.discovery_entry(group, version) else {
            return;
        };
        let url = index.url(self, group, version).await.unwrap_or_default();
        let url = url.filter(|url| self.parsed_schemas.contains(url));
        let now = LastSeen {
            schemas_url: url.map(Into::into),
            resources,
        };
        if before != Some(&now) {
            entry.write(&now);
        }
    }

    /// Runs that share their replies have discovery in memory.
    fn discovery_entry(&self, group: &str, version: &str) -> Option<cache::Entry> {
        let folder = self.selection.environment.cache.as_ref();
        let url = format!("{} {}", self.server(), root(group, version));
        cache::Entry::new(
            folder.filter(|_| !self.shares_replies())?,
            "discovery",
            &url,
        )
    }
}
