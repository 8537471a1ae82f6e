//! The reasons why an action may not be carried out. `report/refusal.rs` words them for
//! each front end.

use std::fmt;

use super::action::Action;
use super::error::Code;
use super::subject::Subject;

/// Text that a server wrote. The connection has already masked the secrets in it.
#[derive(Clone, Debug, PartialEq)]
pub struct ServerText(pub String);

impl fmt::Display for ServerText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A field that a write would take from another manager.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Conflict {
    pub path: String,
    pub manager: String,
}

/// What the server will not change in place.
#[derive(Clone, Debug, PartialEq)]
pub struct Immutability {
    /// The fields, as far as they are known.
    pub fields: Vec<String>,
    /// The server's own explanation, if it gave a short one.
    pub reason: Option<ServerText>,
}

impl fmt::Display for Immutability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.fields.is_empty() && self.reason.is_none() {
            return f.write_str("it has to be recreated");
        }
        let fields = if self.fields.is_empty() {
            "it".into()
        } else {
            self.fields.join(", ")
        };
        write!(f, "{fields} cannot be changed in place")?;
        match &self.reason {
            Some(reason) => write!(f, " ({reason})"),
            None => Ok(()),
        }
    }
}

/// What a deletion would lose.
#[derive(Clone, Debug, PartialEq)]
pub enum Loss {
    /// The data of the subject, which is a claim or a volume.
    Data,
    /// The subject, which is a volume whose claim is gone.
    Reclaimed,
    /// Whatever the subject holds by then, which is a namespace or a CRD.
    Contents,
    /// These objects, which go with the subject.
    Others(Vec<Subject>),
    /// Any objects of these kinds, which cannot be listed.
    Unsearched(Vec<String>),
    /// The subject itself, which carries this mark to be kept.
    Marked(String),
}

/// Something in a new plan that the approved plan did not show.
#[derive(Clone, Debug, PartialEq)]
pub enum Unapproved {
    /// The action is another. The approved plan may not name the subject at all.
    Action {
        approved: Option<Action>,
        now: Action,
    },
    /// Another object has taken the name.
    Replaced,
    /// The field at this path changes in another way.
    Change(String),
    /// The declared content is another at this JSON pointer.
    Content(String),
    /// This object is deleted too.
    TakesAlong(Subject),
    /// The objects that it owns were to stay.
    Cascades,
}

/// Why an action may not be carried out.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    /// Other managers own fields that would change.
    Conflict(Vec<Conflict>),
    /// The change needs a recreation, which was not allowed.
    Immutable {
        what: Immutability,
        loses_data: bool,
    },
    /// The change needs a recreation, and the new object could not be created.
    Irreplaceable { what: Immutability, cause: String },
    /// The deletion would lose data, which was not allowed.
    DataLoss { action: Action, loss: Loss },
    /// The action would delete another object that must stay. The text says which, and why.
    TakesProtected(String),
    /// The garbage collector would delete the object, since none of these owners exists.
    NoLiveOwner(Vec<String>),
    /// Kubernetes would delete the token Secret, since its service account does not exist.
    NoAccount,
    /// The member would be traded for this namesake, whose namespace is only a default.
    Namesake(Subject),
    /// The object is a member of the set with this id.
    OtherSet(String),
    /// Another Terraform resource or module holds the set.
    OtherOwner,
    /// The object is being deleted, and waiting was not asked for.
    BeingDeleted,
    /// The approved plan does not cover the action.
    NotApproved(Vec<Unapproved>),
    /// The object's namespace neither exists nor is in the input.
    MissingNamespace(ServerText),
    /// This identity lacks a permission.
    Forbidden(ServerText),
    /// Admission says no.
    Denied(ServerText),
    /// The server, or a webhook that it calls, does not answer. A run that writes waits
    /// for it.
    Unavailable(ServerText),
    /// Something that the decision depends on cannot be read.
    Unreadable(String),
    /// Only a superuser of the Juju controller may do this.
    NotSuperuser {
        task: &'static str,
        user: String,
        controller: String,
    },
    /// Juju 3 cannot turn `skip-tls-verify` off.
    CannotVerifyTlsAgain,
    /// The cluster or the controller does not accept the cloud's credential.
    CredentialRejected(String),
    /// No storage class suits this model default.
    NoStorageClass {
        key: &'static str,
        known: Vec<String>,
    },
    /// The cluster lacks the storage class that was named.
    UnknownStorageClass { class: String, known: Vec<String> },
    /// A model has no `workload-storage`, and repairing it was not asked for.
    ModelLacksStorage,
    /// A model's `workload-storage` is this class, which the cluster lacks.
    ModelHasUnknownStorage(String),
    /// An object has the name of one that tfsafe makes, but someone else made it.
    NotOurs,
    /// These models still use the cloud.
    InUse(Vec<String>),
}

impl Refusal {
    /// The stable name of this kind of refusal.
    pub fn code(&self) -> Code {
        match self {
            Self::Conflict(_) | Self::NotOurs => Code::Conflict,
            Self::Immutable { .. } => Code::Immutable,
            Self::Irreplaceable { .. } => Code::Irreplaceable,
            Self::DataLoss { .. } => Code::DataLoss,
            Self::TakesProtected(_) => Code::HoldsKept,
            Self::NoLiveOwner(_) | Self::NoAccount => Code::Invalid,
            Self::Namesake(_) => Code::BadInput,
            Self::OtherSet(_) | Self::OtherOwner => Code::OtherSet,
            Self::BeingDeleted => Code::BeingDeleted,
            Self::NotApproved(_) => Code::NotApproved,
            Self::MissingNamespace(_) => Code::MissingNamespace,
            Self::Forbidden(_) | Self::NotSuperuser { .. } => Code::Forbidden,
            Self::Denied(_) => Code::Denied,
            Self::Unavailable(_) => Code::Unavailable,
            Self::Unreadable(_) => Code::Unreadable,
            Self::CannotVerifyTlsAgain => Code::Unsupported,
            Self::CredentialRejected(_) => Code::CredentialRejected,
            Self::NoStorageClass { .. }
            | Self::UnknownStorageClass { .. }
            | Self::ModelLacksStorage
            | Self::ModelHasUnknownStorage(_) => Code::Storage,
            Self::InUse(_) => Code::InUse,
        }
    }

    /// Whether a run that writes starts all the same, and asks the server again.
    pub fn is_retried(&self) -> bool {
        matches!(self, Self::Unavailable(_))
    }
}
