//! Refreshes a resource.

use super::resource::Resource;
use crate::command::unless_interrupted;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::private::Instance;

/// Reads a resource, and gives `None` if it is to leave the state.
pub async fn refresh(
    call: &Call<'_>,
    resource: &dyn Resource,
    instance: Instance,
) -> Result<Option<Instance>, Failure> {
    call.provider.note_refresh();
    let (mut state, mut private) = (instance.state, instance.private.without_plan());
    let failed_step = private.unfinished.take();
    if failed_step.as_deref() == Some("create") {
        state.set("revision", 0);
    }
    let is_unfinished = failed_step.is_some() || state.is_unfinished();
    let refreshed = resource.refresh(call, Instance { state, private });
    let Some(mut instance) = unless_interrupted(&call.provider.interrupt, refreshed).await?? else {
        return Ok(None);
    };
    if is_unfinished {
        instance.state.set_unfinished();
    }
    call.ledger()
        .instances
        .insert(resource.name(&instance.state)?, instance.clone());
    Ok(Some(instance))
}
