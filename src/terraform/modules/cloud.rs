//! The steps of the module `terraform/juju-cloud`.

use serde_json::{Value, json};

use super::former_keys::FormerKeys;
use crate::change::{Action, Error, Mode, Outcome, Status};
use crate::command::{CloudCommand, Frontend};
use crate::environment::Environment;
use crate::report;
use crate::terraform::random::random_id;

/// Says which controller the inputs lead to, by whatever name.
pub async fn locate(command: CloudCommand, frontend: &dyn Frontend) -> Result<Value, Error> {
    Ok(json!({"uuid": command.log_in(frontend).await?.uuid}))
}

/// Says what an apply would mend, and what it could not. The latter is only a warning,
/// since a cloud must be removable after its cluster.
pub async fn review(command: CloudCommand, frontend: &dyn Frontend) -> Value {
    let outcome = command.add(Mode::Verify, frontend).await;
    let (blocked, mut mendable): (Vec<_>, Vec<_>) = outcome
        .records
        .into_iter()
        .partition(|record| record.is_blocked());
    mendable.retain(|record| record.action != Action::Unknown);
    let outline = match report::outline(&mendable) {
        lines if lines.is_empty() => lines,
        // Terraform hides an attribute that is unchanged.
        lines => format!("Plan {:.8}:\n{lines}", random_id()),
    };
    let beyond_repair = Outcome {
        records: blocked,
        ..Outcome::failed(Mode::DryRun, outcome.errors)
    };
    json!({"outline": outline, "warning": report::diagnostics(&beyond_repair)})
}

/// Adds or updates the cloud, and unsets the model defaults that have left the inputs.
pub async fn apply(mut command: CloudCommand, frontend: &dyn Frontend) -> Result<Outcome, Error> {
    let former = FormerKeys::of(&command.connection.environment);
    command.options.unset = former.read()?;
    // The module cannot tell which values are sensitive.
    let outcome = command.add(Mode::Write, frontend).await.without_values();
    if outcome.status() == Status::Ok {
        former.forget()?;
    }
    Ok(outcome)
}

/// Removes the cloud.
pub async fn destroy(command: CloudCommand, frontend: &dyn Frontend) -> Result<Outcome, Error> {
    let mut outcome = command.remove(Mode::Write, frontend).await;
    if outcome.status() == Status::Ok {
        FormerKeys::of(&command.connection.environment).forget()?;
    } else {
        let advice =
            "destroy connects as the last apply did; if the kubeconfig has changed, apply first";
        outcome.warnings.push(advice.into());
    }
    Ok(outcome)
}

/// Notes the keys that the module has set so far, for the `apply` that follows.
pub fn retire(environment: &Environment) -> Result<(), Error> {
    let keys = environment.get("TFSAFE_KEYS").unwrap_or_default();
    FormerKeys::of(environment).add(serde_json::from_str(&keys).map_err(Error::input)?)
}
