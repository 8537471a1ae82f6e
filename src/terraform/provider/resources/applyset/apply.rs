//! Applies or destroys a set, and deletes only what the plan named.

use std::collections::{BTreeMap, BTreeSet};

use super::input;
use super::plan::{REMAINS, member_actions, require_objects, review};
use super::set::{Set, declared_id, names, parents_and_members};
use crate::change::{Mode, Record, Subject};
use crate::command::Options;
use crate::terraform::provider::baseline::Live;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::files::Files;
use crate::terraform::provider::kubernetes::input::is_about;
use crate::terraform::provider::kubernetes::run;
use crate::terraform::provider::kubernetes::target::Target;
use crate::terraform::provider::kubernetes::values::Reads;
use crate::terraform::provider::lifecycle::{Applied, Change, Step, TakenAlong};
use crate::terraform::provider::private::{Instance, Private};
use crate::terraform::provider::state::{State, list, text_map};

/// Takes `step`.
pub async fn apply(change: Change<'_>, step: Step, mut state: State) -> Result<Applied, Failure> {
    let Change {
        call,
        prior,
        private,
        arguments,
        ..
    } = change;
    let (files, reads) = (Files::read(arguments), Reads::parse(arguments, true)?);
    files.check(&private.baseline)?;
    files.require_readable()?;
    let target = Target::require(call, arguments).await?;
    let id = declared_id(Some(&target), arguments)?.unwrap_or_default();
    let mut set = Set::new(
        &target,
        &id,
        change,
        step == Step::Finish || prior.is_some_and(State::is_imported),
    )?;
    set.options.prune = step != Step::Finish;
    let digests = files.digests.clone();
    let input = input::read(arguments, files, &Live::new(), set.namespace())?;
    require_objects(&set, &input)?;
    let write_only =
        input::write_only_secrets(arguments, private, &input.manifests, set.namespace());

    let cautious = Options {
        prune: false,
        ..set.options.clone()
    };
    let mut planned = run::plan_apply(call, &target, &set.options, &input.manifests).await?;
    let (before, adopted) = review(change, step, &set, &planned.outcome).await?;
    // A retry was shown as the replacement of the whole set.
    let is_named = |record: &Record| {
        step == Step::Finish
            || state
                .entries("removals")
                .contains_key(record.subject.to_string().as_str())
    };
    let unnamed = Vec::from_iter(
        planned
            .outcome
            .records
            .iter()
            .filter(|record| {
                record.action.deletes()
                    && !record.is_auxiliary
                    && !record.is_blocked()
                    && !is_named(record)
            })
            .cloned(),
    );

    if !unnamed.is_empty() {
        let mut manifests = input.manifests.clone();
        for Record { subject, .. } in &unnamed {
            call.warn(subject, "It is left as it is, since the plan did not name it for removal. The next plan does.");
            manifests.retain(|manifest| !is_about(&manifest.subject, subject, set.namespace()));
        }

        planned = run::plan_apply(call, &target, &cautious, &manifests).await?;
        review(change, step, &set, &planned.outcome).await?;
    }
    let is_left_over = |member: &&Subject| {
        step == Step::Finish
            && !input
                .manifests
                .iter()
                .any(|manifest| is_about(&manifest.subject, member, set.namespace()))
    };
    for member in before.members.keys().filter(is_left_over) {
        call.warn(member, "It is left as it is, since the retry of a create prunes nothing. The next plan names it for removal.");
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
    state.resolve("id", id);
    state.resolve("cluster", target.attribute(prior, private));
    state.resolve(
        "adoptions",
        text_map(adopted.iter().map(|subject| (subject, "will be adopted"))),
    );
    state.set("values", reads.values(&after.members, Some(&state)));
    let mut private = Private {
        owner: set.options.owner.as_ref().map(|owner| owner.id.clone()),
        write_only,
        ..target.private(&parents_and_members(&after))
    };
    private.baseline.files = digests;
    state.resolve(
        "member_actions",
        member_actions(arguments, &private, |_| REMAINS.into()),
    );
    Ok(Applied {
        instance: Instance { state, private },
        outcome,
    })
}

/// Deletes the members that the plan named, and the parent.
pub async fn destroy(
    call: &Call<'_>,
    instance: &Instance,
    mode: Mode,
) -> Result<TakenAlong, Failure> {
    let Instance { state, private } = instance;
    let Some(target) = Target::for_destroy(call, instance, mode).await? else {
        return Ok(None);
    };
    let mut set = Set::stored(&target, instance)?;
    set.options.keeps_members = state.flag("keep_on_destroy");
    let mut survey = set.survey(private).await?;
    if set.has_passed_on(&survey, private) {
        call.warn(
            format!("The set {} is left alone", set.id),
            "Another resource or module holds it now.",
        );
        return Ok(None);
    }
    if mode == Mode::Write && survey.live_parent().is_none() && !survey.members.is_empty() {
        target
            .client
            .restore_parent(&set.options, &mut survey)
            .await?;
    }
    let planned = target.client.plan_delete(&set.options, Vec::new()).await?;
    let named: BTreeSet<_> = state.texts("objects").collect();
    let seen: BTreeMap<_, _> = private
        .baseline
        .objects
        .iter()
        .map(|seen| (&seen.subject, &seen.uid))
        .collect();
    for Record { subject, uid, .. } in planned
        .outcome
        .records
        .iter()
        .filter(|record| record.action.deletes() && !record.is_auxiliary)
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
    if mode == Mode::DryRun {
        super::plan::warn_of_hooks(call, &set.id, &planned.outcome.records);
    }
    run::delete(call, planned, private, mode).await
}
