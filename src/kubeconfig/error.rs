//! What can be wrong with a kubeconfig.

use std::io;

use crate::change::{self, Advice, Code};

/// Why no cluster and user could be picked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no kubeconfig: looked for {0}")]
    NotFound(String),
    #[error("cannot read {name}: {cause}")]
    Unreadable { name: String, cause: io::Error },
    #[error("cannot write {name}: {cause}")]
    Unwritable { name: String, cause: io::Error },
    /// The parser's own message would quote the file, secrets and all.
    #[error("{location}: not a valid kubeconfig, plain or base64{hint}")]
    Invalid {
        location: String,
        hint: &'static str,
    },
    #[error("the kubeconfig from {origin} has no {what} {name:?}; it has: {known}")]
    NoSuch {
        origin: String,
        what: &'static str,
        name: String,
        known: String,
    },
    #[error(
        "the kubeconfig from {0} has no current context; name a context, or run `kubectl config \
         use-context`"
    )]
    NoContext(String),
    #[error(
        "several contexts use the cluster {cluster:?} ({contexts}); choose one with --context-name"
    )]
    Ambiguous { cluster: String, contexts: String },
    #[error("the kubeconfig from {origin} is not usable: {cause}")]
    Unusable { origin: String, cause: String },
}

impl Error {
    pub(super) fn unreadable(name: impl ToString, cause: io::Error) -> Self {
        Self::Unreadable {
            name: name.to_string(),
            cause,
        }
    }

    pub(super) fn unusable(origin: &str, cause: impl ToString) -> Self {
        Self::Unusable {
            origin: origin.into(),
            cause: cause.to_string(),
        }
    }

    pub(super) fn no_such<'k>(
        origin: &str,
        what: &'static str,
        name: &str,
        known: impl Iterator<Item = &'k str>,
    ) -> Self {
        let mut known: Vec<_> = known.filter(|name| !name.is_empty()).collect();
        if known.is_empty() {
            known.push("none");
        }
        Self::NoSuch {
            origin: origin.into(),
            what,
            name: name.into(),
            known: known.join(", "),
        }
    }
}

impl From<Error> for change::Error {
    fn from(error: Error) -> Self {
        let advice = match error {
            Error::NotFound(_) => Some(Advice::GiveKubeconfig),
            Error::NoContext(_) => Some(Advice::ChooseContext),
            _ => None,
        };
        Self {
            advice,
            ..Self::new(Code::Connection, error)
        }
    }
}
