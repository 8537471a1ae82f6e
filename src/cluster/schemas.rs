//! Fetches the schemas of just the API versions in use.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;
use tokio::sync::OnceCell;

use super::cache;
use super::client::Cluster;
use super::error::Error;
use super::resource::root;
use crate::normalize::Schemas;

/// Where each API version's schemas are. It is read on first use, so that discovery need not
/// wait for it.
#[derive(Default)]
pub struct SchemaIndex(OnceCell<Result<Locations, Error>>);

/// Every URL carries a hash of its content.
#[derive(Deserialize)]
struct Locations {
    paths: HashMap<String, Location>,
}

#[derive(Deserialize)]
struct Location {
    #[serde(rename = "serverRelativeURL")]
    url: String,
}

impl SchemaIndex {
    /// Reads the index, unless that has been done.
    pub async fn load(&self, cluster: &Cluster) -> Result<(), Error> {
        self.locations(cluster).await.map(drop)
    }

    /// Where the schemas of one API version are, if the server publishes any.
    pub(super) async fn url(
        &self,
        cluster: &Cluster,
        group: &str,
        version: &str,
    ) -> Result<Option<&str>, Error> {
        let location = self
            .locations(cluster)
            .await?
            .paths
            .get(&root(group, version));
        // A gateway may put its own prefix here, which the server's URL already has.
        Ok(location.map(|Location { url }| &url[url.rfind("/openapi/v3/").unwrap_or(0)..]))
    }

    async fn locations(&self, cluster: &Cluster) -> Result<&Locations, Error> {
        let read = async || {
            let index = cluster.get_json("/openapi/v3").await?;
            index.ok_or_else(|| {
                Error::Garbled(format!("{} serves no /openapi/v3", cluster.server()))
            })
        };
        self.0
            .get_or_init(read)
            .await
            .as_ref()
            .map_err(Clone::clone)
    }
}

impl Cluster {
    /// Empty if the server publishes none for this version.
    pub async fn schemas(
        &self,
        index: &SchemaIndex,
        group: &str,
        version: &str,
    ) -> Result<Arc<Schemas>, Error> {
        let Some(url) = index.url(self, group, version).await? else {
            return Ok(Arc::default());
        };
        let load = async { self.load_schemas(url, group, version).await.map(Arc::new) };
        self.parsed_schemas.get(url, load).await
    }

    /// Parses the schemas at `url` now, if they are on disk.
    pub(super) fn preload_schemas(&self, url: &str) {
        let read = || self.cached_schemas(url)?.read().map(Arc::new);
        self.parsed_schemas.preload(url, read);
    }

    /// An entry is named after the server's hash of its source, so it cannot be stale.
    fn cached_schemas(&self, url: &str) -> Option<cache::Entry> {
        let folder = self.selection.environment.cache.as_ref();
        cache::Entry::new(folder.filter(|_| url.contains("hash="))?, "schemas", url)
    }

    async fn load_schemas(&self, url: &str, group: &str, version: &str) -> Result<Schemas, Error> {
        let entry = self.cached_schemas(url);
        if let Some(schemas) = entry.as_ref().and_then(cache::Entry::read) {
            return Ok(schemas);
        }
        let (document, entry) = match self.get_bytes(url).await {
            Ok(document) => (document, entry),
            Err(error) if error.is_not_found() => return Ok(Schemas::default()),
            // A hash that went stale since the index was read gets a redirect.
            Err(error) if error.is_moved() => (
                self.get_bytes(&format!("/openapi/v3/{}", root(group, version)))
                    .await?,
                None,
            ),
            Err(error) => return Err(error),
        };
        let schemas = Schemas::from_openapi(&document, group, version).map_err(Error::from_json)?;
        entry.inspect(|entry| entry.write(&schemas));
        Ok(schemas)
    }
}
