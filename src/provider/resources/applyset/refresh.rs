//! Refreshes a set.

use super::set::{Set, names, parents_and_members};
use crate::provider::baseline::Seen;
use crate::provider::call::Call;
use crate::provider::diagnostic::Failure;
use crate::provider::private::Instance;
use crate::provider::resources::change::drift;
use crate::provider::resources::input;
use crate::provider::resources::target::Target;
use crate::provider::resources::values::Reads;
use crate::provider::state::{list, map};

/// Reads the set. A missing parent or member is drift.
pub async fn refresh(call: &Call<'_>, mut instance: Instance) -> Result<Option<Instance>, Failure> {
    instance.private.baseline.files = input::file_digests(&instance.state);
    instance.state.set("removals", map([]));
    let Some(target) = Target::for_refresh(call, &mut instance).await? else {
        return Ok(Some(instance));
    };
    let set = Set::stored(&target, &instance)?;
    let survey = set.survey(&instance.private.baseline).await?;
    if set.is_held_by_another(&survey) {
        call.warn(
            format!("The set {} leaves the state", set.id),
            "Another resource or module holds it now.",
        );
        return Ok(None);
    }
    if instance.state.is_imported() && !survey.exists() {
        return Ok(None);
    }
    let records = set
        .plan_last_applied(call, &instance)
        .await
        .unwrap_or_default();
    let Instance { state, private } = &mut instance;
    state.set("name", set.name.name.as_str());
    state.set("objects", list(names(survey.members.keys())));
    state.set("drift", list(drift(&records)));
    state.set(
        "values",
        Reads::parse(state, true)?.values(&survey.members, None),
    );
    private.baseline.objects = Seen::all(&parents_and_members(&survey));
    Ok(Some(instance))
}
