//! `add-cloud`

use clap::builder::NonEmptyStringValueParser;

use super::Failure;
use super::console::Console;
use super::flags::{Connection, ControllerFlags, Manner, Timing};
use crate::change::{Mode, Outcome, Problem, Status};
use crate::cloud::{Context, Host, Options, Registration};
use crate::cluster::Cluster;
use crate::juju::{Choice, CloudName, Controller, Session};
use crate::kubeconfig::{Overrides, Selection, Source};
use crate::patience::Limits;

/// Create or update a Kubernetes cloud and its credential on a Juju controller
#[derive(clap::Args)]
#[command(after_help = "Examples:
  {tfsafe} add-cloud edge -c prod
  {tfsafe} add-cloud edge --storage fast --inherit juju-no-proxy --repair-models
  vault kv get -field=kubeconfig kv/edge | {tfsafe} add-cloud edge --kubeconfig -
  {tfsafe} add-cloud edge --rotate")]
pub struct Args {
    /// The name of the cloud, and of its credential
    name: CloudName,

    /// Replace the service account's token, and revoke the old one
    #[arg(long, conflicts_with = "skip_service_account")]
    rotate: bool,

    #[command(flatten)]
    manner: Manner,
    #[command(flatten)]
    flags: CloudFlags,
    #[command(flatten)]
    controller: ControllerFlags,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    timing: Timing,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Cloud")]
pub struct CloudFlags {
    /// Choose the context by its cluster
    #[arg(long, value_name = "NAME", conflicts_with = "context")]
    cluster_name: Option<String>,

    /// The storage class for models [default: the cloud's present one, then as juju add-k8s picks]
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
    pub async fn run(self) -> Status {
        let (console, mode) = (self.manner.console(), self.manner.mode());
        let register = async {
            let mut job = Job::new(self.name, self.flags, self.controller, self.connection, &self.timing)?;
            job.options.rotate = self.rotate;
            job.register(mode, &console).await
        };
        console.finish(mode, register.await)
    }
}

/// A kubeconfig, a controller, and the cloud that joins the two.
pub struct Job {
    pub options: Options,
    pub choice: Choice,
    pub source: Source,
    pub overrides: Overrides,
    pub limits: Limits,
}

impl Job {
    pub fn new(
        name: CloudName,
        flags: CloudFlags,
        controller: ControllerFlags,
        connection: Connection,
        timing: &Timing,
    ) -> Result<Self, Problem> {
        if flags.client {
            return Err(Problem::new(
                "tfsafe registers clouds on a controller only; for this client, run `juju add-k8s --client`",
            ));
        }
        // Not a value parser, whose error would quote what may be a password.
        let pair = |text: &String| {
            text.split_once('=')
                .filter(|(key, _)| !key.is_empty())
                .map(|(key, value)| (key.into(), value.into()))
        };
        let options = Options {
            storage: flags.storage,
            skip_storage: flags.skip_storage,
            host: Host::from_flags(flags.cloud.as_deref(), flags.region.as_deref()).map_err(Problem::new)?,
            inherit: flags.inherit,
            config: flags
                .config
                .iter()
                .map(pair)
                .collect::<Option<_>>()
                .ok_or_else(|| Problem::new("--config takes KEY=VALUE"))?,
            repair_models: flags.repair_models,
            skip_service_account: flags.skip_service_account,
            ..Options::new(name)
        };
        let source = connection.source();
        let overrides = Overrides { context_of_cluster: flags.cluster_name, ..connection.overrides() };
        Ok(Self { options, choice: controller.choice(), source, overrides, limits: timing.limits() })
    }

    /// Ctrl-C keeps its usual meaning until any prompt for a password is over.
    pub async fn log_in(&self, console: &Console) -> Result<Session, Problem> {
        console.is_stdin_input.set(matches!(self.source, Source::Stdin));
        let session = Session::start(
            Controller::find(&self.choice, console)?,
            console,
            self.limits,
            &console.interrupt,
        )
        .await?;
        console.catch_interrupts()?;
        Ok(session)
    }

    pub async fn register(self, mode: Mode, console: &Console) -> Result<Outcome, Failure> {
        let kubeconfig = Selection::new(&self.source, &self.overrides)?;
        let connect = || Cluster::connect(kubeconfig.clone(), self.limits, console.interrupt.clone());
        let cluster = self.options.needs_cluster().then(connect).transpose()?;
        let session = self.log_in(console).await?;
        let context = Context {
            session: &session,
            kubeconfig: &kubeconfig,
            cluster: cluster.as_ref(),
            options: &self.options,
            mode,
        };
        let registration = console.unless_interrupted(Registration::plan(context)).await??;
        let mut plan = registration.outcome();
        match registration.risk().filter(|_| mode != Mode::Verify && !self.names_its_cluster()) {
            Some(risk) if !console.is_attended() => {
                plan.problems.push(Problem::new(format!(
                    "{risk}; if that is meant, say so with --kubeconfig or --context"
                )));
            }
            Some(risk) if mode == Mode::Write && !plan.is_blocked() => {
                console.approve(&plan, &format!("Go on, although {risk}?"))?
            }
            _ => {}
        }
        Ok(if mode != Mode::Write || plan.is_blocked() { plan } else { registration.execute().await })
    }

    /// As opposed to taking whichever context happens to be current.
    fn names_its_cluster(&self) -> bool {
        let Overrides { context, context_of_cluster, cluster, server, .. } = &self.overrides;
        !matches!(self.source, Source::Environment)
            || [context, context_of_cluster, cluster, server].iter().any(|it| it.is_some())
    }
}
