//! One object of the input, normalized and ready to be compared.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

use super::catalog::Kind;
use crate::change::{Action, Declared, Record, SourceLocation, Subject};
use crate::cluster::{Cluster, Object};
use crate::normalize::facts::JOB;
use crate::normalize::{Path, Schema};
use crate::readiness::WaitRule;

/// What is recorded for an install hook, which is created once whatever becomes of its
/// manifest. For a Job, the digest of its manifest is recorded.
pub const AT_INSTALL: &str = "install";

/// One object as it should be.
#[derive(Clone)]
pub struct Desired {
    pub subject: Subject,
    pub location: SourceLocation,
    /// Whether neither the manifest nor a flag gave its namespace.
    pub has_default_namespace: bool,
    pub kind: Arc<Kind>,
    pub value: Declared,
    /// The fields that are left to others once the object exists.
    pub ignore: Vec<Path>,
    /// What ready means for it, if that is not its kind's rule.
    pub wait_for: Vec<WaitRule>,
    /// Whether the run ends only once it is ready.
    pub is_awaited: bool,
    /// The objects that must be ready before it is written.
    pub depends_on: Vec<Subject>,
    /// The ids that its set had before being renamed.
    pub former_sets: Vec<String>,
    /// Whether it may be deleted and created for an immutable change.
    pub may_recreate: bool,
    /// If it is created only once, what the set's parent records when it has been.
    pub runs_once: Option<String>,
}

impl Desired {
    /// The schema of the object's kind.
    pub fn schema(&self) -> Schema<'_> {
        self.kind.schema()
    }

    /// A record of `action` for this object.
    pub fn record(&self, action: Action) -> Record {
        Record {
            location: Some(self.location.clone()),
            ..Record::new(self.subject.clone(), action)
        }
    }

    /// Whether this is a Job that its TTL deletes once it has ended.
    pub fn removes_itself(&self) -> bool {
        self.value.may_contain("ttlSecondsAfterFinished")
            && removes_itself(&self.subject, &self.value)
    }

    /// Whether this is a hook that Helm would create only at the install.
    pub fn is_install_hook(&self) -> bool {
        self.runs_once.as_deref() == Some(AT_INSTALL)
    }

    /// The object with its value at hand. Reading a packed value in place would keep it
    /// unpacked for the rest of the run.
    pub fn unpacked(&self) -> Cow<'_, Self> {
        match self.value {
            Declared::Parsed(_) => Cow::Borrowed(self),
            Declared::Packed { .. } => Cow::Owned(Self {
                value: Declared::Parsed(self.value.unpacked()),
                ..self.clone()
            }),
        }
    }

    /// Addresses the object.
    pub fn object<'c>(&self, cluster: &'c Cluster) -> Object<'c> {
        cluster.object(
            &self.kind.resource,
            self.subject.namespace.as_deref(),
            &self.subject.name,
        )
    }
}

/// Whether `value` is a Job that its TTL deletes once it has ended.
pub fn removes_itself(subject: &Subject, value: &Value) -> bool {
    subject.group_kind() == JOB && value["spec"]["ttlSecondsAfterFinished"].is_number()
}
