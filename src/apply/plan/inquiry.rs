//! Asks the server what a write would make of an object.

use serde_json::Value;
use tokio::sync::OnceCell;

use super::{Plan, Situation, probe};
use crate::apply::Context;
use crate::apply::ownership::Standing;
use crate::cluster::{Error, Object, Run};
use crate::normalize::{Path, merge};

pub struct Inquiry<'a> {
    pub context: Context<'a>,
    pub situation: Situation<'a>,
    pub object: Object<'a>,
    /// Whether apply cannot reach the target, so that it is built here and sent as a JSON patch.
    pub by_patch: bool,
    /// Undeclared fields that make the manifest invalid.
    pub clashing: Vec<Path>,
    /// Undeclared fields from which the server would copy a stale value back.
    pub aliases: Vec<Path>,
    /// Declared values that admission replaced at creation, and that are sent as they are live.
    pub pinned: Vec<Path>,
    /// Fields that we gave up and that admission would set alike, so they stay with no owner.
    pub spared: Vec<Path>,
    fresh: OnceCell<Option<Value>>,
}

impl<'a> Inquiry<'a> {
    pub fn new(context: Context<'a>, situation: Situation<'a>) -> Self {
        let apply_prunes = matches!(situation.owners.standing, Standing::Settled | Standing::OtherVersion);
        Self {
            context,
            object: situation.desired.object(context.cluster),
            by_patch: situation.unwanted().next().is_some()
                || !(apply_prunes || situation.given_up.is_empty()),
            situation,
            clashing: Vec::new(),
            aliases: Vec::new(),
            pinned: Vec::new(),
            spared: Vec::new(),
            fresh: OnceCell::new(),
        }
    }

    /// Fails only if there is no answer, or if the object has changed since it was read.
    pub async fn conduct(mut self) -> Result<Plan, Error> {
        let plan = match self.find_answer().await {
            Ok(answer) => self.judge(answer).await,
            Err(error) if error.is_invalid() => self.immutable_or_invalid(error).await,
            Err(error) => Err(error),
        };
        match plan {
            Err(error) if error.is_ill_typed() => Ok(Plan::failed(self.situation.desired, error)),
            Err(error) if error.is_refusal() && !error.is_conflict() => {
                Ok(Plan::refused(self.situation.guess(), error))
            }
            other => other,
        }
    }

    async fn find_answer(&mut self) -> Result<Value, Error> {
        let answer = match self.preview().await {
            Err(error) if error.is_invalid() || error.is_unmergeable() => self.overcome().await?,
            other => other?,
        };
        self.drive_out_stale_values(answer).await
    }

    /// The dry run of the write as it is planned so far.
    pub async fn preview(&self) -> Result<Value, Error> {
        let (live, manager) = (self.situation.live, &self.context.options.field_manager);
        match self.by_patch {
            true => self.object.rewrite(live, &self.target(), manager, Run::Dry).await,
            false => self.object.apply(live, self.body(), manager, Run::Dry).await,
        }
    }

    pub fn body(&self) -> Value {
        let mut body = self.situation.declared.clone().into_owned();
        for unit in &self.pinned {
            unit.set(&mut body, unit.get(self.situation.live).cloned());
        }
        body
    }

    /// The live object, less what must go, merged with the manifest.
    pub fn target(&self) -> Value {
        let mut target = self.situation.live.clone();
        for path in
            self.situation.dropped().iter().filter(|path| !self.spared.contains(path)).chain(self.removals())
        {
            path.remove(&mut target);
        }
        merge(&mut target, &self.body(), self.situation.schema());
        target
    }

    /// What must go although it was never ours.
    pub fn removals(&self) -> impl Iterator<Item = &Path> {
        self.situation.unwanted().chain(&self.clashing).chain(&self.aliases)
    }

    /// What a create would make of the manifest, if the server will say.
    pub async fn fresh(&self) -> Result<Option<&Value>, Error> {
        let probe = || probe::fresh(self.context, self.situation.desired, self.situation.live);
        Ok(self.fresh.get_or_try_init(probe).await?.as_ref())
    }
}
