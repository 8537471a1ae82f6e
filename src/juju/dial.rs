//! A WebSocket to whichever of a controller's endpoints answers first (api/apiclient.go).

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use http::Uri;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_rustls::rustls::pki_types::ServerName;
use tokio_rustls::rustls::{self, ClientConfig};
use tokio_tungstenite::WebSocketStream;
use tokio_util::sync::CancellationToken;

use super::controller::Controller;
use super::error::Error;
use super::proxy;
use super::store::PortForward;
use crate::cluster::{self, Cluster, Dialer, Trust, client_config};
use crate::kubeconfig::{Address, Selection};
use crate::retry::{CONNECT_TIMEOUT, Limits};

/// The name in every certificate that a controller's own CA issues, whatever its address.
const CERTIFIED_NAME: &str = "juju-apiserver";
const DEFAULT_PORT: u16 = 17070;

/// A TCP connection, or a port-forward.
pub trait Transport: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Transport for T {}

/// An open connection to a controller.
pub type Socket = WebSocketStream<TlsStream<Box<dyn Transport>>>;

/// Why one endpoint gave no socket.
struct DialError {
    cause: String,
    is_lasting: bool,
}

impl DialError {
    fn passing(cause: impl ToString) -> Self {
        Self {
            cause: cause.to_string(),
            is_lasting: false,
        }
    }

    fn lasting(cause: impl ToString) -> Self {
        Self {
            cause: cause.to_string(),
            is_lasting: true,
        }
    }
}

/// Opens `path` at all of the controller's endpoints at once, and keeps the first that
/// answers.
pub async fn dial(controller: &Controller, path: &str, limits: Limits) -> Result<Socket, Error> {
    let entry = &controller.entry;
    let attempt = |endpoint, trusts_system| async move {
        let opening = open(controller, endpoint, trusts_system, path, limits);
        let opened =
            tokio::time::timeout(CONNECT_TIMEOUT.min(limits.request_timeout), opening).await;
        let route = match &entry.proxy_config {
            Some(proxy) => {
                format!(
                    "port-forward through {} (api-host in controllers.yaml)",
                    proxy.config.api_host
                )
            }
            None => endpoint.into(),
        };
        opened
            .unwrap_or_else(|_| Err(DialError::passing("no answer in time")))
            .map_err(|failure| (route, failure))
    };
    // With a port-forward, the endpoints are addresses within the cluster.
    let endpoints = if entry.proxy_config.is_some() {
        &[CERTIFIED_NAME.into()][..]
    } else {
        &entry.api_endpoints
    };
    // A controller with a public name may show a public certificate in place of its own.
    let trusts = [
        (!entry.ca_cert.is_empty()).then_some(false),
        (entry.ca_cert.is_empty() || !entry.public_hostname.is_empty()).then_some(true),
    ];
    let mut attempts = FuturesUnordered::new();
    for endpoint in endpoints {
        for trusts_system in trusts.into_iter().flatten() {
            attempts.push(attempt(endpoint.as_str(), trusts_system));
        }
    }
    let mut failures = Vec::new();
    while let Some(result) = attempts.next().await {
        match result {
            Ok(socket) => return Ok(socket),
            Err(failure) => failures.push(failure),
        }
    }
    let causes: Vec<_> = failures
        .iter()
        .map(|(route, failure)| format!("{route}: {}", failure.cause))
        .collect();
    let controller = controller.name.clone();
    let cause = causes.join("; ");
    Err(
        match failures.iter().any(|(_, failure)| failure.is_lasting) {
            _ if failures.is_empty() => Error::Misconfigured {
                controller,
                cause: "it has no api-endpoints".into(),
            },
            true => Error::Misconfigured { controller, cause },
            false => Error::Unreachable { controller, cause },
        },
    )
}

async fn open(
    controller: &Controller,
    endpoint: &str,
    trusts_system: bool,
    path: &str,
    limits: Limits,
) -> Result<Socket, DialError> {
    let (scheme, address) = endpoint
        .split_once("://")
        .map_or((None, endpoint), |(scheme, rest)| (Some(scheme), rest));
    let url: Uri = format!("wss://{}{path}", address.trim_end_matches('/'))
        .parse()
        .map_err(|_| DialError::lasting("this is not HOST:PORT"))?;
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    let name = match controller.entry.public_hostname.as_str() {
        _ if !trusts_system => CERTIFIED_NAME,
        "" => host,
        public => public,
    };
    let name = ServerName::try_from(name.to_owned()).map_err(DialError::lasting)?;
    let tls = tls(controller, trusts_system)?;
    let connector = TlsConnector::from(Arc::new(tls.clone()));
    let transport: Box<dyn Transport> = match &controller.entry.proxy_config {
        Some(proxy) => Box::new(forward(&proxy.config, controller, limits).await?),
        None => {
            let port = url
                .port_u16()
                .unwrap_or(if scheme.is_some() { 443 } else { DEFAULT_PORT });
            let target = format!("https://{}:{port}", url.host().unwrap_or_default());
            let proxy = proxy::from_environment(host, &controller.environment);
            let dialer = Dialer::new(tls, proxy.map_err(DialError::lasting)?);
            let opening = dialer.open(target.parse().map_err(DialError::lasting)?);
            Box::new(opening.await.map_err(DialError::passing)?)
        }
    };
    let stream = connector.connect(name, transport).await.map_err(|error| {
        match error.get_ref().and_then(|cause| cause.downcast_ref()) {
            Some(rustls::Error::InvalidCertificate(cause)) if trusts_system => {
                DialError::lasting(format!(
                    "its certificate is not from a public CA ({cause}); give its own CA as {}",
                    controller.ca_origin
                ))
            }
            Some(rustls::Error::InvalidCertificate(cause)) => DialError::lasting(format!(
                "its certificate does not verify against the CA from {} ({cause})",
                controller.ca_origin
            )),
            _ => DialError::passing(error),
        }
    })?;
    tokio_tungstenite::client_async(url, stream)
        .await
        .map(|(socket, _)| socket)
        .map_err(DialError::passing)
}

fn tls(controller: &Controller, trusts_system: bool) -> Result<ClientConfig, DialError> {
    let trust = if trusts_system {
        Ok(Trust::System)
    } else {
        Trust::bundle(&controller.entry.ca_cert, &controller.ca_origin)
    };
    trust
        .and_then(|trust| client_config(trust, None))
        .map_err(DialError::lasting)
}

async fn forward(
    proxy: &PortForward,
    controller: &Controller,
    limits: Limits,
) -> Result<impl Transport + use<>, DialError> {
    let mut selection = Selection {
        origin: "controllers.yaml".into(),
        server: Address::parse(&proxy.api_host, "https")
            .ok_or_else(|| DialError::lasting("api-host is not a URL"))?,
        environment: controller.environment.clone(),
        ..Selection::default()
    };
    selection.cluster.certificate_authority_data =
        Some(BASE64_STANDARD.encode(&proxy.ca_cert)).filter(|data| !data.is_empty());
    // As juju does. The controller's own certificate is still verified, inside the
    // tunnel.
    selection.cluster.insecure_skip_tls_verify = Some(proxy.ca_cert.is_empty());
    selection.user.token = Some(proxy.service_account_token.clone());
    let failure = |error: cluster::Error| DialError {
        is_lasting: !error.is_transient(),
        cause: error.to_string(),
    };
    // An interrupted client tries each request once; trying again is the caller's job.
    let cancelled = CancellationToken::new();
    cancelled.cancel();
    let port = proxy
        .remote_port
        .parse()
        .map_err(|_| DialError::lasting("remote-port is not a port"))?;
    Cluster::connect(selection, limits, cancelled)
        .await
        .map_err(failure)?
        .forward(&proxy.namespace, &proxy.service, port)
        .await
        .map_err(failure)
}
