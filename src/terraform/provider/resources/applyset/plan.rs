//! Plans a set. Every attribute that is planned as known must come out the same in the second plan
//! call, which may know more than the first.

use std::collections::{BTreeMap, BTreeSet};

use rmpv::Value as Packed;

use super::input;
use super::set::{Set, declared_id, names, parents_and_members, parse_id};
use crate::change::{Action, Outcome, Record, Refusal, Subject};
use crate::command::{Options, SetName, Survey};
use crate::normalize::metadata;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::arguments::are_usable;
use crate::terraform::provider::kubernetes::files::Files;
use crate::terraform::provider::kubernetes::input::{Input, is_about};
use crate::terraform::provider::kubernetes::preview::Preview;
use crate::terraform::provider::kubernetes::run::warn_of_losses;
use crate::terraform::provider::kubernetes::target::Target;
use crate::terraform::provider::kubernetes::values::Reads;
use crate::terraform::provider::ledger::Claim;
use crate::terraform::provider::lifecycle::{Change, Step, Verdict};
use crate::terraform::provider::outcome::{Occasion, differs, failures, judge_plan};
use crate::terraform::provider::private::Private;
use crate::terraform::provider::state::{State, list, map, text_map, unknown};

/// What `member_actions` says of a member that is neither deleted nor recreated.
pub const REMAINS: &str = "remains";
const DELETED: &str = "will be deleted";

/// Plans `step`.
pub async fn plan(change: Change<'_>, step: Step, planned: &mut State) -> Result<Verdict, Failure> {
    let Change {
        call,
        prior,
        private,
        arguments,
        ..
    } = change;
    let (files, reads) = (Files::read(arguments), Reads::parse(arguments, true)?);
    files.check(&private.baseline)?;
    // Another resource may write the files of a new entry.
    if files.missing.is_empty()
        || files
            .missing
            .iter()
            .any(|entry| private.baseline.files.contains_key(entry))
    {
        files.require_readable()?;
    }
    files.missing.iter().for_each(|entry| {
        call.warn(
            format!("{entry} does not exist"),
            "Unless another resource of this run makes it, the apply fails.",
        )
    });
    let Some(target) = Target::connect(call, arguments).await? else {
        return Ok(Verdict::Write);
    };
    planned.set("cluster", target.attribute(prior, private));
    let Some(id) = declared_id(Some(&target), arguments)? else {
        return Ok(Verdict::Write);
    };
    planned.set("id", id.as_str());
    let mut set = Set::new(
        &target,
        &id,
        change,
        step == Step::Finish || prior.is_some_and(State::is_imported),
    )?;
    set.options.prune = step != Step::Finish;

    // What the baseline does not cover may have changed by the time of the apply.
    let is_bound = step == Step::Update
        && private.baseline.cluster.is_some()
        && !files.has_new_entry(&private.baseline);
    let before = set.survey(private).await?;
    let mut input = input::read(arguments, files, &before.members, set.namespace())?;
    if !are_usable(arguments) {
        input = Input {
            has_unnamed: true,
            ..Input::default()
        };
    }
    require_objects(&set, &input)?;
    reads.refuse_secrets(input.manifests.iter().map(|manifest| &manifest.subject))?;
    if step == Step::Replace {
        prepare_replacement(change, &mut set, &mut input).await?;
    }
    let preview = Preview::of(call, &target, &set.options, &input).await?;
    let (survey, adopted) = review(change, step, &set, &preview.outcome).await?;
    preview.judge(change)?;
    let records = &preview.outcome.records;
    records
        .iter()
        .for_each(|record| warn_of_losses(call, record));
    warn_of_hooks(call, &id, records);
    if input.has_unnamed && step == Step::Update {
        call.warn(
            format!("Part of the input of the set {id} is not known yet"),
            "This plan cannot name every deletion, so the apply stops if one is needed, and a new plan then names it. If the value is new in every run, use plantimestamp() for timestamp(), or pass objects in place of text.",
        );
    }

    let is_open = |subject: &Subject| {
        input.is_uncertain(subject, set.namespace())
            || preview.has_postponed(subject, set.namespace())
    };
    let is_complete =
        !input.has_unnamed && input.uncertain.is_empty() && preview.postponed.is_empty();
    if is_complete && step != Step::Replace {
        planned.set(
            "adoptions",
            text_map(adopted.iter().map(|subject| (subject, "will be adopted"))),
        );
    }
    if is_bound {
        let mut removals = removals(records);
        // A member that is gone already was named for deletion, if it is no longer declared.
        let planned_for: BTreeSet<_> = records
            .iter()
            .map(|record| &record.subject)
            .chain(&set.options.spared)
            .collect();
        let vanished = private
            .baseline
            .objects
            .iter()
            .filter(|seen| !seen.is_being_deleted())
            .map(|seen| &seen.subject);
        let vanished = vanished.filter(|subject| {
            !planned_for.contains(subject)
                && *subject != survey.parent()
                && !is_open(subject)
                && !input.has_unnamed
        });
        removals.extend(vanished.map(|subject| (subject.to_string(), DELETED)));
        let may_be_recreated = |subject: &Subject| {
            arguments.flag("recreate")
                && is_open(subject)
                && !removals.contains_key(&subject.to_string())
        };
        let undecided = names(
            survey
                .members
                .keys()
                .filter(|subject| may_be_recreated(subject)),
        );
        undecided.iter().for_each(|name| {
            call.warn(
                name,
                "It may be deleted and created again, if an immutable field turns out to differ.",
            )
        });
        planned.set(
            "removals",
            if undecided.is_empty() {
                text_map(&removals)
            } else {
                unknown()
            },
        );
        let action = |name: &str| {
            if undecided.contains(name) {
                unknown()
            } else {
                removals.get(name).copied().unwrap_or(REMAINS).into()
            }
        };
        planned.set("member_actions", member_actions(arguments, private, action));
        planned.set("values", reads.planned(change, records, is_open));
    }
    if is_complete
        && (is_bound
            || (step == Step::Create
                && private.plan.replaces.is_none()
                && arguments
                    .texts("paths")
                    .chain(arguments.texts("kustomizations"))
                    .next()
                    .is_none()))
    {
        let stays = |record: &&Record| {
            !record.is_auxiliary
                && record.action != Action::Skip
                && (record.location.is_some() || !differs(record))
        };
        let spared = set
            .options
            .spared
            .iter()
            .filter(|subject| survey.members.contains_key(subject));
        let members = records
            .iter()
            .filter(stays)
            .map(|record| &record.subject)
            .chain(spared);
        planned.set(
            "objects",
            list(names(members.filter(|subject| *subject != survey.parent()))),
        );
    }
    let has_same_secrets = private.write_only
        == input::write_only_secrets(arguments, private, &input.manifests, set.namespace());
    Ok(if step == Step::Update && is_complete && has_same_secrets {
        preview.verdict()
    } else {
        Verdict::Write
    })
}

/// Names the hooks among `records`, which no attribute shows.
pub fn warn_of_hooks(call: &Call<'_>, id: &str, records: &[Record]) {
    let hooks = records
        .iter()
        .filter(|record| record.is_auxiliary && record.location.is_some());
    let hooks = Vec::from_iter(hooks.map(|record| record.subject.to_string()));
    if !hooks.is_empty() {
        call.warn(format!("Hooks run in the set {id}"), hooks.join(", "));
    }
}

/// The attribute `member_actions`. Its keys come from the baseline, so both plan calls have the same.
pub fn member_actions(
    arguments: &State,
    private: &Private,
    action: impl Fn(&str) -> Packed,
) -> Packed {
    if !arguments.flag("recreate") {
        return Packed::Nil;
    }
    let names = names(private.baseline.objects.iter().map(|seen| &seen.subject));
    map(names.into_iter().map(|name| (name.clone(), action(&name))))
}

/// What the attribute `removals` says of `records`.
pub fn removals(records: &[Record]) -> BTreeMap<String, &'static str> {
    let fate = |record: &Record| match record.action {
        _ if record.is_auxiliary => None,
        Action::Delete => Some(DELETED),
        _ => record.is_removal().then_some("will be recreated"),
    };
    records
        .iter()
        .filter_map(|record| Some((record.subject.to_string(), fate(record)?)))
        .collect()
}

/// A broken generator must not prune everything.
pub fn require_objects(set: &Set<'_>, input: &Input) -> Result<(), Failure> {
    if input.manifests.is_empty()
        && input.uncertain.is_empty()
        && !input.has_unnamed
        && set.options.spared.is_empty()
    {
        return Err(Failure::invalid(
            "manifests",
            "The set has no objects. To delete them all, remove the resource.",
        ));
    }
    Ok(())
}

/// Judges the deletion of the old set, and has the rest of the plan judge each member as a
/// recreation. A kept member outlives the old set, and so must be adopted by the new one.
async fn prepare_replacement(
    change: Change<'_>,
    set: &mut Set<'_>,
    input: &mut Input,
) -> Result<(), Failure> {
    let Change {
        private, arguments, ..
    } = change;
    let former = private
        .plan
        .replaces
        .as_ref()
        .map(|name| {
            parse_id(&format!(
                "{}/{}",
                name.namespace.as_deref().unwrap_or_default(),
                name.name
            ))
        })
        .transpose()?;
    let deletion = judge_deletion(change, set, former.clone()).await?;
    let namespace = set.namespace().to_owned();
    for Record { subject, .. } in deletion
        .records
        .iter()
        .filter(|record| record.action == Action::Keep)
    {
        let is_declared = input
            .manifests
            .extract_if(.., |manifest| {
                is_about(&manifest.subject, subject, &namespace)
            })
            .count()
            > 0;
        if is_declared && !arguments.flag("adopt") {
            return Err(Failure::new(
                format!("The set cannot be replaced, since {subject} is kept"),
                "That object would outlive the old set. Set `adopt`, so that the new one takes it in.",
            ));
        }
        set.options.spared.push(subject.clone());
    }
    set.options.replaces = true;
    set.options.wait_for.clear();
    if let (Some(owner), None) = (&mut set.options.owner, &private.owner) {
        owner.imported = former;
    }
    Ok(())
}

/// Plans the deletion of the set `former`, which `set` is to replace, and fails if that is refused.
pub async fn judge_deletion(
    change: Change<'_>,
    set: &Set<'_>,
    former: Option<SetName>,
) -> Result<Outcome, Failure> {
    let Change {
        call,
        private,
        arguments,
        ..
    } = change;
    let owner = set
        .options
        .owner
        .clone()
        .filter(|_| private.owner.is_some());
    let options = Options {
        applyset: former,
        owner,
        keeps_members: arguments.flag("keep_on_destroy"),
        ..set.options.clone()
    };
    let deletion = set
        .target
        .client
        .plan_delete(&options, Vec::new())
        .await?
        .outcome;
    judge_plan(call, &deletion, Occasion::Replacement)?;
    warn_of_hooks(call, &set.id, &deletion.records);
    Ok(deletion)
}

/// Tests what the engine found against the baseline, and gives the objects that it adopts. The set
/// is read after the engine has, so that no edit slips in between.
pub async fn review(
    change: Change<'_>,
    step: Step,
    set: &Set<'_>,
    outcome: &Outcome,
) -> Result<(Survey, Vec<Subject>), Failure> {
    failures(outcome, |_| false)?;
    let survey = set.survey(change.private).await?;
    let (baseline, live) = (&change.private.baseline, parents_and_members(&survey));
    if matches!(step, Step::Update | Step::Replace) && baseline.cluster.is_some() {
        baseline.check(
            &Vec::from_iter(
                outcome
                    .records
                    .iter()
                    .filter(|record| !record.is_auxiliary)
                    .cloned(),
            ),
            &live,
        )?;
    }
    let is_stranger = |record: &&Record| {
        !record.is_auxiliary
            && record.uid.is_some()
            && record.location.is_some()
            && !live.contains_key(&record.subject)
            && !matches!(record.refusal, Some(Refusal::OtherSet(_)))
    };
    let mut adopted = Vec::new();
    for Record { subject, .. } in Vec::from_iter(outcome.records.iter().filter(is_stranger)) {
        if !was_left_by_release(change, set, subject).await? {
            adopted.push(subject.clone());
        }
    }
    let refuse = |subject: &Subject| {
        let advice = match change.arguments.flag("adopt") {
            false if !change.arguments.get("chart").is_nil() => {
                "A release takes in only what is marked as its own. Give the object the annotations meta.helm.sh/release-name and meta.helm.sh/release-namespace, or keep the chart from making it."
            }
            false => "Set `adopt` to take it in.",
            true if change.call.ledger().claim(subject, Claim::Taken) => return None,
            true => {
                "Another resource holds it. Let that one forget it, with a `removed` block that has `destroy = false`."
            }
        };
        Some(Failure::new(
            format!("{subject} already exists, and is no member of the set"),
            advice,
        ))
    };
    adopted
        .iter()
        .filter_map(refuse)
        .collect::<Failure>()
        .into_result()?;
    Ok((survey, adopted))
}

/// Whether a release of this name made the object and kept it. Helm goes by the same annotations.
async fn was_left_by_release(
    change: Change<'_>,
    set: &Set<'_>,
    subject: &Subject,
) -> Result<bool, Failure> {
    let client = &set.target.client;
    if change.arguments.get("chart").is_nil() {
        return Ok(false);
    }
    let Some(kind) = client.kind(subject, "v1").await? else {
        return Ok(false);
    };
    let live = client.get(&kind, subject).await?.unwrap_or_default();
    let name = change.arguments.text("name").unwrap_or_default();
    Ok(metadata::helm_release(&live) == Some((set.namespace(), name)))
}
