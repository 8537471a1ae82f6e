//! Carries out many deletions: wave by wave, each through the guard, and seeing each
//! wave go.

use serde_json::Value;

use super::guard::Judgement;
use super::planned::{Deletion, describe, in_waves};
use super::removal::{Intent, Removal};
use super::send::{Ending, delete_guarded, judge_now};
use crate::apply::applyset::label;
use crate::apply::context::{Context, MAX_ATTEMPTS};
use crate::apply::wait::{Target, until_gone};
use crate::change::{Action, Approval, Record, Results};
use crate::cluster::{self, Precondition, Run};
use crate::normalize::facts::{CRD, NAMESPACE};
use crate::normalize::metadata;
use crate::retry::RetryPolicy;

/// What all the deletions of a run have in common.
#[derive(Clone, Copy)]
pub struct Deleter<'a> {
    pub context: Context<'a>,
    pub approval: &'a Approval,
    pub intent: Intent<'a>,
}

impl Deleter<'_> {
    /// Deletes those of `deletions` that the plan deletes, and returns whether none
    /// failed. Each wave is gone before the next starts. The last is awaited too if
    /// `waits`.
    pub async fn delete(
        self,
        mut deletions: Vec<&Deletion>,
        waits: bool,
        results: &mut Results,
    ) -> bool {
        deletions.retain(|deletion| {
            deletion.record.action == Action::Delete
                && results.get(&deletion.record.subject).is_none()
        });
        let mut waves = in_waves(deletions);
        self.context
            .progress
            .begin("deleting", waves.values().map(Vec::len).sum());
        while let Some((_, wave)) = waves.pop_first() {
            self.context.cluster.forget_failures();
            let mut records = match self.judge_again(&wave, results).await {
                Ok(judged) => {
                    let deletions = wave.iter().copied().zip(judged);
                    self.context
                        .concurrently(deletions, |(deletion, judged)| {
                            self.delete_one(deletion, judged)
                        })
                        .await
                }
                Err(error) => wave
                    .iter()
                    .map(|deletion| deletion.record.clone().with_error(error.clone()))
                    .collect(),
            };
            if waits || !waves.is_empty() {
                self.await_gone(&wave, &mut records).await;
            }
            let has_failed = records.iter().any(Record::is_blocked);
            records
                .into_iter()
                .for_each(|record| results.insert(record));
            if has_failed || self.context.is_interrupted() {
                return false;
            }
        }
        true
    }

    /// Records which of `deletions` the guard would spare now.
    pub async fn spare_anew(
        self,
        deletions: &[&Deletion],
        results: &mut Results,
    ) -> Result<(), cluster::Error> {
        for (deletion, (_, judgement)) in deletions
            .iter()
            .zip(self.judge_again(deletions, results).await?)
        {
            let record = describe(
                deletion.record.subject.clone(),
                &deletion.live,
                &judgement,
                self.context.options,
            );
            if record.action == Action::Keep {
                results.insert(record);
            }
        }
        Ok(())
    }

    /// Judges `deletions` on the cluster as it is now.
    async fn judge_again(
        self,
        deletions: &[&Deletion],
        results: &Results,
    ) -> Result<Vec<(Removal, Judgement)>, cluster::Error> {
        let mut deleted = self.intent.deleted.clone();
        deleted.retain(|subject, _| {
            results
                .get(subject)
                .is_none_or(|record| record.action == Action::Delete)
        });
        let intent = Intent {
            deleted: &deleted,
            ..self.intent
        };
        let removals = Vec::from_iter(
            deletions
                .iter()
                .map(|deletion| deletion.removal(intent.membership)),
        );
        let judgements = judge_now(self.context, intent, &Vec::from_iter(&removals)).await?;
        Ok(removals.into_iter().zip(judgements).collect())
    }

    async fn delete_one(self, planned: &Deletion, judged: (Removal, Judgement)) -> Record {
        let subject = &planned.record.subject;
        if self.context.is_interrupted() {
            return planned.record.clone();
        }
        let shown = |live: &Value, judgement: &Judgement| {
            let mut record = describe(subject.clone(), live, judgement, self.context.options);
            record.location = planned.record.location.clone();
            if record.action == planned.record.action {
                record.notes = planned.record.notes.clone();
            }
            if !record.is_blocked() {
                record.refusal = self.approval.check(&record).err();
            }
            record
        };
        let is_approved =
            |live: &Value, judgement: &Judgement| !shown(live, judgement).is_blocked();
        let object = planned.object(self.context.cluster);
        let mut retries = RetryPolicy::for_admission(self.context.cluster.limits.timeout);
        let ending = loop {
            let target = (&object, &planned.live);
            let ending = delete_guarded(
                self.context,
                self.intent,
                target,
                judged.clone(),
                &is_approved,
            )
            .await;
            // Admission takes a moment to notice that what refused the dry run is gone.
            let may_pass = planned.obstacle.is_some()
                && ending.as_ref().is_err_and(cluster::Error::is_refusal);
            if !may_pass || !retries.pause(None).await {
                break ending;
            }
        };
        let unrefused = Record {
            refusal: None,
            ..planned.record.clone()
        };
        let mut record = match ending {
            Ok(Ending::Deleted(judgement)) => Record {
                done: true,
                refusal: None,
                ..shown(&planned.live, &judgement)
            },
            Ok(Ending::Stopped(live, judgement)) => shown(&live, &judgement),
            Ok(Ending::Replaced) => Record {
                action: Action::Gone,
                ..unrefused
            }
            .with_note("another object has taken its name"),
            Err(error) => unrefused.with_error(error),
        };
        record.warn(object.take_warnings());
        self.context.progress.advance();
        record
    }

    async fn await_gone(self, wave: &[&Deletion], records: &mut [Record]) {
        let mut deleted: Vec<_> = wave
            .iter()
            .zip(records)
            .filter(|(_, record)| record.done)
            .collect();
        let mut targets = Vec::new();
        for (deletion, _) in &deleted {
            let target = Target {
                resource: &deletion.resource,
                subject: &deletion.record.subject,
            };
            targets.push((target, metadata::uid(&deletion.live)));
        }
        for (position, error) in until_gone(self.context, &targets).await {
            if let Some((_, record)) = deleted.get_mut(position) {
                record.done = false;
                record.error = Some(error);
            }
        }
    }

    /// Those of `deletions` that are to leave their set, each with its latest record.
    pub fn releases<'d>(
        deletions: &'d [Deletion],
        results: &Results,
    ) -> Vec<(&'d Deletion, Record)> {
        let latest = deletions.iter().map(|deletion| {
            (
                deletion,
                results
                    .get(&deletion.record.subject)
                    .unwrap_or(&deletion.record),
            )
        });
        let leaving = latest.filter(|(_, record)| record.action == Action::Keep && record.writes());
        leaving
            .map(|(deletion, record)| (deletion, record.clone()))
            .collect()
    }

    /// Takes kept objects out of their set, and returns whether none failed. Namespaces
    /// and CRDs leave first: were the run killed in between, a rerun could not tell why
    /// one had been spared.
    pub async fn release(self, releases: Vec<(&Deletion, Record)>, results: &mut Results) -> bool {
        let (containers, others): (Vec<_>, Vec<_>) = releases
            .into_iter()
            .partition(|(_, record)| matches!(record.subject.group_kind(), NAMESPACE | CRD));
        for batch in [containers, others] {
            let records = self
                .context
                .concurrently(batch, |(deletion, record)| async move {
                    match self.unlabel(deletion).await {
                        Ok(()) => Record {
                            done: true,
                            ..record
                        },
                        Err(error) => record.with_error(error),
                    }
                });
            let records = records.await;
            let has_failed = records.iter().any(Record::is_blocked);
            records
                .into_iter()
                .for_each(|record| results.insert(record));
            if has_failed {
                return false;
            }
        }
        true
    }

    async fn unlabel(self, deletion: &Deletion) -> Result<(), cluster::Error> {
        let object = deletion.object(self.context.cluster);
        let mut live = deletion.live.clone();
        let mut precondition = Precondition::Version;
        let mut attempts = 1..MAX_ATTEMPTS;
        // Another set may have taken it meanwhile, and then the label is that set's.
        while self.intent.membership.has(&live) {
            let mut target = live.clone();
            label::path().remove(&mut target);
            match object
                .rewrite(
                    &live,
                    &target,
                    precondition,
                    &self.context.options.field_manager,
                    Run::Real,
                )
                .await
            {
                Err(error) if error.is_conflict() && attempts.next().is_some() => {}
                Err(error) if !error.is_gone() => return Err(error),
                _ => return Ok(()),
            }
            let now = object.get().await?.unwrap_or_default();
            precondition = Precondition::after_conflict(&live, &now);
            live = now;
        }
        Ok(())
    }
}
