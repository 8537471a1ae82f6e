//! Why no connection could be made, in words that quote no secret.

use std::error::Error as StdError;
use std::io;

use kube::client::AuthError;
use tokio_rustls::rustls::{self, CertificateError};

use crate::{cluster, kubeconfig};

/// Something in the kubeconfig, or a program that it names, does not work.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    /// An error with this text.
    pub fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

impl From<kubeconfig::Error> for Error {
    fn from(error: kubeconfig::Error) -> Self {
        Self::new(error)
    }
}

impl From<rustls::Error> for Error {
    fn from(error: rustls::Error) -> Self {
        Self::new(error)
    }
}

impl From<kube::Error> for Error {
    fn from(error: kube::Error) -> Self {
        Self(root_cause(&error))
    }
}

/// Sorts a failure to get any answer into one that may pass and one that will not.
pub fn transport_error(server: String, error: &kube::Error) -> cluster::error::Error {
    let cause = root_cause(error);
    if causes(error).any(|cause| cause.is::<rustls::Error>() || cause.is::<AuthError>()) {
        cluster::error::Error::Misconfigured { server, cause }
    } else {
        cluster::error::Error::Unreachable { server, cause }
    }
}

/// What lies at the bottom of `error`, and the proxy if the failure was on the way
/// through one.
pub fn root_cause(error: &(dyn StdError + 'static)) -> String {
    // `kube`'s own words would quote what the command printed, which may be a token.
    if let Some(AuthError::AuthExecRun { cmd, out }) =
        causes(error).find_map(|cause| cause.downcast_ref())
    {
        return format!("the auth provider's command {cmd} failed ({})", out.status);
    }
    // rustls would print the algorithm's identifier as bytes.
    if let Some(rustls::Error::InvalidCertificate(
        CertificateError::UnsupportedSignatureAlgorithmContext { .. }
        | CertificateError::UnsupportedSignatureAlgorithmForPublicKeyContext { .. },
    )) = causes(error).find_map(|cause| cause.downcast_ref())
    {
        return "the server's certificate is signed in a way that tfsafe cannot verify, such as \
                with a P-521 key, or with ECDSA and SHA-512"
            .into();
    }
    if let Some(rustls::Error::Other(ours)) = causes(error).find_map(|cause| cause.downcast_ref()) {
        return ours.to_string();
    }
    let root = causes(error).last().unwrap_or(error);
    match causes(error).find_map(|cause| cause.downcast_ref::<ProxyError>()) {
        Some(through) => format!("{through}: {root}"),
        None => root.to_string(),
    }
}

/// A failure on the way through a proxy.
#[derive(Debug, thiserror::Error)]
#[error("through the proxy {proxy}")]
pub struct ProxyError {
    pub proxy: String,
    pub source: tower::BoxError,
}

fn causes<'e>(
    error: &'e (dyn StdError + 'static),
) -> impl Iterator<Item = &'e (dyn StdError + 'static)> {
    // `io::Error::source` skips the error that it wraps.
    std::iter::successors(Some(error), |&cause| {
        match cause.downcast_ref::<io::Error>() {
            Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
            None => cause.source(),
        }
    })
}
