//! The one function through which every request goes, with its retries.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, header};
use kube::client::Body;
use kube::config::AuthInfo;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::Error;
use super::transport::{build_client, transport_error};
use crate::kubeconfig::Selection;
use crate::patience::{Limits, Patience};

/// Each watch holds a connection. Past this many, waiting falls back to polling.
const MAX_WATCHES: usize = 64;

pub struct Cluster {
    selection: Selection,
    pub limits: Limits,
    /// Cancelled by Ctrl-C. Requests under way finish, and are not tried again.
    pub interrupt: CancellationToken,
    client: Mutex<Arc<kube::Client>>,
    requests: Semaphore,
    pub(super) watches: Semaphore,
    /// Failures that outlasted one request's patience, so that the next thousand do not each wait them out.
    hopeless: Mutex<BTreeSet<String>>,
    warnings: Mutex<BTreeSet<String>>,
}

pub(super) struct Request {
    pub method: Method,
    pub url: String,
    pub body: Option<(&'static str, Bytes)>,
    /// Whether to wait out a failing server until the timeout, as for a webhook that this run just deployed.
    pub is_persistent: bool,
}

impl Request {
    pub fn get(url: String) -> Self {
        Self { method: Method::GET, url, body: None, is_persistent: false }
    }
}

pub(super) struct Reply {
    pub body: Bytes,
    pub warnings: Vec<String>,
}

impl Cluster {
    pub fn connect(
        selection: Selection,
        limits: Limits,
        interrupt: CancellationToken,
    ) -> Result<Self, Error> {
        Ok(Self {
            client: Mutex::new(Arc::new(build_client(&selection)?)),
            selection,
            limits,
            interrupt,
            requests: Semaphore::new(limits.concurrency),
            watches: Semaphore::new(MAX_WATCHES),
            hopeless: Mutex::default(),
            warnings: Mutex::default(),
        })
    }

    /// The same server, as whoever holds `token`.
    pub fn with_token(&self, token: &str) -> Result<Self, Error> {
        let user = AuthInfo { token: Some(token.into()), ..AuthInfo::default() };
        Self::connect(Selection { user, ..self.selection.clone() }, self.limits, self.interrupt.clone())
    }

    pub fn server(&self) -> String {
        self.selection.server()
    }

    pub fn default_namespace(&self) -> &str {
        self.selection.namespace.as_deref().unwrap_or("default")
    }

    /// What the server warned of on reads, such as a deprecated API version.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.lock().iter().cloned().collect()
    }

    /// For when the cluster has been changed in a way that may have mended earlier failures.
    pub fn regain_hope(&self) {
        self.hopeless.lock().clear();
    }

    pub(super) fn client(&self) -> Arc<kube::Client> {
        self.client.lock().clone()
    }

    pub(super) async fn get_bytes(&self, url: String) -> Result<Bytes, Error> {
        let reply = self.send(&Request::get(url)).await?;
        self.warnings.lock().extend(reply.warnings);
        Ok(reply.body)
    }

    /// `None` if there is nothing at `url`.
    pub(super) async fn get_json<T: DeserializeOwned>(&self, url: String) -> Result<Option<T>, Error> {
        match self.get_bytes(url).await {
            Ok(body) => serde_json::from_slice(&body).map(Some).map_err(Error::from_json),
            Err(error) if error.is_not_found() => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub(super) async fn send(&self, request: &Request) -> Result<Reply, Error> {
        // Held across pauses too: a server that says "slow down" gets fewer requests, not different ones.
        let _slot = self.requests.acquire().await;
        let mut patience = Patience::new(self.limits.timeout);
        let mut may_renew = true;
        loop {
            let client = self.client();
            let error = match self.attempt(&client, request, patience.time_left()).await {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            if error.is_unauthorized() && std::mem::take(&mut may_renew) {
                self.renew(&client)?;
                continue;
            }
            if !error.is_transient() || self.hopeless.lock().contains(&error.to_string()) {
                return Err(error);
            }
            let persists = error.retry_after().is_some() || (request.is_persistent && error.is_refusal());
            let goes_on = (persists || !patience.attempts_are_spent())
                && self.interrupt.run_until_cancelled(patience.pause(error.retry_after())).await
                    == Some(true);
            if !goes_on {
                self.hopeless.lock().insert(error.to_string());
                return Err(error);
            }
        }
    }

    /// Asks the token file or exec plugin again, unless another request already has.
    fn renew(&self, rejected: &Arc<kube::Client>) -> Result<(), Error> {
        let mut client = self.client.lock();
        if Arc::ptr_eq(&client, rejected) {
            *client = Arc::new(build_client(&self.selection)?);
        }
        Ok(())
    }

    async fn attempt(
        &self,
        client: &Arc<kube::Client>,
        request: &Request,
        time_left: Duration,
    ) -> Result<Reply, Error> {
        let (client, http_request, started) = (client.clone(), build_request(request)?, Instant::now());
        let limit = self.limits.request_timeout.min(time_left);
        let exchange = async move {
            let (head, body) = client.send(http_request).await?.into_parts();
            Ok::<_, kube::Error>((head, body.collect_bytes().await?))
        };
        // A task of its own keeps replies flowing in while the planner is busy with earlier ones.
        let Ok(Ok(answer)) = tokio::spawn(tokio::time::timeout(limit, exchange)).await else {
            return Err(Error::Unreachable {
                server: self.server(),
                cause: "no answer in time; see --request-timeout".into(),
            });
        };
        let (head, body) = answer.map_err(|error| transport_error(self.server(), &error))?;
        tracing::debug!(
            "{} {} {} in {:.0?}",
            request.method,
            request.url,
            head.status.as_u16(),
            started.elapsed()
        );
        if head.status.is_success() {
            return Ok(Reply { body, warnings: warnings(&head.headers) });
        }
        let seconds =
            head.headers.get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        match Error::from_reply(head.status, seconds.map(Duration::from_secs), &body) {
            // Every cluster serves this group, so the answer is that of some other server, and no "missing".
            error if error.is_unserved() && request.url.starts_with("/api/v1") => {
                Err(Error::Garbled(format!("{} does not serve /api/v1", self.server())))
            }
            error => Err(error),
        }
    }
}

pub(super) fn build_request(request: &Request) -> Result<http::Request<Body>, Error> {
    let builder = http::Request::builder()
        .method(&request.method)
        .uri(&request.url)
        .header(header::ACCEPT, "application/json");
    let built = match &request.body {
        Some((content_type, body)) => {
            builder.header(header::CONTENT_TYPE, *content_type).body(body.clone().into())
        }
        None => builder.body(Body::empty()),
    };
    built.map_err(|error| Error::Garbled(error.to_string()))
}

/// `Warning: 299 - "text"`, by RFC 7234.
fn warnings(headers: &HeaderMap) -> Vec<String> {
    let text = |value: &HeaderValue| {
        let value = String::from_utf8_lossy(value.as_bytes());
        let quoted = value.splitn(3, ' ').nth(2).unwrap_or(&value);
        serde_json::from_str(quoted).unwrap_or_else(|_| quoted.to_owned())
    };
    headers.get_all(header::WARNING).iter().map(text).collect()
}
