//! What can go wrong on the way to a controller, and at it.

use serde::Deserialize;

use crate::change::{self, Code};

/// Why a call to a controller failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The client store, the environment or the keyring does not say what is needed.
    #[error("{0}")]
    Setup(String),
    #[error("the controller {0} is JAAS, which is not supported; use `juju add-k8s`")]
    Jaas(String),
    /// No answer, for a reason that may pass.
    #[error("cannot reach the controller {controller}: {cause}")]
    Unreachable { controller: String, cause: String },
    /// No answer, and asking again would not help.
    #[error("cannot connect to the controller {controller}: {cause}")]
    Misconfigured { controller: String, cause: String },
    #[error("Juju {version} has no version of the {facade} API that tfsafe speaks")]
    NoFacade {
        version: String,
        facade: &'static str,
    },
    #[error("the stored login (macaroon) has expired")]
    Expired,
    /// The controller answered, and said no.
    #[error("the controller refuses: {}", .0.message)]
    Refused(ErrorReply),
    #[error("the controller's reply to {0} is not what Juju sends")]
    Garbled(&'static str),
}

/// Juju's `params.Error`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ErrorReply {
    pub message: String,
    pub code: String,
}

impl From<Error> for change::Error {
    fn from(error: Error) -> Self {
        let code = match &error {
            Error::Setup(_)
            | Error::Unreachable { .. }
            | Error::Misconfigured { .. }
            | Error::NoFacade { .. } => Code::Connection,
            Error::Jaas(_) => Code::Unsupported,
            Error::Expired => Code::Unauthorized,
            Error::Refused(_) if error.is_unauthorized() => Code::Forbidden,
            Error::Refused(_) => Code::Denied,
            Error::Garbled(_) => Code::BadReply,
        };
        Self::new(code, error)
    }
}

impl Error {
    fn has_code(&self, code: &str) -> bool {
        matches!(self, Self::Refused(reply) if reply.code == code)
    }

    fn says(&self, words: &str) -> bool {
        matches!(self, Self::Refused(reply) if reply.message.contains(words))
    }

    /// Whether Juju 4 hides a cloud from this user. It has no code for that.
    pub(super) fn is_hidden(&self) -> bool {
        self.says("access not found")
    }

    /// Whether Juju 4 holds a model default that does not fit its key's type, and so
    /// reads none. It has no code for that.
    pub fn is_about_a_bad_default(&self) -> bool {
        self.says("coercing") || self.says(": expected ")
    }

    /// Whether Juju 4 keeps a cloud because it has model defaults. It has no code for
    /// that.
    pub fn is_about_a_foreign_key(&self) -> bool {
        self.says("FOREIGN KEY")
    }

    /// Whether the cloud, credential or model is not there.
    pub fn is_not_found(&self) -> bool {
        self.has_code("not found") || self.has_code("model not found")
    }

    /// Whether the name is taken.
    pub fn is_already_exists(&self) -> bool {
        self.has_code("already exists")
    }

    /// Both a wrong password and a missing permission.
    pub fn is_unauthorized(&self) -> bool {
        self.has_code("unauthorized access")
    }

    /// Whether the controller refuses this way of logging in.
    pub(super) fn is_not_supported(&self) -> bool {
        self.has_code("not supported")
    }

    /// Whether this version of Juju lacks the method.
    pub(super) fn is_not_implemented(&self) -> bool {
        self.has_code("not implemented") || matches!(self, Self::NoFacade { .. })
    }

    /// Whether the controller answered at all.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused(_))
    }

    /// Whether the same call may succeed a moment later.
    pub(super) fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable { .. })
            || self.has_code("try again")
            || self.has_code("upgrade in progress")
    }
}
