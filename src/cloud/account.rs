//! The cluster-admin service account whose token Juju gets, shaped as `juju add-k8s` shapes it
//! (caas/kubernetes/clientconfig/plugins.go).

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::change::{Action, Record, Subject};
use crate::cluster::{Cluster, Error, Object, Resource, Run};
use crate::juju::{CloudName, Session};
use crate::normalize::{Schema, compare};

pub const NAMESPACE: &str = "kube-system";
pub const LABEL: &str = "juju-credential";
pub const MANAGER: &str = "tfsafe";
const RBAC: &str = "rbac.authorization.k8s.io";

#[derive(Clone, PartialEq)]
pub struct Account {
    /// Juju's `rbac-id`.
    pub id: String,
}

/// One object of an account.
pub struct Part {
    pub record: Record,
    resource: Resource,
    pub wanted: Value,
    pub live: Option<Value>,
}

impl Account {
    /// The one account that tfsafe ever makes for this cloud, however often a run is cut off.
    pub fn derived(session: &Session, cloud: &CloudName) -> Self {
        let digest = Sha256::digest(format!("{}/{cloud}", session.uuid));
        Self { id: digest.iter().take(4).map(|byte| format!("{byte:02x}")).collect() }
    }

    pub fn name(&self) -> String {
        format!("{LABEL}-{}", self.id)
    }

    pub fn subject(&self) -> Subject {
        Subject::new("", "ServiceAccount", Some(NAMESPACE), &self.name())
    }

    /// The role, the service account and the binding, in the order in which they are made.
    pub async fn parts(&self, cluster: &Cluster) -> Result<Vec<Part>, Error> {
        let name = self.name();
        let rules = json!([
            {"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]},
            {"nonResourceURLs": ["*"], "verbs": ["*"]},
        ]);
        let binding = json!({
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": name},
            "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": NAMESPACE}],
        });
        let mut parts = Vec::new();
        for (resource, content) in [
            (Resource::stable(RBAC, "ClusterRole", "clusterroles", false), json!({"rules": rules})),
            (Resource::stable("", "ServiceAccount", "serviceaccounts", true), json!({})),
            (Resource::stable(RBAC, "ClusterRoleBinding", "clusterrolebindings", false), binding),
        ] {
            let mut part = self.part(resource, &name, content);
            let live = part.object(cluster).get().await?;
            part.meet(live);
            parts.push(part);
        }
        Ok(parts)
    }

    /// An object that is yet to be made.
    pub fn part(&self, resource: Resource, name: &str, mut wanted: Value) -> Part {
        wanted["apiVersion"] = resource.api_version().into();
        wanted["kind"] = resource.kind.as_str().into();
        wanted["metadata"]["name"] = name.into();
        wanted["metadata"]["labels"] = json!({LABEL: self.id});
        let subject =
            Subject::new(&resource.group, &resource.kind, resource.is_namespaced.then_some(NAMESPACE), name);
        Part { record: Record::new(subject, Action::Create), resource, wanted, live: None }
    }
}

impl Part {
    pub fn meet(&mut self, live: Option<Value>) {
        if let Some(live) = &live {
            self.record.changes = compare(&self.wanted, live, Schema::ANY)
                .into_iter()
                .map(|it| it.into_change(false))
                .collect();
            self.record.action = if self.record.changes.is_empty() { Action::InSync } else { Action::Update };
        }
        self.live = live;
    }

    pub fn doomed(self) -> Self {
        Self { record: Record::new(self.record.subject, Action::Delete), ..self }
    }

    pub fn object<'c>(&self, cluster: &'c Cluster) -> Object<'c> {
        cluster.object(&self.resource, Some(NAMESPACE), &self.record.subject.name)
    }

    /// Does what the record says.
    pub async fn write(&self, cluster: &Cluster, run: Run) -> Result<(), Error> {
        let object = self.object(cluster);
        match (self.record.action, &self.live) {
            (Action::Delete, Some(live)) => {
                object.delete(live["metadata"]["uid"].as_str().unwrap_or_default(), run).await
            }
            (Action::Create | Action::Update, _) => {
                object.apply(&Value::Null, self.wanted.clone(), MANAGER, run).await.map(drop)
            }
            _ => Ok(()),
        }
    }
}
