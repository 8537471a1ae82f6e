//! Which kinds the server has. Only the groups in use are asked, so a dead aggregated
//! API elsewhere is harmless.

use std::collections::BTreeSet;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::future::try_join_all;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{
    APIGroup, APIGroupList, APIResource, APIResourceList,
};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::client::Cluster;
use super::error::Error;
use super::resource::{Resource, Served, escape, root};
use crate::change::Subject;
use crate::normalize::facts::is_built_in_group;

/// The server labels those of its own groups `onstart`, and those of CRDs `true`.
const OWN_API_SERVICES: &str = concat!(
    "/apis/apiregistration.k8s.io/v1/apiservices",
    "?labelSelector=kube-aggregator.kubernetes.io%2Fautomanaged%3Donstart",
);

/// Kinds, each at the version that `Cluster::kinds_of` chooses.
pub struct Kinds(Vec<Resource>);

impl Kinds {
    /// The kind of `subject`, if it is served.
    pub fn of(&self, subject: &Subject) -> Option<&Resource> {
        self.0
            .iter()
            .find(|resource| resource.group_kind() == subject.group_kind())
    }
}

impl Cluster {
    /// The kinds that are served at one API version. There are none if the version is
    /// not served.
    pub async fn resources(&self, group: &str, version: &str) -> Result<Vec<Resource>, Error> {
        Ok(self
            .served(group, version)
            .await?
            .iter()
            .map(|served| served.resource.clone())
            .collect())
    }

    /// The names of all API groups.
    pub async fn groups(&self) -> Result<Vec<String>, Error> {
        let named = self
            .get_json::<APIGroupList>("/apis")
            .await?
            .unwrap_or_default()
            .groups;
        Ok([String::new()]
            .into_iter()
            .chain(named.into_iter().map(|group| group.name))
            .collect())
    }

    /// Whether the API server itself serves `group`, so that no CRD will ever add a kind to it. A
    /// server that is newer than tfsafe says so in its APIServices, if the user may read those.
    pub async fn is_built_in(&self, group: &str) -> bool {
        if is_built_in_group(group) {
            return true;
        }
        // Other names are not Kubernetes' to take.
        if !group.ends_with(".k8s.io") {
            return false;
        }
        let services = self.get_json::<Value>(OWN_API_SERVICES).await;
        let services = services.ok().flatten().unwrap_or_default();
        let mut items = services["items"].as_array().into_iter().flatten();
        items.any(|service| service["spec"]["group"] == group)
    }

    /// Each kind of `group` that can be listed and deleted, at the version that the
    /// server prefers. A custom kind is at the version that it is stored in, which can
    /// be read while its conversion webhook is down.
    pub async fn kinds_of(&self, group: &str) -> Result<Vec<Resource>, Error> {
        let mut kinds: Vec<Resource> = Vec::new();
        for version in self.versions(group).await? {
            let served = self.served(group, &version).await?;
            for served in served.iter().filter(|served| served.can_be_deleted) {
                let resource = served.resource.clone();
                let is_stored = !is_built_in_group(group)
                    && served.storage_version_hash == Some(storage_hash(&resource));
                match kinds.iter_mut().find(|known| known.kind == resource.kind) {
                    Some(known) if is_stored => *known = resource,
                    Some(_) => {}
                    None => kinds.push(resource),
                }
            }
        }
        Ok(kinds)
    }

    /// One kind, at the version that `kinds_of` chooses.
    pub async fn find_kind(&self, group: &str, kind: &str) -> Result<Option<Resource>, Error> {
        Ok(self
            .kinds_of(group)
            .await?
            .into_iter()
            .find(|resource| resource.kind == kind))
    }

    /// The kinds of all the API groups of `subjects`. Each group is asked once, and all at once.
    pub async fn kinds_for<'s>(
        &self,
        subjects: impl IntoIterator<Item = &'s Subject>,
    ) -> Result<Kinds, Error> {
        let groups = BTreeSet::from_iter(subjects.into_iter().map(|subject| &subject.group));
        let lookups = Vec::from_iter(groups.into_iter().map(|group| self.kinds_of(group)));
        Ok(Kinds(try_join_all(lookups).await?.concat()))
    }

    /// The versions of `group`, the preferred one first.
    async fn versions(&self, group: &str) -> Result<Vec<String>, Error> {
        if group.is_empty() {
            return Ok(vec!["v1".into()]);
        }
        let found = self
            .get_json::<APIGroup>(&format!("/apis/{}", escape(group)))
            .await?;
        Ok(found
            .unwrap_or_default()
            .versions
            .into_iter()
            .map(|served| served.version)
            .collect())
    }

    async fn served(&self, group: &str, version: &str) -> Result<Arc<[Served]>, Error> {
        let url = format!("/{}", root(group, version));
        let fetch = self.fetch_served(&url, group, version);
        let served = match &self.replies {
            Some(replies) => replies.kinds.get(&url, fetch).await,
            None => fetch.await,
        };
        match served {
            Err(error) if error.is_not_found() => Ok(Arc::default()),
            other => other,
        }
    }

    async fn fetch_served(
        &self,
        url: &str,
        group: &str,
        version: &str,
    ) -> Result<Arc<[Served]>, Error> {
        let body = self.get_bytes(url).await?;
        let list: APIResourceList = serde_json::from_slice(&body).map_err(Error::from_json)?;
        // A gateway's page may be JSON too, and must not be taken for a version that
        // has no kinds.
        if list.group_version.is_empty() {
            return Err(Error::Garbled("a list of kinds has no groupVersion".into()));
        }
        let resource = |listed: &APIResource| Resource {
            group: group.into(),
            version: version.into(),
            kind: listed.kind.clone(),
            plural: listed.name.clone(),
            is_namespaced: listed.namespaced,
            has_status: list
                .resources
                .iter()
                .any(|other| other.name.strip_suffix("/status") == Some(&listed.name)),
        };
        let kinds = list
            .resources
            .iter()
            .filter(|listed| !listed.name.contains('/'));
        let served = |listed: &APIResource| Served {
            resource: resource(listed),
            can_be_deleted: listed.verbs.iter().any(|verb| verb == "delete"),
            storage_version_hash: listed.storage_version_hash.clone(),
        };
        Ok(kinds.map(served).collect())
    }
}

/// What discovery shows for a kind that is stored at this version: `StorageVersionHash`
/// in
/// <https://github.com/kubernetes/apiserver/blob/master/pkg/endpoints/discovery/storageversionhash.go>
fn storage_hash(resource: &Resource) -> String {
    let digest = Sha256::digest(format!(
        "{}/{}/{}",
        resource.group, resource.version, resource.kind
    ));
    BASE64_STANDARD.encode(&digest[..8])
}
