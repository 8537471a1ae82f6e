//! The one function through which every request goes, with its retries.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use parking_lot::{Mutex, RwLock};
use secrecy::SecretString;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::connect::{Sessions, Unshared, transport_error};
use super::error::Error;
use super::exchange::{Answer, Exchange};
use super::memo::Memo;
use super::reads_ahead::ReadsAhead;
use super::replies::Replies;
use super::throttle::Throttle;
use crate::change::Target;
use crate::kubeconfig::Selection;
use crate::normalize::Schemas;
use crate::retry::{Limits, RetryPolicy};
use crate::secrets::{Redactor, Secrets};

/// Each watch holds a connection. Past this many, waiting falls back to polling.
const MAX_WATCHES: usize = 64;

/// A connection to one API server, as one user.
pub struct Cluster {
    pub(super) selection: Selection,
    pub limits: Limits,
    /// Cancelled by Ctrl-C. Requests under way finish, and are not tried again.
    pub interrupt: CancellationToken,
    /// The secret values of this run, which any message of the server might quote.
    pub secrets: RwLock<Secrets>,
    sessions: Sessions,
    requests: Throttle,
    reads_ahead: ReadsAhead,
    pub(super) watches: Semaphore,
    /// Failures that outlasted one request's retries, so that the next thousand do not
    /// each wait them out.
    lasting_failures: Mutex<BTreeSet<String>>,
    warnings: Mutex<BTreeSet<String>>,
    /// The schemas that have been parsed, by a URL that holds a hash of their content.
    pub(super) parsed_schemas: Arc<Memo<Arc<Schemas>>>,
    /// If this is set, nothing is read twice.
    pub(super) replies: Option<Arc<Replies>>,
    hides_every_value: bool,
}

/// An HTTP request, and how to treat its failures.
pub(super) struct Request<'a> {
    pub http: http::Request<Bytes>,
    /// Whether to wait out a failing server until the timeout, as for a webhook that
    /// this run just deployed.
    pub is_persistent: bool,
    /// The objects whose secrets the reply may quote.
    pub objects: &'a [&'a Value],
    /// A longer reply is broken off, and is `Error::TooLarge`.
    pub max_bytes: usize,
    /// False for a read of kinds that the user did not name, and so cannot act on a
    /// warning about.
    pub reports_warnings: bool,
}

impl From<http::Request<Vec<u8>>> for Request<'_> {
    fn from(request: http::Request<Vec<u8>>) -> Self {
        Self {
            http: request.map(Bytes::from),
            is_persistent: false,
            objects: &[],
            max_bytes: usize::MAX,
            reports_warnings: true,
        }
    }
}

impl Request<'_> {
    /// What tells one read from another. One URL gives whole objects or only their metadata, as
    /// the header asks.
    fn key(&self) -> String {
        let accept = self.http.headers().get(header::ACCEPT);
        format!("{} {accept:?}", self.http.uri())
    }
}

/// The reply to a request that succeeded.
pub(super) struct Reply {
    pub body: Bytes,
    pub warnings: Vec<String>,
}

impl Cluster {
    /// Obtains the user's credentials. The first request opens the connection.
    pub async fn connect(
        selection: Selection,
        limits: Limits,
        interrupt: CancellationToken,
    ) -> Result<Self, Error> {
        let sessions = Sessions::new(selection.clone());
        sessions.current().await?;
        Ok(Self {
            sessions,
            selection,
            limits,
            interrupt,
            requests: Throttle::new(limits.concurrency),
            reads_ahead: ReadsAhead::default(),
            watches: Semaphore::new(MAX_WATCHES),
            secrets: RwLock::default(),
            lasting_failures: Mutex::default(),
            warnings: Mutex::default(),
            parsed_schemas: Arc::default(),
            replies: None,
            hides_every_value: false,
        })
    }

    /// Masks every value in the server's text, for a caller that cannot know which are
    /// secret.
    pub fn hiding_every_value(self) -> Self {
        Self {
            hides_every_value: true,
            ..self
        }
    }

    /// The same connection and schemas, for another run. Only runs that write nothing
    /// may share `replies`.
    pub fn for_another_run(&self, limits: Limits, replies: Option<Arc<Replies>>) -> Self {
        Self {
            selection: self.selection.clone(),
            limits,
            interrupt: self.interrupt.clone(),
            secrets: RwLock::default(),
            sessions: self.sessions.clone(),
            requests: Throttle::new(limits.concurrency),
            reads_ahead: ReadsAhead::default(),
            watches: Semaphore::new(MAX_WATCHES),
            lasting_failures: Mutex::default(),
            warnings: Mutex::default(),
            parsed_schemas: self.parsed_schemas.clone(),
            replies,
            hides_every_value: self.hides_every_value,
        }
    }

    /// How many requests may be under way at once, as things stand.
    pub fn concurrency(&self) -> usize {
        self.requests.limit()
    }

    /// The server's URL, less any password in it.
    pub fn server(&self) -> String {
        self.selection.server.to_string()
    }

    /// A kubeconfig with which another program reaches this cluster as this user.
    pub async fn kubeconfig(&self) -> Result<SecretString, Error> {
        let user = self
            .sessions
            .current()
            .await?
            .kubeconfig_user(&self.selection);
        let mut cluster = json!(self.selection.cluster);
        cluster["server"] = self.server().into();
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "it",
            "clusters": [{"name": "it", "cluster": cluster}],
            "users": [{"name": "it", "user": user}],
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
        });
        Ok(kubeconfig.to_string().into())
    }

    /// How a report names this cluster.
    pub fn target(&self) -> Target {
        self.selection.target()
    }

    /// The context's namespace.
    pub fn default_namespace(&self) -> &str {
        self.selection.namespace.as_deref().unwrap_or("default")
    }

    /// What the server warned of on reads, such as a deprecated API version.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.lock().iter().cloned().collect()
    }

    /// Gives every failure its full retries again, after writes that may have mended
    /// its cause.
    pub fn forget_failures(&self) {
        self.lasting_failures.lock().clear();
    }

    /// Hides in a server's `text` the secrets of `objects`, and those of the whole run.
    pub fn mask(&self, text: &str, objects: &[&Value]) -> String {
        self.redactor(objects)
            .redact(text, self.secrets.read().find(text))
    }

    fn redactor(&self, objects: &[&Value]) -> Redactor {
        let mut redactor = Redactor::default();
        for object in objects {
            redactor.learn_object(object);
            if self.hides_every_value {
                redactor.learn_every_value(object);
            }
        }
        redactor
    }

    /// The client for requests that stream, and so cannot go through `send`.
    pub(super) async fn client(&self) -> Result<kube::Client, Error> {
        Ok(self.sessions.current().await?.client.clone())
    }

    /// Sends a read, and keeps its warnings for the report.
    pub(super) async fn read(&self, request: impl Into<Request<'_>>) -> Result<Bytes, Error> {
        let request = request.into();
        let fetch = async {
            let reply = self.send(&request).await?;
            if request.reports_warnings {
                self.warnings.lock().extend(reply.warnings);
            }
            Ok(reply.body)
        };
        let Some(replies) = &self.replies else {
            return fetch.await;
        };
        replies.bodies.get(&request.key(), fetch).await
    }

    /// Sends a read that `read` is about to be asked for, unless it would have to wait for a slot or
    /// for credentials.
    pub(super) fn read_ahead(&self, request: &Request<'_>) {
        if !self.shares_replies()
            && let Some(slot) = self.requests.spare()
            && let Some(session) = self.sessions.at_hand()
        {
            let timeout = self.limits.request_timeout.min(self.limits.timeout);
            let Request {
                http, max_bytes, ..
            } = request;
            let send = || Exchange::start(&session.client, http, *max_bytes, timeout, Some(slot));
            self.reads_ahead.start(request.key(), &session, send);
        }
    }

    /// Whether another run may have read already what this one needs.
    pub(super) fn shares_replies(&self) -> bool {
        self.replies.is_some()
    }

    /// Drops the reads that were sent ahead and not asked for, so that no later one is stale.
    pub fn forget_reads_ahead(&self) {
        self.reads_ahead.forget();
    }

    /// Reads whatever is at `url`.
    pub(super) async fn get_bytes(&self, url: &str) -> Result<Bytes, Error> {
        let request = http::Request::get(url).body(Vec::new());
        self.read(request.map_err(kube::core::request::Error::BuildRequest)?)
            .await
    }

    /// Reads the JSON at `url`, if there is anything there.
    pub(super) async fn get_json<T: DeserializeOwned>(
        &self,
        url: &str,
    ) -> Result<Option<T>, Error> {
        match self.get_bytes(url).await {
            Ok(body) => serde_json::from_slice(&body)
                .map(Some)
                .map_err(Error::from_json),
            Err(error) if error.is_not_found() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Sends `request`, and tries again for as long as its failure may pass. The box keeps the
    /// futures of all callers small.
    pub(super) async fn send(&self, request: &Request<'_>) -> Result<Reply, Error> {
        Box::pin(self.send_with_retries(request)).await
    }

    async fn send_with_retries(&self, request: &Request<'_>) -> Result<Reply, Error> {
        // Held across pauses too: a server that says "slow down" gets fewer requests,
        // not different ones.
        let _slot = self.requests.acquire().await;
        let mut retries = RetryPolicy::new(self.limits.timeout);
        let mut may_renew = true;
        let mut has_lost_a_reply = false;
        let mut http = Cow::Borrowed(&request.http);
        loop {
            let session = self.sessions.current().await?;
            if request.http.method() != Method::GET {
                self.reads_ahead.forget();
            }
            let sent_ahead = self.reads_ahead.take(&request.key(), &session);
            let exchange = sent_ahead.unwrap_or_else(|| {
                let timeout = self.limits.request_timeout.min(retries.time_left());
                Exchange::start(&session.client, &http, request.max_bytes, timeout, None)
            });
            let error = match self.receive(request, exchange).await {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            // The shared connection may have died without a word.
            if matches!(error, Error::TimedOut { .. }) {
                http.to_mut().extensions_mut().insert(Unshared);
            }
            if let Some(replies) = &self.replies
                && (error.is_conflict() || error.is_gone())
            {
                replies.bodies.forget(request.http.uri().path());
            }
            if error.is_unauthorized() && std::mem::take(&mut may_renew) {
                self.sessions.discard(&session).await;
                continue;
            }
            if !error.is_transient() || self.lasting_failures.lock().contains(&error.to_string()) {
                return Err(if has_lost_a_reply {
                    error.after_a_lost_reply()
                } else {
                    error
                });
            }
            has_lost_a_reply |= error.retry_after().is_none();
            let persists =
                error.retry_after().is_some() || (request.is_persistent && error.is_refusal());
            let goes_on = (persists || !retries.attempts_are_spent())
                && self
                    .interrupt
                    .run_until_cancelled(retries.pause(error.retry_after()))
                    .await
                    == Some(true);
            if !goes_on {
                self.lasting_failures.lock().insert(error.to_string());
                return Err(error);
            }
        }
    }

    async fn receive(&self, request: &Request<'_>, exchange: Exchange) -> Result<Reply, Error> {
        let answer = exchange.answer().await.ok_or_else(|| Error::TimedOut {
            server: self.server(),
        })?;
        let Answer {
            head,
            body,
            duration,
        } = answer.map_err(|error| transport_error(self.server(), &error))?;

        self.requests.replied_in(duration);
        if head.status == StatusCode::TOO_MANY_REQUESTS {
            self.requests.slow_down();
        }
        let body = body.ok_or(Error::TooLarge)?;
        let mask = |text: &str| self.mask(text, request.objects);
        if head.status.is_success() {
            let warnings = warnings(&head.headers)
                .iter()
                .map(|text| {
                    if self.hides_every_value {
                        self.redactor(request.objects)
                            .without_quotations(&mask(text))
                    } else {
                        mask(text)
                    }
                })
                .collect();
            return Ok(Reply { body, warnings });
        }
        let seconds = head
            .headers
            .get(header::RETRY_AFTER)
            .and_then(|value| value.to_str().ok()?.parse().ok());
        match Error::from_reply(head.status, seconds.map(Duration::from_secs), &body, mask)
            .in_answer_to(&request.http)
        {
            // Every cluster serves this group, so the answer is that of some other
            // server, and no "missing".
            error if error.is_unserved() && request.http.uri().path().starts_with("/api/v1") => {
                Err(Error::Garbled(format!(
                    "{} does not serve /api/v1",
                    self.server()
                )))
            }
            error if error.is_unauthorized() && self.selection.server.scheme() == "http" => {
                Err(Error::Misconfigured {
                    server: self.server(),
                    cause: "it asks for credentials, which are never sent over http://; use its \
                            https:// address"
                        .into(),
                })
            }
            error => Err(error),
        }
    }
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
