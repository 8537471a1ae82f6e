//! `terraform`, which only the modules under `terraform/` call.

mod request;
mod seal;
mod transport;

use clap::ValueEnum;
use serde_json::{Value, json};

use super::Failure;
use super::console::{self, Console};
use crate::change::{Mode, Outcome, Status};
use crate::juju::{Choice, Controller};
use crate::report;
use request::{Job, Request};
use transport::Query;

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
    pub async fn run(self) -> Status {
        let console = Console { has_consent: true, ..Console::default() };
        let status = match self.step {
            Step::Plan => plan(&console).await,
            Step::Seal => seal(&console),
            step => {
                let mut outcome =
                    write(step, &console).await.unwrap_or_else(|failure| failure.outcome(Mode::Write));
                if step == Step::Destroy && outcome.is_blocked() {
                    outcome.warnings.push(
                        "destroy connects as the last apply did; if the kubeconfig has changed, apply first"
                            .into(),
                    );
                }
                Ok(console.report(&outcome))
            }
        };
        status.unwrap_or_else(|failure| console.finish(Mode::Write, Err(failure)))
    }
}

async fn plan(console: &Console) -> Result<Status, Failure> {
    let (outcome, stored) = match Query::from_stdin()?.request::<Request>()?.job()? {
        Job::Manifests(mut job) => {
            // A workload that is not ready must not block the plan that would mend it.
            job.options.wait = false;
            match job.apply(Mode::Verify, console).await? {
                (outcome, _) if outcome.status() == Status::Error => return Ok(console.report(&outcome)),
                planned => planned,
            }
        }
        // What cannot be read is only a warning here, since a cloud must be removable after its cluster.
        Job::Cloud(job) => (job.register(Mode::Verify, console).await?, None),
    };
    // Random, since a counter would start again on a wiped cluster and match the state.
    let token = stored.filter(|_| !outcome.records.iter().any(|record| record.action.writes()));
    let token = token.unwrap_or_else(|| format!("{:032x}", fastrand::u128(..)));
    Ok(console::print(&report::external(&outcome, &token), Status::Ok))
}

/// Also writes Juju's current controller into a request that names none, since another may be current by the destroy.
fn seal(console: &Console) -> Result<Status, Failure> {
    let query = Query::from_stdin()?;
    let mut request: Value = query.request()?;
    if let Some(unnamed) = request.pointer_mut("/cloud/controller").filter(|it| it.is_null()) {
        let current = Controller::find(&Choice::default(), console)?;
        *unnamed = Controller::known_names().into_iter().find(|name| *name == current.name).into();
    }
    let controller = request["cloud"]["controller"].as_str().unwrap_or_default();
    let answer = json!({"request": query.seal(&request)?, "controller": controller});
    Ok(console::print(&format!("{answer}\n"), Status::Ok))
}

async fn write(step: Step, console: &Console) -> Result<Outcome, Failure> {
    match (transport::from_environment()?.job()?, step) {
        (Job::Manifests(job), Step::Destroy) => job.delete(Mode::Write, console).await,
        (Job::Manifests(job), _) => job.apply(Mode::Write, console).await.map(|(outcome, _)| outcome),
        (Job::Cloud(job), Step::Destroy) => job.withdraw(Mode::Write, console).await,
        (Job::Cloud(job), _) => job.register(Mode::Write, console).await,
    }
}
