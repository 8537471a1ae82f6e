//! Applies a set, and deletes only what the plan named.

use super::input;
use super::plan::{REMAINS, adoptions, member_actions};
use crate::change::{Record, Subject};
use crate::command::Options;
use crate::manifest::Manifest;
use crate::terraform::provider::baseline::Live;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::files::Files;
use crate::terraform::provider::kubernetes::input::is_about;
use crate::terraform::provider::kubernetes::run;
use crate::terraform::provider::kubernetes::set::{Origin, Set, names, parents_and_members};
use crate::terraform::provider::kubernetes::target::Target;
use crate::terraform::provider::kubernetes::values::Reads;
use crate::terraform::provider::lifecycle::{Applied, Change, Step};
use crate::terraform::provider::state::{State, list};

/// Takes `step`.
pub async fn apply(change: Change<'_>, step: Step, mut state: State) -> Result<Applied, Failure> {
    let (call, private, arguments) = (change.call, change.private, change.arguments);
    let (files, reads) = (Files::read(arguments), Reads::parse(arguments, true)?);
    private.baseline.check_files(&files.digests)?;
    files.require_readable()?;
    let digests = files.digests.clone();
    let target = Target::require(call, arguments).await?;
    let id = Origin::Manifests.declared_id(Some(&target), arguments)?;
    let set = Set::declared(
        Origin::Manifests,
        &target,
        &id.unwrap_or_default(),
        change,
        step,
    )?;
    let input = input::read(arguments, files, &Live::new(), set.namespace())?;
    input::require_objects(&set, &input)?;
    let declares = |manifest: &Manifest, subject: &Subject| {
        is_about(&manifest.subject, subject, set.namespace())
    };

    let without_pruning = Options {
        prune: false,
        ..set.options.clone()
    };
    let mut planned = run::plan_apply(call, &target, &set.options, &input.manifests).await?;
    let (before, adopted) = set.review(change, step, &planned.outcome).await?;
    let unnamed = unnamed_removals(&state, &planned.outcome.records);
    // A retry was shown as the replacement of the whole set.
    if step == Step::Finish {
        let is_declared = |member| input.manifests.iter().any(|one| declares(one, member));
        for member in before.members.keys().filter(|member| !is_declared(member)) {
            call.warn(
                member,
                "It is left as it is, since the retry of a create prunes nothing. The next plan \
                 names it for removal.",
            );
        }
    } else if !unnamed.is_empty() {
        let mut manifests = input.manifests.clone();
        for subject in &unnamed {
            call.warn(
                subject,
                "It is left as it is, since the plan did not name it for removal. The next plan \
                 does.",
            );
            manifests.retain(|manifest| !declares(manifest, subject));
        }
        planned = run::plan_apply(call, &target, &without_pruning, &manifests).await?;
        set.review(change, step, &planned.outcome).await?;
    }
    let outcome = run::ending_of(call, step, &planned.execute().await)?;

    let (mut after, outcome) = match set.survey(private).await {
        Ok(after) => (after, outcome),
        Err(failure) => (before, outcome.and(Err(failure))),
    };
    if outcome.is_ok() {
        reads
            .await_status(change, &target, &mut after.members)
            .await;
    }
    if outcome.is_err() || state.is_unknown("objects") {
        state.set("objects", list(names(after.members.keys())));
    }
    state.resolve("adoptions", adoptions(&adopted));
    state.set("values", reads.values(&after.members, Some(&state)));
    let mut instance = set.applied(change, state, &parents_and_members(&after), digests);
    instance.private.write_only =
        input::write_only_secrets(arguments, private, &input.manifests, set.namespace());
    let actions = member_actions(arguments, &instance.private, |_| REMAINS.into());
    instance.state.resolve("member_actions", actions);
    Ok(Applied { instance, outcome })
}

/// The members that `records` would delete, although `removals` in the plan lacks them.
fn unnamed_removals(planned: &State, records: &[Record]) -> Vec<Subject> {
    let named = planned.entries("removals");
    records
        .iter()
        .filter(|record| record.action.deletes() && !record.is_auxiliary && !record.is_blocked())
        .map(|record| record.subject.clone())
        .filter(|subject| !named.contains_key(subject.to_string().as_str()))
        .collect()
}
