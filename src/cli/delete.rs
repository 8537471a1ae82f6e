//! `delete`

use clap::ArgGroup;

use super::apply::console_for;
use super::files::Files;
use super::flags::{ClusterFlags, OutputFlags, TimeoutFlags};
use super::spelling::require_bool;
use crate::apply::{FIELD_MANAGER, Options};
use crate::change::{Outcome, Status};

/// Delete what manifests name, or a whole set, and wait until it is gone
#[derive(clap::Args)]
#[command(group(ArgGroup::new("what").required(true).args(["filename", "kustomize", "applyset"])))]
#[command(mut_arg("selector", |arg| arg.conflicts_with("applyset")))]
#[command(after_help = "Examples:
  {tfsafe} delete -f app/
  {tfsafe} delete --applyset shop/shop --dry-run
  helm template shop ./chart | {tfsafe} delete -f -
  {tfsafe} delete -k overlays/prod")]
pub struct Args {
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    files: Files,
    /// Also delete claims that the input does not name, and others' objects in a namespace or of a CRD
    #[arg(long, help_heading = "Manifests")]
    allow_data_loss: bool,
    /// With =false, end as soon as the last deletions have begun
    #[arg(long, value_name = "false", value_parser = require_bool, help_heading = "Manifests")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    wait: Option<bool>,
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
            allow_data_loss: self.allow_data_loss,
            skips_waiting: self.wait == Some(false),
            ..Options::default()
        };
        let command = self
            .files
            .command(options, self.cluster.connection(&self.timeouts));
        let console = console_for(&command, &self.output);
        console.report(match command {
            Ok(command) => command.delete(self.output.mode(), &console).await,
            Err(error) => Outcome::failed(self.output.mode(), error),
        })
    }
}
