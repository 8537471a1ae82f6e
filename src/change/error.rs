//! A failure as a report shows it.

use std::{fmt, io};

use serde::Serialize;

use super::subject::SourceLocation;

/// The stable name of a refusal or an error. `docs/json.md` lists them; none is ever
/// removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    BadInput,
    BadPlan,
    BadReply,
    BeingDeleted,
    Cancelled,
    Conflict,
    Connection,
    Contended,
    CredentialRejected,
    DataLoss,
    Denied,
    Forbidden,
    HoldsKept,
    Immutable,
    InUse,
    Interrupted,
    Invalid,
    Io,
    Irreplaceable,
    MissingNamespace,
    NotApproved,
    NotGone,
    NotReady,
    OtherSet,
    Overridden,
    Storage,
    TooManyDeletions,
    Unauthorized,
    Unavailable,
    Unconfirmed,
    Unreadable,
    Unsupported,
}

/// What went wrong with one subject, with the input, or with a whole run.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub location: Option<SourceLocation>,
    pub advice: Option<Advice>,
}

/// What to do about an error, where that takes a setting. `report/refusal.rs` words it for each
/// front end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Advice {
    RaiseRequestTimeout,
    GiveKubeconfig,
    ChooseContext,
    NameTheCluster,
    IgnoreTheField,
    UseServiceAccount,
}

impl Error {
    /// Makes an error that no line of the input is to blame for.
    pub fn new(code: Code, message: impl ToString) -> Self {
        Self {
            code,
            message: message.to_string(),
            location: None,
            advice: None,
        }
    }

    /// Says what to do about the error.
    pub fn with_advice(self, advice: Advice) -> Self {
        Self {
            advice: Some(advice),
            ..self
        }
    }

    /// Makes an error about the flags or the input as a whole.
    pub fn input(message: impl ToString) -> Self {
        Self::new(Code::BadInput, message)
    }

    /// Makes an error about one line of the input.
    pub fn at(location: SourceLocation, message: impl ToString) -> Self {
        Self {
            location: Some(location),
            ..Self::input(message)
        }
    }

    /// Makes the error of a run that was stopped after it began to write.
    pub fn interrupted() -> Self {
        Self::new(
            Code::Interrupted,
            "interrupted; run the same command again to finish",
        )
    }

    /// Says what was being tried, in front of the message.
    pub fn context(self, attempt: impl fmt::Display) -> Self {
        Self {
            message: format!("{attempt}: {}", self.message),
            ..self
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(Code::Io, error)
    }
}

impl From<Error> for Vec<Error> {
    fn from(error: Error) -> Self {
        vec![error]
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some(location) => write!(f, "{location}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}
