//! How a request gets from Terraform to us.

use std::io::{BufReader, Read};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::request::Request;
use super::seal;
use crate::change::Error;
use crate::environment::Environment;

/// What the `external` data source sends. It carries only strings.
#[derive(Deserialize)]
pub struct Query {
    request: String,
    key: Option<String>,
}

/// The parser's own message could quote a secret.
fn unreadable(source: &str) -> Error {
    Error::input(format!(
        "{source} holds no request; this command is for the Terraform modules that come with \
         tfsafe"
    ))
}

impl Query {
    /// Reads the query from the program's stdin.
    pub fn read(stdin: impl Read) -> Result<Self, Error> {
        serde_json::from_reader(BufReader::new(stdin)).map_err(|_| unreadable("stdin"))
    }

    /// Parses the request.
    pub fn request<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_json::from_str(&self.request).map_err(|_| unreadable("stdin"))
    }

    /// Seals `request` with the query's key, and gives it in base64.
    pub fn seal(&self, request: &Value) -> Result<String, Error> {
        let sealed = self
            .key
            .as_ref()
            .and_then(|key| seal::seal(key, request.to_string().as_bytes()));
        sealed
            .map(|bytes| BASE64_STANDARD.encode(bytes))
            .ok_or_else(|| unreadable("stdin"))
    }
}

/// Joins the variables `PREFIX_0`, `PREFIX_1` and so on. One holds only 128 KiB.
pub fn pieces(environment: &Environment, prefix: &str) -> Option<String> {
    let pieces = (0..).map_while(|index| environment.get(&format!("{prefix}_{index}")));
    pieces.reduce(|text, piece| text + &piece)
}

/// Reads the request that a provisioner passes in its environment, in base64.
pub fn from_environment(environment: &Environment) -> Result<Request, Error> {
    let encoded = pieces(environment, "TFSAFE_REQUEST").unwrap_or_default();
    let mut json = BASE64_STANDARD.decode(encoded).ok();
    if let Some(key) = environment.get("TFSAFE_REQUEST_KEY") {
        json = json.and_then(|sealed| seal::open(&key, sealed));
    }
    json.and_then(|json| serde_json::from_slice(&json).ok())
        .ok_or_else(|| unreadable("TFSAFE_REQUEST_0"))
}
