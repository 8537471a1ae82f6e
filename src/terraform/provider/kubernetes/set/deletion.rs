//! Destroys a set, or judges the deletion that its replacement needs.

use std::collections::{BTreeMap, BTreeSet};

use super::address::Set;
use super::origin::Origin;
use crate::change::{Action, Mode, Outcome, Record};
use crate::command::{Options, Survey};
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::run;
use crate::terraform::provider::kubernetes::target::Target;
use crate::terraform::provider::lifecycle::{Change, TakenAlong};
use crate::terraform::provider::outcome::{Occasion, judge_plan};
use crate::terraform::provider::private::Instance;

/// What `removals` says of a member that is pruned.
pub const DELETED: &str = "will be deleted";

/// The attribute `removals` for `records`.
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

impl Set<'_> {
    /// Deletes the members that the plan named, and the parent.
    pub async fn destroy(
        origin: Origin,
        call: &Call<'_>,
        instance: &Instance,
        mode: Mode,
    ) -> Result<TakenAlong, Failure> {
        let Some(target) = Target::for_destroy(call, instance, mode).await? else {
            return Ok(None);
        };
        let (client, private) = (&target.client, &instance.private);
        let mut set = Set::stored(origin, &target, instance)?;
        set.options.keeps_members = instance.state.flag("keep_on_destroy");
        let mut survey = set.survey(private).await?;
        if set.has_passed_on(&survey, private) {
            call.warn(
                format!("The {set} is left alone"),
                "Another resource or module holds it now.",
            );
            return Ok(None);
        }
        if mode == Mode::Write && survey.live_parent().is_none() && !survey.members.is_empty() {
            client.restore_parent(&set.options, &mut survey).await?;
        }
        let planned = client.plan_delete(&set.options, Vec::new()).await?;
        require_named(instance, &survey, &planned.outcome.records)?;
        if mode == Mode::DryRun {
            set.warn_of_hooks(call, &planned.outcome.records);
        }
        run::delete(call, planned, private, mode).await
    }

    /// Plans the deletion of the set that this one is to replace, and fails if that is refused.
    pub async fn judge_deletion(&self, change: Change<'_>) -> Result<Outcome, Failure> {
        let owner = self.options.owner.clone();
        let options = Options {
            applyset: self.predecessor(change.private),
            owner: owner.filter(|_| change.private.owner.is_some()),
            keeps_members: change.arguments.flag("keep_on_destroy"),
            ..self.options.clone()
        };
        let deletion = self.target.client.plan_delete(&options, Vec::new());
        let deletion = deletion.await?.outcome;
        judge_plan(change.call, &deletion, Occasion::Replacement)?;
        self.warn_of_hooks(change.call, &deletion.records);
        Ok(deletion)
    }

    /// Names the hooks among `records`, which no attribute shows.
    pub fn warn_of_hooks(&self, call: &Call<'_>, records: &[Record]) {
        let hooks = records
            .iter()
            .filter(|record| record.is_auxiliary && record.location.is_some());
        let hooks = Vec::from_iter(hooks.map(|record| record.subject.to_string()));
        if !hooks.is_empty() {
            call.warn(format!("Hooks run in the {self}"), hooks.join(", "));
        }
    }
}

/// Fails if `records` delete a member that the state does not hold.
fn require_named(instance: &Instance, survey: &Survey, records: &[Record]) -> Result<(), Failure> {
    let named: BTreeSet<_> = instance.state.texts("objects").collect();
    let seen = instance.private.baseline.objects.iter();
    let uids: BTreeMap<_, _> = seen.map(|seen| (&seen.subject, &seen.uid)).collect();
    let was_named = |Record { subject, uid, .. }: &Record| match uids.get(subject) {
        _ if subject == survey.parent() || survey.parents.contains_key(subject) => true,
        Some(seen) => uid.as_ref() == Some(seen),
        None => named.contains(subject.to_string().as_str()),
    };
    let is_new =
        |record: &&Record| record.action.deletes() && !record.is_auxiliary && !was_named(record);
    match records.iter().find(is_new) {
        Some(Record { subject, .. }) => Err(Failure::outdated(format!(
            "{subject} has joined the set, or was replaced"
        ))),
        None => Ok(()),
    }
}
