//! `remove-cloud`

use super::flags::{ClusterFlags, ControllerFlags, OutputFlags, TimeoutFlags};
use crate::change::Status;
use crate::cloud::Options;
use crate::command::CloudCommand;
use crate::juju::CloudName;
use crate::kubeconfig::Source;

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
        let command = CloudCommand {
            options: Options::new(self.name),
            choice: self.controller.choice(),
            connection: self.cluster.connection(&self.timeouts),
        };
        let console = self
            .output
            .console(matches!(command.connection.source, Source::Stdin));
        console.report(&command.remove(self.output.mode(), &console).await)
    }
}
