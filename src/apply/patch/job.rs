//! A patch as a job.

use parking_lot::Mutex;
use serde_json::Value;

use super::write::{Overwritten, Write};
use crate::apply::catalog::Catalog;
use crate::apply::context::{Context, MAX_ATTEMPTS};
use crate::apply::desired::Desired;
use crate::apply::resolve::resolve;
use crate::apply::snapshot::Snapshot;
use crate::apply::wait::until_ready;
use crate::change::{Action, Approval, Code, Error, Mode, Outcome, Record, Results, Target};
use crate::cluster::{self, Precondition, Run, SchemaIndex};
use crate::manifest::Manifest;
use crate::workflow::Job;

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

    /// The record of the write that is needed now, and that write if the object exists.
    async fn preview(&self) -> Result<(Record, Option<Write<'_>>), Error> {
        let object = self.desired.object(self.context.cluster);
        let mut snapshot = Snapshot::new(object.get().await?, Precondition::Version);
        while let Some(live) = snapshot.live.clone() {
            if let Some((record, write)) = self.preview_on(live, snapshot.precondition).await {
                return Ok((record, Some(write)));
            }
            snapshot.refresh(&object).await?;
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
        let object = self.desired.object(self.context.cluster);
        let write = Write::new(
            &self.desired,
            self.context.options,
            live,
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

    async fn write(&self, approval: &Approval) -> Result<Record, Error> {
        let mut has_written = false;
        for _ in 0..MAX_ATTEMPTS {
            let (mut record, write) = self.preview().await?;
            record.refusal = record.refusal.take().or(approval.check(&record).err());
            record.done = has_written;
            let Some(write) = write.filter(|_| record.writes() && !record.is_blocked()) else {
                return Ok(record);
            };
            *self.overwritten.lock() = write.overwritten.clone();
            match self.send(&write, &mut has_written).await {
                Err(error) if error.is_conflict() => continue,
                Err(error) => record.error = Some(error.into()),
                Ok(_) => *self.overwritten.lock() = write.still_overwritten(),
            }
            return Ok(Record {
                done: has_written,
                ..record
            });
        }
        let error = Error::new(
            Code::Contended,
            "something else keeps changing it; run again, or leave the contested field to that \
             writer",
        );
        Ok(Record {
            done: has_written,
            ..self.desired.record(Action::Update).with_error(error)
        })
    }

    /// Only the first of these writes changes content, so a workload rolls once.
    async fn send(
        &self,
        write: &Write<'_>,
        has_written: &mut bool,
    ) -> Result<Value, cluster::Error> {
        let (object, manager) = (
            self.desired.object(self.context.cluster),
            &self.context.options.field_manager,
        );
        let written = object
            .apply(
                &write.live,
                write.body.clone(),
                Precondition::Version,
                manager,
                Run::Real,
            )
            .await?;
        *has_written = true;
        match write.handed_back(&written) {
            Some(target) => {
                object
                    .rewrite(
                        &written,
                        &target,
                        Precondition::Version,
                        "tfsafe-patches",
                        Run::Real,
                    )
                    .await
            }
            None => Ok(written),
        }
    }
}

impl Job for Patch<'_> {
    type Plan = Record;

    fn target(&self) -> Option<Target> {
        Some(self.context.cluster.target())
    }

    async fn plan(&self) -> Result<Record, Vec<Error>> {
        Ok(self.preview().await?.0)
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
        let mut record = self
            .write(approval)
            .await
            .unwrap_or_else(|error| plan.clone().with_error(error));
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
