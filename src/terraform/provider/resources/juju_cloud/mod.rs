//! `tfsafe_juju_cloud`: `add-cloud` and `remove-cloud`, held to the plan.

mod controller;
mod options;

use async_trait::async_trait;
use rmpv::Value as Packed;
use serde_json::Value;

use crate::change::{Error, Mode, Outcome, Subject};
use crate::command::{Addition, Login, same_endpoint};
use crate::terraform::provider::baseline::Baseline;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::lifecycle::{
    Applied, COMMON, Change, Found, Presence, Resource, Step, TakenAlong, Verdict,
};
use crate::terraform::provider::outcome::{Occasion, differs, drift, ending, judge_plan};
use crate::terraform::provider::private::{Instance, Private};
use crate::terraform::provider::schema::Role::{Computed, Optional, Required, WriteOnly};
use crate::terraform::provider::schema::types::{BOOL, LIST, MAP, STRING};
use crate::terraform::provider::schema::{Attribute, Schema};
use crate::terraform::provider::state::{State, list, optional};
use controller::{
    STORAGE, baseline, comparable, endpoint, kubeconfig_server, log_in, require_controller_of,
    storage_class,
};
use options::{KUBECONFIG, parse_id};

#[rustfmt::skip]
const ATTRIBUTES: &[Attribute] = &[
    ("name", STRING, Required, "The name of the cloud. A new one replaces it."),
    ("controller", STRING, Optional, "A controller in Juju's client store. One with another UUID replaces the cloud."),
    ("kubeconfig_wo", STRING, WriteOnly, "The cluster's kubeconfig. By default the provider's. Null never moves a cloud that was given one."),
    ("context", STRING, Optional, "The kubeconfig's context."),
    ("storage", STRING, Optional, "The storage class, as for `--storage`."),
    ("host_cloud", STRING, Optional, "What the cluster runs on, as for `--cloud`."),
    ("region", STRING, Optional, "The region that it runs in."),
    ("rotate", STRING, Optional, "Each new value rotates the token."),
    ("skip_storage", BOOL, Optional, "Set no storage class."),
    ("skip_service_account", BOOL, Optional, "Upload the kubeconfig's own credential."),
    ("repair_models", BOOL, Optional, "Give existing models the storage class that they lack."),
    ("inherit", LIST, Optional, "Model defaults to copy from the controller's own cloud."),
    ("config", MAP, Optional, "Model defaults. A key that leaves is unset."),
    ("config_wo", MAP, WriteOnly, "The same, kept out of the state and the plan. Null leaves the earlier ones as they are, and `{}` unsets them."),
    ("controller_uuid", STRING, Computed, "The controller's UUID."),
    ("credential", STRING, Computed, "The credential's name, which a `juju_model` needs."),
    ("storage_class", STRING, Computed, "The class that new models get."),
    ("endpoint", STRING, Computed, "The URL at which Juju reaches the cluster."),
    ("move", STRING, Computed, "If the plan moves the cloud and its models, from where to where."),
];

/// The resource.
pub struct JujuCloud;

#[async_trait]
impl Resource for JujuCloud {
    fn schema(&self) -> Schema {
        let description = "Registers a cluster with a Juju controller, as `add-cloud` does. A new \
                           kubeconfig updates the cloud and its credential in place.";
        Schema::new("tfsafe_juju_cloud", description, &[ATTRIBUTES, COMMON])
    }

    fn name(&self, state: &State) -> Result<Subject, Failure> {
        Ok(Subject::new(
            "juju",
            "Cloud",
            state.text("controller_uuid"),
            parse_id(state)?.1.as_str(),
        ))
    }

    fn move_from(&self, type_name: &str, state: &Value) -> Option<Result<Instance, Failure>> {
        let id = state["id"]
            .as_str()
            .filter(|_| type_name == "juju_kubernetes_cloud")?;
        let (name, credential) = id.split_once(':').unwrap_or((id, id));
        Some(self.import(name).map(|mut instance| {
            instance.state.set("credential", credential);
            instance
        }))
    }

    async fn refresh(
        &self,
        call: &Call<'_>,
        mut instance: Instance,
    ) -> Result<Option<Instance>, Failure> {
        let Instance { state, private } = &mut instance;
        state.set("move", Packed::Nil);
        let (controller, name) = parse_id(state)?;
        let Some(login) = log_in(call, controller, Some(state)).await? else {
            private.baseline = Baseline::default();
            return Ok(Some(instance));
        };
        require_controller_of(&login, state)?;
        let Some(survey) = login.survey(&name).await? else {
            return Ok(None);
        };
        let mut records = Vec::new();
        let change = Change::new(call, None, private, state);
        // The cluster may be gone, and its cloud must still be destroyed or moved.
        if !state.is_imported()
            && !private.write_only.contains(KUBECONFIG)
            && let Ok(Some(addition)) = prepare(change).await
        {
            records = login
                .plan_add(&addition, Mode::Verify)
                .await
                .outcome
                .records;
        }
        records.retain(|record| record.subject.kind != "Model" || state.flag("repair_models"));
        state.set("name", name.as_str());
        state.set(
            "credential",
            state.text("credential").unwrap_or(name.as_str()).to_owned(),
        );
        state.set("controller_uuid", login.uuid());
        state.set("storage_class", optional(storage_class(&survey)));
        state.set("endpoint", optional(endpoint(&survey)));
        state.set("drift", list(drift(&records, |_| false)));
        private.baseline = baseline(call, &login, Some(&survey), state, private);
        Ok(Some(instance))
    }

    async fn look(&self, change: Change<'_>) -> Result<Found, Failure> {
        let (call, prior, arguments) = (change.call, change.prior, change.arguments);
        let mut found = Found::unknown(None, false);
        let Some(id) = options::id(arguments) else {
            return Ok(found);
        };
        let name = options::name(arguments)?;
        let login = log_in(call, arguments.given("controller"), None).await?;
        let uuid = login
            .as_ref()
            .map(Login::uuid)
            .or(prior.and_then(|prior| prior.text("controller_uuid")));
        found.name = uuid.map(|uuid| Subject::new("juju", "Cloud", Some(uuid), name.as_str()));
        if let Some(login) = &login {
            prior
                .filter(|prior| prior.text("id") == Some(&id))
                .map(|prior| require_controller_of(login, prior))
                .transpose()?;
            found.presence = match login.survey(&name).await? {
                Some(_) if prior.is_some() => Presence::Own,
                Some(_) => Presence::Other,
                None => Presence::Absent,
            };
        }
        Ok(Found { id, ..found })
    }

    fn outline(&self, change: Change<'_>, planned: &mut State) {
        let name = change.arguments.text("name");
        let kept = change
            .prior
            .filter(|prior| prior.text("name") == name)
            .and_then(|prior| prior.text("credential"));
        if let Some(credential) = kept.or(name) {
            planned.set("credential", credential);
        }
        if change.prior.is_none() {
            planned.set("move", Packed::Nil);
        }
    }

    async fn plan(
        &self,
        change: Change<'_>,
        step: Step,
        planned: &mut State,
    ) -> Result<Verdict, Failure> {
        let (call, arguments) = (change.call, change.arguments);
        let (prior, private) = (change.prior, change.private);
        let Some(id) = options::id(arguments) else {
            return Ok(Verdict::Write);
        };
        let Some(login) = log_in(call, arguments.given("controller"), prior).await? else {
            return Ok(Verdict::Write);
        };
        planned.set("id", id);
        planned.set("controller_uuid", login.uuid());
        // With no kubeconfig there is nothing to compare, as under `ignore_changes = all`.
        let lacks_kubeconfig =
            arguments.get(KUBECONFIG).is_nil() && private.write_only.contains(KUBECONFIG);
        let stored = self.schema().stored_arguments();
        let is_as_stored = |prior: &State| {
            stored
                .iter()
                .all(|name| prior.get(name) == arguments.get(name))
        };
        if lacks_kubeconfig && prior.is_some_and(is_as_stored) {
            return Ok(Verdict::InSync);
        }
        let Some(addition) = prepare(change).await? else {
            return Ok(Verdict::Write);
        };
        if step == Step::Replace {
            return Ok(Verdict::Write);
        }
        let outcome = login.plan_add(&addition, Mode::DryRun).await.outcome;
        review(change, step, &login, &addition, &outcome).await?;
        judge_plan(
            call,
            &outcome,
            if change.precedes_deletion {
                Occasion::Replacement
            } else {
                Occasion::Write
            },
        )?;
        let Some(prior) = prior else {
            return Ok(Verdict::Write);
        };

        let (old, new) = (prior.text("endpoint"), addition.endpoint());
        let moves_from = old.filter(|old| !same_endpoint(old, &new));
        planned.set(
            "move",
            optional(
                moves_from.map(|old| format!("the cloud and its models move from {old} to {new}")),
            ),
        );
        planned.set(
            "endpoint",
            old.filter(|_| moves_from.is_none()).unwrap_or(&new),
        );
        let mut changes = outcome.records.iter().flat_map(|record| &record.changes);
        if !changes.any(|change| change.path == STORAGE)
            && !outcome.records.iter().any(|record| record.is_blocked())
        {
            planned.set("storage_class", prior.get("storage_class").clone());
        }
        let lines = drift(&outcome.records, |_| false);
        if !lines.is_empty() {
            call.warn(
                format!("What changes in the cloud {}", addition.options.name),
                lines.join("; "),
            );
        }
        let is_settled = !outcome.records.iter().any(differs)
            && private.write_only == options::write_only(arguments, private);
        Ok(Verdict::in_sync_if(is_settled))
    }

    async fn apply(
        &self,
        change: Change<'_>,
        step: Step,
        mut state: State,
    ) -> Result<Applied, Failure> {
        let (call, prior, arguments) = (change.call, change.prior, change.arguments);
        let login = log_in(call, arguments.given("controller"), prior)
            .await?
            .ok_or_else(Failure::unknown_connection)?;
        let addition = prepare(change)
            .await?
            .ok_or_else(Failure::unknown_connection)?;
        let planned = login.plan_add(&addition, Mode::DryRun).await;
        review(change, step, &login, &addition, &planned.outcome).await?;
        if state
            .text("endpoint")
            .is_some_and(|shown| !same_endpoint(shown, &addition.endpoint()))
        {
            return Err(Failure::outdated("The kubeconfig now names another server"));
        }
        let outcome = ending(call, &planned.execute().await)?;
        let (survey, outcome) = match login.survey(&addition.options.name).await {
            Ok(survey) => (survey, outcome),
            Err(error) => (None, outcome.and(Err(error.into()))),
        };
        state.resolve("id", optional(options::id(arguments)));
        state.resolve("controller_uuid", login.uuid());
        state.resolve(
            "storage_class",
            optional(survey.as_ref().and_then(storage_class)),
        );
        state.resolve("endpoint", optional(survey.as_ref().and_then(endpoint)));
        state.resolve("move", Packed::Nil);
        let mut private = Private {
            write_only: options::write_only(arguments, change.private),
            ..Private::default()
        };
        // The retry must still rotate the token, and unset the keys that have left.
        if let (Some(prior), Err(_)) = (prior, &outcome) {
            state.set("rotate", prior.get("rotate").clone());
            private.keys_to_unset = addition.options.unset.clone();
        }
        private.baseline = baseline(call, &login, survey.as_ref(), &state, &private);
        Ok(Applied {
            instance: Instance { state, private },
            outcome,
        })
    }

    async fn destroy(
        &self,
        call: &Call<'_>,
        Instance { state, private }: &Instance,
        mode: Mode,
    ) -> Result<TakenAlong, Failure> {
        let (controller, name) = parse_id(state)?;
        let login = log_in(call, controller, Some(state)).await?;
        login
            .as_ref()
            .map(|login| require_controller_of(login, state))
            .transpose()?;
        // Models refuse the removal, but the same run may destroy them first.
        if mode != Mode::Write {
            return Ok(None);
        }
        let connection =
            options::connection(call, state)?.filter(|_| !private.write_only.contains(KUBECONFIG));
        let connection =
            connection.ok_or_else(|| Error::input("a destroy does not get kubeconfig_wo"));
        let outcome = login
            .ok_or_else(Failure::unknown_connection)?
            .remove(&name, connection)
            .await;
        for record in outcome
            .records
            .iter()
            .filter(|record| record.is_left_alone())
        {
            call.warn(&record.subject, record.notes.join("; "));
        }
        ending(call, &outcome)?.map(|()| None)
    }
}

/// All that `add-cloud` needs, if enough is known.
async fn prepare(change: Change<'_>) -> Result<Option<Addition>, Failure> {
    let (call, arguments) = (change.call, change.arguments);
    let (prior, private) = (change.prior, change.private);
    let Some(connection) = options::connection(call, arguments)?.filter(|_| arguments.is_known())
    else {
        return Ok(None);
    };
    Ok(Some(
        Addition::prepare(
            &connection,
            options::options(arguments, prior, private)?,
            &call.provider.interrupt,
        )
        .await?,
    ))
}

/// Tests what the engine found against the baseline.
async fn review(
    change: Change<'_>,
    step: Step,
    login: &Login,
    addition: &Addition,
    outcome: &Outcome,
) -> Result<(), Failure> {
    let (call, private, arguments) = (change.call, change.private, change.arguments);
    let (baseline, Step::Update) = (&private.baseline, step) else {
        return Ok(());
    };
    let survey = login
        .survey(&addition.options.name)
        .await?
        .ok_or_else(|| Failure::outdated("The cloud was removed"))?;
    let moves = endpoint(&survey).is_some_and(|old| !same_endpoint(old, &addition.endpoint()));
    if moves && arguments.get(KUBECONFIG).is_nil() && private.write_only.contains(KUBECONFIG) {
        return Err(Failure::invalid(
            KUBECONFIG,
            "It is null, and the provider's cluster is not the cloud's. Give the kubeconfig of \
             the cluster that the cloud is to be on.",
        ));
    }
    if kubeconfig_server(call, arguments)
        .is_some_and(|(name, now)| baseline.files.get(&name).is_some_and(|then| *then != now))
    {
        return Err(Failure::outdated("The kubeconfig now names another server"));
    }
    let live = comparable(&survey, private);
    let records = outcome
        .records
        .iter()
        .filter(|record| baseline.cluster.is_some() && live.contains_key(&record.subject));
    baseline.check(records, &live)
}
