//! Which object a resource or a data source is about.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Value, json};

use crate::change::{SourceLocation, Subject};
use crate::manifest::Manifest;
use crate::normalize::Node;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::dynamic::UNKNOWN;
use crate::terraform::provider::state::State;

/// An object and its API version, written as `kubernetes_manifest` takes it for an import.
#[derive(Clone)]
pub struct ObjectId {
    pub subject: Subject,
    pub version: String,
}

impl ObjectId {
    /// Names an object.
    pub fn new(api_version: &str, kind: &str, namespace: Option<&str>, name: &str) -> Self {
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

    /// The identity that a state holds.
    pub fn stored(state: &State) -> Result<Self, Failure> {
        Self::parse(state.text("id").unwrap_or_default())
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
