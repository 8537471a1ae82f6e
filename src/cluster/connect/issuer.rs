//! Asks an OIDC issuer for new tokens (RFC 6749, section 6).

use std::collections::HashMap;

use http::{Request, Response, header};
use kube::client::Body;
use serde_json::Value;
use tokio_rustls::rustls::ClientConfig;

use super::credentials::basic;
use super::error::Error;
use super::tls::{Trust, client_config};
use super::web::{self, MAX_REDIRECTS};
use crate::environment::Environment;
use crate::kubeconfig::{Selection, Tokens};

/// An issuer, and the client that it knows the user by.
pub struct Issuer<'a> {
    url: &'a str,
    client_id: &'a str,
    /// Empty for a public client.
    client_secret: &'a str,
    tls: ClientConfig,
    environment: &'a Environment,
}

impl<'a> Issuer<'a> {
    /// The issuer that an auth provider's `config` names. It gets neither the cluster's CA
    /// nor its `proxy-url`.
    pub fn new(
        config: &'a HashMap<String, String>,
        selection: &'a Selection,
    ) -> Result<Self, Error> {
        let setting = |key: &str| config.get(key).map(String::as_str);
        let missing = |key| selection.unusable(format!("its auth-provider has no {key}"));
        let field = "idp-certificate-authority";
        let data = setting("idp-certificate-authority-data");
        let trust = match selection.pem(field, data, setting(field))? {
            Some(pem) => Trust::bundle(&pem, field)?,
            None => Trust::System,
        };
        Ok(Self {
            url: setting("idp-issuer-url").ok_or_else(|| missing("idp-issuer-url"))?,
            client_id: setting("client-id").ok_or_else(|| missing("client-id"))?,
            client_secret: setting("client-secret").unwrap_or_default(),
            tls: client_config(trust, None)?,
            environment: &selection.environment,
        })
    }

    /// Spends `refresh_token`, and gives whatever tokens the issuer sent for it.
    pub async fn refresh(&self, refresh_token: &str) -> Result<Tokens, Error> {
        let endpoint = self.token_endpoint().await?;
        let post = || {
            Request::post(&endpoint)
                .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded")
        };
        let is_refusal = |reply: &Response<Value>| {
            !reply.status().is_success() || reply.body()["error"].is_string()
        };
        let mut fields = vec![
            ("grant_type", "refresh_token"),
            ("refresh_token", refresh_token),
        ];

        // Issuers differ in where they want the client's name, so Go tries both places.
        let login = basic(&encode(self.client_id), &encode(self.client_secret))?;
        let with_login = post().header(header::AUTHORIZATION, login);
        let mut reply = self.send(with_login, &fields).await?;
        if is_refusal(&reply) {
            fields.push(("client_id", self.client_id));
            if !self.client_secret.is_empty() {
                fields.push(("client_secret", self.client_secret));
            }
            reply = self.send(post(), &fields).await?;
        }

        let text = |key: &str| reply.body()[key].as_str().filter(|text| !text.is_empty());
        if is_refusal(&reply) {
            // Only the code is shown. The description may quote the token.
            let is_code = |text: &&str| text.chars().all(|c| c.is_ascii_lowercase() || c == '_');
            let code = text("error").filter(is_code).unwrap_or("no reason given");
            let status = reply.status();
            return Err(Error::new(format!(
                "it answered {status} ({code}); sign in again"
            )));
        }
        Ok(Tokens {
            id: text("id_token").map(Into::into),
            refresh: text("refresh_token").map(Into::into),
        })
    }

    async fn token_endpoint(&self) -> Result<String, Error> {
        let issuer = self.url.trim_end_matches('/');
        let mut url = format!("{issuer}/.well-known/openid-configuration");
        for _ in 0..MAX_REDIRECTS {
            let reply = self.send(Request::get(&url), &[]).await?;
            if let Some(endpoint) = reply.body()["token_endpoint"].as_str() {
                return Ok(endpoint.into());
            }
            match web::redirect(&url, &reply) {
                Some(next) => url = next,
                None => break,
            }
        }
        Err(Error::new("its discovery document names no token_endpoint"))
    }

    /// Sends a form. The reply's body is null unless it is JSON.
    async fn send(
        &self,
        request: http::request::Builder,
        fields: &[(&str, &str)],
    ) -> Result<Response<Value>, Error> {
        let form = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(fields)
            .finish();
        let request = request
            .body(Body::from(form.into_bytes()))
            .map_err(Error::new)?;
        let (head, body) = web::send(request, &self.tls, self.environment)
            .await?
            .into_parts();
        let json = serde_json::from_slice(&body.collect_bytes().await?);
        Ok(Response::from_parts(head, json.unwrap_or_default()))
    }
}

fn encode(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}
