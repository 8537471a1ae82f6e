//! `terraform`, which only the modules under `terraform/` call.

use std::io;

use clap::ValueEnum;
use serde_json::{Value, json};

use super::console::{self, Console};
use crate::change::{Error, Mode, Outcome, Status};
use crate::command::CloudCommand;
use crate::environment::Environment;
use crate::report::Dialect;
use crate::terraform::modules::{self, Command, Query, Request, cloud, set};

/// What the Terraform modules call
#[derive(clap::Args)]
pub struct Args {
    step: Step,
}

/// A data source runs the first five, and reads an answer. A provisioner runs the others.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Step {
    Random,
    Claim,
    Locate,
    Review,
    Seal,
    Apply,
    Retire,
    Destroy,
}

impl Args {
    /// Runs the subcommand.
    pub async fn run(self) -> Status {
        let console = Console {
            has_consent: true,
            dialect: Dialect::Terraform,
            ..Console::default()
        };
        let status = run(self.step, &console, &Environment::of_process()).await;
        status.unwrap_or_else(|error| console.report(Outcome::failed(Mode::Write, error)))
    }
}

async fn run(step: Step, console: &Console, environment: &Environment) -> Result<Status, Error> {
    let answer = |answer: Value| console::print(&format!("{answer}\n"), Status::Ok);
    let request: Request = match step {
        Step::Random => return Ok(answer(json!({"id": modules::random_id()}))),
        Step::Seal => return seal(console, environment).map(answer),
        Step::Retire => return cloud::retire(environment).map(|()| Status::Ok),
        Step::Apply | Step::Destroy => modules::from_environment(environment)?,
        Step::Claim | Step::Locate | Step::Review => Query::read(io::stdin())?.request()?,
    };
    Ok(match (step, request.command(environment)?) {
        (Step::Claim, Command::Set(command)) => answer(set::claim(command, console).await),
        (Step::Review, Command::Set(command)) => answer(set::review(command, console).await),
        (Step::Apply, Command::Set(command)) => {
            let plan = modules::pieces(environment, "TFSAFE_PLAN").unwrap_or_default();
            console.report(set::apply(command, &plan, console).await?)
        }
        (Step::Destroy, Command::Set(command)) => {
            console.report(set::destroy(command, console).await?)
        }
        (Step::Locate, Command::Cloud(command)) => answer(cloud::locate(command, console).await?),
        (Step::Review, Command::Cloud(command)) => answer(cloud::review(command, console).await),
        (Step::Apply, Command::Cloud(command)) => {
            console.report(cloud::apply(command, console).await?)
        }
        (Step::Destroy, Command::Cloud(command)) => {
            console.report(cloud::destroy(command, console).await?)
        }
        _ => return Err(Error::input("this step is for the other module")),
    })
}

/// Also writes Juju's current controller into a request that names none, since another
/// may be current by the destroy.
fn seal(console: &Console, environment: &Environment) -> Result<Value, Error> {
    let query = Query::read(io::stdin())?;
    let mut request: Value = query.request()?;
    if let Some(unnamed @ Value::Null) = request.pointer_mut("/cloud/controller") {
        *unnamed = CloudCommand::current_controller(environment, console)?.into();
    }
    let controller = request["cloud"]["controller"].as_str().unwrap_or_default();
    Ok(json!({"request": query.seal(&request)?, "controller": controller}))
}
