//! Finds the writes and deletions that another step of the same run makes possible, and puts
//! them after it.
//!
//! The server cannot preview two requests together. So this reads the objects that stand
//! behind a refusal, and `lifting` decides from those whether the run lifts it. Any other
//! refusal stands.

mod admission;
mod lifting;
mod limit_range;
mod references;

use std::borrow::Cow;

use super::local_diff::LocalDiff;
use super::object::plan_object;
use super::planned::{Operation, PlannedChange};
use super::transition::Transition;
use super::write::Write;
use crate::apply::context::Context;
use crate::apply::deletion::Deletion;
use crate::apply::desired::Desired;
use crate::change::{Action, Declared, Record, Subject};
use crate::cluster::{Denial, Precondition};
use crate::normalize::facts::{self, SERVICE};
use admission::{Admission, Cause};

/// Defers each of `changes` and `deletions` whose refusal another of them lifts.
pub async fn defer_blocked(
    context: Context<'_>,
    objects: &[Desired],
    changes: &mut [PlannedChange],
    deletions: &mut [Deletion],
) {
    // A dry run does not notice that a cluster IP is taken.
    let is_new_service = |planned: &PlannedChange| {
        planned.operation == Operation::Create && planned.record.subject.group_kind() == SERVICE
    };
    let frees_addresses = records(changes, deletions)
        .any(|record| record.action.deletes() && record.subject.group_kind() == SERVICE);
    let is_doubtful = |planned: &PlannedChange| {
        planned.obstacle.is_some() || (frees_addresses && is_new_service(planned))
    };
    if !changes.iter().any(is_doubtful)
        && deletions.iter().all(|deletion| deletion.obstacle.is_none())
    {
        return;
    }
    let writes = objects
        .iter()
        .zip(&*changes)
        .map(|(desired, planned)| transition(context, desired, planned));
    let run: Vec<_> = writes
        .chain(
            deletions
                .iter()
                .map(|deletion| Transition::deletion(&deletion.record, &deletion.live)),
        )
        .collect();
    let mut causes = Vec::new();
    for (desired, planned) in objects.iter().zip(&*changes) {
        causes.push(if is_doubtful(planned) {
            causes_of(context, desired, planned, &run).await
        } else {
            Vec::new()
        });
    }
    causes.extend(deletions.iter().map(|deletion| {
        Vec::from_iter(
            deletion
                .obstacle
                .iter()
                .map(|error| Cause::Denied(error.denial())),
        )
    }));
    let admission = Admission::read(context, run.iter().zip(&causes)).await;

    let mut order = lifting::order(&run, &causes, &admission);
    for planned in changes {
        if let Some(after) = order.remove(&planned.record.subject) {
            defer(planned, after);
        }
    }
    for Deletion {
        record, obstacle, ..
    } in deletions
    {
        if let Some(after) = order.remove(&record.subject) {
            note_order(record, &after, obstacle.as_ref().map(ToString::to_string));
        }
    }
}

fn records<'r>(
    changes: &'r [PlannedChange],
    deletions: &'r [Deletion],
) -> impl Iterator<Item = &'r Record> {
    changes
        .iter()
        .map(|planned| &planned.record)
        .chain(deletions.iter().map(|deletion| &deletion.record))
}

fn transition<'a>(
    context: Context<'_>,
    desired: &'a Desired,
    planned: &'a PlannedChange,
) -> Transition<'a> {
    let before = planned.live();
    let after =
        match (planned.record.action, before) {
            (Action::Update, Some(live)) => Some(Cow::Owned(
                Write::default().target(&LocalDiff::new(context.options, desired, live)),
            )),
            (Action::Create | Action::Recreate, _) => Some(Cow::Borrowed(&**desired.value)),
            _ => None,
        };
    Transition {
        record: &planned.record,
        before,
        after,
    }
}

/// All that stands in the way of a write. The server gives only the first cause, and a
/// Service's ports come before all else. So that one is planned once more without the ports
/// and addresses that others of the run hold.
async fn causes_of(
    context: Context<'_>,
    desired: &Desired,
    planned: &PlannedChange,
    run: &[Transition<'_>],
) -> Vec<Cause> {
    let denial = |planned: &PlannedChange| {
        planned
            .obstacle
            .as_ref()
            .map(|obstacle| obstacle.denial.clone())
    };
    let mut rest = desired.value.unpacked().as_ref().clone();
    let mut causes = Vec::new();
    for path in facts::allocations(&desired.subject, &rest) {
        let wanted = lifting::allocated_at(&path, &rest);
        let holders = run.iter().filter(|other| {
            other.record.subject != desired.subject
                && wanted.iter().any(|value| {
                    lifting::allocated(&other.record.subject, other.before()).contains(value)
                })
        });
        let holders = Vec::from_iter(
            holders.map(|holder| Cause::HeldBy(holder.record.subject.clone(), wanted.clone())),
        );
        let also_wants_it = |other: &Transition<'_>| {
            let theirs = lifting::allocated(&other.record.subject, other.after());
            other.record.subject != desired.subject
                && wanted.iter().any(|value| theirs.contains(value))
        };
        if run.iter().any(also_wants_it) {
            return Vec::from_iter(denial(planned).map(Cause::Denied));
        }
        if !holders.is_empty() {
            path.remove(&mut rest);
            causes.extend(holders);
        }
    }
    if causes.is_empty() {
        return Vec::from_iter(denial(planned).map(Cause::Denied));
    }
    let without = Desired {
        value: Declared::new(rest),
        ..desired.clone()
    };
    let again = plan_object(
        context,
        &without,
        planned.live().cloned(),
        Precondition::Version,
    )
    .await;
    if again.record.is_blocked()
        || (again.record.action.deletes() && !planned.record.action.deletes())
    {
        causes.push(Cause::Denied(denial(&again).unwrap_or(Denial::Invalid)));
    }
    causes
}

fn defer(planned: &mut PlannedChange, after: Vec<Subject>) {
    let cause = planned.obstacle.take().map(|obstacle| obstacle.reason);
    note_order(&mut planned.record, &after, cause);
    planned.record.is_previewed = false;
    planned.record.is_validated = false;
    planned.operation = Operation::Deferred(after);
}

fn note_order(record: &mut Record, after: &[Subject], cause: Option<String>) {
    let names = Vec::from_iter(after.iter().map(Subject::to_string)).join(", ");
    let cause = cause.as_deref().unwrap_or("its cluster IP is taken");
    record.notes.push(format!(
        "it follows {names}, and is refused until then: {cause}"
    ));
    record.refusal = None;
    record.error = None;
}
