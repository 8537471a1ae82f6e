//! Calls over one logged-in WebSocket, which is opened again when it breaks
//! (rpc/jsoncodec/codec.go). Every call that tfsafe makes is safe to repeat.

use std::sync::Arc;

use futures::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;
use tokio_util::sync::CancellationToken;

use super::controller::Controller;
use super::dial::{Socket, dial};
use super::error::Error;
use super::error::ErrorReply;
use crate::retry::{Limits, RetryPolicy};
use crate::secrets::Redactor;

/// A facade's name, and the versions of it that tfsafe speaks.
pub type Facade = (&'static str, &'static [u32]);

/// What all channels to one controller share.
pub struct Route {
    pub controller: Arc<Controller>,
    pub login: Value,
    pub limits: Limits,
    pub interrupt: CancellationToken,
    /// Knows every secret that went over the wire, since an error may quote one.
    pub redactor: Mutex<Redactor>,
}

/// A connection to the controller's API, or to one model's.
pub struct Channel {
    pub route: Arc<Route>,
    path: String,
    link: Mutex<Option<Link>>,
}

struct Call {
    facade: Facade,
    method: &'static str,
    params: Value,
}

struct Link {
    socket: Socket,
    last_id: u64,
    welcome: Welcome,
}

/// The reply to a login.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Welcome {
    pub controller_tag: String,
    pub server_version: String,
    pub user_info: UserInfo,
    facades: Vec<Offer>,
    /// A reply that has this is no error, and no login either.
    discharge_required_error: String,
}

/// Who the controller says we are.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct UserInfo {
    pub identity: String,
    pub controller_access: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Offer {
    name: String,
    versions: Vec<u32>,
}

impl Channel {
    /// Makes a channel to `path`. The first call opens it.
    pub fn new(route: Arc<Route>, path: String) -> Self {
        Self {
            route,
            path,
            link: Mutex::default(),
        }
    }

    /// Logs in if need be, and gives the reply to that.
    pub async fn welcome(&self) -> Result<Welcome, Error> {
        Ok(self.with_retries(None).await?.0)
    }

    /// Calls `method` at the newest version of the facade that both sides speak.
    pub async fn call<T: DeserializeOwned>(
        &self,
        facade: Facade,
        method: &'static str,
        params: Value,
    ) -> Result<T, Error> {
        let (_, response) = self
            .with_retries(Some(&Call {
                facade,
                method,
                params,
            }))
            .await?;
        T::deserialize(response).map_err(|_| Error::Garbled(method))
    }

    async fn with_retries(&self, call: Option<&Call>) -> Result<(Welcome, Value), Error> {
        let Route {
            limits, interrupt, ..
        } = &*self.route;
        let mut retries = RetryPolicy::new(limits.timeout);
        loop {
            let attempt = tokio::time::timeout(retries.time_left(), self.attempt(call)).await;
            match attempt.unwrap_or_else(|_| Err(self.silent())) {
                Err(error) if error.is_transient() && !retries.attempts_are_spent() => {
                    if interrupt.run_until_cancelled(retries.pause(None)).await != Some(true) {
                        return Err(error);
                    }
                }
                result => return result,
            }
        }
    }

    async fn attempt(&self, call: Option<&Call>) -> Result<(Welcome, Value), Error> {
        let idle = self.link.lock().take();
        let mut link = if let Some(link) = idle {
            link
        } else {
            self.open().await?
        };
        let mut response = Ok(Value::Null);
        if let Some(call) = call {
            let exchange = tokio::time::timeout(
                self.route.limits.request_timeout,
                self.send(&mut link, call),
            );
            response = exchange.await.map_err(|_| self.silent())?;
        }
        let welcome = link.welcome.clone();
        if !response.as_ref().is_err_and(Error::is_transient) {
            *self.link.lock() = Some(link);
        }
        Ok((welcome, response?))
    }

    async fn send(&self, link: &mut Link, call: &Call) -> Result<Value, Error> {
        let (facade, spoken) = call.facade;
        let offered = link
            .welcome
            .facades
            .iter()
            .filter(|offer| offer.name == facade)
            .flat_map(|offer| &offer.versions);
        let Some(&version) = offered.filter(|version| spoken.contains(version)).max() else {
            return Err(Error::NoFacade {
                version: link.welcome.server_version.clone(),
                facade,
            });
        };
        self.exchange(link, (facade, version), call.method, &call.params)
            .await
    }

    async fn open(&self) -> Result<Link, Error> {
        let Route {
            controller,
            login,
            limits,
            ..
        } = &*self.route;
        let mut link = Link {
            socket: dial(controller, &self.path, *limits).await?,
            last_id: 0,
            welcome: Welcome::default(),
        };
        let login = tokio::time::timeout(
            limits.request_timeout,
            self.exchange(&mut link, ("Admin", 3), "Login", login),
        );
        link.welcome = login.await.map_err(|_| self.silent())??;
        if link.welcome.discharge_required_error.is_empty() {
            Ok(link)
        } else {
            Err(Error::Expired)
        }
    }

    async fn exchange<T: DeserializeOwned>(
        &self,
        link: &mut Link,
        (facade, version): (&str, u32),
        method: &'static str,
        params: &Value,
    ) -> Result<T, Error> {
        link.last_id += 1;
        let request = json!({
            "request-id": link.last_id, "type": facade, "version": version, "request": method,
            "params": params,
        });
        link.socket
            .send(Message::text(request.to_string()))
            .await
            .map_err(|error| self.unreachable(error))?;
        let mut reply = loop {
            let message = link
                .socket
                .next()
                .await
                .ok_or_else(|| self.unreachable("it closed the connection"))?;
            if let Message::Text(text) = message.map_err(|error| self.unreachable(error))? {
                let reply: Value = text.parse().map_err(|_| Error::Garbled(method))?;
                if reply["request-id"] == link.last_id {
                    break reply;
                }
            }
        };
        tidy(&mut reply, &self.route.redactor.lock());
        let [message, code] =
            ["error", "error-code"].map(|key| reply[key].as_str().unwrap_or_default().to_owned());
        tracing::debug!(
            "{} {facade}.{method} {}",
            self.path,
            if message.is_empty() { "ok" } else { "refused" }
        );
        if !message.is_empty() {
            return Err(Error::Refused(ErrorReply { message, code }));
        }
        T::deserialize(reply.get("response").unwrap_or(&json!({})))
            .map_err(|_| Error::Garbled(method))
    }

    fn unreachable(&self, cause: impl ToString) -> Error {
        Error::Unreachable {
            controller: self.route.controller.name.clone(),
            cause: cause.to_string(),
        }
    }

    fn silent(&self) -> Error {
        self.unreachable(format!(
            "{}: no answer within the request timeout",
            self.route.controller.entry.api_endpoints.join(", ")
        ))
    }
}

/// Drops the nulls that Go writes for empty lists and maps, and masks secrets in errors
/// at every level.
fn tidy(value: &mut Value, redactor: &Redactor) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| tidy(item, redactor)),
        Value::Object(fields) => fields.retain(|key, field| {
            match field {
                Value::String(text) if key == "error" || key == "message" => {
                    *text = redactor.redact(text, Vec::new())
                }
                _ => tidy(field, redactor),
            }
            !field.is_null()
        }),
        _ => {}
    }
}
