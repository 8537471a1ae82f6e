//! `tfsafe_applyset`: a pruned set, held by a label on its parent.

pub mod apply;
mod input;
pub mod plan;
pub mod set;

use async_trait::async_trait;

use crate::change::{Mode, Subject};
use crate::normalize::metadata;
use crate::terraform::provider::baseline::Seen;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::arguments::{self, OWNING, WRITING};
use crate::terraform::provider::kubernetes::files::Files;
use crate::terraform::provider::kubernetes::object_id::ObjectId;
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
use crate::terraform::provider::state::{State, list, map, unknown};
use set::{Set, declared_id, names, parents_and_members, parse_id};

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

fn name_of(id: &str) -> Result<Subject, Failure> {
    let name = parse_id(id)?;
    Ok(Subject::new(
        "",
        "ApplySet",
        name.namespace.as_deref(),
        &name.name,
    ))
}

#[async_trait]
impl Resource for ApplySet {
    fn schema(&self) -> Schema {
        let description = "Holds any number of objects as an ApplySet, writes them in a working order, and deletes those that leave its input.";
        Schema::new(
            "tfsafe_applyset",
            description,
            &[ATTRIBUTES, OWNING, WRITING, COMMON],
        )
    }

    fn name(&self, state: &State) -> Result<Subject, Failure> {
        name_of(state.text("id").unwrap_or_default())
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
        let set = Set::stored(&target, &instance)?;
        let survey = set.survey(&instance.private).await?;
        if set.has_passed_on(&survey, &instance.private) {
            call.warn(
                format!("The set {} leaves the state", set.id),
                "Another resource or module holds it now.",
            );
            return Ok(None);
        }
        if instance.state.is_imported() && survey.live_parent().is_none() {
            return Ok(None);
        }
        let records = set
            .plan_last_applied(call, &instance, files)
            .await
            .unwrap_or_default();
        let Instance { state, private } = &mut instance;
        private.baseline.objects = Seen::all(&parents_and_members(&survey));
        state.set("name", set.name.name.as_str());
        state.set("objects", list(names(survey.members.keys())));
        state.set("drift", list(arguments::drift(state, &records)));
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
        let Change {
            call,
            prior,
            private,
            arguments,
            ..
        } = change;
        let target = Target::connect(call, arguments).await?;
        let id = declared_id(target.as_ref(), arguments)?;
        let has_moved = target
            .as_ref()
            .zip(prior)
            .is_some_and(|(target, prior)| !target.is_home_of(prior, private));
        // A set is known by its owner, so a new name does not make it another.
        let held = match prior.filter(|_| !has_moved) {
            Some(prior) => Some(self.name(prior)?),
            None => private.plan.replaces.clone(),
        };
        let name = held.clone().or(id.as_deref().map(name_of).transpose()?);
        let (Some(target), Some(id)) = (&target, id) else {
            return Ok(Found {
                name,
                id: String::new(),
                presence: Presence::Unknown,
                has_moved,
            });
        };
        target.check(&private.baseline)?;
        let set = Set::new(target, &id, change, prior.is_some_and(State::is_imported))?;
        let survey = set.survey(private).await?;
        let presence = match survey.live_parent() {
            Some(_) if held.is_some() && held != Some(name_of(&id)?) && !set.is_ours(&survey) => {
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
        let Change {
            prior,
            private,
            arguments,
            ..
        } = change;
        planned.set("removals", map([]));
        planned.set(
            "adoptions",
            if arguments.flag("adopt") || arguments.is_unknown("adopt") {
                unknown()
            } else {
                map([])
            },
        );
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
        apply::destroy(call, instance, mode).await
    }

    async fn mark(
        &self,
        call: &Call<'_>,
        state: &State,
        mark: Option<&str>,
    ) -> Result<(), Failure> {
        let Subject {
            namespace, name, ..
        } = self.name(state)?;
        Target::require(call, state)
            .await?
            .mark(
                ObjectId::new("v1", "ConfigMap", namespace.as_deref(), &name),
                mark,
            )
            .await
    }
}
