//! A TLS listener on loopback, with a thread for each connection.

use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{io, thread};

use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::Identity;
use crate::pki::provider;

pub type Stream = StreamOwned<ServerConnection, TcpStream>;

/// Below the range of outgoing connections, one of which could take the port before its
/// server does.
pub fn free_port() -> u16 {
    std::iter::repeat_with(|| fastrand::u16(10_000..32_000))
        .find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok())
        .unwrap()
}

pub struct Server {
    pub port: u16,
    is_stopped: Arc<AtomicBool>,
}

impl Server {
    /// A client may hang up at any point, so an error from `serve` only ends its
    /// connection.
    pub fn start(
        port: u16,
        identity: &Identity,
        serve: impl Fn(&mut Stream) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let (chain, key) = identity.der();
        let config = Arc::new(
            ServerConfig::builder_with_provider(provider())
                .with_safe_default_protocol_versions()
                .unwrap()
                .with_no_client_auth()
                .with_single_cert(chain, key)
                .unwrap(),
        );
        let listener = TcpListener::bind(("127.0.0.1", port)).unwrap();
        let server = Self {
            port,
            is_stopped: Arc::default(),
        };
        let (is_stopped, serve) = (server.is_stopped.clone(), Arc::new(serve));
        thread::spawn(move || {
            for socket in listener
                .incoming()
                .flatten()
                .take_while(|_| !is_stopped.load(Ordering::SeqCst))
            {
                let _ = socket.set_nodelay(true);
                let mut stream =
                    StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
                let serve = serve.clone();
                thread::spawn(move || {
                    serve(&mut stream)?;
                    stream.conn.send_close_notify();
                    io::Write::flush(&mut stream)
                });
            }
        });
        server
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address());
    }
}
