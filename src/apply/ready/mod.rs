//! Waiting, by watches: for objects to be ready, and for them to be gone.

mod rules;

use std::cell::RefCell;
use std::collections::BTreeMap;

use futures::future::try_join_all;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::Context;
use super::plan::Plan;
use super::resolve::Desired;
use crate::change::Subject;
use crate::cluster::{Resource, Selector};
pub use rules::Readiness;

/// Waits for the objects whose plans pass `is_awaited`, and marks those that do not get ready.
pub async fn await_ready(
    context: Context<'_>,
    objects: &[Desired],
    plans: &mut [Plan],
    is_awaited: impl Fn(&Plan) -> bool,
) -> bool {
    let awaited: Vec<(&Desired, &mut Plan)> =
        objects.iter().zip(plans).filter(|(_, plan)| is_awaited(plan)).collect();
    let subjects: Vec<_> =
        awaited.iter().map(|(desired, _)| (&desired.kind.resource, &desired.subject)).collect();
    let mut classes = Vec::new();
    if subjects.iter().any(|(_, subject)| subject.group_kind() == rules::CLAIM) {
        // Whoever may not read these waits for a claim as for any other.
        classes = context
            .cluster
            .collection(&Resource::storage_classes(), None)
            .list(Selector::All, |_| true)
            .await
            .unwrap_or_default();
    }
    let judge = |_, subject: &Subject, live: Option<&Value>| match live {
        Some(live) => rules::readiness(subject, live, &classes),
        None => Readiness::Pending("it does not exist".into()),
    };
    let mut unready: BTreeMap<usize, String> =
        wait(context, "ready", &subjects, judge).await.into_iter().collect();
    let is_ready = unready.is_empty();
    for (position, (_, plan)) in awaited.into_iter().enumerate() {
        plan.record.error = unready.remove(&position).or(plan.record.error.take());
    }
    is_ready
}

/// Follows `subjects` until `judge` finds all ready or one failed, or time is up. Returns the position of each
/// that is not yet `goal`, and why.
pub async fn wait(
    context: Context<'_>,
    goal: &str,
    subjects: &[(&Resource, &Subject)],
    judge: impl Fn(usize, &Subject, Option<&Value>) -> Readiness,
) -> Vec<(usize, String)> {
    let states = RefCell::new(
        (0..subjects.len())
            .map(|at| (at, Readiness::Pending("not read yet".into())))
            .collect::<BTreeMap<_, _>>(),
    );
    let mut groups: BTreeMap<_, BTreeMap<&str, (usize, &Subject)>> = BTreeMap::new();
    for (position, (resource, subject)) in subjects.iter().enumerate() {
        groups
            .entry((*resource, subject.namespace.as_deref()))
            .or_default()
            .insert(&subject.name, (position, subject));
    }
    let failure = CancellationToken::new();
    let follows = groups.iter().map(async |((resource, namespace), members)| {
        let is_settled = |name: &str, live: Option<&Value>| {
            let Some(&(position, subject)) = members.get(name) else { return true };
            let state = judge(position, subject, live);
            match &state {
                Readiness::Ready => {}
                Readiness::Pending(why) => context.progress.waiting(&format!("{subject}: {why}")),
                Readiness::Failed(_) => failure.cancel(),
            }
            let is_ready = state == Readiness::Ready;
            states.borrow_mut().insert(position, state);
            is_ready
        };
        context
            .cluster
            .collection(resource, *namespace)
            .follow(members.keys().copied().collect(), is_settled)
            .await
    });
    let end = context.patiently(failure.run_until_cancelled(try_join_all(follows))).await;
    let has_failure = states.borrow().values().any(|state| matches!(state, Readiness::Failed(_)));
    let explain = |(position, state)| match (state, &end) {
        (Readiness::Failed(why), _) => Some((position, format!("failed: {why}"))),
        (Readiness::Pending(_), Some(Some(Err(error)))) => {
            Some((position, format!("cannot tell whether it is {goal}: {error}")))
        }
        (Readiness::Pending(why), _) if !has_failure => {
            Some((position, format!("not {goal} {}: {why}", context.impatience())))
        }
        _ => None,
    };
    states.take().into_iter().filter_map(explain).collect()
}
