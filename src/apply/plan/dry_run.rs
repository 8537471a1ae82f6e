//! The dry runs by which the server is asked about one existing object.

use serde_json::Value;
use tokio::sync::OnceCell;

use super::local_diff::LocalDiff;
use super::write::Write;
use crate::apply::context::Context;
use crate::cluster::{Error, Object, Precondition, Run};
use crate::normalize::{Path, facts};

/// With its suffix, a made-up name stays within the 52 characters of a CronJob's.
const KEPT_OF_NAME: usize = 40;

/// Asks the server what writes would make of one object.
pub struct DryRun<'a> {
    pub context: Context<'a>,
    pub local: &'a LocalDiff<'a>,
    pub object: Object<'a>,
    precondition: Precondition,
    fresh: OnceCell<Option<Value>>,
}

impl<'a> DryRun<'a> {
    /// Prepares to ask about the object of `local`.
    pub fn new(context: Context<'a>, local: &'a LocalDiff<'a>, precondition: Precondition) -> Self {
        Self {
            context,
            local,
            object: local.desired.object(context.cluster),
            precondition,
            fresh: OnceCell::new(),
        }
    }

    /// What `write` would make of the object.
    pub async fn update(&self, write: &Write) -> Result<Value, Error> {
        let live = self.local.live;
        let manager = &self.context.options.field_manager;
        if write.is_patch {
            self.object
                .rewrite(
                    live,
                    &write.target(self.local),
                    self.precondition,
                    manager,
                    Run::Dry,
                )
                .await
        } else {
            self.object
                .apply(
                    live,
                    write.body(self.local),
                    self.precondition,
                    manager,
                    Run::Dry,
                )
                .await
        }
    }

    /// What a create would make of the manifest, apart from the object's history, if
    /// the server will say.
    pub async fn fresh(&self) -> Result<Option<&Value>, Error> {
        let create = || self.create_renamed(Value::clone(&self.local.desired.value));
        Ok(self.fresh.get_or_try_init(create).await?.as_ref())
    }

    /// What a create would make of `body` under another name. The server refuses that
    /// for some kinds, such as a CRD.
    pub async fn create_renamed(&self, body: Value) -> Result<Option<Value>, Error> {
        let name = &self.local.desired.subject.name;
        let stem: String = name.chars().take(KEPT_OF_NAME).collect();
        let other_name = format!("{stem}{:08x}", fastrand::u32(..));
        let mut body = self.without_held_addresses(body);
        Path::fields(&["metadata", "name"]).set(&mut body, Some(other_name.as_str().into()));
        match self.create(&body).await {
            // Some defaults repeat the name.
            Ok(answer) => Ok(answer.to_string().replace(&other_name, name).parse().ok()),
            Err(error) if error.is_refusal() && !error.is_transient() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// What a create would make of `body`. Its warnings are not about the real write,
    /// and are dropped.
    pub async fn create(&self, body: &Value) -> Result<Value, Error> {
        let object = self.local.desired.object(self.context.cluster);
        object
            .create_new(body, &self.context.options.field_manager, Run::Dry)
            .await
    }

    /// `body` less the addresses and ports that only the live object's existence keeps
    /// from it.
    pub fn without_held_addresses(&self, mut body: Value) -> Value {
        let subject = &self.local.desired.subject;
        let live = self.local.live;
        let held: Vec<_> = facts::allocations(subject, live)
            .iter()
            .filter_map(|path| path.get(live))
            .collect();
        for path in facts::allocations(subject, &body) {
            if path.get(&body).is_some_and(|wanted| held.contains(&wanted)) {
                path.remove(&mut body);
            }
        }
        body
    }
}
