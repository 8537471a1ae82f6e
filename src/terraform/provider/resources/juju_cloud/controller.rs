//! The controller that a cloud is on, and what a state keeps of the cloud.

use serde_json::Value;

use super::options::{self, KUBECONFIG};
use crate::command::{CloudSurvey, Login, looks_secret};
use crate::terraform::provider::baseline::{Baseline, Live, Seen};
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::private::Private;
use crate::terraform::provider::state::State;

/// The model default that `storage_class` shows.
pub const STORAGE: &str = "workload-storage";

/// Logs in, unless the provider's arguments for Juju are unknown. `state` may name the credential.
pub async fn log_in(
    call: &Call<'_>,
    controller: Option<&str>,
    state: Option<&State>,
) -> Result<Option<Login>, Failure> {
    let Some(environment) = call.provider.settings()?.juju_environment() else {
        return Ok(None);
    };
    let login = Login::start(controller, &environment, &call.provider.interrupt).await?;
    Ok(Some(login.with_credential(
        state.and_then(|state| state.text("credential")),
    )))
}

/// Fails unless the cloud in `state` is on this controller.
pub fn require_controller_of(login: &Login, state: &State) -> Result<(), Failure> {
    match state
        .text("controller_uuid")
        .filter(|uuid| *uuid != login.uuid())
    {
        Some(uuid) => Err(Failure::new(
            "The cloud is on another controller",
            format!(
                "It is on the controller {uuid}, and the same arguments now reach {}. Point them \
                 at the old one or, if that is gone, run `terraform state rm`.",
                login.uuid()
            ),
        )),
        None => Ok(()),
    }
}

/// The definition and the defaults, less the defaults that may be secret.
pub fn comparable(survey: &CloudSurvey, private: &Private) -> Live {
    let (subject, mut defaults) = survey.defaults.clone();
    if let Value::Object(values) = &mut defaults {
        values.retain(|key, value| !private.write_only.contains(key) && !looks_secret(key, value));
    }
    [survey.definition.clone(), (subject, defaults)].into()
}

/// The class that new models get.
pub fn storage_class(survey: &CloudSurvey) -> Option<&str> {
    survey.defaults.1[STORAGE].as_str()
}

/// The cloud's URL.
pub fn endpoint(survey: &CloudSurvey) -> Option<&str> {
    survey.definition.1["endpoint"].as_str()
}

/// The server that the provider's own kubeconfig gives for `arguments`, under the name by which a
/// baseline knows it. The file may change between a plan and its apply.
pub fn kubeconfig_server(call: &Call<'_>, arguments: &State) -> Option<(String, String)> {
    let connection = options::connection(call, arguments)
        .ok()?
        .filter(|_| arguments.get(KUBECONFIG).is_nil())?;
    Some((
        format!("context {}", arguments.text("context").unwrap_or_default()),
        connection.select().ok()?.server.to_string(),
    ))
}

/// What a plan is held to.
pub fn baseline(
    call: &Call<'_>,
    login: &Login,
    survey: Option<&CloudSurvey>,
    state: &State,
    private: &Private,
) -> Baseline {
    Baseline {
        cluster: Some(login.uuid().into()),
        files: kubeconfig_server(call, state).into_iter().collect(),
        objects: survey
            .map(|survey| Seen::all(&comparable(survey, private)))
            .unwrap_or_default(),
    }
}
