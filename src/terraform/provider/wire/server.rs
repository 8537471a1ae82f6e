//! The handshake with Terraform, and gRPC's framing of one request and one reply.

use std::convert::Infallible;
use std::future::ready;
use std::io;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Request, Response, header};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Body, Incoming};
use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::{service, tls};
use crate::environment::Environment;
use crate::terraform::provider::call::Provider;

const COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
/// A request holds a resource's input three times.
const MAX_MESSAGE: usize = 256 << 20;
/// Before each message come a flag for compression and the message's length.
const PREFIX: usize = 5;

const OK: u16 = 0;
const INVALID_ARGUMENT: u16 = 3;
const UNIMPLEMENTED: u16 = 12;

/// Whether Terraform has started this process, or one of its ancestors, as a plugin.
pub fn is_started_by_terraform(environment: &Environment) -> bool {
    environment.get("TF_PLUGIN_MAGIC_COOKIE").as_deref() == Some(COOKIE)
}

/// A provider that listens for Terraform.
pub struct Server {
    /// The line to print, which tells Terraform how to connect.
    pub handshake: String,
    socket: Socket,
    tls: Option<TlsAcceptor>,
    provider: Arc<Provider>,
}

impl Server {
    /// Opens the socket.
    pub async fn bind(environment: Environment) -> io::Result<Self> {
        let socket = Socket::bind().await?;
        let tls = environment
            .get("PLUGIN_CLIENT_CERT")
            .map(|pem| tls::acceptor(&pem));
        let (tls, certificate) = tls.transpose()?.unzip();
        let certificate = BASE64_STANDARD_NO_PAD.encode(certificate.as_deref().unwrap_or_default());
        Ok(Self {
            handshake: format!("1|6|{}|grpc|{certificate}\n", socket.address),
            socket,
            tls,
            provider: Arc::new(Provider::new(environment)),
        })
    }

    /// Answers calls until Terraform says to shut down.
    pub async fn serve(self) -> io::Result<()> {
        let shutdown = CancellationToken::new();
        let connections = TaskTracker::new();
        while let Some(accepted) = shutdown
            .run_until_cancelled(self.socket.listener.accept())
            .await
        {
            let (stream, _) = accepted?;
            let (tls, provider, shutdown) =
                (self.tls.clone(), self.provider.clone(), shutdown.clone());
            connections.spawn(async move {
                match tls {
                    Some(tls) => {
                        if let Some(Ok(stream)) =
                            shutdown.run_until_cancelled(tls.accept(stream)).await
                        {
                            serve_connection(stream, provider, shutdown).await;
                        }
                    }
                    None => serve_connection(stream, provider, shutdown).await,
                }
            });
        }
        // Terraform hangs up once it has the reply.
        connections.close();
        connections.wait().await;
        Ok(())
    }
}

async fn serve_connection(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    provider: Arc<Provider>,
    shutdown: CancellationToken,
) {
    let service = service_fn(move |request| {
        let (provider, shutdown) = (provider.clone(), shutdown.clone());
        async move { Ok::<_, Infallible>(frame(answer(request, &provider, &shutdown).await)) }
    });
    let mut builder = http2::Builder::new(TokioExecutor::new());
    // Terraform reports a connection that breaks.
    let _ = builder
        .max_concurrent_streams(None)
        .serve_connection(TokioIo::new(stream), service)
        .await;
}

/// The reply's message, or else a gRPC status.
async fn answer(
    request: Request<Incoming>,
    provider: &Provider,
    shutdown: &CancellationToken,
) -> Result<Vec<u8>, u16> {
    let (head, body) = request.into_parts();
    if head.uri.path() == "/plugin.GRPCController/Shutdown" {
        shutdown.cancel();
        return Ok(Vec::new());
    }
    // The requests of the other services are streams, which never end.
    let method = head
        .uri
        .path()
        .strip_prefix("/tfplugin6.Provider/")
        .ok_or(UNIMPLEMENTED)?;
    let body = Limited::new(body, PREFIX + MAX_MESSAGE).collect().await;
    let body = body.map_err(|_| INVALID_ARGUMENT)?.to_bytes();
    let message = body.get(PREFIX..).ok_or(INVALID_ARGUMENT)?;
    let reply = Box::pin(service::call(provider, method, message)).await;
    reply.map_err(|_| INVALID_ARGUMENT)?.ok_or(UNIMPLEMENTED)
}

fn frame(reply: Result<Vec<u8>, u16>) -> Response<impl Body<Data = Bytes, Error = Infallible>> {
    let (body, status) = match reply {
        Ok(message) => {
            let length = (message.len() as u32).to_be_bytes();
            ([&[0], &length[..], &message].concat(), OK)
        }
        Err(status) => (Vec::new(), status),
    };
    let mut trailers = HeaderMap::new();
    trailers.insert("grpc-status", status.into());
    let mut response = Response::new(Full::from(body).with_trailers(ready(Some(Ok(trailers)))));
    response.headers_mut().insert(
        header::CONTENT_TYPE,
        HeaderValue::from_static("application/grpc"),
    );
    response
}

/// A socket that only this machine can reach.
struct Socket {
    /// The network and the address, as the handshake has them.
    address: String,
    #[cfg(unix)]
    listener: tokio::net::UnixListener,
    #[cfg(unix)]
    _folder: tempfile::TempDir,
    #[cfg(not(unix))]
    listener: tokio::net::TcpListener,
}

impl Socket {
    #[cfg(unix)]
    async fn bind() -> io::Result<Self> {
        use std::os::unix::fs::PermissionsExt;

        let only_ours = std::fs::Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().permissions(only_ours).tempdir()?;
        let path = folder.path().join("s");
        Ok(Self {
            address: format!("unix|{}", path.display()),
            listener: tokio::net::UnixListener::bind(path)?,
            _folder: folder,
        })
    }

    #[cfg(not(unix))]
    async fn bind() -> io::Result<Self> {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        Ok(Self {
            address: format!("tcp|{}", listener.local_addr()?),
            listener,
        })
    }
}
