//! Applies a set, and deletes only what `removals` named.

use super::plan::review;
use super::set::{Set, check_files, declared_id, names, parents_and_members, write_only_objects};
use crate::manifest::Manifest;
use crate::provider::baseline::{Baseline, Seen};
use crate::provider::diagnostic::Failure;
use crate::provider::private::{Instance, Private};
use crate::provider::resources::change::{Applied, ResourceChange, ending};
use crate::provider::resources::target::Target;
use crate::provider::resources::values::Reads;
use crate::provider::resources::{engine, input};
use crate::provider::state::{State, list};
use crate::terraform::random_id;

/// Creates or updates the set.
pub async fn apply(change: ResourceChange<'_>, mut state: State) -> Result<Applied, Failure> {
    let ResourceChange {
        call,
        prior,
        private,
        config,
    } = change;
    let files = check_files(config, &private.baseline)?;
    let target = Target::require(call, config).await?;
    target.check(&private.baseline)?;
    let id = declared_id(&target, config)?.unwrap_or_default();
    let holder = private.holder.clone().unwrap_or_else(random_id);
    let mut set = Set::new(&target, &id, config, Some(holder))?;
    set.options.takes_over = prior.is_some_and(State::is_imported);
    let (mut manifests, reads) = (input::set_objects(config)?, Reads::parse(config, true)?);
    let write_only = write_only_objects(&set, &manifests);
    engine::await_kinds(&target, &manifests).await?;
    let (preview, before) = review(change, &set, &manifests).await?;

    let records = preview.outcome.records;
    let shown = state.text_entries("removals");
    for record in records.iter().filter(|record| record.action.deletes()) {
        if !shown.contains_key(record.subject.to_string().as_str()) {
            call.warn(&record.subject, "It is left as it is, since the plan did not name it for removal. The next plan does.");
            set.options.prune = false;
            let is_its_manifest = |manifest: &Manifest| {
                Some(&manifest.location) == record.location.as_ref()
                    && manifest.subject.name == record.subject.name
            };
            manifests.retain(|manifest| !is_its_manifest(manifest));
        }
    }
    let job = engine::apply_job(engine::context(&target, &set.options), manifests).await?;
    let outcome = ending(call, &engine::write(call, &job, records).await)?;

    let (after, outcome) = match set.survey(&private.baseline).await {
        Ok(after) => (after, outcome),
        Err(failure) => (before, outcome.and(Err(failure))),
    };
    if outcome.is_err() || state.is_unknown("objects") {
        state.set("objects", list(names(after.members.keys())));
    }
    state.resolve("id", id);
    state.resolve("cluster", target.attribute(prior));
    state.set("values", reads.values(&after.members, Some(&state)));
    let baseline = Baseline {
        cluster: Some(target.id.to_string()),
        files,
        objects: Seen::all(&parents_and_members(&after)),
    };
    let private = Private {
        baseline,
        holder: set.options.holder.clone(),
        write_only,
        ..Private::default()
    };
    Ok(Applied {
        instance: Instance { state, private },
        outcome,
    })
}
