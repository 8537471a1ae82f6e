//! A kind at one API version, and the URL that serves it.

use std::any::TypeId;

use k8s_openapi::NamespaceResourceScope;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::change::Subject;
use crate::normalize::metadata;

/// A kind at one API version. Unlike `kube`'s `ApiResource`, it knows its scope and can
/// be ordered.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Resource {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub plural: String,
    pub is_namespaced: bool,
    /// Whether `status` is a subresource, and so not for a manifest to set.
    pub has_status: bool,
}

/// A kind with what else discovery says of it.
pub(super) struct Served {
    pub resource: Resource,
    pub can_be_deleted: bool,
    pub storage_version_hash: Option<String>,
}

impl Resource {
    /// A kind that every cluster serves, and that so needs no discovery.
    pub fn of<K: k8s_openapi::Resource<Scope: 'static>>() -> Self {
        Self {
            group: K::GROUP.into(),
            version: K::VERSION.into(),
            kind: K::KIND.into(),
            plural: K::URL_PATH_SEGMENT.into(),
            is_namespaced: TypeId::of::<K::Scope>() == TypeId::of::<NamespaceResourceScope>(),
            has_status: false,
        }
    }

    /// The group and version as a manifest spells them.
    pub fn api_version(&self) -> String {
        if self.group.is_empty() {
            self.version.clone()
        } else {
            format!("{}/{}", self.group, self.version)
        }
    }

    /// The API group and the kind, for matching on.
    pub fn group_kind(&self) -> (&str, &str) {
        (&self.group, &self.kind)
    }

    /// Names an object of this kind.
    pub fn subject(&self, object: &Value) -> Subject {
        Subject::new(
            &self.group,
            &self.kind,
            metadata::namespace(object),
            metadata::name(object),
        )
    }

    /// Builds the requests about this kind in `namespace`.
    pub(super) fn requests(&self, namespace: Option<&str>) -> kube::core::Request {
        let root = root(&self.group, &self.version);
        let plural = escape(&self.plural);
        kube::core::Request::new(match namespace {
            Some(namespace) if self.is_namespaced => {
                format!("/{root}/namespaces/{}/{plural}", escape(namespace))
            }
            _ => format!("/{root}/{plural}"),
        })
    }
}

/// The path under which an API version is served, with no slash in front.
pub(super) fn root(group: &str, version: &str) -> String {
    if group.is_empty() {
        format!("api/{}", escape(version))
    } else {
        format!("apis/{}/{}", escape(group), escape(version))
    }
}

/// Makes `text` one segment of a path.
pub(super) fn escape(text: &str) -> PercentEncode<'_> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED)
}
