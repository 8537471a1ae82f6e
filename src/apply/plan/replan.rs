//! Plans one object again, during a run.

use std::slice;

use serde_json::Value;

use super::losses::guard;
use super::object::{conceal, failed, plan_object};
use super::planned::PlannedChange;
use crate::apply::context::Context;
use crate::apply::deletion::Intent;
use crate::apply::desired::Desired;
use crate::cluster::Precondition;

/// Plans `desired` against `live`, with the same guard as the first time.
pub async fn replan(
    context: Context<'_>,
    intent: Intent<'_>,
    desired: &Desired,
    live: Option<Value>,
    precondition: Precondition,
) -> PlannedChange {
    let mut planned = plan_object(context, desired, live, precondition).await;
    if let Err(error) = guard(
        context,
        intent,
        slice::from_ref(desired),
        slice::from_mut(&mut planned),
        Vec::new(),
    )
    .await
    {
        planned = failed(desired, error);
    }
    conceal(
        &mut planned.record,
        desired,
        &context.cluster.secrets.read(),
    );
    planned
}
