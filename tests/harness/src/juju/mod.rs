//! A stand-in for a Juju controller: its wire protocol and the behaviour that tfsafe
//! depends on, awkward parts included, over real TLS. As Juju 3 it tries credentials
//! against the real cluster.

mod client;
mod clouds;
mod connection;
mod credentials;
mod defaults;
mod models;
mod state;
mod store;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;

use crate::{Authority, Server, free_port};
pub use client::Client;
pub use state::{Credential, Model, OWN_CLOUD, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line {
    Juju3,
    Juju4,
}

/// One request, as it came.
#[derive(Clone, Debug)]
pub struct Frame(pub Value);

impl Frame {
    pub fn method(&self) -> &str {
        self.0["request"].as_str().unwrap_or_default()
    }

    pub fn is_write(&self) -> bool {
        ["Add", "Update", "Remove", "Set", "Unset", "ModelSet"]
            .iter()
            .any(|verb| self.method().starts_with(verb))
    }
}

pub enum Mishap {
    /// The call takes effect, and then the connection breaks.
    LoseReply,
    Disconnect,
    Hang,
    /// Report success, and do nothing.
    Pretend,
    /// A message and a code.
    Refuse(String, &'static str),
}

type Saboteur = dyn Fn(&Frame) -> Option<Mishap> + Send + Sync;

pub struct Controller {
    server: Server,
    pub ca: String,
    state: Arc<Mutex<State>>,
}

impl Controller {
    pub fn start(line: Line) -> Self {
        let (authority, state) = (
            Authority::new("juju-ca"),
            Arc::new(Mutex::new(State::new(line))),
        );
        // No address is in the certificate, so a client must verify this name.
        let mut identity = authority.server(&["juju-apiserver", "localhost", "anything"]);
        identity.certificate += &authority.pem();
        let shared = state.clone();
        let server = Server::start(free_port(), &identity, move |stream| {
            connection::serve(stream, &shared)
        });
        Self {
            server,
            ca: authority.pem(),
            state,
        }
    }

    pub fn address(&self) -> String {
        self.server.address()
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state
            .try_lock_for(Duration::from_secs(20))
            .expect("one statement takes the state twice")
    }

    pub fn sabotage(&self, saboteur: impl Fn(&Frame) -> Option<Mishap> + Send + Sync + 'static) {
        self.state().saboteur = Some(Arc::new(saboteur));
    }

    /// The methods that wrote since the last call.
    pub fn take_writes(&self) -> Vec<String> {
        let frames = std::mem::take(&mut self.state().frames);
        frames
            .iter()
            .filter(|frame| frame.is_write())
            .map(|frame| frame.method().into())
            .collect()
    }
}

/// Juju's `params.Error`.
struct Fault(String, &'static str);

type Reply = Result<Value, Fault>;

impl Fault {
    fn not_found(what: &str, name: &str) -> Self {
        Self(format!("{what} {name:?} not found"), "not found")
    }

    fn denied() -> Self {
        Self("permission denied".into(), "unauthorized access")
    }

    fn json(&self) -> Value {
        serde_json::json!({"message": self.0, "code": self.1})
    }
}

/// Answers a bulk call, in which each item fails or succeeds by itself.
fn each(items: &Value, mut answer: impl FnMut(&Value) -> Reply) -> Reply {
    let results = list(items).iter().map(|item| {
        answer(item).unwrap_or_else(|error| serde_json::json!({"error": error.json()}))
    });
    Ok(serde_json::json!({"results": results.collect::<Value>()}))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn untag<'v>(kind: &str, tag: &'v Value) -> Result<&'v str, Fault> {
    let name = text(tag)
        .strip_prefix(kind)
        .and_then(|rest| rest.strip_prefix('-'));
    name.ok_or_else(|| Fault(format!("{tag} is not a valid {kind} tag"), ""))
}
