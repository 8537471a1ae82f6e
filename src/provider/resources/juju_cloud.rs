//! `tfsafe_juju_cloud`: `add-cloud` and `remove-cloud`, held to the plan.

use secrecy::SecretString;
use serde_json::Value;

use super::change::{Applied, ResourceChange, Verdict, drift, ending, failures, warn_of};
use super::engine;
use super::juju_options::{self, KUBECONFIG};
use crate::change::{Error, Mode, Outcome, Record};
use crate::cloud::{AddCloud, Context, Options, RemoveCloud, Survey, looks_secret};
use crate::cluster::Cluster;
use crate::command::Connection;
use crate::environment::Environment;
use crate::juju::{Choice, CloudName, Controller, Prompts, Session};
use crate::kubeconfig::Selection;
use crate::provider::baseline::{Baseline, Live, Seen};
use crate::provider::call::Call;
use crate::provider::diagnostic::Failure;
use crate::provider::private::{Instance, Private};
use crate::provider::state::{State, list, optional};
use crate::retry::Limits;

const STORAGE: &str = "workload-storage";

/// Nobody is there to be asked.
struct Unattended;

impl Prompts for Unattended {
    fn choose(&self, _: &str, _: &[&str]) -> Option<usize> {
        None
    }

    fn password(&self, _: &str) -> Option<SecretString> {
        None
    }
}

/// A controller that the provider has logged in to.
struct Login {
    session: Session,
    environment: Environment,
}

impl Login {
    /// Logs in, unless the provider's arguments for Juju are unknown.
    async fn start(call: &Call<'_>, controller: Option<&str>) -> Result<Option<Self>, Failure> {
        let Some(environment) = call.provider.settings()?.juju_environment() else {
            return Ok(None);
        };
        let choice = Choice {
            controller: controller.map(Into::into),
            ..Choice::default()
        };
        let controller =
            Controller::find(&choice, &environment, &Unattended).map_err(Error::from)?;
        let session = Session::start(
            controller,
            &Unattended,
            Limits::default(),
            &call.provider.interrupt,
        )
        .await;
        Ok(Some(Self {
            session: session.map_err(Error::from)?,
            environment,
        }))
    }

    /// Whether the cloud in `state` is on this controller.
    fn is_controller_of(&self, state: &State) -> bool {
        state
            .text("controller_uuid")
            .is_none_or(|uuid| uuid == self.session.uuid)
    }

    fn require_controller_of(&self, state: &State) -> Result<(), Failure> {
        if self.is_controller_of(state) {
            return Ok(());
        }
        Err(Failure::new(
            "The cloud is on another controller",
            format!(
                "It is on the controller {}, and the same arguments now reach {}. \
                 Point them at the old one or, if that is gone, run `terraform state rm`.",
                state.text("controller_uuid").unwrap_or_default(),
                self.session.uuid
            ),
        ))
    }
}

/// All that `add-cloud` needs beside the controller.
struct Addition {
    connection: Connection,
    kubeconfig: Selection,
    cluster: Option<Cluster>,
    options: Options,
    secret_suffix: u32,
}

impl Addition {
    async fn prepare(
        call: &Call<'_>,
        login: &Login,
        arguments: &State,
        options: Options,
    ) -> Result<Option<Self>, Failure> {
        let Some(connection) = juju_options::connection(call, arguments, &login.environment)?
        else {
            return Ok(None);
        };
        options
            .config
            .iter()
            .for_each(|(_, value)| login.session.mask(value));
        let cluster = match options.needs_cluster() {
            true => Some(connection.connect(&call.provider.interrupt).await?),
            false => None,
        };
        Ok(Some(Self {
            kubeconfig: connection.select()?,
            connection,
            cluster,
            options,
            secret_suffix: fastrand::u32(..),
        }))
    }

    fn job<'a>(&'a self, login: &'a Login, mode: Mode) -> AddCloud<'a> {
        AddCloud {
            context: Context {
                session: &login.session,
                kubeconfig: &self.kubeconfig,
                cluster: self.cluster.as_ref(),
                options: &self.options,
                mode,
                secret_suffix: self.secret_suffix,
            },
            names_its_cluster: self.connection.names_its_cluster(),
            is_attended: false,
            // The plan has given every warning already.
            warn: &|_| {},
        }
    }
}

/// The definition and the defaults, less the defaults that may be secret.
fn comparable_state(survey: &Survey, private: &Private) -> Live {
    let (subject, mut defaults) = survey.defaults.clone();
    if let Value::Object(values) = &mut defaults {
        values.retain(|key, value| !private.write_only.contains(key) && !looks_secret(key, value));
    }
    [survey.definition.clone(), (subject, defaults)].into()
}

fn storage_class(survey: Option<&Survey>) -> Option<&str> {
    survey?.defaults.1[STORAGE].as_str()
}

/// Reads the cloud. If it is gone, it leaves the state.
pub async fn refresh(call: &Call<'_>, instance: Instance) -> Result<Option<Instance>, Failure> {
    let Instance {
        mut state,
        mut private,
    } = instance;
    let id = state.text("id").unwrap_or_default().to_owned();
    let (controller, name) = juju_options::parse_id(&id)?;
    let Some(login) = Login::start(call, controller).await? else {
        private.baseline = Baseline::default();
        return Ok(Some(Instance { state, private }));
    };
    login.require_controller_of(&state)?;
    let Some(survey) = Survey::read(&login.session, &name).await? else {
        return Ok(None);
    };
    let can_compare = !state.is_imported() && !private.write_only.contains(KUBECONFIG);
    let mut records = Vec::new();
    // The cluster may be gone, and its cloud must still be destroyed or moved.
    if can_compare
        && let Ok(Some(addition)) =
            Addition::prepare(call, &login, &state, juju_options::options(&state)?).await
    {
        records = engine::dry_run(call, &addition.job(&login, Mode::Verify))
            .await
            .records;
    }
    state.set("name", name.as_str());
    state.set("credential", name.as_str());
    state.set("controller_uuid", login.session.uuid.as_str());
    state.set("storage_class", optional(storage_class(Some(&survey))));
    records.retain(|record| record.subject.kind != "Model" || state.flag("repair_models"));
    state.set("drift", list(drift(&records)));
    private.baseline = baseline(&login, Some(&survey), &private);
    Ok(Some(Instance { state, private }))
}

fn baseline(login: &Login, survey: Option<&Survey>, private: &Private) -> Baseline {
    Baseline {
        cluster: Some(login.session.uuid.clone()),
        objects: survey
            .map(|survey| Seen::all(&comparable_state(survey, private)))
            .unwrap_or_default(),
        ..Baseline::default()
    }
}

/// Plans a create or an update.
pub async fn plan(change: ResourceChange<'_>, planned: &mut State) -> Result<Verdict, Failure> {
    let ResourceChange {
        call,
        prior,
        private,
        config,
    } = change;
    let Some(id) = juju_options::id(config) else {
        return Ok(Verdict::Write);
    };
    let name = juju_options::name(config)?;
    planned.set("id", id.as_str());
    planned.set("credential", name.as_str());
    if prior.is_some_and(|prior| prior.text("name") != config.text("name")) {
        return Ok(Verdict::Replace("name"));
    }
    let Some(login) = Login::start(call, juju_options::controller(config)).await? else {
        return Ok(Verdict::Write);
    };
    planned.set("controller_uuid", login.session.uuid.as_str());
    match prior {
        Some(prior) if prior.text("id") == Some(&id) => login.require_controller_of(prior)?,
        Some(prior) if !login.is_controller_of(prior) => {
            return Ok(Verdict::Replace("controller_uuid"));
        }
        Some(_) => {}
        None if private.replaces.as_ref() == Some(&id) => return Ok(Verdict::Write),
        None => require_free_name(&login, &name, &id).await?,
    }
    let Some((_, preview)) = review(change, &login).await? else {
        return Ok(Verdict::Write);
    };
    warn_of(call, &preview);
    let mut changes = preview.records.iter().flat_map(|record| &record.changes);
    if let Some(prior) = prior
        && !changes.any(|change| change.path == STORAGE)
    {
        planned.set("storage_class", prior.get("storage_class").clone());
    }
    let lines = drift(&preview.records);
    if prior.is_some() && !lines.is_empty() {
        call.warn(
            format!("What changes in the cloud {name}"),
            lines.join("; "),
        );
    }
    if private.write_only != juju_options::write_only(config) {
        return Ok(Verdict::Write);
    }
    Ok(Verdict::of(&preview.records))
}

async fn require_free_name(login: &Login, name: &CloudName, id: &str) -> Result<(), Failure> {
    match Survey::read(&login.session, name).await? {
        Some(_) => Err(Failure::exists(format!("The cloud {name}"), id)),
        None => Ok(()),
    }
}

/// Runs the engine, if enough is known, and tests the result against the baseline.
async fn review(
    change: ResourceChange<'_>,
    login: &Login,
) -> Result<Option<(Addition, Outcome)>, Failure> {
    let ResourceChange {
        call,
        prior,
        private,
        config,
    } = change;
    if !config.is_known() {
        return Ok(None);
    }
    let options = match prior {
        Some(prior) => juju_options::options_for_update(prior, private, config)?,
        None => juju_options::options(config)?,
    };
    let Some(addition) = Addition::prepare(call, login, config, options).await? else {
        return Ok(None);
    };
    let preview = engine::dry_run(call, &addition.job(login, Mode::DryRun)).await;
    if prior.is_some() && private.baseline.cluster.is_some() {
        let survey = Survey::read(&login.session, &addition.options.name).await?;
        let live = comparable_state(
            &survey.ok_or_else(|| Failure::outdated("The cloud was removed"))?,
            private,
        );
        let records = preview
            .records
            .iter()
            .filter(|record| live.contains_key(&record.subject));
        private
            .baseline
            .check(&records.cloned().collect::<Vec<_>>(), &live)?;
    }
    failures(&preview, Record::stops_the_run)?;
    Ok(Some((addition, preview)))
}

fn still_unknown() -> Failure {
    Failure::new("The provider's connection is still unknown", "")
}

/// Adds or updates the cloud.
pub async fn apply(change: ResourceChange<'_>, mut state: State) -> Result<Applied, Failure> {
    let ResourceChange {
        call,
        prior,
        config,
        ..
    } = change;
    let (id, name) = (
        juju_options::id(config).unwrap_or_default(),
        juju_options::name(config)?,
    );
    let login = Login::start(call, juju_options::controller(config))
        .await?
        .ok_or_else(still_unknown)?;
    match prior {
        Some(prior) => login.require_controller_of(prior)?,
        None => require_free_name(&login, &name, &id).await?,
    }
    let (addition, preview) = review(change, &login).await?.ok_or_else(still_unknown)?;
    let outcome = ending(
        call,
        &engine::write(call, &addition.job(&login, Mode::Write), preview.records).await,
    )?;

    let (survey, outcome) = match Survey::read(&login.session, &name).await {
        Ok(survey) => (survey, outcome),
        Err(error) => (None, outcome.and(Err(error.into()))),
    };
    state.resolve("id", id);
    state.resolve("credential", name.as_str());
    state.resolve("controller_uuid", login.session.uuid.as_str());
    state.resolve("storage_class", optional(storage_class(survey.as_ref())));
    let mut private = Private {
        write_only: juju_options::write_only(config),
        ..Private::default()
    };
    // The retry must still rotate the token, and unset the keys that have left.
    if let (Some(prior), Err(_)) = (prior, &outcome) {
        for argument in ["rotate", "config", "inherit"] {
            state.set(argument, prior.get(argument).clone());
        }
        private.write_only.extend(change.private.write_only.clone());
    }
    private.baseline = baseline(&login, survey.as_ref(), &private);
    Ok(Applied {
        instance: Instance { state, private },
        outcome,
    })
}

/// Removes the cloud, and its account if the provider reaches its cluster.
pub async fn destroy(call: &Call<'_>, instance: &Instance, mode: Mode) -> Result<(), Failure> {
    let state = &instance.state;
    let (controller, name) = juju_options::parse_id(state.text("id").unwrap_or_default())?;
    let login = match (Login::start(call, controller).await?, mode) {
        (Some(login), _) => login,
        (None, Mode::Write) => return Err(still_unknown()),
        (None, _) => return Ok(()),
    };
    login.require_controller_of(state)?;
    // Models refuse the removal, but the same run may destroy them first.
    if mode != Mode::Write {
        return Ok(());
    }
    let cluster = match juju_options::connection(call, state, &login.environment)? {
        Some(connection) if !instance.private.write_only.contains(KUBECONFIG) => {
            connection.connect(&call.provider.interrupt).await
        }
        _ => Err(Error::input("a destroy does not get kubeconfig_wo")),
    };
    let job = RemoveCloud {
        session: &login.session,
        cluster: &cluster,
        name: &name,
    };
    let preview = engine::dry_run(call, &job).await;
    let outcome = engine::write(call, &job, preview.records).await;
    for record in outcome
        .records
        .iter()
        .filter(|record| record.is_left_alone())
    {
        call.warn(&record.subject, record.notes.join("; "));
    }
    ending(call, &outcome)?
}
