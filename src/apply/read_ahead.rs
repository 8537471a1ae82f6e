//! Asks for the live objects as soon as it can be told where they are. The server then works, and
//! the round trip passes, while the kinds are looked up and the manifests checked against them.

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::Mutex;

use super::catalog::Catalog;
use super::context::Context;
use super::resolve::namespace_of;
use crate::change::Error;
use crate::cluster::{Resource, SchemaIndex};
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
        let versions = Mutex::new(Vec::new());
        let on_served = |served: &[Resource]| {
            read_ahead(context, manifests, served);
            versions.lock().push(served.to_vec());
        };
        // In this order, the requests for discovery go out first.
        let (catalog, ()) = futures::join!(
            Catalog::load_with_notice(cluster, index, manifests, &on_served),
            async { start_from_cached_discovery(context, manifests) }
        );
        let catalog = catalog?;
        for served in versions.into_inner() {
            cluster.remember(index, served).await;
        }
        Ok(catalog)
    }
}

fn start_from_cached_discovery(context: Context<'_>, manifests: &[Manifest]) {
    let versions: BTreeSet<_> = manifests
        .iter()
        .map(|manifest| (&manifest.subject.group, &manifest.version))
        .collect();
    let last_seen: Vec<_> = versions
        .into_iter()
        .filter_map(|(group, version)| context.cluster.last_seen(group, version))
        .collect();
    for version in &last_seen {
        read_ahead(context, manifests, &version.resources);
    }
    for version in &last_seen {
        version.preload_schemas(context.cluster);
    }
}

/// Sends the reads for those of `manifests` whose kind is among `served`.
fn read_ahead(context: Context<'_>, manifests: &[Manifest], served: &[Resource]) {
    let mut collections: BTreeMap<_, BTreeSet<&str>> = BTreeMap::new();
    for manifest in manifests {
        let is_its_kind = |resource: &&Resource| {
            resource.version == manifest.version
                && resource.group_kind() == manifest.subject.group_kind()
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
