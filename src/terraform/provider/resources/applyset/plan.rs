//! Plans a set. Every attribute that is planned as known must come out the same in the second plan
//! call, which may know more than the first.

use std::collections::BTreeSet;

use rmpv::Value as Packed;

use super::input;
use crate::change::{Action, Record, Subject};
use crate::command::Survey;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::arguments::are_usable;
use crate::terraform::provider::kubernetes::files::Files;
use crate::terraform::provider::kubernetes::input::{Input, is_about};
use crate::terraform::provider::kubernetes::preview::Preview;
use crate::terraform::provider::kubernetes::run::{warn_of_losses, warn_of_recreation};
use crate::terraform::provider::kubernetes::set::{DELETED, Origin, Set, names, removals};
use crate::terraform::provider::kubernetes::target::Target;
use crate::terraform::provider::kubernetes::values::Reads;
use crate::terraform::provider::lifecycle::{Change, Step, Verdict};
use crate::terraform::provider::outcome::differs;
use crate::terraform::provider::private::Private;
use crate::terraform::provider::state::{State, list, map, text_map, unknown};

/// What `member_actions` says of a member that is neither deleted nor recreated.
pub const REMAINS: &str = "remains";

/// Plans `step`.
pub async fn plan(change: Change<'_>, step: Step, planned: &mut State) -> Result<Verdict, Failure> {
    let (call, private, arguments) = (change.call, change.private, change.arguments);
    let (files, reads) = (read_files(change)?, Reads::parse(arguments, true)?);
    let Some(target) = Target::connect(call, arguments).await? else {
        return Ok(Verdict::Write);
    };
    planned.set("cluster", target.attribute(change));
    let Some(id) = Origin::Manifests.declared_id(Some(&target), arguments)? else {
        return Ok(Verdict::Write);
    };
    planned.set("id", id.as_str());
    let mut set = Set::declared(Origin::Manifests, &target, &id, change, step)?;

    // What the baseline does not cover may have changed by the time of the apply.
    let is_bound = step == Step::Update
        && private.baseline.cluster.is_some()
        && !files.has_new_entry(&private.baseline);
    let is_plain_create =
        step == Step::Create && private.plan.replaces.is_none() && files.digests.is_empty();
    let before = set.survey(private).await?;
    let mut input = input::read(arguments, files, &before.members, set.namespace())?;
    if !are_usable(arguments) {
        input = Input {
            has_unnamed: true,
            ..Input::default()
        };
    }
    input::require_objects(&set, &input)?;
    reads.refuse_secrets(input.manifests.iter().map(|manifest| &manifest.subject))?;
    if step == Step::Replace {
        prepare_replacement(change, &mut set, &mut input).await?;
    }
    let preview = Preview::of(call, &target, &set.options, &input).await?;
    let (survey, adopted) = set.review(change, step, &preview.outcome).await?;
    preview.judge(change)?;
    let records = &preview.outcome.records;
    warn_of_losses(call, records);
    set.warn_of_hooks(call, records);
    if input.has_unnamed && step == Step::Update {
        call.warn(
            format!("Part of the input of the {set} is not known yet"),
            "This plan cannot name every deletion, so the apply stops if one is needed, and a new \
             plan then names it. If the value is new in every run, use plantimestamp() for \
             timestamp(), or pass objects in place of text.",
        );
    }

    let findings = Findings {
        set: &set,
        input: &input,
        preview: &preview,
        survey,
    };
    let is_complete = input.is_known() && preview.postponed.is_empty();
    if is_complete && step != Step::Replace {
        planned.set("adoptions", adoptions(&adopted));
    }
    if is_bound {
        findings.name_removals(change, planned);
        let values = reads.planned(change, records, |subject| findings.is_open(subject));
        planned.set("values", values);
    }
    if is_complete && (is_bound || is_plain_create) {
        planned.set("objects", list(findings.future_members()));
    }
    let has_same_secrets = private.write_only
        == input::write_only_secrets(arguments, private, &input.manifests, set.namespace());
    let is_settled = step == Step::Update && is_complete && has_same_secrets;
    Ok(Verdict::in_sync_if(is_settled && preview.is_in_sync()))
}

/// Another resource may yet write the files of a new entry, so those alone may be missing.
fn read_files(change: Change<'_>) -> Result<Files, Failure> {
    let (files, baseline) = (Files::read(change.arguments), &change.private.baseline);
    baseline.check_files(&files.digests)?;
    let is_old = |entry| baseline.files.contains_key(entry);
    if files.missing.is_empty() || files.missing.iter().any(is_old) {
        files.require_readable()?;
    }
    for entry in &files.missing {
        let detail = "Unless another resource of this run makes it, the apply fails.";
        change.call.warn(format!("{entry} does not exist"), detail);
    }
    Ok(files)
}

/// All that a plan has learnt of a set.
struct Findings<'f> {
    set: &'f Set<'f>,
    input: &'f Input,
    preview: &'f Preview,
    survey: Survey,
}

impl Findings<'_> {
    /// Whether only the apply can tell what becomes of the live object `subject`.
    fn is_open(&self, subject: &Subject) -> bool {
        let mut open = self.input.uncertain.iter().chain(&self.preview.postponed);
        open.any(|written| is_about(written, subject, self.set.namespace()))
    }

    /// Plans the attributes `removals` and `member_actions`.
    fn name_removals(&self, change: Change<'_>, planned: &mut State) {
        let records = &self.preview.outcome.records;
        let mut removals = removals(records);
        // A member that is gone already was named for deletion, if it is no longer declared.
        let mut accounted_for: BTreeSet<_> = records.iter().map(|record| &record.subject).collect();
        accounted_for.extend(&self.set.options.spared);
        accounted_for.insert(self.survey.parent());
        for seen in &change.private.baseline.objects {
            let may_be_declared = self.input.has_unnamed || self.is_open(&seen.subject);
            if !accounted_for.contains(&seen.subject)
                && !seen.is_being_deleted()
                && !may_be_declared
            {
                removals.insert(seen.subject.to_string(), DELETED);
            }
        }
        let may_be_recreated = |subject: &&Subject| {
            change.arguments.flag("recreate")
                && self.is_open(subject)
                && !removals.contains_key(&subject.to_string())
        };
        let undecided = names(self.survey.members.keys().filter(may_be_recreated));
        for name in &undecided {
            warn_of_recreation(change.call, name);
        }
        if undecided.is_empty() {
            planned.set("removals", text_map(&removals));
        } else {
            planned.set("removals", unknown());
        }
        let action = |name: &str| match removals.get(name) {
            Some(&removal) => removal.into(),
            None if undecided.contains(name) => unknown(),
            None => REMAINS.into(),
        };
        let actions = member_actions(change.arguments, change.private, action);
        planned.set("member_actions", actions);
    }

    /// The members after the apply.
    fn future_members(&self) -> BTreeSet<String> {
        let stays = |record: &&Record| {
            !record.is_auxiliary
                && record.action != Action::Skip
                && (record.location.is_some() || !differs(record))
        };
        let staying = self.preview.outcome.records.iter().filter(stays);
        let spared = self.set.options.spared.iter();
        let spared = spared.filter(|subject| self.survey.members.contains_key(subject));
        let members = staying.map(|record| &record.subject).chain(spared);
        names(members.filter(|subject| *subject != self.survey.parent()))
    }
}

/// The attribute `adoptions`.
pub fn adoptions(adopted: &[Subject]) -> Packed {
    text_map(adopted.iter().map(|subject| (subject, "will be adopted")))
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

/// Judges the deletion of the old set, and has the rest of the plan judge each member as a
/// recreation. A kept member outlives the old set, and so must be adopted by the new one.
async fn prepare_replacement(
    change: Change<'_>,
    set: &mut Set<'_>,
    input: &mut Input,
) -> Result<(), Failure> {
    let mut kept = set.judge_deletion(change).await?.records;
    kept.retain(|record| record.action == Action::Keep);
    for Record { subject, .. } in kept {
        let declarations = input.manifests.extract_if(.., |manifest| {
            is_about(&manifest.subject, &subject, set.namespace())
        });
        if declarations.count() > 0 && !change.arguments.flag("adopt") {
            return Err(Failure::new(
                format!("The set cannot be replaced, since {subject} is kept"),
                "That object would outlive the old set. Set `adopt`, so that the new one takes it \
                 in.",
            ));
        }
        set.options.spared.push(subject);
    }
    set.options.replaces = true;
    set.options.wait_for.clear();
    let former = set.predecessor(change.private);
    if let (Some(owner), None) = (&mut set.options.owner, &change.private.owner) {
        owner.imported = former;
    }
    Ok(())
}
