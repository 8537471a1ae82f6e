//! `terraform`, which only the modules under `terraform/` call.

use std::io;

use clap::ValueEnum;
use serde_json::{Value, json};

use super::console::{self, Console};
use crate::change::{Error, Mode, Outcome, Record, Status};
use crate::environment::Environment;
use crate::juju::{Choice, Controller};
use crate::report::{self, Dialect};
use crate::terraform::{self, Command, Query, Request};

/// What the Terraform modules call
#[derive(clap::Args)]
pub struct Args {
    step: Step,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Step {
    Plan,
    Apply,
    Destroy,
    Seal,
}

impl Args {
    /// Runs the subcommand.
    pub async fn run(self) -> Status {
        let console = Console {
            has_consent: true,
            dialect: Dialect::Terraform,
            ..Console::default()
        };
        let environment = Environment::of_process();
        let status = match self.step {
            Step::Plan => plan(&console, &environment).await,
            Step::Seal => seal(&console, &environment),
            Step::Apply => apply(&console, &environment).await,
            Step::Destroy => destroy(&console, &environment).await,
        };
        status.unwrap_or_else(|error| console.report(Outcome::failed(Mode::Write, error)))
    }
}

async fn plan(console: &Console, environment: &Environment) -> Result<Status, Error> {
    let (outcome, has_failed) = match Query::read(io::stdin())?
        .request::<Request>()?
        .command(environment)?
    {
        Command::Manifests(mut command) => {
            // A workload that is not ready must not block the plan that would mend it.
            command.options.wait = false;
            let outcome = command.apply(Mode::Verify, console).await;
            let has_failed = outcome.status() == Status::Error;
            (outcome, has_failed)
        }
        // What cannot be read is only a warning here, since a cloud must be removable
        // after its cluster.
        Command::Cloud(command) => {
            let outcome = command.add(Mode::Verify, console).await;
            let has_failed = !outcome.errors.is_empty();
            (outcome, has_failed)
        }
    };
    if has_failed {
        return Ok(console.report(outcome));
    }
    let token = match &outcome.token {
        Some(stored) if !outcome.records.iter().any(Record::writes) => stored.clone(),
        // A counter would start again on a wiped cluster, and match the state.
        _ => terraform::random_id(),
    };
    Ok(console::print(
        &report::external(&outcome, &token),
        Status::Ok,
    ))
}

/// Also writes Juju's current controller into a request that names none, since another
/// may be current by the destroy.
fn seal(console: &Console, environment: &Environment) -> Result<Status, Error> {
    let query = Query::read(io::stdin())?;
    let mut request: Value = query.request()?;
    if let Some(unnamed @ Value::Null) = request.pointer_mut("/cloud/controller") {
        let current = Controller::find(&Choice::default(), environment, console)?;
        *unnamed = Controller::known_names(environment)
            .into_iter()
            .find(|name| *name == current.name)
            .into();
    }
    let controller = request["cloud"]["controller"].as_str().unwrap_or_default();
    let answer = json!({"request": query.seal(&request)?, "controller": controller});
    Ok(console::print(&format!("{answer}\n"), Status::Ok))
}

async fn apply(console: &Console, environment: &Environment) -> Result<Status, Error> {
    Ok(console.report(
        match terraform::from_environment(environment)?.command(environment)? {
            Command::Manifests(command) => command.apply(Mode::Write, console).await,
            Command::Cloud(command) => command.add(Mode::Write, console).await,
        },
    ))
}

async fn destroy(console: &Console, environment: &Environment) -> Result<Status, Error> {
    let mut outcome = match terraform::from_environment(environment)?.command(environment)? {
        Command::Manifests(command) => command.delete(Mode::Write, console).await,
        Command::Cloud(command) => command.remove(Mode::Write, console).await,
    };
    if outcome.status() == Status::Error {
        outcome.warnings.push(
            "destroy connects as the last apply did; if the kubeconfig has changed, apply first"
                .into(),
        );
    }
    Ok(console.report(outcome))
}
