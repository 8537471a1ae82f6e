//! Which object a `tfsafe_manifest` is about.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Value, json};

use crate::change::{Error, SourceLocation, Subject};
use crate::cluster::{Cluster, Resource};
use crate::manifest::Manifest;
use crate::normalize::Node;
use crate::provider::diagnostic::Failure;
use crate::provider::dynamic::UNKNOWN;

/// An object and its API version, written as `kubernetes_manifest` takes it for an import.
#[derive(Clone)]
pub struct ObjectId {
    pub subject: Subject,
    pub version: String,
}

impl ObjectId {
    fn new(api_version: &str, kind: &str, namespace: Option<&str>, name: &str) -> Self {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let namespace = namespace.filter(|namespace| !namespace.is_empty());
        Self {
            subject: Subject::new(group, kind, namespace, name),
            version: version.into(),
        }
    }

    /// Reads an id.
    pub fn parse(id: &str) -> Result<Self, Failure> {
        // A name, such as that of a role, may itself hold a comma.
        let (head, name) = id
            .split_once(",name=")
            .filter(|(_, name)| !name.contains(",namespace="))
            .unzip();
        let pairs = head
            .unwrap_or(id)
            .split(',')
            .map(|pair| pair.trim().split_once('='));
        let pairs = pairs.chain(name.map(|name| Some(("name", name))));
        let parsed = pairs
            .collect::<Option<BTreeMap<_, _>>>()
            .and_then(|mut fields| {
                let mut take = |name| fields.remove(name).filter(|value| !value.is_empty());
                let id = Self::new(
                    take("apiVersion")?,
                    take("kind")?,
                    take("namespace"),
                    take("name")?,
                );
                fields.is_empty().then_some(id)
            });
        parsed.ok_or_else(|| {
            Failure::invalid(
                "id",
                "An id is like apiVersion=v1,kind=ConfigMap,namespace=NS,name=NAME.",
            )
        })
    }

    /// The identity that `object` declares, if all of it is there and known.
    pub fn of(object: &Value) -> Option<Self> {
        let text = |pointer| object.pointer(pointer)?.as_str();
        let names = [
            "/apiVersion",
            "/kind",
            "/metadata/namespace",
            "/metadata/name",
        ]
        .map(text);
        let [api_version, kind, namespace, name] = names;
        let id = Self::new(api_version?, kind?, namespace, name?);
        (!names.contains(&Some(UNKNOWN))).then_some(id)
    }

    /// The identity in the state of a `kubernetes_manifest`.
    pub fn of_kubernetes_manifest(json: &[u8]) -> Result<Self, Failure> {
        let state: Value = serde_json::from_slice(json).unwrap_or_default();
        let found =
            Self::of(&state["object"]["value"]).or_else(|| Self::of(&state["manifest"]["value"]));
        found.ok_or_else(|| {
            Failure::new(
                "The state of the kubernetes_manifest names no object",
                "Import the object instead.",
            )
        })
    }

    /// The kind, at this version if that is served and else at any.
    pub async fn resource(&self, cluster: &Cluster) -> Result<Option<Resource>, Error> {
        let Subject { group, kind, .. } = &self.subject;
        let served = cluster.resources(group, &self.version).await?;
        match served.into_iter().find(|resource| resource.kind == *kind) {
            Some(resource) => Ok(Some(resource)),
            None => Ok(cluster.find_kind(group, kind).await?),
        }
    }

    /// The same id with the namespace that the object is really in, or `None` if its
    /// kind does not exist.
    pub async fn located(mut self, cluster: &Cluster) -> Result<Option<(Self, Resource)>, Error> {
        let Some(resource) = self.resource(cluster).await? else {
            return Ok(None);
        };
        let namespace = self.subject.namespace.take();
        self.subject.namespace = resource
            .is_namespaced
            .then(|| namespace.unwrap_or(cluster.default_namespace().into()));
        Ok(Some((self, resource)))
    }

    /// Reads the object, if it exists.
    pub async fn read(
        &self,
        cluster: &Cluster,
        resource: &Resource,
    ) -> Result<Option<Value>, Error> {
        let Subject {
            namespace, name, ..
        } = &self.subject;
        Ok(cluster
            .object(resource, namespace.as_deref(), name)
            .get()
            .await?)
    }

    /// A manifest that only names the object.
    pub fn to_manifest(&self) -> Manifest {
        Manifest {
            subject: self.subject.clone(),
            version: self.version.clone(),
            location: SourceLocation {
                file: "manifest".into(),
                line: 1,
            },
            node: Node::from(&json!({})),
        }
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Subject {
            group,
            kind,
            namespace,
            name,
        } = &self.subject;
        let slash = if group.is_empty() { "" } else { "/" };
        write!(f, "apiVersion={group}{slash}{},kind={kind},", self.version)?;
        if let Some(namespace) = namespace {
            write!(f, "namespace={namespace},")?;
        }

        write!(f, "name={name}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_read_as_it_is_written() {
        for id in [
            "apiVersion=v1,kind=Node,name=a",
            "apiVersion=a.b/v1,kind=Role,namespace=n,name=x,y=z",
        ] {
            assert_eq!(ObjectId::parse(id).ok().unwrap().to_string(), id);
        }
        for id in [
            "",
            "shop/web",
            "apiVersion=v1,name=a",
            "apiVersion=v1,kind=Pod,ns=a,name=b",
        ] {
            assert!(ObjectId::parse(id).is_err(), "{id}");
        }
    }
}
