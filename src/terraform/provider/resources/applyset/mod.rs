//! `tfsafe_applyset`: a pruned set, held by a label on its parent.

mod apply;
mod input;
mod plan;

use async_trait::async_trait;

use crate::change::{Mode, Record, Subject};
use crate::normalize::metadata;
use crate::terraform::provider::baseline::Live;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::arguments::{OWNING, WRITING};
use crate::terraform::provider::kubernetes::files::Files;
use crate::terraform::provider::kubernetes::preview::Preview;
use crate::terraform::provider::kubernetes::set::{Origin, Set};
use crate::terraform::provider::kubernetes::target::Target;
use crate::terraform::provider::kubernetes::values::Reads;
use crate::terraform::provider::lifecycle::{
    Applied, COMMON, Change, Found, Presence, Resource, Step, TakenAlong, Verdict,
};
use crate::terraform::provider::private::{Instance, MARK};
use crate::terraform::provider::schema::Role::{
    Computed, Optional, Required, Sensitive, WriteOnly,
};
use crate::terraform::provider::schema::types::{ANY, BOOL, LIST, MAP, STRING};
use crate::terraform::provider::schema::{Attribute, Schema};
use crate::terraform::provider::state::{State, map};

#[rustfmt::skip]
const ATTRIBUTES: &[Attribute] = &[
    ("name", STRING, Required, "The name of the set, and of the ConfigMap that records it. A new one moves the members in place."),
    ("namespace", STRING, Optional, "Where that record lives, and the default for the objects. By default the context's."),
    ("manifests", ANY, Optional, "Objects and texts, in lists and maps of any depth. Nulls are skipped."),
    ("secret_manifests", ANY, Sensitive, "The same, for those that a plan must not show."),
    ("secret_manifests_wo", ANY, WriteOnly, "Secrets only, kept out of the state and the plan. Null leaves the earlier ones as they are, and `[]` removes them."),
    ("paths", LIST, Optional, "Files, and folders with their subfolders."),
    ("kustomizations", LIST, Optional, "Folders to build with `kustomize` or `kubectl`, as for `-k`."),
    ("run_once", BOOL, Optional, "Do not create a Job again that its TTL has removed."),
    ("adopt", BOOL, Optional, "Take in existing objects that are in no set."),
    ("objects", LIST, Computed, "The members."),
    ("removals", MAP, Computed, "Each object that the plan deletes or recreates. The apply deletes no other."),
    ("adoptions", MAP, Computed, "Each object that the plan takes in."),
    ("member_actions", MAP, Computed, "With `recreate`, what becomes of each member. It names the deletions when an unknown value leaves `removals` unknown."),
];

/// The resource.
pub struct ApplySet;

/// Plans the arguments in the state, which lack the write-only objects.
async fn plan_last_applied(
    call: &Call<'_>,
    set: &Set<'_>,
    state: &State,
    files: Files,
) -> Result<Vec<Record>, Failure> {
    if state.is_imported() {
        return Ok(Vec::new());
    }
    files.require_readable()?;
    let input = input::read(state, files, &Live::new(), set.namespace())?;
    let preview = Preview::of(call, set.target, &set.options, &input).await?;
    Ok(preview.outcome.records)
}

#[async_trait]
impl Resource for ApplySet {
    fn schema(&self) -> Schema {
        let description = "Holds any number of objects as an ApplySet, writes them in a working \
                           order, and deletes those that leave its input.";
        Schema::new(
            "tfsafe_applyset",
            description,
            &[ATTRIBUTES, OWNING, WRITING, COMMON],
        )
    }

    fn name(&self, state: &State) -> Result<Subject, Failure> {
        Origin::Manifests.stored_name(state)
    }

    async fn generate(&self, _: &Call<'_>, _: State) -> Result<State, Failure> {
        Err(Failure::new(
            "No configuration can be generated for a set",
            "Write its block with the manifests that it was applied from.",
        ))
    }

    async fn refresh(
        &self,
        call: &Call<'_>,
        mut instance: Instance,
    ) -> Result<Option<Instance>, Failure> {
        let files = Files::read(&instance.state);
        instance.private.baseline.files = files.digests.clone();
        instance.state.set("removals", map([]));
        instance.state.set("adoptions", map([]));
        let Some(target) = Target::for_refresh(call, &mut instance).await? else {
            return Ok(Some(instance));
        };
        let set = Set::stored(Origin::Manifests, &target, &instance)?;
        let survey = set.survey(&instance.private).await?;
        if set.has_passed_on(&survey, &instance.private) {
            call.warn(
                format!("The {set} leaves the state"),
                "Another resource or module holds it now.",
            );
            return Ok(None);
        }
        if instance.state.is_imported() && survey.live_parent().is_none() {
            return Ok(None);
        }
        let records = plan_last_applied(call, &set, &instance.state, files).await;
        set.refreshed(&mut instance, &survey, &records.unwrap_or_default());
        let Instance { state, private } = &mut instance;
        state.set(
            "values",
            Reads::parse(state, true)?.values(&survey.members, None),
        );
        state.set(
            "member_actions",
            plan::member_actions(state, private, |_| plan::REMAINS.into()),
        );
        Ok(Some(instance))
    }

    async fn look(&self, change: Change<'_>) -> Result<Found, Failure> {
        let (prior, private) = (change.prior, change.private);
        let target = Target::connect(change.call, change.arguments).await?;
        let id = Origin::Manifests.declared_id(target.as_ref(), change.arguments)?;
        let has_moved = target.iter().any(|target| target.is_new_for(change));
        // A set is known by its owner, so a new name does not make it another.
        let held = match prior.filter(|_| !has_moved) {
            Some(prior) => Some(self.name(prior)?),
            None => private.plan.replaces.clone(),
        };
        let declared = id.as_deref().map(|id| Origin::Manifests.name(id));
        let name = held.clone().or(declared.transpose()?);
        let (Some(target), Some(id)) = (&target, id) else {
            return Ok(Found::unknown(name, has_moved));
        };
        target.check(&private.baseline)?;
        let set = Set::declared(Origin::Manifests, target, &id, change, Step::Update)?;
        let survey = set.survey(private).await?;
        let presence = match survey.live_parent() {
            Some(_) if held.iter().any(|held| *held != set.name) && !set.is_ours(&survey) => {
                return Err(Failure::exists(format!("The set {id}"), &id));
            }
            Some(_) if prior.is_some() && held.is_some() && survey.has_another_owner() => {
                Presence::Other
            }
            _ if held.is_some() => Presence::Own,
            Some(parent) if metadata::label(parent, MARK).is_some() => Presence::Marked,
            Some(_) => Presence::Other,
            None => Presence::Absent,
        };
        Ok(Found {
            name,
            id,
            presence,
            has_moved,
        })
    }

    fn outline(&self, change: Change<'_>, planned: &mut State) {
        let (prior, private, arguments) = (change.prior, change.private, change.arguments);
        planned.set("removals", map([]));
        if !arguments.flag("adopt") && !arguments.is_unknown("adopt") {
            planned.set("adoptions", map([]));
        }
        if prior.is_some() && !arguments.is_unknown("recreate") {
            planned.set(
                "member_actions",
                plan::member_actions(arguments, private, |_| plan::REMAINS.into()),
            );
        }
    }

    async fn plan(
        &self,
        change: Change<'_>,
        step: Step,
        planned: &mut State,
    ) -> Result<Verdict, Failure> {
        plan::plan(change, step, planned).await
    }

    async fn apply(
        &self,
        change: Change<'_>,
        step: Step,
        planned: State,
    ) -> Result<Applied, Failure> {
        apply::apply(change, step, planned).await
    }

    async fn destroy(
        &self,
        call: &Call<'_>,
        instance: &Instance,
        mode: Mode,
    ) -> Result<TakenAlong, Failure> {
        Set::destroy(Origin::Manifests, call, instance, mode).await
    }

    async fn mark(
        &self,
        call: &Call<'_>,
        state: &State,
        mark: Option<&str>,
    ) -> Result<(), Failure> {
        Origin::Manifests.mark(call, state, mark).await
    }
}
