//! Writes the declared objects: stage by stage, and concurrently within each. A stage
//! that fails is the last.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use super::object::{Writer, Written};
use super::restore::{RESTORED, restore};
use crate::apply::deletion::{Deleter, Deletion};
use crate::apply::desired::Desired;
use crate::apply::options::Options;
use crate::apply::plan::{Operation, PlannedChange, find_missing};
use crate::apply::wait::{Target, until_gone};
use crate::change::{Action, Error, Results, Subject};
use crate::normalize::facts::ENDPOINTS;

/// How long the controller may take to notice that a Service has gone.
const ENDPOINTS_DELAY: Duration = Duration::from_secs(2);

/// A declared object and its plan.
pub type Item<'a> = (&'a Desired, &'a PlannedChange);

/// The state of the writes of one run.
pub struct Stages<'a> {
    pub writer: Writer<'a>,
    pub deleter: Deleter<'a>,
    pub objects: &'a [Desired],
    pub changes: &'a [PlannedChange],
    /// The members that the run prunes. One that stands in the way of a write goes
    /// before that write.
    pub deletions: &'a [Deletion],
    pub results: Results,
    /// The last `resourceVersion` of each object that was written.
    pub versions: HashMap<Subject, String>,
}

impl<'a> Stages<'a> {
    /// Every declared object with its plan.
    pub fn items(&self) -> impl Iterator<Item = Item<'a>> + use<'a> {
        self.objects.iter().zip(self.changes)
    }

    /// The objects that are still to be written.
    pub fn pending(&self) -> impl Iterator<Item = Item<'a>> {
        self.items().filter(|(desired, planned)| {
            planned.operation != Operation::None && self.results.get(&desired.subject).is_none()
        })
    }

    /// Writes the pending objects for which `is_due` holds, each after whatever it was
    /// planned to follow. Returns whether none failed.
    pub async fn write(&mut self, is_due: impl Fn(&Subject) -> bool) -> bool {
        let mut due: BTreeSet<&Subject> = self
            .pending()
            .map(|(desired, _)| &desired.subject)
            .filter(|subject| is_due(subject))
            .collect();
        loop {
            let items = self
                .pending()
                .filter(|(desired, _)| due.contains(&desired.subject));
            let (ready, waiting): (Vec<_>, Vec<_>) =
                items.partition(|(_, planned)| self.awaited(planned).is_empty());
            let awaited: BTreeSet<&Subject> = waiting
                .iter()
                .flat_map(|(_, planned)| self.awaited(planned))
                .collect();
            let has_succeeded = if !ready.is_empty() {
                self.write_batch(ready).await
            } else if awaited.is_empty() {
                return true;
            } else if !awaited.is_subset(&due) {
                due.extend(awaited);
                true
            } else {
                // All that is left to wait for is a deletion, since no write waits for
                // itself.
                let in_the_way: Vec<_> = self
                    .deletions
                    .iter()
                    .filter(|orphan| awaited.contains(&orphan.record.subject))
                    .collect();
                !in_the_way.is_empty()
                    && self
                        .deleter
                        .delete(in_the_way, true, &mut self.results)
                        .await
            };
            if !has_succeeded {
                self.restore_pruned().await;
                return false;
            }
        }
    }

    /// Puts back the members that were pruned early for writes of which none went through.
    async fn restore_pruned(&mut self) {
        for deletion in self.deletions {
            let subject = &deletion.record.subject;
            let is_done =
                |subject: &Subject| self.results.get(subject).is_some_and(|record| record.done);
            let follows_it = |planned: &&PlannedChange| match &planned.operation {
                Operation::Deferred(after) => after.contains(subject),
                _ => false,
            };
            let mut successors = self.changes.iter().filter(follows_it);
            if is_done(subject)
                && !successors.any(|planned| is_done(&planned.record.subject))
                && restore(self.writer.context, &deletion.resource, &deletion.live).await
            {
                self.results
                    .insert(deletion.record.clone().with_note(RESTORED));
            }
        }
    }

    /// What `planned` must follow and has not happened yet.
    fn awaited(&self, planned: &'a PlannedChange) -> Vec<&'a Subject> {
        let Operation::Deferred(after) = &planned.operation else {
            return Vec::new();
        };
        after
            .iter()
            .filter(|subject| self.results.get(subject).is_none())
            .collect()
    }

    async fn write_batch(&mut self, mut batch: Vec<Item<'a>>) -> bool {
        let writer = self.writer;
        writer.context.cluster.forget_failures();
        // What waits for a webhook must not take the turn of the Deployment that serves
        // it.
        batch.sort_by_key(|(_, planned)| matches!(planned.operation, Operation::Deferred(_)));
        let (recreations, others): (Vec<Item<'a>>, Vec<Item<'a>>) = batch
            .iter()
            .partition(|(_, planned)| planned.record.action == Action::Recreate);
        self.store(
            writer
                .context
                .concurrently(others, |item| write_in_turn(writer, vec![item]))
                .await,
        );

        // Each replacement was found to fit its namespace's quota alone, so no other
        // write runs beside it there.
        let mut by_namespace: BTreeMap<_, Vec<Item<'a>>> = BTreeMap::new();
        for item in recreations {
            by_namespace
                .entry(&item.0.subject.namespace)
                .or_default()
                .push(item);
        }
        self.store(
            writer
                .context
                .concurrently(by_namespace.into_values(), |items| {
                    write_in_turn(writer, items)
                })
                .await,
        );

        let has_succeeded = |(desired, _): &Item<'_>| {
            self.results
                .get(&desired.subject)
                .is_some_and(|record| !record.is_blocked())
        };
        batch.iter().all(has_succeeded) && !writer.context.is_interrupted()
    }

    fn store(&mut self, written: Vec<Vec<Written>>) {
        for Written {
            record,
            resource_version,
        } in written.into_iter().flatten()
        {
            self.versions
                .insert(record.subject.clone(), resource_version);
            self.results.insert(record);
        }
    }

    /// Reads the declared objects again after a deletion, and creates those that went
    /// with it. Returns whether all are there.
    pub async fn put_back(&mut self) -> bool {
        let context = self.writer.context;
        if let Some((_, error)) = self.await_collection().await.pop() {
            self.results.errors.push(error.context(
                "a declared object is about to be deleted along with another, and cannot be put \
                 back until it is gone; run again",
            ));
            return false;
        }
        let options = Options {
            wait: true,
            ..context.options.clone()
        };
        let writer = Writer {
            context: context.with(&options),
            ..self.writer
        };
        let mut missing = Vec::new();
        for ((desired, planned), is_missing) in
            self.items().zip(find_missing(context, self.objects).await)
        {
            match is_missing {
                _ if planned.record.action == Action::Skip => {}
                Ok(true) if !desired.removes_itself() || planned.record.goes_with.is_some() => {
                    missing.push((
                        desired,
                        PlannedChange::new(planned.record.clone(), Operation::Deferred(Vec::new())),
                    ));
                }
                Ok(_) => {}
                Err(error) => {
                    self.results.errors.push(
                        Error::from(error).context("cannot check what the deletions took along"),
                    );
                    return false;
                }
            }
        }
        let written = context
            .concurrently(&missing, |(desired, planned)| {
                write_in_turn(writer, vec![(desired, planned)])
            })
            .await;
        let has_succeeded = written
            .iter()
            .flatten()
            .all(|written| !written.record.is_blocked());
        self.store(written);
        has_succeeded && !context.is_interrupted()
    }

    /// Controllers delete an object's dependents only after the object itself.
    async fn await_collection(&self) -> Vec<(usize, Error)> {
        let done = self.results.records().filter(|record| record.done);
        let lost = done
            .flat_map(|record| &record.takes_along)
            .flat_map(|contents| contents.objects());
        let uids: HashMap<_, _> = lost
            .map(|lost| (&lost.subject, lost.uid.as_str()))
            .collect();
        let doomed = self.objects.iter().filter_map(|desired| {
            let target = Target {
                resource: &desired.kind.resource,
                subject: &desired.subject,
            };
            Some((target, *uids.get(&desired.subject)?))
        });
        let (endpoints, dependents): (Vec<_>, Vec<_>) =
            doomed.partition(|(target, _)| target.subject.group_kind() == ENDPOINTS);
        // Newer servers leave a Service's Endpoints to a controller, which keeps them if the Service
        // is back in time.
        let context = self.writer.context;
        let _ = tokio::time::timeout(ENDPOINTS_DELAY, until_gone(context, &endpoints)).await;
        until_gone(context, &dependents).await
    }
}

/// Writes `items` one after the other, until the user interrupts.
async fn write_in_turn(writer: Writer<'_>, items: Vec<Item<'_>>) -> Vec<Written> {
    let mut written = Vec::with_capacity(items.len());
    for (desired, planned) in items {
        if writer.context.is_interrupted() {
            break;
        }
        written.push(writer.write(desired, planned).await);
        writer.context.progress.advance();
    }
    written
}
