//! What can be wrong with a kubeconfig.

use crate::change::{self, Code};

/// Why no cluster and user could be picked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "no kubeconfig: looked for {0}; give one with --kubeconfig (- reads stdin) or KUBECONFIG"
    )]
    NotFound(String),
    #[error("cannot read {name}: {cause}")]
    Unreadable { name: String, cause: std::io::Error },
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
    #[error("the kubeconfig from {0} has no current context; choose one with --context")]
    NoContext(String),
    #[error(
        "several contexts use the cluster {cluster:?} ({contexts}); choose one with --context-name"
    )]
    Ambiguous { cluster: String, contexts: String },
    #[error("the kubeconfig from {origin} is not usable: {cause}")]
    Unusable { origin: String, cause: String },
}

impl From<Error> for change::Error {
    fn from(error: Error) -> Self {
        Self::new(Code::Connection, error)
    }
}
