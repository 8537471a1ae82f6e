//! How a request gets from Terraform to us.

use std::{env, io};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::request::Request;
use super::seal;
use crate::change::Problem;

/// What the `external` data source sends. It carries only strings.
#[derive(Deserialize)]
pub struct Query {
    request: String,
    key: Option<String>,
}

/// The parser's own message could quote a secret.
fn unreadable(source: &str) -> Problem {
    Problem::new(format!(
        "{source} holds no request; this command is for the Terraform modules that come with tfsafe"
    ))
}

impl Query {
    pub fn from_stdin() -> Result<Self, Problem> {
        serde_json::from_reader(io::stdin().lock()).map_err(|_| unreadable("stdin"))
    }

    pub fn request<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        serde_json::from_str(&self.request).map_err(|_| unreadable("stdin"))
    }

    pub fn seal(&self, request: &Value) -> Result<String, Problem> {
        let sealed = self.key.as_ref().and_then(|key| seal::seal(key, request.to_string().as_bytes()));
        sealed.map(|bytes| BASE64_STANDARD.encode(bytes)).ok_or_else(|| unreadable("stdin"))
    }
}

/// In base64, and in pieces, since one environment string holds only 128 KiB.
pub fn from_environment() -> Result<Request, Problem> {
    let encoded: String = (0..).map_while(|index| env::var(format!("TFSAFE_REQUEST_{index}")).ok()).collect();
    let mut json = BASE64_STANDARD.decode(encoded).ok();
    if let Ok(key) = env::var("TFSAFE_REQUEST_KEY") {
        json = json.and_then(|sealed| seal::open(&key, sealed));
    }
    json.and_then(|json| serde_json::from_slice(&json).ok()).ok_or_else(|| unreadable("TFSAFE_REQUEST_0"))
}
