//! Which URL serves a kind. Only the groups in use are asked, so a dead aggregated API elsewhere is harmless.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use serde::Deserialize;

use super::{Cluster, Error};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Resource {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub plural: String,
    pub is_namespaced: bool,
    /// Whether `status` is a subresource, and so not for a manifest to set.
    pub has_status: bool,
}

impl Resource {
    /// For a kind that every cluster serves at `v1`, which needs no discovery.
    pub fn stable(group: &str, kind: &str, plural: &str, is_namespaced: bool) -> Self {
        Self {
            group: group.into(),
            version: "v1".into(),
            kind: kind.into(),
            plural: plural.into(),
            is_namespaced,
            has_status: false,
        }
    }

    pub fn storage_classes() -> Self {
        Self::stable("storage.k8s.io", "StorageClass", "storageclasses", false)
    }

    pub fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.clone() } else { format!("{}/{}", self.group, self.version) }
    }

    pub(super) fn url(&self, namespace: Option<&str>) -> String {
        let (root, plural) = (root(&self.group, &self.version), escape(&self.plural));
        match namespace.filter(|_| self.is_namespaced) {
            Some(namespace) => format!("/{root}/namespaces/{}/{plural}", escape(namespace)),
            None => format!("/{root}/{plural}"),
        }
    }
}

pub(super) fn root(group: &str, version: &str) -> String {
    if group.is_empty() {
        format!("api/{}", escape(version))
    } else {
        format!("apis/{}/{}", escape(group), escape(version))
    }
}

pub(super) fn escape(text: &str) -> PercentEncode<'_> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED)
}

#[derive(Deserialize)]
struct GroupVersion {
    #[serde(deserialize_with = "Option::deserialize")]
    resources: Option<Vec<Listed>>,
}

#[derive(Deserialize)]
struct Group {
    versions: Vec<Version>,
}

#[derive(Deserialize)]
struct Listed {
    name: String,
    kind: String,
    namespaced: bool,
}

#[derive(Deserialize)]
struct Version {
    version: String,
}

impl Cluster {
    /// The kinds served at one API version; none if it is not served.
    pub async fn resources(&self, group: &str, version: &str) -> Result<Vec<Resource>, Error> {
        let served = self.get_json::<GroupVersion>(format!("/{}", root(group, version))).await?;
        let listed = served.and_then(|it| it.resources).unwrap_or_default();
        let resource = |it: &Listed| Resource {
            group: group.into(),
            version: version.into(),
            kind: it.kind.clone(),
            plural: it.name.clone(),
            is_namespaced: it.namespaced,
            has_status: listed.iter().any(|other| other.name.strip_suffix("/status") == Some(&it.name)),
        };
        Ok(listed.iter().filter(|it| !it.name.contains('/')).map(resource).collect())
    }

    /// A kind at the version that the server prefers.
    pub async fn find_kind(&self, group: &str, kind: &str) -> Result<Option<Resource>, Error> {
        let versions = match group {
            "" => Some(vec![Version { version: "v1".into() }]),
            _ => self.get_json::<Group>(format!("/apis/{}", escape(group))).await?.map(|it| it.versions),
        };
        for Version { version } in versions.unwrap_or_default() {
            if let Some(found) = self.resources(group, &version).await?.into_iter().find(|it| it.kind == kind)
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}
