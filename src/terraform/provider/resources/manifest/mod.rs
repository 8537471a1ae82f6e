//! `tfsafe_manifest`: one object, held by its UID.

mod generate;
mod input;
mod moved;

use async_trait::async_trait;
use serde_json::Value;

use crate::change::{Action, Mode, Outcome, Record, Subject};
use crate::command::{Options, set_label};
use crate::normalize::metadata;
use crate::terraform::provider::baseline::Live;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::arguments::{self, OWNING, WRITING};
use crate::terraform::provider::kubernetes::input::{Input, declared_id};
use crate::terraform::provider::kubernetes::object_id::ObjectId;
use crate::terraform::provider::kubernetes::preview::Preview;
use crate::terraform::provider::kubernetes::run;
use crate::terraform::provider::kubernetes::single::{self, Declared};
use crate::terraform::provider::kubernetes::target::{Located, Target};
use crate::terraform::provider::lifecycle::{
    Applied, COMMON, Change, Found, Presence, Resource, Step, TakenAlong, Verdict,
};
use crate::terraform::provider::private::{Instance, MARK};
use crate::terraform::provider::schema::Role::{Computed, Required, Sensitive, WriteOnly};
use crate::terraform::provider::schema::types::{ANY, MAP, STRING};
use crate::terraform::provider::schema::{Attribute, Schema};
use crate::terraform::provider::state::State;

#[rustfmt::skip]
const ATTRIBUTES: &[Attribute] = &[
    ("manifest", ANY, Required, "The object, or YAML or JSON text that holds exactly one. A new group, kind, namespace or name replaces it."),
    ("secret_data", MAP, Sensitive, "A Secret's values, as text."),
    ("secret_data_wo", MAP, WriteOnly, "The same, kept out of the state and the plan. Null leaves the earlier ones as they are, and `{}` removes them."),
    ("secret_binary_data", MAP, Sensitive, "A Secret's values in base64, for bytes that are no text."),
    ("secret_binary_data_wo", MAP, WriteOnly, "The same, kept out of the state and the plan."),
    ("uid", STRING, Computed, "The object's UID."),
];

/// The resource.
pub struct Manifest;

#[async_trait]
impl Resource for Manifest {
    fn schema(&self) -> Schema {
        Schema::new(
            "tfsafe_manifest",
            "Holds one Kubernetes object.",
            &[ATTRIBUTES, OWNING, WRITING, COMMON],
        )
    }

    fn name(&self, state: &State) -> Result<Subject, Failure> {
        Ok(ObjectId::stored(state)?.subject)
    }

    fn move_from(&self, type_name: &str, state: &Value) -> Option<Result<Instance, Failure>> {
        let source = moved::Source::of(type_name, state)?;
        Some(
            source
                .id()
                .and_then(|id| self.import(&id))
                .map(|instance| source.hand_over(instance)),
        )
    }

    async fn generate(&self, call: &Call<'_>, state: State) -> Result<State, Failure> {
        let target = Target::require(call, &state).await?;
        let located = target.locate(ObjectId::stored(&state)?).await?;
        let live = located.and_then(|located| located.object);
        Ok(generate::arguments(state, &live.unwrap_or_default()))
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
        let set = located.object.as_ref().and_then(set_label::set_of);
        if instance.state.text("uid").is_none() && set.is_some() {
            return Err(Failure::new(
                format!("{} is a member of a set", located.id.subject),
                "The set would delete it. First release it: annotate it with \
                 helm.sh/resource-policy=keep, drop it from the set's input, and apply. Then \
                 import it.",
            ));
        }
        let records = plan_last_applied(call, &target, &instance)
            .await
            .unwrap_or_default();
        single::refreshed(instance, &located, &records)
    }

    async fn look(&self, change: Change<'_>) -> Result<Found, Failure> {
        let declared = Declared::read(change).await?;
        let has_moved = declared.has_moved(change);
        let presence = match &declared.located {
            _ if declared.target.is_none() || declared.id.is_none() => Presence::Unknown,
            Some(located)
                if !has_moved && change.prior.is_some_and(|prior| located.is_held_by(prior)) =>
            {
                Presence::Own
            }
            Some(Located {
                object: Some(live), ..
            }) if metadata::label(live, MARK).is_some() => Presence::Marked,
            Some(Located {
                object: Some(_), ..
            }) => Presence::Other,
            _ => Presence::Absent,
        };
        // With no cluster to ask, a manifest that names no namespace may mean any.
        let is_vague = |id: &ObjectId| {
            declared.located.is_none() && change.prior.is_none() && id.subject.namespace.is_none()
        };
        let id = declared.id.clone().filter(|id| !is_vague(id));
        Ok(Found {
            id: id.as_ref().map(ToString::to_string).unwrap_or_default(),
            name: id.map(|id| id.subject),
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
        let input = input::read(arguments, &declared.live(), declared.default_namespace())?;
        if private.was_apply_only && !arguments.flag("keep_on_destroy") {
            let subject = declared.id.as_ref().map(|id| id.subject.to_string());
            call.warn(
                subject.unwrap_or_default(),
                "kubectl_manifest would never have deleted it, since it had apply_only. Without \
                 keep_on_destroy, that protection ends.",
            );
        }
        if step == Step::Replace && arguments.flag("keep_on_destroy") {
            return Err(Failure::invalid(
                "keep_on_destroy",
                "It keeps the object, so no replacement can take its name. Remove it and apply, \
                 before you replace the resource.",
            ));
        }
        let Some(target) = &declared.target else {
            return Ok(Verdict::Write);
        };
        planned.set("cluster", target.attribute(change));
        let options = options_for(change, step, &input)?;
        let preview = Preview::of(call, target, &options, &input).await?;
        let records = &preview.outcome.records;
        if let Some(id) = &declared.id {
            review(change, step, target, id, &preview.outcome).await?;
        }
        preview.judge(change)?;
        run::warn_of_losses(call, records);

        let is_uncertain = !input.is_known();
        let must_recreate = records
            .iter()
            .any(|record| record.action == Action::Recreate);
        if step == Step::Update && must_recreate && call.provider.is_planning() {
            return Ok(Verdict::Replacement);
        }
        let may_recreate = must_recreate || (is_uncertain && arguments.flag("recreate"));
        if let (Some(prior), true) = (prior, may_recreate) {
            run::warn_of_recreation(call, self.name(prior)?);
        }
        if let Some(located) = &declared.located {
            planned.set("id", located.id.to_string());
            if let (Some(uid), Step::Update, false) = (located.uid(), step, may_recreate) {
                planned.set("uid", uid);
            }
        }
        planned.set("values", reads.planned(change, records, |_| is_uncertain));
        let lines = arguments::drift(arguments, records);
        if prior.is_some_and(State::is_imported) && !lines.is_empty() {
            call.warn("What the first apply changes", lines.join("; "));
        }
        let is_settled = step == Step::Update
            && !is_uncertain
            && private.write_only == input::write_only_keys(arguments, private);
        Ok(Verdict::in_sync_if(is_settled && preview.is_in_sync()))
    }

    async fn apply(
        &self,
        change: Change<'_>,
        step: Step,
        state: State,
    ) -> Result<Applied, Failure> {
        let (call, private, arguments) = (change.call, change.private, change.arguments);
        let target = Target::require(call, arguments).await?;
        let input = input::read(arguments, &Live::new(), "")?;
        let id = declared_id(arguments)?
            .ok_or_else(|| Failure::invalid("manifest", "It is still unknown."))?;
        let options = options_for(change, step, &input)?;
        let planned = run::plan_apply(call, &target, &options, &input.manifests).await?;
        review(change, step, &target, &id, &planned.outcome).await?;
        let is_announced =
            step == Step::Finish || (state.is_unknown("uid") && private.baseline.cluster.is_some());
        let recreates = |record: &Record| record.action == Action::Recreate && !record.is_blocked();
        if !is_announced && planned.outcome.records.iter().any(recreates) {
            return Err(Failure::outdated("The change now needs a replacement"));
        }
        let outcome = run::ending_of(call, step, &planned.execute().await)?;
        let mut applied = single::applied(change, &target, id, state, outcome).await;
        applied.instance.private.write_only = input::write_only_keys(arguments, private);
        Ok(applied)
    }

    async fn destroy(
        &self,
        call: &Call<'_>,
        instance: &Instance,
        mode: Mode,
    ) -> Result<TakenAlong, Failure> {
        let Instance { state, private } = instance;
        if state.flag("keep_on_destroy") {
            return Ok(None);
        }
        let Some(target) = Target::for_destroy(call, instance, mode).await? else {
            return Ok(None);
        };
        let options = arguments::options(state, private)?;
        let planned = target
            .client
            .plan_delete(&options, vec![ObjectId::stored(state)?.to_manifest()])
            .await?;
        let uids = planned
            .outcome
            .records
            .iter()
            .filter_map(|record| record.uid.as_deref());
        if state
            .text("uid")
            .is_some_and(|held| uids.into_iter().any(|uid| uid != held))
        {
            call.warn(
                self.name(state)?,
                "Another object has taken its name, and is left alone.",
            );
            return Ok(None);
        }
        run::delete(call, planned, private, mode).await
    }

    async fn mark(
        &self,
        call: &Call<'_>,
        state: &State,
        mark: Option<&str>,
    ) -> Result<(), Failure> {
        Target::require(call, state)
            .await?
            .mark(ObjectId::stored(state)?, mark)
            .await
    }
}

/// A replacement is judged as the recreation that it is.
fn options_for(change: Change<'_>, step: Step, input: &Input) -> Result<Options, Failure> {
    let (private, arguments) = (change.private, change.arguments);
    let replaces = step == Step::Replace && !input.manifests.is_empty();
    let superseded = private
        .plan
        .replaces
        .clone()
        .filter(|_| !replaces && !arguments.flag("keep_on_destroy"));
    let mut options = Options {
        replaces,
        superseded,
        ..arguments::options(arguments, private)?
    };
    options
        .ignore
        .extend(input::unseen_values(arguments, private));
    Ok(options)
}

/// Plans the arguments in the state, which lack the write-only values.
async fn plan_last_applied(
    call: &Call<'_>,
    target: &Target,
    Instance { state, private }: &Instance,
) -> Result<Vec<Record>, Failure> {
    let input = input::read(state, &Live::new(), "")?;
    let mut options = Options {
        namespace: ObjectId::stored(state)?.subject.namespace,
        ..arguments::options(state, private)?
    };
    options.ignore.extend(input::unseen_values(state, private));
    Ok(Preview::of(call, target, &options, &input)
        .await?
        .outcome
        .records)
}

/// Holds what the engine plans to the baseline, and a create to an object that is absent.
async fn review(
    change: Change<'_>,
    step: Step,
    target: &Target,
    id: &ObjectId,
    outcome: &Outcome,
) -> Result<(), Failure> {
    let exists = |record: &Record| record.location.is_some() && record.uid.is_some();
    if step == Step::Create && outcome.records.iter().any(exists) {
        return Err(Failure::exists(&id.subject, &id.to_string()));
    }
    single::review(change, step, target, id, outcome).await
}
