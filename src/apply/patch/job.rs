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

    /// The record of the write that is needed now, and that write if the object exists.
    async fn preview(&self, snapshot: &mut Snapshot) -> Result<(Record, Option<Write<'_>>), Error> {
        while let Some(live) = snapshot.live.clone() {
            if let Some((record, write)) = self.preview_on(live, snapshot.precondition).await {
                return Ok((record, Some(write)));
            }
            snapshot.refresh(&self.object()).await?;
        }
        Ok((self.desired.record(Action::Gone), None))
    }

    /// `None` if the object is no longer `live`. The dry run would then show another writer's
    /// change as this patch's.
    async fn preview_on(
        &self,
        live: Value,
        precondition: Precondition,
    ) -> Option<(Record, Write<'_>)> {
        let object = self.object();
        let write = Write::new(
            &self.desired,
            self.context.options,
            live,
            precondition,
            &self.overwritten.lock(),
        );
        if write.is_needless() {
            return Some((write.record(&write.live), write));
        }
        let manager = &self.context.options.field_manager;
        let mut record = match object
            .apply(
                &write.live,
                write.body.clone(),
                precondition,
                manager,
                Run::Dry,
            )
            .await
        {
            Ok(answer) => write.record(&answer),
            Err(error) if error.is_conflict() || error.is_gone() => return None,
            Err(error) if error.is_invalid() || error.is_ill_typed() => {
                write.record(&write.estimate()).with_error(error)
            }
            Err(error) => {
                let estimate = write.record(&write.estimate());
                Record {
                    refusal: estimate.refusal.clone().or(Some(error.refusal())),
                    ..estimate
                }
            }
        };
        record.warn(object.take_warnings());
        self.context
            .cluster
            .secrets
            .read()
            .hide_changes(&mut record.changes);
        Some((record, write))
    }

    async fn write(&self, approval: &Approval, has_written: &mut bool) -> Result<Record, Error> {
        let mut snapshot = self.read().await?;
        loop {
            let (mut record, write) = self.preview(&mut snapshot).await?;
            record.refusal = record.refusal.take().or(approval.check(&record).err());
            let Some(write) = write.filter(|_| record.writes() && !record.is_blocked()) else {
                return Ok(record);
            };
            *self.overwritten.lock() = write.overwritten.clone();
            match self.send(&write, has_written).await {
                Err(error) if error.is_conflict() => snapshot.refresh(&self.object()).await?,
                Err(error) => return Ok(record.with_error(error)),
                Ok(()) => {
                    *self.overwritten.lock() = write.still_overwritten();
                    return Ok(record);
                }
            }
        }
    }

    /// Only the apply changes content, so a workload rolls once.
    async fn send(&self, write: &Write<'_>, has_written: &mut bool) -> Result<(), cluster::Error> {
        let (object, precondition) = (self.object(), write.precondition);
        if let Some(target) = write.cleared_for_apply() {
            object
                .rewrite(&write.live, &target, precondition, BOOKKEEPER, Run::Real)
                .await?;
        }
        let (body, manager) = (write.body.clone(), &self.context.options.field_manager);
        let written = object
            .apply(&write.live, body, precondition, manager, Run::Real)
            .await?;
        *has_written = true;
        if let Some(target) = write.handed_back(&written) {
            object
                .rewrite(&written, &target, precondition, BOOKKEEPER, Run::Real)
                .await?;
        }
        Ok(())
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
