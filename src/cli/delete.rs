//! `delete`

use clap::ArgGroup;

use super::apply::Files;
use super::flags::{ClusterFlags, OutputFlags, TimeoutFlags};
use crate::apply::{FIELD_MANAGER, Options};
use crate::change::{Outcome, Status};

/// Delete what manifests name, or a whole set, and wait until it is gone
#[derive(clap::Args)]
#[command(group(ArgGroup::new("what").required(true).args(["filename", "applyset"])), after_help = "Examples:
  {tfsafe} delete -f app/
  {tfsafe} delete --applyset shop/shop --dry-run
  helm template shop ./chart | {tfsafe} delete -f -
  kubectl kustomize overlays/prod | {tfsafe} delete -f -")]
pub struct Args {
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    timeouts: TimeoutFlags,
}

impl Args {
    /// Runs the subcommand.
    pub async fn run(self) -> Status {
        let options = Options {
            field_manager: FIELD_MANAGER.into(),
            ..Options::default()
        };
        let command = self
            .files
            .command(options, self.cluster.connection(&self.timeouts));
        let console = self.output.console(
            command
                .as_ref()
                .is_ok_and(|command| command.stdin_readers() > 0),
        );
        console.report(match command {
            Ok(command) => command.delete(self.output.mode(), &console).await,
            Err(error) => Outcome::failed(self.output.mode(), error),
        })
    }
}
