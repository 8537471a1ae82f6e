//! From a kubeconfig's cluster and user to an HTTP client, as client-go makes one.
//!
//! `kube` supplies the client's type, its base URL and its impersonation. Its TLS, its
//! credentials and its proxies differ from kubectl's in ways that it has no setting for,
//! so those are made here. Each file says what the difference is.

mod credentials;
mod dial;
mod error;
mod exec;
mod identity;
mod issuer;
mod oidc;
mod proxy;
mod session;
mod tls;
mod web;

pub use dial::Dialer;
pub(super) use dial::Unshared;
pub(super) use error::transport_error;
pub(super) use session::{Session, Sessions};
pub use tls::{Trust, client_config};
pub use web::download;
