//! `add-cloud`

use clap::builder::NonEmptyStringValueParser;

use super::console::Console;
use super::flags::{ClusterFlags, ControllerFlags, OutputFlags, TimeoutFlags};
use super::piped::use_piped_kubeconfig;
use crate::change::{Error, Mode, Outcome, Status};
use crate::cloud::{Host, Options};
use crate::command::{CloudCommand, Connection};
use crate::juju::CloudName;

/// Create or update a Kubernetes cloud and its credential on a Juju controller
#[derive(clap::Args)]
#[command(after_help = "Examples:
  {tfsafe} add-cloud edge -c prod
  {tfsafe} add-cloud edge --storage fast --inherit juju-no-proxy --repair-models
  microk8s config | {tfsafe} add-cloud edge
  {tfsafe} add-cloud edge --rotate")]
pub struct Args {
    /// The name of the cloud, and of its credential
    name: CloudName,

    /// Replace the service account's token, and revoke the old one
    #[arg(long, conflicts_with = "skip_service_account")]
    rotate: bool,

    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    flags: CloudFlags,
    #[command(flatten)]
    controller: ControllerFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    timeouts: TimeoutFlags,
}

/// The flags that describe a cloud.
#[derive(clap::Args)]
#[command(next_help_heading = "Cloud")]
pub struct CloudFlags {
    /// Choose the context by its cluster
    #[arg(long, value_name = "NAME", conflicts_with = "context")]
    cluster_name: Option<String>,

    /// The storage class for models [default: the cloud's present one, then as juju
    /// add-k8s picks]
    #[arg(long, value_name = "CLASS", value_parser = NonEmptyStringValueParser::new())]
    storage: Option<String>,

    /// Neither set nor check storage classes
    #[arg(long, conflicts_with_all = ["storage", "repair_models"])]
    skip_storage: bool,

    /// The type of cloud that the cluster runs on [default: what its nodes say]
    #[arg(long, value_name = "TYPE")]
    cloud: Option<String>,

    /// The region that the cluster runs in
    #[arg(long, value_name = "[CLOUD/]REGION")]
    region: Option<String>,

    /// Copy a model default from the controller's own cloud; repeats
    #[arg(long, value_name = "KEY")]
    inherit: Vec<String>,

    /// Set a model default; repeats
    #[arg(long, value_name = "KEY=VALUE")]
    config: Vec<String>,

    /// Give the storage class to existing models that have none
    #[arg(long)]
    repair_models: bool,

    /// Upload the kubeconfig's own credential, and create no service account
    #[arg(long)]
    skip_service_account: bool,

    #[arg(long, hide = true)]
    client: bool,
}

impl Args {
    /// Runs the subcommand.
    pub async fn run(self) -> Status {
        let options = Options {
            rotate: self.rotate,
            ..Options::new(self.name)
        };
        let command = self.flags.command(
            options,
            self.controller,
            self.cluster.connection(&self.timeouts),
        );
        let (console, outcome) = run(command, self.output.mode(), &self.output).await;
        console.report(outcome)
    }
}

/// Runs `add-cloud` as far as `mode` asks. The report is left to the caller, who may
/// have more to say.
pub async fn run(
    command: Result<CloudCommand, Error>,
    mode: Mode,
    output: &OutputFlags,
) -> (Console, Outcome) {
    let mut console = output.console(false);
    let command = command.and_then(|mut command| {
        use_piped_kubeconfig(&mut command, &mut console)?;
        Ok(command)
    });
    let outcome = match command {
        Ok(command) => command.add(mode, &console).await,
        Err(error) => Outcome::failed(mode, error),
    };
    (console, outcome)
}

impl CloudFlags {
    /// The command that these flags, laid over `options`, describe.
    pub fn command(
        self,
        options: Options,
        controller: ControllerFlags,
        mut connection: Connection,
    ) -> Result<CloudCommand, Error> {
        if self.client {
            return Err(Error::input(
                "tfsafe registers clouds on a controller only; for this client, run `juju add-k8s \
                 --client`",
            ));
        }
        // This is no value parser, since clap's error would quote what may be a password.
        let pair = |text: &String| match text.split_once('=') {
            Some((key, value)) if !key.is_empty() => Ok((key.into(), value.into())),
            _ => Err(Error::input("--config takes KEY=VALUE")),
        };
        let options = Options {
            storage: self.storage,
            skip_storage: self.skip_storage,
            host: Host::from_flags(self.cloud.as_deref(), self.region.as_deref())
                .map_err(Error::input)?,
            inherit: self.inherit,
            config: self.config.iter().map(pair).collect::<Result<_, _>>()?,
            repair_models: self.repair_models,
            skip_service_account: self.skip_service_account,
            ..options
        };
        connection.overrides.context_of_cluster = self.cluster_name;
        Ok(CloudCommand {
            options,
            choice: controller.choice(),
            doubt: None,
            connection,
        })
    }
}
