//! Carries plans out, stage by stage and concurrently within each. A stage that fails is the last.

mod converge;
mod definitions;

use futures::StreamExt;

use super::Context;
use super::plan::{Deed, Plan};
use super::resolve::Desired;
use super::stage::{Stage, follows_its_stage};
use converge::converge;

/// Whether everything was carried out.
pub async fn execute(
    context: Context<'_>,
    objects: &[Desired],
    plans: &mut [Plan],
    may_recreate_unseen: bool,
) -> bool {
    context.progress.begin("applying", plans.iter().filter(|plan| is_pending(plan)).count());
    for stage in Stage::ALL {
        for is_second_wave in [false, true] {
            let is_due = |it: &Desired| {
                Stage::of(&it.subject) == stage && follows_its_stage(&it.subject) == is_second_wave
            };
            if !execute_wave(context, objects, plans, is_due, may_recreate_unseen).await {
                return false;
            }
        }
        if stage == Stage::Foundations && !definitions::await_served(context, objects, plans).await {
            return false;
        }
    }
    true
}

pub async fn execute_wave(
    context: Context<'_>,
    objects: &[Desired],
    plans: &mut [Plan],
    is_due: impl Fn(&Desired) -> bool,
    may_recreate_unseen: bool,
) -> bool {
    let mut due: Vec<_> = objects
        .iter()
        .zip(&mut *plans)
        .filter(|(desired, plan)| is_pending(plan) && is_due(desired))
        .collect();
    if due.is_empty() {
        return true;
    }
    // What waits for a webhook must not take the turn of the Deployment that serves it.
    due.sort_by_key(|(_, plan)| matches!(plan.deed, Deed::Later));
    context.cluster.regain_hope();
    let writes = due.into_iter().map(async |(desired, plan)| {
        if !context.cluster.interrupt.is_cancelled() {
            converge(context, desired, plan, may_recreate_unseen).await;
            context.progress.advance();
        }
    });
    context.concurrently(writes).collect::<()>().await;
    !context.cluster.interrupt.is_cancelled() && !plans.iter().any(|plan| plan.record.blocks())
}

fn is_pending(plan: &Plan) -> bool {
    !matches!(plan.deed, Deed::Nothing)
}
