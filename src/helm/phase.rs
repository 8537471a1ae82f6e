//! Plans and runs the hooks of one event, one at a time.

use super::hook::{self, Hook};
use super::runs::{Tally, outside_the_set, plan_apply};
use crate::apply::{Context, Options};
use crate::change::{Action, Error, Mode, Outcome, Record, Refusal};

/// The hooks of one event, in their order.
pub struct Phase<'h> {
    event: &'static str,
    pub hooks: Vec<&'h Hook>,
}

impl<'h> Phase<'h> {
    /// Picks the hooks of `event`.
    pub fn of(hooks: &'h [Hook], event: &'static str) -> Self {
        Self {
            event,
            hooks: hook::at(hooks, event),
        }
    }

    fn annotate(&self, hook: &Hook, mut record: Record) -> Record {
        let fate = match ["hook-succeeded", "hook-failed"].map(|policy| hook.is_deleted_at(policy))
        {
            [true, true] => ", and is deleted afterwards",
            [true, false] => ", and is deleted if the phase succeeds",
            [false, true] => ", and is deleted if it fails",
            [false, false] => "",
        };
        record
            .notes
            .retain(|note| !note.contains("has to be recreated"));
        Record {
            is_auxiliary: true,
            ..record
        }
        .with_note(format!("it runs as a {} hook{fate}", self.event))
    }

    /// A record for each hook. What the earlier steps may bring cannot be held against one.
    pub async fn preview(&self, context: Context<'_>) -> Result<Vec<Record>, Vec<Error>> {
        let previews = self.hooks.iter().map(|hook| async move {
            let options = options_for(context, hook);
            let outcome = match plan_apply(context.with(&options), vec![hook.0.clone()]).await {
                Ok(planned) => planned.outcome,
                Err(_)
                    if !context
                        .cluster
                        .find_kind(&hook.0.subject.group, &hook.0.subject.kind)
                        .await
                        .is_ok_and(|kind| kind.is_some()) =>
                {
                    let mut subject = hook.0.subject.clone();
                    subject.namespace.get_or_insert(context.namespace().into());
                    Outcome {
                        records: vec![Record {
                            is_previewed: false,
                            ..Record::new(subject, Action::Create)
                        }],
                        ..Outcome::new(Mode::DryRun)
                    }
                }
                Err(errors) => return Err(errors),
            };
            if outcome.errors.is_empty() {
                Ok(Vec::from_iter(
                    outcome
                        .records
                        .into_iter()
                        .map(|record| self.annotate(hook, hopeful(record))),
                ))
            } else {
                Err(outcome.errors)
            }
        });
        Ok(futures::future::try_join_all(Vec::from_iter(previews))
            .await?
            .concat())
    }

    /// Runs the hooks, and returns whether all succeeded.
    pub async fn run(&self, context: Context<'_>, tally: &mut Tally<'_>) -> bool {
        let mut finished = Vec::new();
        let mut has_succeeded = true;
        for hook in &self.hooks {
            let options = options_for(context, hook);
            let mut outcome = match plan_apply(context.with(&options), vec![hook.0.clone()]).await {
                Ok(planned) => planned.execute().await,
                Err(errors) => Outcome::failed(Mode::Write, errors),
            };
            let was_written = outcome.records.iter().any(|record| record.done);
            outcome.records = outcome
                .records
                .into_iter()
                .map(|record| self.annotate(hook, record))
                .collect();
            has_succeeded = tally.add(outcome);
            if (has_succeeded && hook.is_deleted_at("hook-succeeded"))
                || (!has_succeeded && was_written && hook.is_deleted_at("hook-failed"))
            {
                finished.push(hook.0.clone());
            }
            if !has_succeeded {
                break;
            }
        }
        // A hook's ConfigMap or account must last for the Job that follows it.
        !context.cluster.interrupt.is_cancelled()
            && tally.delete(context, finished).await
            && has_succeeded
    }
}

/// A hook is the chart's alone, so nobody else's edit of it is a conflict.
fn options_for(context: Context<'_>, hook: &Hook) -> Options {
    Options {
        runs_hook: true,
        replaces: hook.is_replaced(),
        recreate: true,
        force_conflicts: true,
        wait: hook.is_awaited(),
        ..outside_the_set(context.options)
    }
}

/// `record` without a refusal that an earlier step may lift.
pub fn hopeful(record: Record) -> Record {
    match record.refusal {
        Some(
            Refusal::MissingNamespace(_)
            | Refusal::Denied(_)
            | Refusal::BeingDeleted
            | Refusal::NoAccount,
        ) => Record {
            refusal: None,
            is_previewed: false,
            ..record
        },
        _ => record,
    }
}

/// Puts the records of hooks among `records`, before or after the others. A subject has one record,
/// even if it is a hook of two phases, or an ordinary object too.
pub fn merge(records: &mut Vec<Record>, hooks: Vec<Record>, comes_first: bool) {
    let mut position = if comes_first { 0 } else { records.len() };
    for hook in hooks {
        match records
            .iter_mut()
            .find(|record| record.subject == hook.subject)
        {
            Some(record) if record.action == Action::Keep => *record = hook,
            Some(record) => record.notes.extend(
                hook.notes
                    .last()
                    .map(|note| format!("a namesake takes its place for a time: {note}"))
                    .filter(|_| !record.is_auxiliary)
                    .or(hook.notes.last().cloned()),
            ),
            None => {
                records.insert(position, hook);
                position += 1;
            }
        }
    }
}
