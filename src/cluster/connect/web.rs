//! Requests to servers other than the cluster's. They get none of its credentials, its CA
//! or its `proxy-url`.

use bytes::Bytes;
use http::{Request, Response, header};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use kube::client::Body;
use secrecy::ExposeSecret;
use tokio_rustls::rustls::ClientConfig;

use super::credentials::basic;
use super::dial::{Dialer, Protocols};
use super::error::{Error, root_cause};
use super::proxy;
use super::tls::{Trust, client_config};
use crate::environment::Environment;
use crate::kubeconfig::Address;

/// As many as Go follows.
pub const MAX_REDIRECTS: usize = 10;

/// Sends one request, through the proxy that the environment names.
pub async fn send(
    request: Request<Body>,
    tls: &ClientConfig,
    environment: &Environment,
) -> Result<Response<Body>, Error> {
    let proxy = proxy::from_environment(request.uri(), environment);
    let client = kube::Client::new(Dialer::new(tls.clone(), proxy).pool(Protocols::Http1), "");
    Ok(client.send(request).await?)
}

/// Where `reply`, which came from `url`, says to ask instead.
pub fn redirect<B>(url: &str, reply: &Response<B>) -> Option<String> {
    let location = reply.headers().get(header::LOCATION)?.to_str().ok()?;
    reply
        .status()
        .is_redirection()
        .then(|| resolve(url, location))
}

fn resolve(url: &str, location: &str) -> String {
    let parts: Vec<_> = url
        .split(['?', '#'])
        .next()
        .unwrap_or_default()
        .split('/')
        .collect();
    let start = |count: usize| Vec::from_iter(parts.iter().copied().take(count)).join("/");
    match location {
        _ if location.starts_with("https://") || location.starts_with("http://") => location.into(),
        _ if location.starts_with("//") => start(1) + location,
        _ if location.starts_with('/') => start(3) + location,
        _ => format!("{}/{location}", start(parts.len().saturating_sub(1).max(3))),
    }
}

/// Fetches up to `limit` bytes from `url`. A password in it goes to that address alone.
pub async fn download(url: &str, limit: usize, environment: &Environment) -> Result<Bytes, Error> {
    let mut url = url.to_owned();
    for _ in 0..=MAX_REDIRECTS {
        let address =
            Address::parse(&url, "https").ok_or_else(|| Error::new("this is not a valid URL"))?;
        let is_secure = address.scheme() == "https";
        let mut request = Request::get(&address.url).header(header::USER_AGENT, "tfsafe");
        if let Some((user, password)) = &address.login {
            request = request.header(
                header::AUTHORIZATION,
                basic(user, password.expose_secret())?,
            );
        }
        let request = request.body(Body::empty()).map_err(Error::new)?;
        let reply = send(request, &client_config(Trust::System, None)?, environment).await?;
        url = match redirect(&url, &reply) {
            Some(next) if is_secure && !next.starts_with("https://") => {
                return Err(Error::new("it redirects from https:// to http://"));
            }
            Some(next) => next,
            None if reply.status() == http::StatusCode::OK => {
                return read(reply.into_body(), limit).await;
            }
            None => {
                return Err(Error::new(format!(
                    "the server answered {}",
                    reply.status()
                )));
            }
        };
    }
    Err(Error::new(format!(
        "it redirects more than {MAX_REDIRECTS} times"
    )))
}

async fn read(body: Body, limit: usize) -> Result<Bytes, Error> {
    match Limited::new(body, limit).collect().await {
        Ok(body) => Ok(body.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => {
            Err(Error::new("the input is over the limit of its size"))
        }
        Err(error) => Err(Error::new(root_cause(&*error))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_is_read_as_a_browser_reads_it() {
        for (location, url) in [
            ("http://b/c", "http://b/c"),
            ("//b/c", "https://b/c"),
            ("/c", "https://a/c"),
            ("c?d", "https://a/v1/c?d"),
        ] {
            assert_eq!(resolve("https://a/v1/all.yaml?ref=x/y", location), url);
        }
        assert_eq!(resolve("https://a", "c"), "https://a/c");
    }
}
