//! `apply`

use clap::ArgGroup;
use clap::builder::NonEmptyStringValueParser;

use super::chart::ChartFlags;
use super::console::Console;
use super::files::Files;
use super::flags::{ClusterFlags, OutputFlags, TimeoutFlags};
use crate::apply::{FIELD_MANAGER, Options};
use crate::change::{Error, Mode, Outcome, Status};
use crate::command::ManifestCommand;
use crate::normalize::ScopedPath;
use crate::readiness::WaitRule;

/// Create or update objects to match manifests, with server-side apply
#[derive(clap::Args)]
#[command(after_help = "Examples:
  {tfsafe} apply -f app/
  {tfsafe} apply -f app/ --force-conflicts --ignore Deployment/web:spec.replicas
  envsubst < app.yaml | {tfsafe} apply -f -
  {tfsafe} apply --chart ./chart --applyset shop --prune --values prod.yaml --wait
  {tfsafe} apply -k overlays/prod --dry-run -o json > plan.json
  {tfsafe} apply -k overlays/prod --expect plan.json")]
pub struct Args {
    #[command(flatten)]
    flags: ManifestFlags,
}

/// All the flags of `apply`, which `diff` has too.
#[derive(clap::Args)]
#[command(group(ArgGroup::new("input").required(true).args(["filename", "kustomize", "chart"])))]
pub struct ManifestFlags {
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    chart: ChartFlags,
    #[command(flatten)]
    flags: ApplyFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    timeouts: TimeoutFlags,
}

/// The flags that say how manifests are applied.
#[derive(clap::Args)]
#[command(next_help_heading = "Applying")]
pub struct ApplyFlags {
    /// Restore declared values that someone else changed
    #[arg(long)]
    force_conflicts: bool,

    /// A field to set at creation and leave alone afterwards; repeats
    #[arg(long, value_name = "[KIND[/NAME]:]PATH")]
    ignore: Vec<ScopedPath>,

    /// Remove fields that people added with kubectl
    #[arg(long)]
    revert_edits: bool,

    /// Delete and create an object whose immutable field differs
    #[arg(long)]
    recreate: bool,

    /// Delete the set's members that are no longer in the input
    #[arg(long)]
    prune: bool,

    /// Do not create a Job again that its TTL has removed, until its manifest changes
    #[arg(long, requires = "applyset")]
    run_once: bool,

    /// Let --recreate, --prune and fewer replicas delete what holds data, such as a namespace or a claim
    #[arg(long)]
    allow_data_loss: bool,

    /// Wait until every object is ready
    #[arg(long)]
    wait: bool,

    /// Wait until a field is set or has a value, or a condition holds; repeats
    #[arg(long, value_name = "[KIND[/NAME]:]RULE")]
    wait_for: Vec<WaitRule>,

    /// Fail if admission replaces a declared value, or if --dry-run cannot confirm a write
    #[arg(long)]
    strict: bool,

    /// Ask the server about every object, even one that is plainly in sync
    #[arg(long)]
    server_check: bool,

    /// The name under which fields are owned
    #[arg(long, value_name = "NAME", default_value = FIELD_MANAGER, value_parser = NonEmptyStringValueParser::new())]
    field_manager: String,
}

impl Args {
    /// Runs the subcommand.
    pub async fn run(self) -> Status {
        let mode = self.flags.output.mode();
        self.flags.run(mode, |console| console).await
    }
}

impl ManifestFlags {
    /// Runs `apply` as far as `mode` asks, on the console that `adjust` makes of the usual one.
    pub async fn run(self, mode: Mode, adjust: impl FnOnce(Console) -> Console) -> Status {
        let command = self.files.command(
            self.flags.options(),
            self.cluster.connection(&self.timeouts),
        );
        let command = command.and_then(|command| self.chart.add_to(command));
        let console = adjust(console_for(&command, &self.output));
        run(command, mode, &console).await
    }
}

/// The console that `output` describes, which must know whether `command` reads stdin.
pub fn console_for(command: &Result<ManifestCommand, Error>, output: &OutputFlags) -> Console {
    output.console(
        command
            .as_ref()
            .is_ok_and(|command| command.stdin_readers() > 0),
    )
}

/// Runs `apply` as far as `mode` asks, and prints its report.
pub async fn run(command: Result<ManifestCommand, Error>, mode: Mode, console: &Console) -> Status {
    console.report(match command {
        Ok(command) => command.apply(mode, console).await,
        Err(error) => Outcome::failed(mode, error),
    })
}

impl ApplyFlags {
    /// The options that these flags set.
    pub fn options(self) -> Options {
        Options {
            field_manager: self.field_manager,
            ignore: self.ignore,
            force_conflicts: self.force_conflicts,
            revert_edits: self.revert_edits,
            recreate: self.recreate,
            allow_data_loss: self.allow_data_loss,
            strict: self.strict,
            server_check: self.server_check,
            wait: self.wait,
            wait_for: self.wait_for,
            prune: self.prune,
            run_once: self.run_once,
            ..Options::default()
        }
    }
}
