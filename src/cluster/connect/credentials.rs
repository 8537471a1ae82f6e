//! What a client proves itself with, and the headers that carry it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::HeaderValue;
use k8s_openapi::jiff::Timestamp;

use super::error::Error;
use super::identity::Identity;

/// An `Authorization` header, a client certificate, both or neither.
#[derive(Default)]
pub struct Credentials {
    pub authorization: Option<HeaderValue>,
    pub identity: Option<Identity>,
    /// When they must be obtained again.
    pub expiry: Option<Timestamp>,
}

/// The header for a bearer token.
pub fn bearer(token: &str) -> Result<HeaderValue, Error> {
    sensitive(&format!("Bearer {}", token.trim()))
}

/// The header for a user and password.
pub fn basic(user: &str, password: &str) -> Result<HeaderValue, Error> {
    let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
    sensitive(&format!("Basic {encoded}"))
}

fn sensitive(text: &str) -> Result<HeaderValue, Error> {
    match HeaderValue::from_str(text) {
        Ok(mut header) if text.is_ascii() => {
            header.set_sensitive(true);
            Ok(header)
        }
        _ => Err(Error::new(
            "the token has a line break or another character that no token has",
        )),
    }
}
