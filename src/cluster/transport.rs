//! From a kubeconfig to an HTTP client, and from that client's failures to ours.

use std::error::Error as _;
use std::io;

use http::{HeaderValue, header};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use kube::client::{AuthError, ConfigExt};
use kube::config::ExecInteractiveMode;
use tokio_rustls::rustls;
use tower::{BoxError, ServiceBuilder};

use super::error::Error;
use crate::kubeconfig::Selection;
use crate::retry::CONNECT_TIMEOUT;

/// Makes the HTTP client for the cluster and user of `selection`.
pub(super) fn build_client(selection: &Selection) -> Result<kube::Client, Error> {
    let misconfigured = |cause: String| Error::Misconfigured {
        server: selection.server(),
        cause,
    };
    let mut config = selection
        .client_config()
        .map_err(|error| misconfigured(error.to_string()))?;
    config.default_retry = false;
    config.connect_timeout = Some(CONNECT_TIMEOUT);
    config.headers.push((
        header::USER_AGENT,
        HeaderValue::from_static(concat!("tfsafe/", env!("CARGO_PKG_VERSION"))),
    ));
    if let Some(exec) = &mut config.auth_info.exec
        && !selection.environment.is_stdin_a_terminal
    {
        exec.interactive_mode = Some(ExecInteractiveMode::Never);
    }
    let client = if config.proxy_url.is_some() {
        config.try_into()
    } else {
        direct(config)
    };
    client.map_err(|error| misconfigured(describe(&error)))
}

/// As `kube` would build it, but with Nagle's algorithm off, which stalls a new
/// connection's first request for 40 ms, and with one run of a credential plugin in
/// place of three.
fn direct(mut config: kube::Config) -> Result<kube::Client, kube::Error> {
    let authorization = config.auth_layer()?;
    if authorization.is_some() && config.auth_info.token.is_none() {
        config.auth_info.exec = None;
    }
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(config.connect_timeout);
    let pool = Client::builder(TokioExecutor::new())
        .build(config.rustls_https_connector_with_connector(tcp)?);
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(authorization)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(pool);
    Ok(kube::Client::new(service, config.default_namespace))
}

/// Sorts a failure to get any answer into one that may pass and one that will not.
pub(super) fn transport_error(server: String, error: &kube::Error) -> Error {
    let cause = describe(error);
    let is_lasting = matches!(error, kube::Error::Auth(_))
        || causes(error).any(|cause| cause.is::<rustls::Error>() || cause.is::<AuthError>());
    if is_lasting {
        Error::Misconfigured { server, cause }
    } else {
        Error::Unreachable { server, cause }
    }
}

fn causes(error: &kube::Error) -> impl Iterator<Item = &(dyn std::error::Error + 'static)> {
    // `io::Error::source` skips the error that it wraps.
    std::iter::successors(error.source(), |&cause| {
        match cause.downcast_ref::<io::Error>() {
            Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
            None => cause.source(),
        }
    })
}

/// `kube`'s own words would quote a plugin's output or a proxy's password.
fn describe(error: &kube::Error) -> String {
    match causes(error).find_map(|cause| cause.downcast_ref::<AuthError>()) {
        Some(AuthError::AuthExecRun { cmd, out }) => {
            format!(
                "the credential plugin {cmd} failed ({}): {}",
                out.status,
                String::from_utf8_lossy(&out.stderr).trim()
            )
        }
        Some(AuthError::AuthExecParse(_)) => {
            "the credential plugin did not print an ExecCredential".into()
        }
        Some(AuthError::AuthExecStart(cause)) => {
            format!("cannot start the kubeconfig's credential plugin: {cause}")
        }
        _ if matches!(error, kube::Error::ProxyProtocolUnsupported { .. }) => {
            "a proxy must be http, https or socks5".into()
        }
        _ => causes(error)
            .last()
            .map_or_else(|| error.to_string(), ToString::to_string),
    }
}
