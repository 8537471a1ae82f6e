//! A patch as a job.

use parking_lot::Mutex;
use serde_json::Value;

use super::write::{Overwritten, Write};
use crate::apply::catalog::Catalog;
use crate::apply::context::Context;
use crate::apply::desired::Desired;
use crate::apply::resolve::resolve;
use crate::apply::snapshot::Snapshot;
use crate::apply::wait::until_ready;
use crate::change::{Action, Approval, Error, Mode, Outcome, Record, Results, Target};
use crate::cluster::{self, Object, Precondition, Run, SchemaIndex};
use crate::manifest::Manifest;
use crate::normalize::Path;
use crate::workflow::Job;

/// The field manager of the writes that only settle who owns what.
const BOOKKEEPER: &str = "tfsafe-patches";

/// Makes the fields of one manifest true, and puts back those that have left it.
pub struct Patch<'a> {
    context: Context<'a>,
    desired: Desired,
    /// Updated before each write, so that it is right however the run ends.
    overwritten: &'a Mutex<Overwritten>,
}

/// A write, and the server's answer to its dry run.
struct Previewed<'a> {
    write: Write<'a>,
    answer: Value,
}

impl<'a> Patch<'a> {
    /// Works out what `manifest` means on this cluster.
    pub async fn new(
        context: Context<'a>,
        manifest: Manifest,
        overwritten: &'a Mutex<Overwritten>,
    ) -> Result<Self, Vec<Error>> {
        let (index, manifests) = (SchemaIndex::default(), vec![manifest]);
        let catalog = Catalog::load(context.cluster, &index, &manifests).await?;
        let desired = resolve(context, catalog, manifests, None)
            .await?
            .pop()
            .ok_or_else(|| Error::input("the patch is empty"))?;
        if let Some(rule) = context
            .options
            .wait_for
            .iter()
            .find(|rule| !desired.wait_for.contains(rule))
        {
            return Err(Error::input(format!(
                "the rule {rule} does not fit {}; check its kind, name and field",
                desired.subject
            ))
            .into());
        }
        Ok(Self {
            context,
            desired,
            overwritten,
        })
    }

    fn object(&self) -> Object<'a> {
        self.desired.object(self.context.cluster)
    }

    async fn read(&self) -> Result<Snapshot, Error> {
        Ok(Snapshot::new(
            self.object().get().await?,
            Precondition::Version,
        ))
    }

    /// The record of the write that is needed now, and that write if the server accepts it.
    async fn preview(
        &self,
        snapshot: &mut Snapshot,
    ) -> Result<(Record, Option<Previewed<'_>>), Error> {
        while let Some(live) = snapshot.live.clone() {
            let write = Write::new(
                &self.desired,
                self.context.options,
                live,
                &self.overwritten.lock(),
            );
            if write.is_needless() {
                return Ok((write.record(&write.live), None));
            }
            let object = self.object();
            let answer = self.dry_run(&object, &write, snapshot.precondition).await;
            let mut record = match &answer {
                Ok(Some(answer)) => write.record(answer),
                Ok(None) => {
                    snapshot.refresh(&object).await?;
                    continue;
                }
                Err(error) => refused(write.record(&write.estimate()), error),
            };
            record.warn(object.take_warnings());
            self.context
                .cluster
                .secrets
                .read()
                .hide_changes(&mut record.changes);
            let previewed = answer
                .ok()
                .flatten()
                .map(|answer| Previewed { write, answer });
            return Ok((record, previewed));
        }
        Ok((self.desired.record(Action::Gone), None))
    }

    /// `None` if the object is no longer as it was read. The answer would then show another
    /// writer's change as this patch's.
    async fn dry_run(
        &self,
        object: &Object<'_>,
        write: &Write<'_>,
        precondition: Precondition,
    ) -> Result<Option<Value>, cluster::Error> {
        let (body, manager) = (write.body.clone(), &self.context.options.field_manager);
        let answer = match object
            .apply(&write.live, body, precondition, manager, Run::Dry)
            .await
        {
            Err(error) if error.is_conflict() || error.is_gone() => return Ok(None),
            answer => answer?,
        };
        // The server holds an apply to a version or to nothing.
        if precondition == Precondition::AllButStatus {
            let now = object.get().await?.unwrap_or_default();
            if Precondition::after_conflict(&write.live, &now) != precondition {
                return Ok(None);
            }
        }
        Ok(Some(write.complete(answer)))
    }

    async fn write(&self, approval: &Approval, has_written: &mut bool) -> Result<Record, Error> {
        let mut snapshot = self.read().await?;
        loop {
            let (mut record, previewed) = self.preview(&mut snapshot).await?;
            record.refusal = record.refusal.take().or(approval.check(&record).err());
            let Some(previewed) = previewed.filter(|_| !record.is_blocked()) else {
                return Ok(record);
            };
            *self.overwritten.lock() = previewed.write.overwritten.clone();
            match self
                .send(&previewed, snapshot.precondition, has_written)
                .await
            {
                Err(error) if error.is_conflict() => snapshot.refresh(&self.object()).await?,
                Err(error) => return Ok(record.with_error(error)),
                Ok(()) => {
                    *self.overwritten.lock() = previewed.write.still_overwritten();
                    return Ok(record);
                }
            }
        }
    }

    /// Only the first of these writes changes content, so a workload rolls once.
    async fn send(
        &self,
        Previewed { write, answer }: &Previewed<'_>,
        precondition: Precondition,
        has_written: &mut bool,
    ) -> Result<(), cluster::Error> {
        let (object, manager) = (self.object(), &self.context.options.field_manager);
        let (written, mut target);
        if precondition == Precondition::Version && write.is_plain_apply() {
            let body = write.body.clone();
            written = object
                .apply(&write.live, body, precondition, manager, Run::Real)
                .await?;
            target = written.clone();
        } else {
            // Unlike an apply, a JSON patch can be held to all but the status. The server records it
            // as an update, so the second write gives the fields the owners that the apply would have.
            let patched = write.target(answer);
            written = object
                .rewrite(&write.live, &patched, precondition, manager, Run::Real)
                .await?;
            target = written.clone();
            let owners = Path::fields(&["metadata", "managedFields"]);
            owners.set(&mut target, owners.get(answer).cloned());
        }
        *has_written = true;
        let target = write.settled(target);
        if target != written {
            object
                .rewrite(&written, &target, precondition, BOOKKEEPER, Run::Real)
                .await?;
        }
        Ok(())
    }
}

/// The `estimate` of a write whose dry run failed with `error`.
fn refused(estimate: Record, error: &cluster::Error) -> Record {
    if error.is_invalid() || error.is_ill_typed() {
        return estimate.with_error(error.clone());
    }
    Record {
        refusal: estimate.refusal.clone().or(Some(error.refusal())),
        ..estimate
    }
}

impl Job for Patch<'_> {
    type Plan = Record;

    fn target(&self) -> Option<Target> {
        Some(self.context.cluster.target())
    }

    async fn plan(&self) -> Result<Record, Vec<Error>> {
        let preview = async { self.preview(&mut self.read().await?).await };
        let (record, _) = preview
            .await
            .map_err(|error| error.context(&self.desired.subject))?;
        Ok(record)
    }

    fn report(&self, plan: &Record, mode: Mode) -> Outcome {
        Outcome {
            records: vec![plan.clone()],
            ..Outcome::new(mode)
        }
    }

    fn question(&self, _: &Record) -> Option<String> {
        None
    }

    async fn execute(&self, plan: &Record, approval: &Approval) -> Results {
        let mut has_written = false;
        let mut record = self
            .write(approval, &mut has_written)
            .await
            .unwrap_or_else(|error| plan.clone().with_error(error));
        record.done = has_written;
        if self.desired.is_awaited && !record.is_blocked() {
            record.error = until_ready(self.context, &[(&self.desired, "")])
                .await
                .pop()
                .map(|(_, error)| error);
        }
        let mut results = Results::default();
        results.insert(record);
        results
    }
}
