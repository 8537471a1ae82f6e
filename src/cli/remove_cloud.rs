//! `remove-cloud`

use super::Failure;
use super::add_cloud::Job;
use super::console::Console;
use super::flags::{Connection, ControllerFlags, Manner, Timing};
use crate::change::{Mode, Outcome, Problem, Status};
use crate::cloud::{Options, Withdrawal};
use crate::cluster::Cluster;
use crate::juju::CloudName;
use crate::kubeconfig::Selection;

/// Remove a cloud from a Juju controller, and then the service account that add-cloud made
#[derive(clap::Args)]
#[command(after_help = "Examples:
  {tfsafe} remove-cloud edge -c prod --context edge
  {tfsafe} remove-cloud edge --dry-run")]
pub struct Args {
    /// The name of the cloud
    name: CloudName,
    #[command(flatten)]
    manner: Manner,
    #[command(flatten)]
    controller: ControllerFlags,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    timing: Timing,
}

impl Args {
    pub async fn run(self) -> Status {
        let (console, mode) = (self.manner.console(), self.manner.mode());
        let job = Job {
            options: Options::new(self.name),
            choice: self.controller.choice(),
            source: self.connection.source(),
            overrides: self.connection.overrides(),
            limits: self.timing.limits(),
        };
        console.finish(mode, job.withdraw(mode, &console).await)
    }
}

impl Job {
    pub async fn withdraw(self, mode: Mode, console: &Console) -> Result<Outcome, Failure> {
        // The cluster may be long gone, which is no reason to keep its cloud.
        let kubeconfig = Selection::new(&self.source, &self.overrides).map_err(Problem::from);
        let cluster =
            kubeconfig.and_then(|it| Ok(Cluster::connect(it, self.limits, console.interrupt.clone())?));
        let session = self.log_in(console).await?;
        let withdrawal = console
            .unless_interrupted(Withdrawal::plan(&session, &cluster, &self.options.name, mode))
            .await??;
        let plan = withdrawal.outcome();
        if mode != Mode::Write || plan.is_blocked() {
            return Ok(plan);
        }
        if plan.records.iter().any(|record| record.action.destroys()) {
            console.approve(&plan, "Remove these?")?;
        }
        Ok(withdrawal.execute().await)
    }
}
