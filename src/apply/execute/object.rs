//! Makes one object true: write, check the answer with the planner, and go round again
//! if the object is not there yet or someone else wrote first. A plan that is made on
//! the way runs only if it is approved.

use std::collections::HashSet;

use serde_json::Value;

use super::restore::{RESTORED, restore};
use crate::apply::applyset::label;
use crate::apply::context::{Context, MAX_ATTEMPTS};
use crate::apply::deletion::{Ending, Intent, Judgement, Removal, delete_guarded, judge_now};
use crate::apply::desired::Desired;
use crate::apply::options::Options;
use crate::apply::ownership::without_update_entry;
use crate::apply::plan::{Operation, PlannedChange, Update, replan};
use crate::apply::wait::{Target, until_gone};
use crate::change::{Action, Advice, Approval, Code, Error, Record, Refusal, TakesAlong};
use crate::cluster::{self, Object, Precondition, Run};
use crate::normalize::{compare, metadata};
use crate::retry::RetryPolicy;

/// How many writes may go through and still leave a difference. Two are normal if
/// admission acts only on creates.
const MAX_WRITES: usize = 3;

/// What all the writes of a run have in common.
#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub context: Context<'a>,
    pub approval: &'a Approval,
    pub intent: Intent<'a>,
    /// Whether the run changes a quota, which takes effect a moment after the write.
    pub follows_a_quota: bool,
}

/// What became of one object.
pub struct Written {
    /// The plan that ran, and how it ended.
    pub record: Record,
    /// The last `resourceVersion` that was seen.
    pub resource_version: String,
}

impl Writer<'_> {
    /// Carries out `planned`.
    pub async fn write(self, desired: &Desired, planned: &PlannedChange) -> Written {
        let desired = &desired.unpacked();
        let mut attempt = Attempt {
            writer: self,
            desired,
            object: desired.object(self.context.cluster),
            written: Written {
                record: planned.record.clone(),
                resource_version: planned.resource_version.clone(),
            },
            precondition: Precondition::Version,
            has_written: false,
        };
        let ending = attempt.run(planned.operation.clone()).await;
        let record = &mut attempt.written.record;
        if let Err(error) = ending {
            record.refusal = None;
            record.error = Some(error);
        }
        record.warn(attempt.object.take_warnings());
        record.done = attempt.has_written && !record.is_blocked();
        if attempt.has_written && record.is_blocked() {
            let note = if record.action == Action::Recreate {
                "the old object was deleted"
            } else {
                "it was written in part"
            };
            record.notes.push(note.into());
        }
        attempt.written
    }
}

/// How one operation ended, short of failing.
enum Step {
    /// This is the object after our write.
    Wrote(Value),
    /// The object is not as it was planned against, and nothing of the operation's last
    /// request took effect.
    Outdated { may_have_written: bool },
}

struct Attempt<'a> {
    writer: Writer<'a>,
    desired: &'a Desired,
    object: Object<'a>,
    written: Written,
    precondition: Precondition,
    has_written: bool,
}

impl Attempt<'_> {
    async fn run(&mut self, mut operation: Operation) -> Result<(), Error> {
        // The replacement must be known to be possible now, and not only when the plan
        // was made.
        if matches!(operation, Operation::Deferred(_) | Operation::Recreate(_)) {
            let planned = self.plan_in_its_turn(&operation).await?;
            operation = self.accept(planned, true);
        }
        let mut writes = 0;
        for _ in 0..MAX_ATTEMPTS {
            let step = match &operation {
                Operation::None => return Ok(()),
                _ if writes == MAX_WRITES => break,
                Operation::Create => step(
                    self.create_in_quota(&self.desired.value, self.writer.follows_a_quota)
                        .await,
                )?,
                Operation::CreateWhenGone(uid) => {
                    self.create_when_gone(uid, &self.desired.value).await?
                }
                Operation::Update(update) => step(self.update(update).await)?,
                Operation::Recreate(live) => self.recreate(live).await?,
                Operation::Deferred(_) => Step::Outdated {
                    may_have_written: false,
                },
            };
            operation = match step {
                Step::Wrote(answer) => {
                    writes += 1;
                    self.has_written = true;
                    let planned = self.replan(Some(answer)).await;
                    // What our own write left to do needs no approval, unless it would
                    // undo someone's work.
                    let needs_approval = planned
                        .record
                        .changes
                        .iter()
                        .any(|change| change.author.is_some());
                    self.accept(planned, needs_approval)
                }
                Step::Outdated { may_have_written } => {
                    let now = self.object.get().await?;
                    self.precondition = match (&operation, &now) {
                        (Operation::Update(update), Some(now)) => {
                            Precondition::after_conflict(&update.live, now)
                        }
                        _ => Precondition::Version,
                    };
                    let planned = self.replan(now).await;
                    self.has_written |= may_have_written && !planned.record.action.is_drift();
                    self.accept(planned, true)
                }
            };
        }
        Err(Error::new(
            Code::Contended,
            "something else keeps changing it; run again, or leave the contested field to that \
             writer",
        )
        .with_advice(Advice::IgnoreTheField))
    }

    async fn replan(&self, live: Option<Value>) -> PlannedChange {
        let context = self.writer.context;
        // What has just been created is the replacement.
        let settled = (context.options.replaces && self.has_written).then(|| Options {
            replaces: false,
            ..context.options.clone()
        });
        replan(
            Context {
                options: settled.as_ref().unwrap_or(context.options),
                ..context
            },
            self.writer.intent,
            self.desired,
            live,
            self.precondition,
        )
        .await
    }

    /// A webhook may take minutes to come up, and admission takes a moment to notice a
    /// changed CRD or policy.
    async fn plan_in_its_turn(&self, operation: &Operation) -> Result<PlannedChange, Error> {
        let cluster = self.writer.context.cluster;
        let follows_a_write = self.desired.kind.crd.is_some()
            || matches!(operation, Operation::Deferred(after) if !after.is_empty());
        let mut until_timeout = RetryPolicy::new(cluster.limits.timeout);
        let mut briefly = RetryPolicy::for_admission(cluster.limits.timeout);
        loop {
            let planned = self.replan(self.object.get().await?).await;
            let retries = match &planned.record.refusal {
                Some(Refusal::Unavailable(_)) => &mut until_timeout,
                _ if follows_a_write && planned.obstacle.is_some() => &mut briefly,
                _ => return Ok(planned),
            };
            if cluster
                .interrupt
                .run_until_cancelled(retries.pause(None))
                .await
                != Some(true)
            {
                return Ok(planned);
            }
        }
    }

    /// Takes in a newer plan, and gives the operation that may run next.
    fn accept(&mut self, planned: PlannedChange, needs_approval: bool) -> Operation {
        let PlannedChange {
            mut record,
            operation,
            resource_version,
            ..
        } = planned;
        self.written.resource_version = resource_version;
        if needs_approval && !record.is_blocked() {
            record.refusal = self.writer.approval.check(&record).err();
        }
        let shown = &mut self.written.record;
        if !self.has_written {
            record.warn(std::mem::take(&mut shown.warnings));
            record.goes_with = shown.goes_with.take();
            *shown = record;
            return if shown.is_blocked() {
                Operation::None
            } else {
                operation
            };
        }
        // After a write the record keeps showing that write, and gains whatever else is
        // done.
        shown.warn(record.warnings);
        shown.error = record.error;
        // An identity that may write but not preview cannot confirm what it wrote, and
        // need not.
        if record.action.is_drift() {
            shown.refusal = record.refusal;
        }
        if record.action == Action::Recreate && !shown.is_blocked() {
            shown.error = Some(Error::new(
                Code::Contended,
                "it was written, and now has to be recreated; run again",
            ));
        }
        if shown.action == Action::Own && record.action == Action::Update {
            shown.action = Action::Update;
        }
        let known: HashSet<_> = shown.changes.iter().map(|change| &change.path).collect();
        record
            .changes
            .retain(|change| !known.contains(&change.path));
        shown.changes.extend(record.changes);
        if shown.is_blocked() || matches!(operation, Operation::Deferred(_)) {
            Operation::None
        } else {
            operation
        }
    }

    /// Only the first of these writes changes content, so a workload rolls once.
    async fn update(&mut self, update: &Update) -> Result<Value, cluster::Error> {
        let manager = &self.writer.context.options.field_manager;
        let mut live = &update.live;
        let patched;
        if let Some(target) = &update.target {
            patched = self
                .object
                .rewrite(live, target, self.precondition, manager, Run::Real)
                .await?;
            live = &patched;
            self.has_written = true;
        }
        let applied = self
            .object
            .apply(
                live,
                update.body.clone(),
                self.precondition,
                manager,
                Run::Real,
            )
            .await?;
        self.has_written = true;
        match without_update_entry(&applied, manager) {
            Some(tidied) => {
                self.object
                    .rewrite(&applied, &tidied, self.precondition, manager, Run::Real)
                    .await
            }
            None => Ok(applied),
        }
    }

    async fn recreate(&mut self, planned: &Value) -> Result<Step, Error> {
        let Writer {
            context, intent, ..
        } = self.writer;
        let desired = self.desired;
        let departures = |live: &Value| -> Vec<_> {
            let differences = compare(&desired.value, live, desired.schema()).into_iter();
            differences
                .map(|difference| (difference.path, difference.live))
                .collect()
        };
        let shown = self.written.record.takes_along.as_ref();
        let is_as_planned = |live: &Value, judgement: &Judgement| {
            departures(live) == departures(planned)
                && TakesAlong::unapproved(shown, judgement.takes_along.as_ref()).is_empty()
        };
        let removal = Removal::by_recreation(
            &desired.subject,
            planned,
            &desired.value,
            context.options.cascade,
        );
        let Some(judgement) = judge_now(context, intent, &[&removal]).await?.pop() else {
            return Ok(Step::Outdated {
                may_have_written: false,
            });
        };
        match delete_guarded(
            context,
            intent,
            (&self.object, planned),
            (removal, judgement),
            &is_as_planned,
        )
        .await?
        {
            Ending::Deleted(_) => {
                self.has_written = true;
                // A run with no set leaves an object in whichever it is in.
                let mut body = Value::clone(&desired.value);
                if label::set_of(&body).is_none() && label::is_applied_by(planned, self.manager()) {
                    label::path().set(&mut body, label::set_of(planned).map(Into::into));
                }
                let created = self.create_when_gone(metadata::uid(planned), &body).await;
                if created.is_err() && restore(context, &desired.kind.resource, planned).await {
                    self.has_written = false;
                    self.written.record.notes.push(RESTORED.into());
                }
                created
            }
            Ending::Stopped(..) | Ending::Replaced => Ok(Step::Outdated {
                may_have_written: false,
            }),
        }
    }

    async fn create_when_gone(&self, uid: &str, body: &Value) -> Result<Step, Error> {
        let context = self.writer.context;
        let target = Target {
            resource: &self.desired.kind.resource,
            subject: &self.desired.subject,
        };
        if let Some((_, error)) = until_gone(context, &[(target, uid)]).await.pop() {
            return Err(Error::new(
                error.code,
                format!("{error}; run again to create it"),
            ));
        }
        step(self.create_in_quota(body, true).await)
    }

    /// If `expects_room`, a full quota is asked again, since it learns of a deletion or of a
    /// new limit a moment later.
    async fn create_in_quota(
        &self,
        body: &Value,
        expects_room: bool,
    ) -> Result<Value, cluster::Error> {
        let mut retries = RetryPolicy::new(self.writer.context.cluster.limits.timeout);
        loop {
            match self.object.create(body, self.manager(), Run::Real).await {
                Err(error)
                    if expects_room
                        && error.is_over_quota()
                        && !retries.attempts_are_spent()
                        && retries.pause(None).await => {}
                result => return result,
            }
        }
    }

    fn manager(&self) -> &str {
        &self.writer.context.options.field_manager
    }
}

fn step(write: Result<Value, cluster::Error>) -> Result<Step, Error> {
    match write {
        Ok(answer) => Ok(Step::Wrote(answer)),
        Err(error) if error.is_conflict() || error.is_gone() => Ok(Step::Outdated {
            may_have_written: error.follows_a_lost_reply(),
        }),
        Err(error) => Err(error.into()),
    }
}
