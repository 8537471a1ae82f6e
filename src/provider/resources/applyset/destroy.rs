//! Destroys a set.

use std::collections::{BTreeMap, BTreeSet};

use super::set::{Set, check_files, parents_and_members};
use crate::apply::Delete;
use crate::change::{Action, Mode, Record};
use crate::provider::call::Call;
use crate::provider::diagnostic::Failure;
use crate::provider::private::Instance;
use crate::provider::resources::change::{ending, failures};
use crate::provider::resources::engine;
use crate::provider::resources::target::Target;

/// Deletes the members that the plan named, and the parent.
pub async fn destroy(call: &Call<'_>, instance: &Instance, mode: Mode) -> Result<(), Failure> {
    let Instance { state, private } = instance;
    let Some(target) = Target::for_destroy(call, instance, mode).await? else {
        return Ok(());
    };
    let set = Set::stored(&target, instance)?;
    let mut survey = set.survey(&private.baseline).await?;
    if set.is_held_by_another(&survey) {
        return Err(Failure::outdated(format!(
            "Another resource or module holds the set {}",
            set.id
        )));
    }
    // A replacement applies the files and undoes hand edits, so it is held to the plan.
    if private.replaces.is_some() && private.baseline.cluster.is_some() {
        check_files(state, &private.baseline)?;
        let records = set
            .plan_last_applied(call, instance)
            .await
            .unwrap_or_default();
        private
            .baseline
            .check(&records, &parents_and_members(&survey))?;
    }
    let context = engine::context(&target, &set.options);
    if mode == Mode::Write && !survey.exists() && !survey.members.is_empty() {
        survey.restore_parent(context).await?;
    }
    let job = Delete::Set(context, &set.name);
    let preview = engine::dry_run(call, &job).await;

    let named: BTreeSet<_> = state.texts("objects").collect();
    let seen: BTreeMap<_, _> = private
        .baseline
        .objects
        .iter()
        .map(|seen| (&seen.subject, &seen.uid))
        .collect();
    for Record { subject, uid, .. } in preview
        .records
        .iter()
        .filter(|record| record.action.deletes())
    {
        let was_named = match seen.get(subject) {
            _ if subject == survey.parent() || survey.parents.contains_key(subject) => true,
            Some(seen) => uid.as_ref() == Some(seen),
            None => named.contains(subject.to_string().as_str()),
        };
        if !was_named {
            return Err(Failure::outdated(format!(
                "{subject} has joined the set, or was replaced"
            )));
        }
    }
    failures(&preview, Record::stops_the_run)?;
    for record in preview
        .records
        .iter()
        .filter(|record| record.action == Action::Keep)
    {
        call.warn(
            &record.subject,
            format!("It is not deleted: {}.", record.notes.join("; ")),
        );
    }
    if mode == Mode::Write {
        ending(call, &engine::write(call, &job, preview.records).await)??;
    }
    Ok(())
}
