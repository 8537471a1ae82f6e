//! The one thing of a node that a port-forward needs: the far end of the tunnel that
//! the real API server opens.
//!
//! Protocol: staging/src/k8s.io/kubelet/pkg/cri/streaming/portforward/websocket.go in
//! Kubernetes.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::Message;
use tungstenite::handshake::server::{Request, Response};

use crate::server::Stream;
use crate::{Cluster, Server, free_port, http};

const DATA: u8 = 0;
const ERRORS: u8 = 1;
/// One thread serves both directions, and turns to the other after this long.
const TURN: Duration = Duration::from_millis(2);

pub struct Kubelet {
    _server: Server,
}

impl Kubelet {
    /// Puts a ready Pod behind a new Service. Its `port` leads to `target` on this
    /// machine.
    pub fn host(
        cluster: &Cluster,
        namespace: &str,
        service: &str,
        port: u16,
        target: String,
    ) -> Self {
        let server = Server::start(free_port(), &cluster.identity(), move |stream| {
            tunnel(stream, port, &target)
        });
        let send = |method, path: String, body: Value| {
            let media = if method == "POST" {
                "application/json"
            } else {
                "application/merge-patch+json"
            };
            let response = cluster.send(http::Request::new(method, &path).json(media, &body));
            assert!(response.code < 300, "{path}: {}", response.value());
        };
        let (home, labels) = (
            format!("/api/v1/namespaces/{namespace}"),
            json!({"app": service}),
        );
        let status = json!({
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": server.port}},
        });
        send(
            "POST",
            "/api/v1/nodes".into(),
            json!({"metadata": {"name": namespace}, "status": status}),
        );
        let spec =
            json!({"nodeName": namespace, "containers": [{"name": "main", "image": "main"}]});
        send(
            "POST",
            format!("{home}/pods"),
            json!({"metadata": {"name": service, "labels": labels}, "spec": spec}),
        );
        let ready = json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}});
        send("PATCH", format!("{home}/pods/{service}/status"), ready);
        let spec = json!({"selector": labels, "ports": [{"port": port}]});
        send(
            "POST",
            format!("{home}/services"),
            json!({"metadata": {"name": service}, "spec": spec}),
        );
        Self { _server: server }
    }
}

fn tunnel(stream: &mut Stream, port: u16, target: &str) -> io::Result<()> {
    let accept = |request: &Request, mut response: Response| {
        assert!(
            request
                .uri()
                .query()
                .unwrap()
                .contains(&format!("port={port}"))
        );
        response.headers_mut().insert(
            "sec-websocket-protocol",
            "v4.channel.k8s.io".parse().unwrap(),
        );
        Ok(response)
    };
    let mut socket =
        tungstenite::accept_hdr(stream, accept).map_err(|_| io::ErrorKind::InvalidData)?;
    let frame = |channel: u8, bytes: &[u8]| Message::binary([&[channel], bytes].concat());
    for channel in [DATA, ERRORS] {
        socket
            .send(frame(channel, &port.to_le_bytes()))
            .map_err(io::Error::other)?;
    }
    let (mut pod, mut buffer) = (TcpStream::connect(target)?, [0; 16384]);
    pod.set_read_timeout(Some(TURN))?;
    socket.get_ref().sock.set_read_timeout(Some(TURN))?;
    loop {
        match socket.read() {
            Ok(Message::Binary(bytes)) => pod.write_all(&bytes[1..])?,
            Err(tungstenite::Error::Io(error)) if error.kind() == io::ErrorKind::WouldBlock => {}
            other => drop(other.map_err(io::Error::other)?),
        }
        match pod.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            other => socket
                .send(frame(DATA, &buffer[..other?]))
                .map_err(io::Error::other)?,
        }
    }
}
