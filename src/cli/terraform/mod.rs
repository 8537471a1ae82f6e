//! `terraform`, which only the modules under `terraform/` call.

mod request;
mod seal;
mod transport;

use clap::ValueEnum;

use super::Failure;
use super::console::{self, Console};
use crate::change::{Mode, Outcome, Status};
use crate::report;
use request::Job;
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
            Step::Seal => seal(),
            step => write(step, &console).await.map(|outcome| console.report(&outcome)),
        };
        status.unwrap_or_else(|failure| console.finish(Mode::Write, Err(failure)))
    }
}

async fn plan(console: &Console) -> Result<Status, Failure> {
    let (outcome, stored) = match Query::from_stdin()?.request()?.job()? {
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

fn seal() -> Result<Status, Failure> {
    let answer = serde_json::json!({"request": Query::from_stdin()?.sealed()?});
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
