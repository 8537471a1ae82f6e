//! Makes one object true: write, check the answer with the planner, and go round again if it is not there yet
//! or someone else wrote first.

use serde_json::Value;
use tokio::time::Instant;

use crate::apply::ownership::without_update_entry;
use crate::apply::plan::{Deed, Plan, ROUNDS, Update, plan, redact};
use crate::apply::removal::{Target, await_gone};
use crate::apply::resolve::Desired;
use crate::apply::{Context, Options};
use crate::change::{Action, Record};
use crate::cluster::{self, Object, Run};
use crate::patience::Patience;

/// Writes that went through and still left a difference. One more is normal after create-only admission.
const MAX_WRITES: usize = 3;

#[derive(Debug, thiserror::Error)]
enum Setback {
    #[error(transparent)]
    Cluster(#[from] cluster::Error),
    #[error("{0}")]
    Final(String),
}

pub async fn converge(
    context: Context<'_>,
    desired: &Desired,
    planned: &mut Plan,
    may_recreate_unseen: bool,
) {
    let deed = std::mem::replace(&mut planned.deed, Deed::Nothing);
    let live = if let Deed::Update(update) = &deed { Some(update.live.clone()) } else { None };
    let may_recreate =
        planned.record.action == Action::Recreate || (may_recreate_unseen && matches!(deed, Deed::Later));
    // `--server-check` has had its say; the answer to a real write is the server's word.
    let options = Options { server_check: false, ..context.options.clone() };
    let context = Context { options: &options, ..context };
    let mut writer = Writer {
        context,
        desired,
        object: desired.object(context.cluster),
        record: &mut planned.record,
        live,
        may_recreate,
    };
    if let Err(setback) = writer.run(deed).await {
        writer.record.error = Some(setback.to_string());
    }
    writer.record.warn(writer.object.take_warnings());
    redact(writer.record, desired, writer.live.as_ref());
}

struct Writer<'a> {
    context: Context<'a>,
    desired: &'a Desired,
    object: Object<'a>,
    record: &'a mut Record,
    /// The object before we wrote, whose secrets an error may quote.
    live: Option<Value>,
    may_recreate: bool,
}

impl Writer<'_> {
    async fn run(&mut self, mut deed: Deed) -> Result<(), Setback> {
        let mut writes = 0;
        for _ in 0..ROUNDS {
            let answer = match deed {
                Deed::Nothing => return Ok(()),
                _ if writes == MAX_WRITES => break,
                Deed::Later => {
                    let plan = self.plan_late().await?;
                    *self.record = plan.record;
                    deed = if self.record.blocks() { Deed::Nothing } else { plan.deed };
                    continue;
                }
                Deed::Create => self.create().await,
                Deed::Update(update) => self.update(*update).await,
                Deed::Replace(uid) => self.replace(&uid).await,
            };
            let current = match answer {
                Ok(answer) => {
                    (writes, self.record.done, self.may_recreate) = (writes + 1, true, false);
                    Some(answer)
                }
                Err(Setback::Cluster(error)) if error.is_conflict() || error.is_gone() => {
                    self.object.get().await?
                }
                Err(setback) => return Err(setback),
            };
            deed = self.adopt(plan(self.context, self.desired, current).await);
        }
        Err(Setback::Final(
            "something else keeps changing it; --ignore PATH leaves a field to its other writer".into(),
        ))
    }

    /// Takes in a later plan. The record keeps saying what was first found, unless the news is bad.
    fn adopt(&mut self, later: Plan) -> Deed {
        let Plan { record, deed, .. } = later;
        self.record.warn(record.warnings.clone());
        // An identity that may write but not preview cannot confirm what it wrote, and need not.
        if record.action == Action::InSync
            || (self.record.done && !record.action.is_drift() && record.refusal.is_some())
        {
            self.record.done = true;
            self.record.error = record.error;
            return Deed::Nothing;
        }
        if record.blocks() {
            *self.record =
                Record { done: false, warnings: std::mem::take(&mut self.record.warnings), ..record };
            return Deed::Nothing;
        }
        deed
    }

    /// The server takes a moment to serve a changed CRD, and a webhook may take minutes to come up.
    async fn plan_late(&self) -> Result<Plan, Setback> {
        let cluster = self.context.cluster;
        let (mut patience, started) = (Patience::new(cluster.limits.timeout), Instant::now());
        loop {
            let plan = plan(self.context, self.desired, self.object.get().await?).await;
            let schema_may_lag = self.desired.kind.crd.is_some()
                && plan.record.error.is_some()
                && started.elapsed().as_secs() < 3;
            let may_pass = plan.awaits_server() || schema_may_lag;
            if !may_pass || cluster.interrupt.run_until_cancelled(patience.pause(None)).await != Some(true) {
                return Ok(plan);
            }
        }
    }

    async fn create(&self) -> Result<Value, Setback> {
        Ok(self.object.create(&self.desired.value, self.manager(), Run::Real).await?)
    }

    /// Only the first of these writes changes content, so a workload rolls once.
    async fn update(&self, Update { mut live, target, body }: Update) -> Result<Value, Setback> {
        if let Some(target) = target {
            live = self.object.rewrite(&live, &target, self.manager(), Run::Real).await?;
        }
        live = self.object.apply(&live, body, self.manager(), Run::Real).await?;
        if let Some(tidied) = without_update_entry(&live, self.manager()) {
            live = self.object.rewrite(&live, &tidied, self.manager(), Run::Real).await?;
        }
        Ok(live)
    }

    async fn replace(&mut self, uid: &str) -> Result<Value, Setback> {
        let is_going =
            |live: Value| live["metadata"]["uid"] != uid || !live["metadata"]["deletionTimestamp"].is_null();
        if !self.object.get().await?.is_none_or(is_going) {
            if !self.may_recreate {
                return Err(Setback::Final(
                    "it has to be recreated, which the plan did not show; run again".into(),
                ));
            }
            self.object.delete(uid, Run::Real).await?;
        }
        let target = Target { resource: &self.desired.kind.resource, subject: &self.desired.subject, uid };
        if let Some((_, cause)) = await_gone(self.context, &[target]).await.pop() {
            return Err(Setback::Final(format!("{cause}; run again to create it")));
        }
        // A quota learns of the deletion a moment later.
        let mut patience = Patience::new(self.context.cluster.limits.timeout);
        loop {
            match self.create().await {
                Err(Setback::Cluster(error))
                    if error.is_over_quota()
                        && !patience.attempts_are_spent()
                        && patience.pause(None).await => {}
                other => return other,
            }
        }
    }

    fn manager(&self) -> &str {
        &self.context.options.field_manager
    }
}
