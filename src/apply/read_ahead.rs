//! Asks for the live objects as soon as it can be told where they are. The server then works, and
//! the round trip passes, while the kinds are looked up and the manifests checked against them.

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::Mutex;

use super::catalog::Catalog;
use super::context::Context;
use super::resolve::namespace_of;
use crate::change::Error;
use crate::cluster::{Cluster, LastSeen, Resource, SchemaIndex};
use crate::manifest::Manifest;

/// The reads that were sent for one job. Those that its plan has not asked for end with it.
pub struct EarlyReads<'a>(pub Context<'a>);

impl Drop for EarlyReads<'_> {
    fn drop(&mut self) {
        self.0.cluster.forget_reads_ahead();
    }
}

impl EarlyReads<'_> {
    /// Looks up the kinds of `manifests`, and meanwhile sends the first reads of their plan.
    pub async fn load_catalog(
        &self,
        index: &SchemaIndex,
        manifests: &[Manifest],
    ) -> Result<Catalog, Error> {
        let (context, cluster) = (self.0, self.0.cluster);
        let last_seen = cached_discovery(cluster, manifests);
        let versions = Mutex::new(Vec::new());
        let on_served = |served: &[Resource]| {
            let unchanged = last_seen.iter().find(|seen| seen.resources == served);
            if unchanged.is_none() {
                read_ahead(context, manifests, served);
            }
            versions.lock().push((served.to_vec(), unchanged));
        };
        let start_from_cache = async {
            for version in &last_seen {
                read_ahead(context, manifests, &version.resources);
            }
            for version in &last_seen {
                version.preload_schemas(cluster);
            }
        };
        // In this order, the requests for discovery go out first.
        let (catalog, ()) = futures::join!(
            Catalog::load_with_notice(cluster, index, manifests, &on_served),
            start_from_cache
        );
        let catalog = catalog?;
        for (served, before) in versions.into_inner() {
            cluster.remember(index, served, before).await;
        }
        Ok(catalog)
    }
}

/// What an earlier run found at each API version of `manifests`.
fn cached_discovery(cluster: &Cluster, manifests: &[Manifest]) -> Vec<LastSeen> {
    let mut versions = BTreeSet::new();
    versions.extend(
        manifests
            .iter()
            .map(|manifest| (&manifest.subject.group, &manifest.version)),
    );
    versions
        .into_iter()
        .filter_map(|(group, version)| cluster.last_seen(group, version))
        .collect()
}

/// Sends the reads for those of `manifests` whose kind is among `served`.
fn read_ahead(context: Context<'_>, manifests: &[Manifest], served: &[Resource]) {
    let mut collections: BTreeMap<_, BTreeSet<&str>> = BTreeMap::new();
    for manifest in manifests {
        let is_its_kind = |resource: &&Resource| {
            resource.kind == manifest.subject.kind
                && resource.group == manifest.subject.group
                && resource.version == manifest.version
        };
        if let Some(resource) = served.iter().find(is_its_kind)
            && let Ok(namespace) = namespace_of(context, manifest, resource)
        {
            let names = collections.entry((resource, namespace)).or_default();
            names.insert(&manifest.subject.name);
        }
    }
    for ((resource, namespace), names) in collections {
        let collection = context.cluster.collection(resource, namespace);
        collection.read_ahead(&names);
    }
}
