//! Waits until the CRDs that were just written can be used.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::apply::Context;
use crate::apply::plan::Plan;
use crate::apply::ready::await_ready;
use crate::apply::resolve::Desired;
use crate::cluster::{self, Resource};
use crate::normalize::facts::CRD;

/// Discovery cannot be watched.
const POLL: Duration = Duration::from_millis(50);

/// Whether every new kind is now established and discoverable.
pub async fn await_served(context: Context<'_>, objects: &[Desired], plans: &mut [Plan]) -> bool {
    let is_written_crd = |plan: &Plan| plan.record.done && plan.record.subject.group_kind() == CRD;
    if !await_ready(context, objects, plans, is_written_crd).await {
        return false;
    }
    let new: BTreeSet<&Resource> =
        objects.iter().filter(|it| !it.kind.is_served).map(|it| &it.kind.resource).collect();
    for resource in new {
        let cause = match context.patiently(await_discovery(context, resource)).await {
            Some(Ok(())) => continue,
            Some(Err(error)) => error.to_string(),
            None => format!("its kind is still not served {}", context.impatience()),
        };
        for (_, plan) in objects.iter().zip(plans).filter(|(desired, _)| desired.kind.resource == *resource) {
            plan.record.error = Some(cause.clone());
        }
        return false;
    }
    true
}

async fn await_discovery(context: Context<'_>, resource: &Resource) -> Result<(), cluster::Error> {
    while !context
        .cluster
        .resources(&resource.group, &resource.version)
        .await?
        .iter()
        .any(|it| it.kind == resource.kind)
    {
        tokio::time::sleep(POLL).await;
    }
    Ok(())
}
