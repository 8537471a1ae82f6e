//! The order of a run that writes. It stops at the first step that fails.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::object::Writer;
use super::set;
use super::stages::{Item, Stages};
use crate::apply::context::Context;
use crate::apply::deletion::{Deleter, Purpose, deleted_by};
use crate::apply::options::Options;
use crate::apply::plan::{ApplyPlan, Input, SetPlan};
use crate::apply::wait::{Target, Wanted, until_ready, until_served, until_there};
use crate::change::{Action, Approval, Error, Record, Results, Subject};
use crate::normalize::Schema;
use crate::normalize::facts::{CRD, QUOTA};

/// Carries out `plan`, and returns what became of each object that was reached.
pub async fn execute(
    context: Context<'_>,
    input: &Input,
    plan: &ApplyPlan,
    approval: &Approval,
) -> Results {
    // `--server-check` has had its say, and the answer to a real write is the server's
    // word.
    let options = Options {
        server_check: false,
        ..context.options.clone()
    };
    let context = context.with(&options);
    let deleted = deleted_by(&plan.deletions);
    let intent = input.intent(&plan.membership, &deleted);

    let mut stages = Stages {
        writer: Writer {
            context,
            approval,
            intent,
            follows_a_quota: plan
                .changes
                .iter()
                .any(|planned| is_quota_update(&planned.record)),
        },
        deleter: Deleter {
            context,
            approval,
            intent,
        },
        objects: &input.objects,
        changes: &plan.changes,
        deletions: &plan.deletions,
        results: Results::default(),
        versions: HashMap::new(),
    };
    context.progress.begin("applying", stages.pending().count());
    match &plan.set {
        Some(set) => {
            let ending = write_set(&mut stages, input, set).await;
            stages.results.errors.extend(ending.err());
        }
        None => drop(write_objects(&mut stages, input).await),
    }
    if context.is_interrupted() {
        stages.results.errors.push(Error::interrupted());
    }
    stages.results.warnings = context.cluster.warnings();
    stages.results
}

/// A failure that belongs to one object is in its record, and is no `Err` here.
async fn write_set(stages: &mut Stages<'_>, input: &Input, set: &SetPlan) -> Result<(), Error> {
    let context = stages.writer.context;
    let is_recorded = set.parent_record.is_none()
        || (stages.write(|subject| set.parent.lives_in(subject)).await
            && set::record_scope(context, set, &mut stages.results).await);
    if !is_recorded {
        return Ok(());
    }
    // What replaces an object is written, and is ready, before that object is pruned.
    let is_applied = write_objects(stages, input).await;
    let is_whole_set = context.options.prune && context.options.selector.is_empty();
    let runs = set::runs_after(
        set.runs.clone(),
        stages.items(),
        &stages.results,
        is_whole_set,
    );
    set::record_runs(context, set, &runs).await?;
    let has_succeeded = is_applied && prune(stages, set).await?;
    let token = if has_succeeded {
        context.options.token.as_deref()
    } else {
        None
    };
    let has_changed_members = stages.results.has_written();
    if !has_changed_members && token.is_none() {
        return Ok(());
    }
    let parent = set::confirm(context, set, token).await?;
    if has_succeeded && has_changed_members && context.options.prune {
        set::narrow(context, set, parent, stages.deleter.intent)
            .await
            .map_err(|error| set.parent.error(error))?;
    }
    Ok(())
}

/// Makes the declared objects true, and returns whether all are.
async fn write_objects(stages: &mut Stages<'_>, input: &Input) -> bool {
    for step in &input.steps {
        if !take_step(stages, input, &step.subjects(&input.objects)).await {
            return false;
        }
    }
    if stages
        .results
        .records()
        .any(|record| record.done && record.loses_objects())
        && !stages.put_back().await
    {
        return false;
    }
    let awaited = stages
        .items()
        .filter(|(desired, _)| desired.is_awaited)
        .collect();
    await_ready(
        stages.writer.context,
        awaited,
        &stages.versions,
        &mut stages.results,
    )
    .await
}

/// Writes the objects of one step, once what they depend on is ready.
async fn take_step(stages: &mut Stages<'_>, input: &Input, step: &HashSet<&Subject>) -> bool {
    let due: Vec<_> = stages
        .pending()
        .filter(|(desired, _)| step.contains(&desired.subject))
        .collect();
    // The other objects may need the room that a quota gains.
    let quotas: Vec<_> = due
        .iter()
        .filter(|(_, planned)| is_quota_update(&planned.record))
        .map(|(desired, _)| &desired.subject)
        .collect();
    await_dependencies(stages, input, &due).await
        && stages.write(|subject| quotas.contains(&subject)).await
        && stages.write(|subject| step.contains(subject)).await
        && await_new_kinds(stages, step).await
}

async fn await_dependencies(stages: &mut Stages<'_>, input: &Input, due: &[Item<'_>]) -> bool {
    let context = stages.writer.context;
    let needed: BTreeSet<_> = due
        .iter()
        .flat_map(|(desired, _)| &desired.depends_on)
        .collect();
    for (subject, resource) in input
        .dependencies
        .iter()
        .filter(|(subject, _)| needed.contains(subject))
    {
        if let Err(error) = until_there(
            context,
            Target { resource, subject },
            Wanted::Ready,
            Schema::ANY,
        )
        .await
        {
            stages.results.errors.push(error);
            return false;
        }
    }
    let declared = stages
        .items()
        .filter(|(desired, _)| needed.contains(&desired.subject))
        .collect();
    await_ready(context, declared, &stages.versions, &mut stages.results).await
}

fn is_quota_update(record: &Record) -> bool {
    record.action == Action::Update && record.subject.group_kind() == QUOTA
}

async fn prune(stages: &mut Stages<'_>, set: &SetPlan) -> Result<bool, Error> {
    let deleter = stages.deleter;
    // The parents that the set had before it was renamed go once their members have moved.
    let (orphans, former_parents): (Vec<_>, Vec<_>) = stages
        .deletions
        .iter()
        .partition(|deletion| deletion.purpose == Purpose::Orphan);
    if !deleter
        .delete(
            orphans.clone(),
            deleter.context.options.wait,
            &mut stages.results,
        )
        .await
    {
        return Ok(false);
    }
    let is_pruned = |record: &Record| record.done && record.action == Action::Delete;
    let has_pruned = orphans
        .iter()
        .filter_map(|orphan| stages.results.get(&orphan.record.subject))
        .any(is_pruned);
    if has_pruned && !stages.put_back().await {
        return Ok(false);
    }
    Ok(
        set::release(deleter, set, stages.deletions, &mut stages.results).await?
            && deleter
                .delete(former_parents, false, &mut stages.results)
                .await,
    )
}

/// Waits until the CRDs that were just written can be used, and returns whether all can.
async fn await_new_kinds(stages: &mut Stages<'_>, step: &HashSet<&Subject>) -> bool {
    let context = stages.writer.context;
    let is_written_crd = |(desired, _): &Item<'_>| {
        desired.subject.group_kind() == CRD
            && step.contains(&desired.subject)
            && stages.versions.contains_key(&desired.subject)
    };
    let crds: Vec<_> = stages.items().filter(is_written_crd).collect();
    if !await_ready(context, crds, &stages.versions, &mut stages.results).await {
        return false;
    }
    let unserved = stages.objects.iter().filter(|desired| {
        !desired.kind.is_served
            && desired
                .kind
                .crd
                .as_ref()
                .is_some_and(|crd| step.contains(crd))
    });
    for resource in unserved
        .map(|desired| &desired.kind.resource)
        .collect::<BTreeSet<_>>()
    {
        if let Err(error) = until_served(context, resource).await {
            for (_, planned) in stages
                .items()
                .filter(|(desired, _)| desired.kind.resource == *resource)
            {
                stages
                    .results
                    .insert(planned.record.clone().with_error(error.clone()));
            }
            return false;
        }
    }
    true
}

/// Waits for `items`, and returns whether all got ready. `versions` are those of the
/// objects that were written.
pub async fn await_ready(
    context: Context<'_>,
    mut items: Vec<Item<'_>>,
    versions: &HashMap<Subject, String>,
    results: &mut Results,
) -> bool {
    items.retain(|(_, planned)| planned.record.action != Action::Skip);
    if items.is_empty() {
        return true;
    }
    context.progress.begin("waiting", 0);
    let mut objects = Vec::new();
    for (desired, planned) in &items {
        objects.push((
            *desired,
            versions
                .get(&desired.subject)
                .unwrap_or(&planned.resource_version)
                .as_str(),
        ));
    }
    let unready = until_ready(context, &objects).await;
    let is_ready = unready.is_empty();
    for (position, error) in unready {
        if let Some((desired, planned)) = items.get(position) {
            let record: &Record = results.get(&desired.subject).unwrap_or(&planned.record);
            results.insert(record.clone().with_error(error));
        }
    }
    is_ready
}
