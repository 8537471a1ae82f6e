//! `apply`

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{ValueEnum, ValueHint};

use super::flags::{ClusterFlags, OutputFlags, TimeoutFlags};
use crate::apply::{Cascade, FIELD_MANAGER, Options, SetName};
use crate::change::{Error, Mode, Outcome, Status};
use crate::command::{Connection, ManifestCommand};
use crate::manifest::Input;
use crate::normalize::Ignore;
use crate::report::reviewed;

/// Make manifests true, with server-side apply
#[derive(clap::Args)]
#[command(mut_arg("filename", |arg| arg.required(true)), after_help = "Examples:
  {tfsafe} apply -f app/
  {tfsafe} apply -f app/ --force-conflicts --ignore Deployment/web:spec.replicas
  helm template shop ./chart | {tfsafe} apply -f - --applyset shop --prune --wait
  kubectl kustomize overlays/prod | {tfsafe} apply -f - --dry-run -o json > plan.json
  kubectl kustomize overlays/prod | {tfsafe} apply -f - --expect plan.json")]
pub struct Args {
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    flags: ApplyFlags,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    timeouts: TimeoutFlags,
}

/// The flags that `apply`, `verify` and `delete` have in common.
#[derive(clap::Args)]
#[command(next_help_heading = "Manifests")]
pub struct Files {
    /// Files, folders, or - for stdin
    #[arg(short, long, value_name = "PATH", num_args = 1.., value_hint = ValueHint::AnyPath)]
    pub filename: Vec<PathBuf>,

    /// Read subfolders too
    #[arg(short = 'R', long)]
    recursive: bool,

    /// The namespace for objects that name none; one that names another is an error
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,

    /// The set that the objects belong to, whose parent is a ConfigMap of this name
    #[arg(long, value_name = "[NAMESPACE/]NAME")]
    applyset: Option<SetName>,

    /// Do nothing that this JSON report of an earlier --dry-run or verify did not show
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    expect: Option<PathBuf>,

    /// Stop before any write if more objects than this would be deleted or recreated
    #[arg(long, value_name = "N")]
    max_deletes: Option<usize>,

    /// What becomes of the objects that a deleted one owns
    #[arg(long, value_name = "POLICY", num_args = 0..=1, default_value = "background", default_missing_value = "background")]
    cascade: CascadeFlag,
}

/// kubectl still takes the two booleans.
#[derive(Clone, Copy, ValueEnum)]
enum CascadeFlag {
    #[value(alias = "true")]
    Background,
    Foreground,
    #[value(alias = "false")]
    Orphan,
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
    ignore: Vec<Ignore>,

    /// Remove fields that people added with kubectl
    #[arg(long)]
    revert_edits: bool,

    /// Delete and create an object whose immutable field differs
    #[arg(long)]
    recreate: bool,

    /// Delete the set's members that are no longer in the input
    #[arg(long, requires = "applyset")]
    prune: bool,

    /// Let --recreate and --prune delete what holds data, such as a namespace or a claim
    #[arg(long)]
    allow_data_loss: bool,

    /// Wait until every object is ready
    #[arg(long)]
    wait: bool,

    /// Fail if admission replaces a declared value, or if --dry-run cannot confirm a write
    #[arg(long)]
    strict: bool,

    /// Ask the server about every object, even one that is plainly in sync
    #[arg(long)]
    server_check: bool,

    /// The name under which fields are owned
    #[arg(long, value_name = "NAME", default_value = FIELD_MANAGER, value_parser = NonEmptyStringValueParser::new())]
    field_manager: String,

    /// Changes nothing: every apply is server-side
    #[arg(long, value_name = "true", num_args = 0..=1, require_equals = true, value_parser = ["true"], hide_possible_values = true)]
    server_side: Option<Option<String>>,
}

impl Args {
    /// Runs the subcommand.
    pub async fn run(self) -> Status {
        let command = self.files.command(
            self.flags.options(),
            self.cluster.connection(&self.timeouts),
        );
        run(command, self.output.mode(), &self.output).await
    }
}

/// Runs `apply` as far as `mode` asks, and prints its report.
pub async fn run(
    command: Result<ManifestCommand, Error>,
    mode: Mode,
    output: &OutputFlags,
) -> Status {
    let console = output.console(
        command
            .as_ref()
            .is_ok_and(|command| command.stdin_readers() > 0),
    );
    console.report(match command {
        Ok(command) => command.apply(mode, &console).await,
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
            prune: self.prune,
            ..Options::default()
        }
    }
}

impl Files {
    /// The command about these manifests. This fails if the file of `--expect` is no
    /// plan.
    pub fn command(
        self,
        options: Options,
        connection: Connection,
    ) -> Result<ManifestCommand, Error> {
        let cascade = match self.cascade {
            CascadeFlag::Background => Cascade::Background,
            CascadeFlag::Foreground => Cascade::Foreground,
            CascadeFlag::Orphan => Cascade::Orphan,
        };
        Ok(ManifestCommand {
            input: Input {
                paths: self.filename,
                recursive: self.recursive,
                texts: Vec::new(),
            },
            options: Options {
                namespace: self.namespace.filter(|name| !name.is_empty()),
                applyset: self.applyset,
                cascade,
                max_deletes: self.max_deletes,
                ..options
            },
            connection,
            reviewed: self.expect.as_deref().map(reviewed::read).transpose()?,
        })
    }
}
