//! Opens a TCP stream to a server, directly or through a proxy.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use http::{Request, Response, Uri, header};
use hyper::body::Incoming;
use hyper_rustls::{
    FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder, MaybeHttpsStream,
};
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connect, HttpConnector, capture_connection};
use hyper_util::client::legacy::{self, Client};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use kube::client::Body;
use secrecy::ExposeSecret;
use tokio::net::TcpStream;
use tokio::sync::OnceCell;
use tokio_rustls::rustls::ClientConfig;
use tokio_rustls::rustls::pki_types::ServerName;
use tower::{BoxError, Service, ServiceExt};

use super::credentials::basic;
use super::error::{Error, ProxyError, root_cause};
use crate::kubeconfig::Address;
use crate::retry::CONNECT_TIMEOUT;

const SOCKS_PORT: u16 = 1080;
/// Go's HTTP/2 windows. With smaller ones, a long list would wait for round trips of its own.
const STREAM_WINDOW: u32 = 4 << 20;
const CONNECTION_WINDOW: u32 = 1 << 30;
/// All requests share one HTTP/2 connection, so a dead one must be noticed before they time out.
const PING_AFTER: Duration = Duration::from_secs(10);
const PING_TIMEOUT: Duration = Duration::from_secs(15);

/// The versions of HTTP that a pool speaks.
#[derive(Clone, Copy)]
pub(super) enum Protocols {
    Http1,
    /// Requests then share a connection, and so one handshake.
    Http2IfOffered,
}

/// Marks a request that is better sent on a connection of its own.
#[derive(Clone, Copy)]
pub struct Unshared;

/// A stream to the server. It is wrapped in TLS only on its way to an `https://` proxy.
type Stream = MaybeHttpsStream<TokioIo<TcpStream>>;

/// The way to a server.
#[derive(Clone)]
pub struct Dialer {
    /// As in Go, an `https://` proxy is held to the same settings as the server.
    pub tls: ClientConfig,
    /// The name to verify, if it is not the URL's host.
    pub server_name: Option<ServerName<'static>>,
    pub proxy: Option<Address>,
}

impl Dialer {
    /// The way through `proxy`, or the direct one.
    pub fn new(tls: ClientConfig, proxy: Option<Address>) -> Self {
        Self {
            tls,
            server_name: None,
            proxy,
        }
    }

    /// Opens a stream to `target`, for a caller that brings its own TLS.
    pub async fn open(self, target: Uri) -> Result<TokioIo<Stream>, Error> {
        let stream = self.dial(target).await.map(TokioIo::new);
        stream.map_err(|error| Error::new(root_cause(&*error)))
    }

    /// Sends requests this way, over one HTTP/2 connection where it can. A WebSocket needs HTTP/1.1.
    pub(super) fn service(
        self,
    ) -> impl Service<
        Request<Body>,
        Response = Response<Incoming>,
        Error = legacy::Error,
        Future: Send,
    > + Clone
    + Send {
        let shared = self.clone().pool(Protocols::Http2IfOffered);
        let unshared = self.pool(Protocols::Http1);
        let first_dial = Arc::new(OnceCell::new());
        tower::service_fn(move |request: Request<Body>| {
            let is_upgrade = request.headers().contains_key(header::UPGRADE);
            if is_upgrade || request.extensions().get::<Unshared>().is_some() {
                unshared.request(request).left_future()
            } else {
                send_shared(shared.clone(), first_dial.clone(), request).right_future()
            }
        })
    }

    /// A pool of HTTP connections that go this way.
    pub(super) fn pool(
        self,
        protocols: Protocols,
    ) -> Client<impl Connect + Clone + Send + Sync + 'static, Body> {
        let dialer = self.clone();
        let dial = tower::service_fn(move |target| dialer.clone().dial(target));
        Client::builder(TokioExecutor::new())
            .timer(TokioTimer::new())
            .http2_initial_stream_window_size(STREAM_WINDOW)
            .http2_initial_connection_window_size(CONNECTION_WINDOW)
            .http2_keep_alive_interval(PING_AFTER)
            .http2_keep_alive_timeout(PING_TIMEOUT)
            .build(self.with_tls(dial, protocols))
    }

    async fn dial(self, target: Uri) -> Result<Stream, BoxError> {
        let Some(proxy) = &self.proxy else {
            return Ok(MaybeHttpsStream::Http(tcp().oneshot(target).await?));
        };
        let opened = match proxy.scheme() {
            "http" | "https" => self.through_tunnel(proxy, target).await,
            "socks5" | "socks5h" => through_socks(proxy, target).await,
            _ => Err("a proxy must be http, https or socks5".into()),
        };
        opened.map_err(|source| {
            let proxy = proxy.to_string();
            ProxyError { proxy, source }.into()
        })
    }

    async fn through_tunnel(&self, proxy: &Address, target: Uri) -> Result<Stream, BoxError> {
        let mut tunnel = Tunnel::new(proxy.url.clone(), self.with_tls(tcp(), Protocols::Http1));
        if let Some((user, password)) = &proxy.login {
            tunnel = tunnel.with_auth(basic(user, password.expose_secret())?);
        }
        Ok(tunnel.oneshot(target).await?)
    }

    fn with_tls<C>(&self, connector: C, protocols: Protocols) -> HttpsConnector<C> {
        let mut builder = HttpsConnectorBuilder::new()
            .with_tls_config(self.tls.clone())
            .https_or_http();
        if let Some(name) = self.server_name.clone() {
            builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name));
        }
        match protocols {
            Protocols::Http1 => builder.enable_http1().wrap_connector(connector),
            Protocols::Http2IfOffered => builder.enable_all_versions().wrap_connector(connector),
        }
    }
}

/// Only a handshake tells whether the server speaks HTTP/2, and until then the pool would open a
/// connection for each request. So the others wait until the first has its connection, or has failed.
async fn send_shared(
    pool: Client<impl Connect + Clone + Send + Sync + 'static, Body>,
    first_dial: Arc<OnceCell<()>>,
    mut request: Request<Body>,
) -> Result<Response<Incoming>, legacy::Error> {
    let mut connection = capture_connection(&mut request);
    let mut response = pool.request(request);
    // A request that cannot connect ends before it has a connection.
    let mut early = None;
    let connect = async {
        tokio::select! {
            result = &mut response => early = Some(result),
            _ = connection.wait_for_connection_metadata() => {}
        }
    };
    // Only the first caller runs `connect`. The others send nothing until it has ended.
    first_dial.get_or_init(|| connect).await;
    match early {
        Some(result) => result,
        None => response.await,
    }
}

async fn through_socks(proxy: &Address, target: Uri) -> Result<Stream, BoxError> {
    let host = proxy.url.host().unwrap_or_default();
    let port = proxy.url.port_u16().unwrap_or(SOCKS_PORT);
    let mut socks = SocksV5::new(format!("socks5://{host}:{port}").parse()?, tcp());
    if let Some((user, password)) = &proxy.login {
        socks = socks.with_auth(user.clone(), password.expose_secret().into());
    }
    Ok(MaybeHttpsStream::Http(socks.oneshot(target).await?))
}

fn tcp() -> HttpConnector {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    // Nagle's algorithm, which `kube` leaves on, stalls a new connection for 40 ms.
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
    tcp
}
