//! Asks for the live objects as soon as discovery says where they are. The server then works, and
//! the round trip passes, while the schemas are loaded and the manifests checked against them.

use std::collections::{BTreeMap, BTreeSet};

use super::context::Context;
use super::resolve::namespace_of;
use crate::cluster::Resource;
use crate::manifest::Manifest;

/// Sends the plan's first reads, for those of `manifests` whose kind is among `served`.
pub fn read_ahead(context: Context<'_>, manifests: &[Manifest], served: &[Resource]) {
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
