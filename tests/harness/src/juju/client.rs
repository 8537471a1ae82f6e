//! A client for a real controller, to set up what tfsafe has no command for.

use std::net::TcpStream;
use std::sync::Arc;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::pki::provider;

pub struct Client(WebSocket<StreamOwned<ClientConnection, TcpStream>>);

impl Client {
    pub fn log_in(
        address: &str,
        model: Option<&str>,
        ca: &str,
        user: &str,
        password: &str,
    ) -> Self {
        let mut roots = RootCertStore::empty();
        roots
            .add(CertificateDer::from_pem_slice(ca.as_bytes()).unwrap())
            .unwrap();
        let config = ClientConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots)
            .with_no_client_auth();
        let name = "juju-apiserver".try_into().unwrap();
        let tls = ClientConnection::new(Arc::new(config), name).unwrap();
        let stream = StreamOwned::new(tls, TcpStream::connect(address).unwrap());
        let model = model.map_or(String::new(), |uuid| format!("/model/{uuid}"));
        let (socket, _) =
            tungstenite::client(format!("wss://{address}{model}/api"), stream).unwrap();
        let mut client = Self(socket);
        let login = json!({
            "auth-tag": format!("user-{user}"),
            "credentials": password,
            "client-version": "3.6.0",
        });
        client.call(("Admin", 3), "Login", login);
        client
    }

    /// The response to one call, none of whose results may be an error.
    pub fn call(&mut self, (facade, version): (&str, u32), method: &str, params: Value) -> Value {
        let frame = json!({
            "request-id": 1, "type": facade, "version": version, "request": method, "params": params,
        });
        self.0.send(Message::text(frame.to_string())).unwrap();
        let reply: Value = self.0.read().unwrap().to_text().unwrap().parse().unwrap();
        let response = &reply["response"];
        let is_error = reply["error"].is_string() || response["results"][0]["error"].is_object();
        assert!(!is_error, "{method}: {reply}");
        response.clone()
    }
}
