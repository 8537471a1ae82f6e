//! Plans a set, and tests that plan against the baseline.

use std::collections::{BTreeMap, BTreeSet};

use super::set::{
    Set, check_files, declared_id, names, parents_and_members, parse_id, write_only_objects,
};
use crate::apply::{Delete, Survey};
use crate::change::{Action, Record, Subject};
use crate::manifest::Manifest;
use crate::provider::baseline::Seen;
use crate::provider::diagnostic::Failure;
use crate::provider::resources::change::{ResourceChange, Verdict, differs, failures};
use crate::provider::resources::engine::Preview;
use crate::provider::resources::target::Target;
use crate::provider::resources::values::Reads;
use crate::provider::resources::{engine, input};
use crate::provider::state::{State, list, map};

/// Plans a create or an update.
pub async fn plan(change: ResourceChange<'_>, planned: &mut State) -> Result<Verdict, Failure> {
    let ResourceChange {
        call,
        prior,
        private,
        config,
    } = change;
    planned.set("removals", map([]));
    let files = check_files(config, &private.baseline)?;
    let reads = Reads::parse(config, true)?;
    let Some(target) = Target::connect(call, config).await? else {
        return Ok(Verdict::Write);
    };
    target.check(&private.baseline)?;
    planned.set("cluster", target.attribute(prior));
    let Some(id) = declared_id(&target, config)? else {
        return Ok(Verdict::Write);
    };
    planned.set("id", id.as_str());
    let set = Set::new(&target, &id, config, private.holder.clone())?;
    let is_same_cluster = prior.is_some_and(|prior| target.is_cluster_of(prior));
    // Terraform deletes the old set first, so that only its name can be in the way.
    let is_replacement = prior.is_none() && private.replaces.is_some();
    if is_replacement || !config.is_known() {
        if private.replaces.as_ref() != Some(&id) {
            require_free_name(change, &set, &set.survey(&private.baseline).await?)?;
        }
        if is_replacement && config.is_known() {
            refuse_kept_members(change, &set).await?;
        }
        if is_same_cluster {
            call.warn(
                format!("The input of the set {id} is not known yet"),
                "This plan names no deletion, so the apply stops if one is needed. A new plan then names it.",
            );
        }
        return Ok(Verdict::Write);
    }

    let manifests = input::set_objects(config)?;
    reads.refuse_secrets(manifests.iter().map(|manifest| &manifest.subject))?;
    let (preview, survey) = review(change, &set, &manifests).await?;
    preview.warn(call);
    let records = &preview.outcome.records;
    // What the baseline does not cover may have changed by the time of the apply.
    let has_new_path = files
        .keys()
        .any(|path| !private.baseline.files.contains_key(path));
    let has_baseline = !has_new_path && (prior.is_none() || private.baseline.cluster.is_some());
    if has_baseline {
        planned.set(
            "removals",
            map(removals(records)
                .into_iter()
                .map(|(object, fate)| (object, fate.into()))),
        );
        planned.set("values", reads.planned(change, records));
    }
    if has_baseline && preview.unserved.is_empty() {
        let stays = |record: &&Record| {
            record.action != Action::Skip && (record.location.is_some() || !differs(record))
        };
        let members = records.iter().filter(stays).map(|record| &record.subject);
        planned.set(
            "objects",
            list(names(members.filter(|subject| *subject != survey.parent()))),
        );
    }
    let has_other_secrets = private.write_only != write_only_objects(&set, &manifests);
    if !is_same_cluster || has_other_secrets || !preview.unserved.is_empty() {
        return Ok(Verdict::Write);
    }
    Ok(Verdict::of(records))
}

fn removals(records: &[Record]) -> BTreeMap<String, &'static str> {
    let fate = |record: &Record| match record.action {
        Action::Delete => Some("will be deleted"),
        Action::Recreate => Some("will be recreated"),
        _ => record.goes_with.as_ref().map(|_owner| "will be recreated"),
    };
    records
        .iter()
        .filter_map(|record| Some((record.subject.to_string(), fate(record)?)))
        .collect()
}

/// Refuses a parent that is not this resource's own.
fn require_free_name(
    change: ResourceChange<'_>,
    set: &Set<'_>,
    survey: &Survey,
) -> Result<(), Failure> {
    let imported = change
        .prior
        .filter(|prior| set.target.is_cluster_of(prior) && change.private.holder.is_none());
    if let Some(prior) = imported {
        if prior.text("id") != Some(&set.id) {
            return Err(Failure::invalid(
                "name",
                "An imported set keeps its name and namespace until it has been applied once.",
            ));
        }
    } else if survey.exists() && (set.options.holder.is_none() || set.is_held_by_another(survey)) {
        return Err(Failure::exists(format!("The set {}", set.id), &set.id));
    }
    Ok(())
}

/// A kept member outlives the old set, and the new one would take nothing over.
async fn refuse_kept_members(change: ResourceChange<'_>, set: &Set<'_>) -> Result<(), Failure> {
    let old = parse_id(change.private.replaces.as_deref().unwrap_or(&set.id))?;
    let job = Delete::Set(engine::context(set.target, &set.options), &old);
    let records = engine::dry_run(change.call, &job).await.records;
    let manifests = input::set_objects(change.config)?;
    let is_declared = |subject: &Subject| {
        manifests.iter().any(|manifest| {
            manifest.subject.group_kind() == subject.group_kind()
                && manifest.subject.name == subject.name
        })
    };
    let refuse = |record: &Record| {
        Failure::new(
            format!(
                "The set cannot be replaced, since {} is kept",
                record.subject
            ),
            "That object would outlive the old set, and a new set takes nothing over. Remove its mark, or plan without -replace.",
        )
    };
    let kept = records
        .iter()
        .filter(|record| record.action == Action::Keep && is_declared(&record.subject));
    kept.map(refuse).collect::<Failure>().into_result()
}

/// Runs the engine, and tests the result against the baseline.
pub async fn review(
    change: ResourceChange<'_>,
    set: &Set<'_>,
    manifests: &[Manifest],
) -> Result<(Preview, Survey), Failure> {
    let ResourceChange {
        call,
        prior,
        private,
        ..
    } = change;
    if manifests.is_empty() {
        return Err(Failure::invalid(
            "manifests",
            "The set has no objects. To delete them all, remove the resource.",
        ));
    }
    let preview = Preview::of(call, set.target, &set.options, manifests).await?;
    failures(&preview.outcome, |_| false)?;
    // The set is read after the engine has, so that no edit slips in between.
    let (survey, records) = (
        set.survey(&private.baseline).await?,
        &preview.outcome.records,
    );
    let (baseline, live) = (&private.baseline, parents_and_members(&survey));
    if prior.is_some_and(|prior| set.target.is_cluster_of(prior)) && baseline.cluster.is_some() {
        baseline.check(records, &live)?;
        let mut accounted_for: BTreeSet<_> = records.iter().map(|record| &record.subject).collect();
        accounted_for.insert(survey.parent());
        let has_vanished = |seen: &&Seen| {
            !accounted_for.contains(&seen.subject)
                && !seen.is_being_deleted()
                && !preview.is_unserved(&seen.subject)
        };
        if let Some(seen) = baseline.objects.iter().find(has_vanished) {
            return Err(Failure::outdated(format!(
                "{} is no longer in the set",
                seen.subject
            )));
        }
    }
    require_free_name(change, set, &survey)?;
    let strangers = records
        .iter()
        .filter(|record| record.uid.is_some() && !live.contains_key(&record.subject));
    let refuse = |record: &Record| {
        Failure::new(
            format!(
                "{} already exists, and is no member of the set",
                record.subject
            ),
            format!(
                "A set takes nothing over. Bring the object in with `tfsafe apply --applyset {}`, and import the set if it is new.",
                set.id
            ),
        )
    };
    strangers.map(refuse).collect::<Failure>().into_result()?;
    preview.refusals()?;
    Ok((preview, survey))
}
