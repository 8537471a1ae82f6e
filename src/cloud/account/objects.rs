//! The cluster-admin service account whose token Juju gets, shaped as `juju add-k8s`
//! shapes it (caas/kubernetes/clientconfig/plugins.go).

use k8s_openapi::Resource as _;
use k8s_openapi::api::core::v1::ServiceAccount;
use k8s_openapi::api::rbac::v1::{
    self as rbac, ClusterRole, ClusterRoleBinding, PolicyRule, RoleRef,
};
use kube::core::params::PropagationPolicy;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::change::{Action, Record, Refusal, Subject};
use crate::cluster::{Cluster, Error, Object, Precondition, Resource, Run};
use crate::juju::{CloudName, Session};
use crate::normalize::{Schema, compare};

/// The namespace of the service account and its Secrets.
pub const NAMESPACE: &str = "kube-system";
/// The label that holds the account's id, and the beginning of its name.
pub const LABEL: &str = "juju-credential";
/// The field manager of the account's objects.
pub const MANAGER: &str = "tfsafe";

/// A service account with its role and binding, known by the id in their name.
#[derive(Clone, PartialEq)]
pub struct Account {
    /// Juju's `rbac-id`.
    pub id: String,
}

/// One object of an account.
pub struct AccountObject {
    pub record: Record,
    resource: Resource,
    pub wanted: Value,
    pub live: Option<Value>,
}

impl Account {
    /// The one account that tfsafe ever makes for this cloud, however often a run is
    /// cut off.
    pub fn derived(session: &Session, cloud: &CloudName) -> Self {
        let digest = Sha256::digest(format!("{}/{cloud}", session.uuid));
        Self {
            id: digest
                .iter()
                .take(4)
                .map(|byte| format!("{byte:02x}"))
                .collect(),
        }
    }

    /// The name of the service account, the role and the binding.
    pub fn name(&self) -> String {
        format!("{LABEL}-{}", self.id)
    }

    /// Names the service account.
    pub fn subject(&self) -> Subject {
        Subject::new("", "ServiceAccount", Some(NAMESPACE), &self.name())
    }

    /// The role, the service account and the binding, in the order in which they are
    /// made.
    pub async fn parts(&self, cluster: &Cluster) -> Result<Vec<AccountObject>, Error> {
        let name = self.name();
        let all = || Some(vec!["*".to_owned()]);
        let any_verb = PolicyRule {
            verbs: vec!["*".into()],
            ..PolicyRule::default()
        };
        let rules = vec![
            PolicyRule {
                api_groups: all(),
                resources: all(),
                ..any_verb.clone()
            },
            PolicyRule {
                non_resource_urls: all(),
                ..any_verb
            },
        ];
        let role = ClusterRole {
            rules: Some(rules),
            ..ClusterRole::default()
        };
        let holder = rbac::Subject {
            kind: ServiceAccount::KIND.into(),
            name: name.clone(),
            namespace: Some(NAMESPACE.into()),
            api_group: None,
        };
        let binding = ClusterRoleBinding {
            role_ref: RoleRef {
                api_group: ClusterRole::GROUP.into(),
                kind: ClusterRole::KIND.into(),
                name: name.clone(),
            },
            subjects: Some(vec![holder]),
            ..ClusterRoleBinding::default()
        };
        let mut parts = Vec::new();
        for (resource, content) in [
            (Resource::of::<ClusterRole>(), json!(role)),
            (Resource::of::<ServiceAccount>(), json!({})),
            (Resource::of::<ClusterRoleBinding>(), json!(binding)),
        ] {
            let mut part = self.part(resource, &name, content);
            let live = part.object(cluster).get().await?;
            part.compare_with(live);
            parts.push(part);
        }
        Ok(parts)
    }

    /// An object that is yet to be made.
    pub fn part(&self, resource: Resource, name: &str, mut wanted: Value) -> AccountObject {
        wanted["apiVersion"] = resource.api_version().into();
        wanted["kind"] = resource.kind.as_str().into();
        wanted["metadata"]["name"] = name.into();
        wanted["metadata"]["labels"] = json!({LABEL: self.id});
        let subject = Subject::new(
            &resource.group,
            &resource.kind,
            resource.is_namespaced.then_some(NAMESPACE),
            name,
        );
        AccountObject {
            record: Record::new(subject, Action::Create),
            resource,
            wanted,
            live: None,
        }
    }
}

impl AccountObject {
    /// Plans this part, given its live state.
    pub fn compare_with(&mut self, live: Option<Value>) {
        if let Some(live) = &live {
            self.record.changes = compare(&self.wanted, live, Schema::ANY)
                .into_iter()
                .map(|difference| difference.into_change(false))
                .collect();
            self.record.action = if self.record.changes.is_empty() {
                Action::InSync
            } else {
                Action::Update
            };
        }
        self.live = live;
    }

    /// Plans to delete this part.
    pub fn into_deletion(self) -> Self {
        Self {
            record: Record::new(self.record.subject, Action::Delete),
            ..self
        }
    }

    /// Plans to leave this part where it is, for the reason in `note`.
    pub fn into_kept(self, note: String) -> Self {
        Self {
            record: Record::new(self.record.subject, Action::Keep).with_note(note),
            ..self
        }
    }

    /// Plans to use this part as it is.
    pub fn into_reuse(self) -> Self {
        Self {
            record: Record::new(self.record.subject, Action::InSync),
            ..self
        }
    }

    /// The object's name.
    pub fn name(&self) -> &str {
        &self.record.subject.name
    }

    /// Whether the object exists, and someone other than tfsafe made it.
    pub fn is_foreign(&self) -> bool {
        self.live.as_ref().is_some_and(|live| !is_ours(live))
    }

    /// Refuses to change or to use an object that someone else made.
    pub fn refuse_if_foreign(&mut self) {
        if self.is_foreign() {
            self.record.action = Action::Update;
            self.record.refusal = Some(Refusal::NotOurs);
        }
    }

    /// Addresses the object.
    pub fn object<'c>(&self, cluster: &'c Cluster) -> Object<'c> {
        cluster.object(&self.resource, Some(NAMESPACE), self.name())
    }

    /// Does what the record says.
    pub async fn write(&self, cluster: &Cluster, run: Run) -> Result<(), Error> {
        let object = self.object(cluster);
        match (self.record.action, &self.live) {
            (Action::Delete, Some(live)) => {
                object
                    .delete(live, None, PropagationPolicy::Background, run)
                    .await
            }
            (Action::Create, _) => match object.create(&self.wanted, MANAGER, run).await {
                // An attempt whose reply was lost may have made it.
                Err(error)
                    if error.is_conflict() && object.get().await?.as_ref().is_some_and(is_ours) =>
                {
                    Ok(())
                }
                result => result.map(drop),
            },
            (Action::Update, _) => object
                .apply(
                    &Value::Null,
                    self.wanted.clone(),
                    Precondition::Version,
                    MANAGER,
                    run,
                )
                .await
                .map(drop),
            _ => Ok(()),
        }
    }
}

/// Anyone can copy the name and the label, but only our own write leaves our manager.
fn is_ours(live: &Value) -> bool {
    let entries = live["metadata"]["managedFields"].as_array();
    entries
        .into_iter()
        .flatten()
        .any(|entry| entry["manager"] == MANAGER)
}
