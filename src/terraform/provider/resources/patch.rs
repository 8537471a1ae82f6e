//! `tfsafe_patch`: a few fields of an object that belongs to someone else.

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::change::{Action, Mode, Subject, digest};
use crate::command::{Job, Options, Overwritten, PATCH_MANAGER, Planned, Wanted};
use crate::manifest::Manifest;
use crate::terraform::provider::baseline::Live;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::dynamic::to_json;
use crate::terraform::provider::kubernetes::arguments::{self, WRITING};
use crate::terraform::provider::kubernetes::input::{
    Input, declared_id, one_object, refuse_secret_values,
};
use crate::terraform::provider::kubernetes::object_id::ObjectId;
use crate::terraform::provider::kubernetes::run::ending_of;
use crate::terraform::provider::kubernetes::single::{self, Declared};
use crate::terraform::provider::kubernetes::target::Target;
use crate::terraform::provider::lifecycle::{
    Applied, COMMON, Change, Found, Presence, Resource, Step, TakenAlong, Verdict,
};
use crate::terraform::provider::outcome::{Occasion, differs, ending, judge_plan};
use crate::terraform::provider::private::{Instance, Private};
use crate::terraform::provider::schema::Role::{Computed, Hidden, Required};
use crate::terraform::provider::schema::types::{ANY, STRING};
use crate::terraform::provider::schema::{Attribute, Schema};
use crate::terraform::provider::state::State;
use crate::terraform::random::random_id;

#[rustfmt::skip]
const ATTRIBUTES: &[Attribute] = &[
    ("manifest", ANY, Required, "The object's `apiVersion`, `kind`, name and namespace, and just the fields to set."),
    ("uid", STRING, Computed, "The object's UID."),
    ("field_manager", STRING, Computed, "The name under which this patch owns its fields."),
    ("overwritten", STRING, Hidden, "The values that a destroy puts back, as JSON."),
];

/// The resource.
pub struct Patch;

/// What a patch has done so far.
struct History {
    options: Options,
    overwritten: Mutex<Overwritten>,
}

impl History {
    fn of(arguments: &State, prior: Option<&State>) -> Result<Self, Failure> {
        let text = |name| prior.and_then(|prior| prior.text(name));
        let field_manager = text("field_manager")
            .map_or_else(|| format!("{PATCH_MANAGER}{:.8}", random_id()), Into::into);
        let overwritten = text("overwritten")
            .map(serde_json::from_str)
            .transpose()
            .map_err(|_| Failure::invalid("overwritten", "It cannot be read."))?;
        Ok(Self {
            options: Options {
                field_manager,
                ..arguments::options(arguments, &Private::default())?
            },
            overwritten: Mutex::new(overwritten.unwrap_or_default()),
        })
    }

    async fn plan<'a>(
        &'a self,
        target: &'a Target,
        manifest: Manifest,
    ) -> Result<Planned<impl Job + use<'a>>, Failure> {
        let planned = target
            .client
            .plan_patch(&self.options, manifest, &self.overwritten);
        Ok(planned.await?)
    }
}

fn input(arguments: &State, live: &Live, default_namespace: &str) -> Result<Input, Failure> {
    let input = one_object(arguments, live, default_namespace)?;
    refuse_secret_values(
        &input.manifests,
        "A patch cannot set them, since it would have to store the old ones.",
    )?;
    Ok(input)
}

fn known_manifest(arguments: &State) -> Result<Manifest, Failure> {
    input(arguments, &Live::new(), "")?
        .manifests
        .pop()
        .ok_or_else(|| Failure::invalid("manifest", "It is still unknown."))
}

/// Several patches may share an object, so a patch is known by its fields too.
fn name_of(arguments: &State, object: Subject) -> Subject {
    Subject {
        group: digest(fields(&to_json(arguments.get("manifest"))).to_string()),
        ..object
    }
}

/// `manifest` without its values, but for the names of a list's entries.
fn fields(manifest: &Value) -> Value {
    let field = |name: &str, value: &Value| {
        if name == "name" || value.is_object() || value.is_array() {
            fields(value)
        } else {
            Value::Null
        }
    };
    match manifest {
        Value::Object(entries) => entries
            .iter()
            .map(|(name, value)| (name, field(name, value)))
            .collect(),
        Value::Array(items) => items.iter().map(fields).collect(),
        _ => manifest.clone(),
    }
}

#[async_trait]
impl Resource for Patch {
    fn schema(&self) -> Schema {
        Schema::new(
            "tfsafe_patch",
            "Sets a few fields of an object that belongs to someone else. Its destroy puts back \
             what was there.",
            &[ATTRIBUTES, WRITING, COMMON],
        )
    }

    fn name(&self, state: &State) -> Result<Subject, Failure> {
        Ok(name_of(state, ObjectId::stored(state)?.subject))
    }

    fn is_exclusive(&self) -> bool {
        false
    }

    fn import(&self, _: &str) -> Result<Instance, Failure> {
        Err(Failure::new(
            "A patch cannot be imported",
            "Apply it instead. It shares the values that are there already.",
        ))
    }

    async fn refresh(
        &self,
        call: &Call<'_>,
        mut instance: Instance,
    ) -> Result<Option<Instance>, Failure> {
        let Some(target) = Target::for_refresh(call, &mut instance).await? else {
            return Ok(Some(instance));
        };
        let Some(located) = single::read_held(&target, &instance).await? else {
            return Ok(None);
        };
        let history = History::of(&instance.state, Some(&instance.state))?;
        let planned = history
            .plan(&target, known_manifest(&instance.state)?)
            .await;
        let records = planned.map(|planned| planned.outcome.records);
        single::refreshed(instance, &located, &records.unwrap_or_default())
    }

    async fn look(&self, change: Change<'_>) -> Result<Found, Failure> {
        let declared = Declared::read(change).await?;
        let has_moved = declared.has_moved(change);
        let object = declared.id.clone().map(|id| id.subject);
        let mut name = object
            .clone()
            .map(|object| name_of(change.arguments, object));
        let mut presence = if declared.target.is_some() && object.is_some() {
            Presence::Absent
        } else {
            Presence::Unknown
        };
        if let Some(prior) = change.prior.filter(|_| !has_moved) {
            let is_same_object = object == Some(ObjectId::stored(prior)?.subject);
            name = if is_same_object {
                Some(self.name(prior)?)
            } else {
                object
            };
            if declared
                .located
                .is_some_and(|located| located.is_held_by(prior))
            {
                presence = Presence::Own;
            }
        }
        Ok(Found {
            name,
            id: String::new(),
            presence,
            has_moved,
        })
    }

    async fn plan(
        &self,
        change: Change<'_>,
        step: Step,
        planned: &mut State,
    ) -> Result<Verdict, Failure> {
        let (call, arguments) = (change.call, change.arguments);
        let (prior, private) = (change.prior, change.private);
        let declared = Declared::read(change).await?;
        let reads = declared.reads(arguments)?;
        let mut input = input(arguments, &declared.live(), declared.default_namespace())?;
        let (Some(target), Some(id)) = (&declared.target, &declared.id) else {
            return Ok(Verdict::Write);
        };
        planned.set("cluster", target.attribute(change));
        if let (Some(prior), Step::Update) = (prior, step) {
            planned.set("id", id.to_string());
            ["uid", "field_manager"]
                .into_iter()
                .for_each(|name| planned.set(name, prior.get(name).clone()));
        }
        if declared.live().is_empty() {
            call.warn(
                &id.subject,
                "It does not exist yet, so the apply waits for it.",
            );
        }
        // What the old patch overwrote is back by the time that its successor is applied.
        let is_open = declared.located.is_none()
            || arguments.is_unknown("force_conflicts")
            || private.plan.replaces.is_some();
        let (Some(manifest), false) = (input.manifests.pop(), is_open) else {
            return Ok(Verdict::Write);
        };
        let history = History::of(arguments, prior.filter(|_| step != Step::Create))?;
        let outcome = history.plan(target, manifest).await?.outcome;
        single::review(change, step, target, id, &outcome).await?;
        judge_plan(call, &outcome, Occasion::Write)?;
        planned.set(
            "values",
            reads.planned(change, &outcome.records, |_| !input.uncertain.is_empty()),
        );
        let lines = arguments::drift(arguments, &outcome.records);
        if !lines.is_empty() {
            call.warn("What the patch changes", lines.join("; "));
        }
        let has_changes = outcome.records.iter().any(differs);
        Ok(Verdict::in_sync_if(step == Step::Update && !has_changes))
    }

    async fn apply(
        &self,
        change: Change<'_>,
        step: Step,
        mut state: State,
    ) -> Result<Applied, Failure> {
        let (call, prior, arguments) = (change.call, change.prior, change.arguments);
        let target = Target::require(call, arguments).await?;
        let id = await_object(call, &target, declared_id(arguments)?).await?;
        let history = History::of(arguments, prior.filter(|_| step != Step::Create))?;
        let planned = history.plan(&target, known_manifest(arguments)?).await?;
        single::review(change, step, &target, &id, &planned.outcome).await?;
        let outcome = planned.execute().await;
        if outcome
            .records
            .iter()
            .any(|record| record.action == Action::Gone)
        {
            return Err(Failure::outdated(format!("{} was deleted", id.subject)));
        }
        let outcome = ending_of(call, step, &outcome)?;
        state.resolve("field_manager", history.options.field_manager.as_str());
        state.set(
            "overwritten",
            json!(*history.overwritten.lock()).to_string(),
        );
        Ok(single::applied(change, &target, id, state, outcome).await)
    }

    async fn destroy(
        &self,
        call: &Call<'_>,
        instance: &Instance,
        mode: Mode,
    ) -> Result<TakenAlong, Failure> {
        let Some(target) = Target::for_destroy(call, instance, mode).await? else {
            return Ok(None);
        };
        if let Some(located) = single::read_held(&target, instance).await? {
            let history = History::of(&State::default(), Some(&instance.state))?;
            let planned = history.plan(&target, located.id.to_manifest()).await?;
            let lines = arguments::drift(&instance.state, &planned.outcome.records);
            if mode == Mode::Write {
                ending(call, &planned.execute().await)??;
            } else if !lines.is_empty() {
                call.warn("What the patch puts back", lines.join("; "));
            }
        }
        Ok(None)
    }
}

/// Waits for the object, and first for its kind.
async fn await_object(
    call: &Call<'_>,
    target: &Target,
    id: Option<ObjectId>,
) -> Result<ObjectId, Failure> {
    let id = id.ok_or_else(|| Failure::invalid("manifest", "It is still unknown."))?;
    let located = target.await_kind(call, id).await?;
    if located.object.is_none() {
        target
            .client
            .await_object(&located.id.to_manifest(), Wanted::AllOf(&[]))
            .await?;
    }
    Ok(located.id)
}
