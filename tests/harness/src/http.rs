//! Just enough HTTP for one exchange per connection.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use serde_json::{Value, json};

use crate::Identity;
use crate::pki::{certificates, provider};

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub target: String,
    /// With names in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

pub struct Response {
    pub code: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

/// An HTTPS server, and how to trust it.
#[derive(Clone)]
pub struct Endpoint {
    pub address: String,
    pub ca: String,
    pub client: Option<Identity>,
}

impl Request {
    pub fn new(method: &str, target: &str) -> Self {
        Self {
            method: method.into(),
            target: target.into(),
            headers: Vec::new(),
            body: Vec::new(),
        }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.retain(|(known, _)| known != name);
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn bearer(self, token: &str) -> Self {
        self.header("authorization", &format!("Bearer {token}"))
    }

    pub fn json(self, media: &str, body: &Value) -> Self {
        Self {
            body: body.to_string().into(),
            ..self.header("content-type", media)
        }
    }

    pub fn get_header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, value)| value.as_str())
    }

    pub fn is_write(&self) -> bool {
        let is_dry = self.target.contains("dryRun=")
            || self.body.windows(7).any(|window| window == br#"["All"]"#);
        self.method != "GET" && !is_dry
    }

    pub fn read(stream: impl Read) -> io::Result<Self> {
        let (mut stream, mut head) = (BufReader::new(stream), Vec::new());
        while !head.ends_with(b"\r\n\r\n") && stream.read_until(b'\n', &mut head)? > 0 {}
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Request::new(&mut headers);
        parsed.parse(&head).map_err(io::Error::other)?;
        let (method, target) = parsed
            .method
            .zip(parsed.path)
            .ok_or(io::ErrorKind::UnexpectedEof)?;
        let pair = |it: &httparse::Header<'_>| {
            (
                it.name.to_lowercase(),
                String::from_utf8_lossy(it.value).into(),
            )
        };
        let mut request = Self {
            headers: parsed.headers.iter().map(pair).collect(),
            ..Self::new(method, target)
        };
        request.body.resize(
            request
                .get_header("content-length")
                .map_or(0, |length| length.parse().unwrap()),
            0,
        );
        stream.read_exact(&mut request.body)?;
        Ok(request)
    }
}

impl Response {
    pub fn json(code: u16, body: &Value) -> Self {
        Self {
            code,
            headers: vec![("content-type", "application/json".into())],
            body: body.to_string().into(),
        }
    }

    /// A failure as the API server words one.
    pub fn status(code: u16, reason: &str, message: &str) -> Self {
        let status = json!({"kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": message});
        Self::json(code, &status)
    }

    pub fn value(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn write(&self, mut stream: impl Write) -> io::Result<()> {
        let headers: String = self
            .headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        let (code, length) = (self.code, self.body.len());
        let head = format!(
            "HTTP/1.1 {code} -\r\n{headers}content-length: {length}\r\nconnection: close\r\n\r\n"
        );
        stream.write_all(&[head.as_bytes(), &self.body].concat())
    }
}

impl Endpoint {
    pub fn send(&self, request: &Request) -> io::Result<Response> {
        let mut reply = Vec::new();
        // HTTP/1.0 has no chunks to decode.
        self.open(request, "HTTP/1.0")?.read_to_end(&mut reply)?;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(length) = parsed.parse(&reply).map_err(io::Error::other)?
        else {
            return Err(io::ErrorKind::UnexpectedEof.into());
        };
        Ok(Response {
            code: parsed.code.unwrap(),
            headers: Vec::new(),
            body: reply[length..].into(),
        })
    }

    /// Sends `request`, and gives the reply as it comes over the wire.
    pub(crate) fn open(&self, request: &Request, protocol: &str) -> io::Result<impl Read + use<>> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates(&self.ca));
        let config = ClientConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots);
        let config = match self.client.as_ref().map(Identity::der) {
            Some((chain, key)) => config
                .with_client_auth_cert(chain, key)
                .map_err(io::Error::other)?,
            None => config.with_no_client_auth(),
        };
        let connection =
            ClientConnection::new(config.into(), "127.0.0.1".try_into().unwrap()).unwrap();
        let mut stream = StreamOwned::new(connection, TcpStream::connect(&self.address)?);
        stream.sock.set_nodelay(true)?;
        let Request {
            method,
            target,
            headers,
            body,
        } = request
            .clone()
            .header("host", &self.address)
            .header("connection", "close")
            .header("content-length", &request.body.len().to_string());
        let headers: String = headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        stream.write_all(
            &[
                format!("{method} {target} {protocol}\r\n{headers}\r\n").as_bytes(),
                &body,
            ]
            .concat(),
        )?;
        Ok(stream)
    }
}
