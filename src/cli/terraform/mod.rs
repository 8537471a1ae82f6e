//! `terraform`, which only the modules under `terraform/` call.

mod request;

use clap::ValueEnum;

use super::Failure;
use super::console::{self, Console};
use crate::change::{Mode, Outcome, Status};
use crate::report;
use request::{Job, Request};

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
}

impl Args {
    pub async fn run(self) -> Status {
        let console = Console { has_consent: true, ..Console::default() };
        let write = async {
            match (Request::from_environment()?.job()?, self.step) {
                (Job::Manifests(job), Step::Destroy) => job.delete(Mode::Write, &console).await,
                (Job::Manifests(job), _) => {
                    job.apply(Mode::Write, &console).await.map(|(outcome, _)| outcome)
                }
                (Job::Cloud(job), Step::Destroy) => job.withdraw(Mode::Write, &console).await,
                (Job::Cloud(job), _) => job.register(Mode::Write, &console).await,
            }
        };
        if self.step != Step::Plan {
            return console.finish(Mode::Write, write.await);
        }
        match plan(&console).await {
            Ok((outcome, stored)) if outcome.status() != Status::Error => {
                // Random, since a counter would start again on a wiped cluster and match the state.
                let token = stored.filter(|_| !outcome.records.iter().any(|record| record.action.writes()));
                let token = token.unwrap_or_else(|| format!("{:032x}", fastrand::u128(..)));
                console::print(&report::external(&outcome, &token), Status::Ok)
            }
            failed => console.finish(Mode::Verify, failed.map(|(outcome, _)| outcome)),
        }
    }
}

async fn plan(console: &Console) -> Result<(Outcome, Option<String>), Failure> {
    match Request::from_stdin()?.job()? {
        Job::Manifests(mut job) => {
            // A workload that is not ready must not block the plan that would mend it.
            job.options.wait = false;
            job.apply(Mode::Verify, console).await
        }
        Job::Cloud(job) => Ok((job.register(Mode::Verify, console).await?, None)),
    }
}
