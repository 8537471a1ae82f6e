//! What each kind in the input is: from discovery and the cluster's schemas, or from a
//! CRD beside it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, LazyLock};

use futures::future::try_join_all;
use futures::{FutureExt, TryFutureExt};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use crate::change::{Declared, Error, Subject};
use crate::cluster::{self, Cluster, Resource, SchemaIndex};
use crate::manifest::Manifest;
use crate::normalize::facts::CRD;
use crate::normalize::{Schema, Schemas};

/// One kind at one API version, with its schema.
pub struct Kind {
    pub resource: Resource,
    /// Those of a CRD are compiled only if an object needs them.
    schemas: LazyLock<Arc<Schemas>, Box<dyn FnOnce() -> Arc<Schemas> + Send>>,
    /// False for a kind that exists only once a CRD in the input is applied.
    pub is_served: bool,
    /// The CRD in the input that defines this kind.
    pub crd: Option<Subject>,
}

impl Kind {
    /// The schema of an object of this kind.
    pub fn schema(&self) -> Schema<'_> {
        self.schemas.of(&self.resource.kind)
    }

    /// The same kind by its CRD as it is now, which OpenAPI lags behind. `None` if
    /// there is none to read.
    pub async fn by_live_crd(&self, cluster: &Cluster) -> Option<Self> {
        let Resource {
            group,
            version,
            plural,
            ..
        } = &self.resource;
        let crds = Resource::of::<CustomResourceDefinition>();
        let crd = cluster
            .object(&crds, None, &format!("{plural}.{group}"))
            .get()
            .await
            .ok()??;
        Some(Self {
            is_served: true,
            ..Self::by_crd(&crd.into(), version)?
        })
    }

    /// The kind that `crd` defines at `version`, if it serves that version.
    pub fn by_crd(crd: &Declared, version: &str) -> Option<Self> {
        let spec = &crd.unpacked()["spec"];
        let mut versions = spec["versions"].as_array()?.iter();
        let position =
            versions.position(|served| served["name"] == version && served["served"] == true)?;
        let resource = Resource {
            group: spec["group"].as_str()?.into(),
            version: version.into(),
            kind: spec["names"]["kind"].as_str()?.into(),
            plural: spec["names"]["plural"].as_str()?.into(),
            is_namespaced: spec["scope"] == "Namespaced",
            has_status: spec["versions"][position]["subresources"]["status"].is_object(),
        };
        let (kind, crd) = (resource.kind.clone(), crd.clone());
        let compile = move || {
            let crd = crd.unpacked();
            let schema = &crd["spec"]["versions"][position]["schema"]["openAPIV3Schema"];
            // The server will say what is wrong with a schema that does not compile.
            Arc::new(Schemas::from_crd(&kind, schema).unwrap_or_default())
        };
        Some(Self {
            resource,
            schemas: LazyLock::new(Box::new(compile)),
            is_served: false,
            crd: None,
        })
    }
}

/// Kinds by group and version, then by name.
pub struct Catalog(HashMap<(String, String), BTreeMap<String, Arc<Kind>>>);

impl Catalog {
    /// Looks up the kinds of every API version that `manifests` use.
    pub async fn load(
        cluster: &Cluster,
        index: &SchemaIndex,
        manifests: &[Manifest],
    ) -> Result<Self, Error> {
        Self::load_with_notice(cluster, index, manifests, &|_| {}).await
    }

    /// The same, but `on_served` gets the kinds of each version before its schemas are loaded.
    pub async fn load_with_notice(
        cluster: &Cluster,
        index: &SchemaIndex,
        manifests: &[Manifest],
        on_served: &(impl Fn(&[Resource]) + Sync),
    ) -> Result<Self, Error> {
        let defined: BTreeSet<_> = manifests.iter().filter_map(defined_kind).collect();
        let mut wanted: BTreeMap<(&str, &str), (&Manifest, BTreeSet<&str>)> = BTreeMap::new();
        for manifest in manifests {
            let (_, kinds) = wanted
                .entry((&manifest.subject.group, &manifest.version))
                .or_insert((manifest, BTreeSet::new()));
            if !defined.contains(&manifest.subject.group_kind()) {
                kinds.insert(&manifest.subject.kind);
            }
        }
        let mut loads = Vec::new();
        for ((group, version), (first, undefined)) in wanted {
            loads.push(async move {
                match load_version(cluster, index, group, version, &undefined, on_served).await {
                    Ok(kinds) => Ok(((group.into(), version.into()), kinds)),
                    Err(error) => {
                        let error = Error::from(error)
                            .context(format_args!("cannot look up {}", first.subject.kind));
                        Err(Error {
                            location: Some(first.location.clone()),
                            ..error
                        })
                    }
                }
            });
        }
        // If the server cannot be reached at all, no manifest is to blame.
        let (loaded, kinds) = futures::join!(index.load(cluster), try_join_all(loads));
        loaded?;
        Ok(Self(kinds?.into_iter().collect()))
    }

    /// Lets a CRD of the input speak for its kind, at the versions that the input uses.
    pub fn define(&mut self, subject: &Subject, crd: &Declared) {
        let spec = &crd.unpacked()["spec"];
        let Some(name) = spec["names"]["kind"].as_str() else {
            return;
        };
        for ((_, version), kinds) in self
            .0
            .iter_mut()
            .filter(|((group, _), _)| spec["group"] == **group)
        {
            let is_served = kinds.remove(name).is_some();
            let kind = Kind::by_crd(crd, version).map(|kind| Kind {
                is_served,
                crd: Some(subject.clone()),
                ..kind
            });
            kinds.extend(kind.map(|kind| (name.into(), Arc::new(kind))));
        }
    }

    /// Whether the schema for `manifest` is one that the server publishes for a CRD, which
    /// it does some time after the CRD has changed.
    pub fn may_lag(&self, manifest: &Manifest) -> bool {
        self.kind_of(manifest)
            .is_ok_and(|kind| kind.crd.is_none() && !kind.schema().is_built_in())
    }

    /// Puts `kind` in place of what was known about it.
    pub fn replace(&mut self, kind: Kind) {
        let Resource {
            group,
            version,
            kind: name,
            ..
        } = kind.resource.clone();
        self.0
            .entry((group, version))
            .or_default()
            .insert(name, Arc::new(kind));
    }

    /// The kind of `manifest`, or a message that says why there is none.
    pub fn kind_of(&self, manifest: &Manifest) -> Result<&Arc<Kind>, String> {
        let Subject { group, kind, .. } = &manifest.subject;
        let kinds = self.0.get(&(group.clone(), manifest.version.clone()));
        kinds.and_then(|kinds| kinds.get(kind)).ok_or_else(|| {
            let is_near = |known: &&String| {
                strsim::damerau_levenshtein(&known.to_lowercase(), &kind.to_lowercase()) <= 2
            };
            let advice = match kinds.and_then(|kinds| kinds.keys().find(is_near)) {
                Some(near) => format!("did you mean {near}?"),
                None => "check the apiVersion, or add its CRD to the input".into(),
            };
            let slash = if group.is_empty() { "" } else { "/" };
            format!(
                "the cluster has no kind {kind} in {group}{slash}{}; {advice}",
                manifest.version
            )
        })
    }
}

/// The group and kind that a CRD defines.
fn defined_kind(manifest: &Manifest) -> Option<(&str, &str)> {
    if manifest.subject.group_kind() != CRD {
        return None;
    }
    let spec = manifest.node.get("spec")?;
    Some((
        spec.get("group")?.text()?,
        spec.get("names")?.get("kind")?.text()?,
    ))
}

/// Every kind served at one version. Only those in `described` are sure to have a schema.
async fn load_version(
    cluster: &Cluster,
    index: &SchemaIndex,
    group: &str,
    version: &str,
    described: &BTreeSet<&str>,
    on_served: impl Fn(&[Resource]),
) -> Result<BTreeMap<String, Arc<Kind>>, cluster::Error> {
    let schemas = async {
        if described.is_empty() {
            Ok(Arc::default())
        } else {
            cluster.schemas(index, group, version).await
        }
    };
    let resources = cluster
        .resources(group, version)
        .inspect_ok(|served| on_served(served));
    let (resources, schemas) = futures::try_join!(resources, schemas.map(Ok))?;
    // For a moment after its last CRD is deleted, a version's schemas are an empty reply.
    if resources.is_empty() {
        return Ok(BTreeMap::new());
    }
    let schemas = schemas?;

    let mut kinds = BTreeMap::new();
    for resource in resources {
        let shared = schemas.clone();
        let mut kind = Kind {
            resource,
            schemas: LazyLock::new(Box::new(|| shared)),
            is_served: true,
            crd: None,
        };
        if described.contains(kind.resource.kind.as_str()) && !schemas.has(&kind.resource.kind) {
            kind = kind.by_live_crd(cluster).await.unwrap_or(kind);
        }
        kinds.insert(kind.resource.kind.clone(), Arc::new(kind));
    }
    Ok(kinds)
}
