//! The little that the guard needs to know of a live object. A search may find tens of
//! thousands, so nothing else of them is kept.

use serde_json::Value;

use super::marks::keep_mark;
use crate::apply::applyset::{Membership, label};
use crate::apply::dependencies;
use crate::change::Subject;
use crate::normalize::facts::{
    CLAIM, CRD, ENDPOINTS, NAMESPACE, RELEASE_PREFIX, SECRET, SERVICE, VOLUME,
};
use crate::normalize::metadata;

/// A live object, as far as it matters to a deletion.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub subject: Subject,
    pub uid: String,
    pub owners: Vec<Owner>,
    /// The annotation or label that marks it to be kept.
    pub keep_mark: Option<String>,
    /// The id of the set that it is labelled as a member or as the parent of.
    pub set: Option<String>,
    /// Whether it is a member of the run's own set.
    pub is_member: bool,
    pub is_being_deleted: bool,
    pub has_finalizers: bool,
    pub depends_on: Vec<Subject>,
    /// The object that Kubernetes deletes this one with, although no owner reference joins
    /// the two: a Service for its Endpoints, and a service account for its token.
    pub goes_with: Option<Subject>,
    /// For a volume whose reclaim policy is `Delete`, the UID of its claim.
    pub claim_uid: Option<String>,
    /// For a CRD that was read whole, the group and the kind of its resources.
    pub defines: Option<(String, String)>,
}

/// An entry of `ownerReferences`.
#[derive(Clone, Debug, PartialEq)]
pub struct Owner {
    pub group: String,
    pub kind: String,
    pub name: String,
    pub uid: String,
    pub is_controller: bool,
}

impl Owner {
    /// The owners that `object` names.
    pub fn all_of(object: &Value) -> Vec<Self> {
        let owner = |reference: &Value| {
            let text = |field: &str| reference[field].as_str().unwrap_or_default();
            let (group, _) = text("apiVersion").split_once('/').unwrap_or_default();
            Self {
                group: group.into(),
                kind: text("kind").into(),
                name: text("name").into(),
                uid: text("uid").into(),
                is_controller: reference["controller"] == true,
            }
        };
        metadata::owners(object).iter().map(owner).collect()
    }
}

impl Found {
    /// Summarizes `object`, which may have nothing but its `metadata`.
    pub fn of(subject: Subject, object: &Value, membership: &Membership) -> Self {
        let spec = &object["spec"];
        let text = |value: &Value| value.as_str().map(String::from);
        let beside = |kind, name| Subject::new("", kind, subject.namespace.as_deref(), name);
        let mut found = Self {
            uid: metadata::uid(object).into(),
            owners: Owner::all_of(object),
            keep_mark: keep_mark(object),
            set: label::set_of(object)
                .or(metadata::label(object, label::ID))
                .map(Into::into),
            is_member: membership.has(object) || membership.inherited.contains(&subject),
            is_being_deleted: metadata::is_being_deleted(object),
            depends_on: dependencies::of(object).unwrap_or_default(),
            has_finalizers: object["metadata"]["finalizers"][0].is_string(),
            goes_with: None,
            claim_uid: None,
            defines: None,
            subject: subject.clone(),
        };
        match subject.group_kind() {
            ENDPOINTS => found.goes_with = Some(beside(SERVICE.1, &subject.name)),
            SECRET => {
                let account = metadata::annotation(object, "kubernetes.io/service-account.name");
                found.goes_with = account.map(|name| beside("ServiceAccount", name));
            }
            VOLUME if spec["persistentVolumeReclaimPolicy"] == "Delete" => {
                found.claim_uid = text(&spec["claimRef"]["uid"]);
            }
            CRD => found.defines = text(&spec["group"]).zip(text(&spec["names"]["kind"])),
            // A workload's controller copies its annotations to its history, and never takes
            // one off again.
            ("apps", "ReplicaSet" | "ControllerRevision") if found.controller().is_some() => {
                found.keep_mark = None;
            }
            _ => {}
        }
        found
    }

    /// The owner that is the object's controller.
    pub fn controller(&self) -> Option<&Owner> {
        self.owners.iter().find(|owner| owner.is_controller)
    }

    /// Whether it is a claim or a volume.
    pub fn is_storage(&self) -> bool {
        matches!(self.subject.group_kind(), CLAIM | VOLUME)
    }

    /// Whether it is the Secret with a service account's token.
    pub fn is_token(&self) -> bool {
        self.subject.group_kind() == SECRET && self.goes_with.is_some()
    }

    /// Takes in what a manifest that the run applies first says of keeping the object.
    pub fn declare(&mut self, manifest: &Value) {
        self.keep_mark = self.keep_mark.take().or(keep_mark(manifest));
        if manifest["spec"]["persistentVolumeReclaimPolicy"] == "Retain" {
            self.claim_uid = None;
        }
    }

    /// Whether it is a namespace or a CRD.
    pub fn is_container(&self) -> bool {
        matches!(self.subject.group_kind(), NAMESPACE | CRD)
    }

    /// Whether `other` is in this namespace, or is a resource of this CRD.
    pub fn contains(&self, other: &Subject) -> bool {
        match &self.defines {
            Some((group, kind)) => other.group_kind() == (group, kind),
            None => {
                self.subject.group_kind() == NAMESPACE
                    && other.namespace.as_ref() == Some(&self.subject.name)
            }
        }
    }

    /// Whether Kubernetes keeps it in any namespace by itself, or tfsafe for a release there.
    pub fn is_housekeeping(&self) -> bool {
        match self.subject.group_kind() {
            ("", "ServiceAccount") => self.subject.name == "default",
            SECRET => self.subject.name.starts_with(RELEASE_PREFIX),
            ("", "ConfigMap") => self.subject.name == "kube-root-ca.crt",
            ENDPOINTS
            | ("discovery.k8s.io", "EndpointSlice")
            | ("coordination.k8s.io", "Lease") => true,
            _ => false,
        }
    }
}
