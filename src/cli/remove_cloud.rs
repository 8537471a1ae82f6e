//! `remove-cloud`

use super::flags::{ClusterFlags, ControllerFlags, OutputFlags, TimeoutFlags};
use super::piped::use_piped_kubeconfig;
use crate::change::{Outcome, Status};
use crate::cloud::Options;
use crate::command::CloudCommand;
use crate::juju::CloudName;

/// Remove a cloud from a Juju controller, and then the service account that add-cloud
/// made
#[derive(clap::Args)]
#[command(after_help = "Examples:
  {tfsafe} remove-cloud edge -c prod --context edge
  {tfsafe} remove-cloud edge --dry-run")]
pub struct Args {
    /// The name of the cloud
    name: CloudName,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    controller: ControllerFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    timeouts: TimeoutFlags,
}

impl Args {
    /// Runs the subcommand.
    pub async fn run(self) -> Status {
        let mut command = CloudCommand {
            options: Options::new(self.name),
            choice: self.controller.choice(),
            doubt: None,
            connection: self.cluster.connection(&self.timeouts),
        };
        let mode = self.output.mode();
        let mut console = self.output.console(false);
        let outcome = match use_piped_kubeconfig(&mut command, &mut console) {
            Ok(()) => command.remove(mode, &console).await,
            Err(error) => Outcome::failed(mode, error),
        };
        console.report(outcome)
    }
}
