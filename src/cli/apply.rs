//! `apply`

use std::path::PathBuf;

use clap::ValueHint;
use clap::builder::NonEmptyStringValueParser;

use super::Failure;
use super::console::Console;
use super::flags::{Connection, Manner, Timing};
use crate::apply::{Context, Options, Run, SetName};
use crate::change::{Mode, Outcome, Problem, Status};
use crate::cluster::Cluster;
use crate::kubeconfig::{Overrides, Selection, Source};
use crate::manifest::{self, Input, is_stdin};
use crate::normalize::Ignore;
use crate::patience::Limits;

pub const FIELD_MANAGER: &str = "tfsafe";

/// Make manifests true, with server-side apply
#[derive(clap::Args)]
#[command(mut_arg("filename", |arg| arg.required(true)), after_help = "Examples:
  {tfsafe} apply -f app/
  {tfsafe} apply -f app/ --force-conflicts --ignore Deployment/web:spec.replicas
  helm template shop ./chart | {tfsafe} apply -f - --applyset shop --prune --wait
  kubectl kustomize overlays/prod | {tfsafe} apply -f - --dry-run")]
pub struct Args {
    #[command(flatten)]
    manner: Manner,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    flags: ApplyFlags,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    timing: Timing,
}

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

    /// The set that the objects belong to, recorded in a ConfigMap of this name
    #[arg(long, value_name = "[NAMESPACE/]NAME")]
    applyset: Option<SetName>,
}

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

    /// Let --recreate and --prune delete namespaces, CRDs, volumes and claims
    #[arg(long)]
    allow_data_loss: bool,

    /// Wait until every object is ready
    #[arg(long)]
    wait: bool,

    /// Fail if the server's admission replaces a declared value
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
    pub async fn run(self) -> Status {
        let (console, mode) = (self.manner.console(), self.manner.mode());
        let job = Job::new(self.files, Some(self.flags), self.connection, &self.timing);
        console.finish(mode, job.apply(mode, &console).await.map(|(outcome, _)| outcome))
    }
}

/// Manifests, a cluster, and what to do with the two.
pub struct Job {
    pub input: Input,
    pub options: Options,
    pub source: Source,
    pub overrides: Overrides,
    pub limits: Limits,
}

impl Job {
    pub fn new(files: Files, flags: Option<ApplyFlags>, connection: Connection, timing: &Timing) -> Self {
        let options = flags.map_or_else(Options::default, |flags| Options {
            field_manager: flags.field_manager,
            ignore: flags.ignore,
            force_conflicts: flags.force_conflicts,
            revert_edits: flags.revert_edits,
            recreate: flags.recreate,
            allow_data_loss: flags.allow_data_loss,
            strict: flags.strict,
            server_check: flags.server_check,
            wait: flags.wait,
            prune: flags.prune,
            ..Options::default()
        });
        Self {
            input: Input { paths: files.filename, recursive: files.recursive, texts: Vec::new() },
            options: Options {
                namespace: files.namespace.filter(|it| !it.is_empty()),
                applyset: files.applyset,
                ..options
            },
            source: connection.source(),
            overrides: connection.overrides(),
            limits: timing.limits(),
        }
    }

    pub fn connect(&self, console: &Console) -> Result<Cluster, Problem> {
        let readers = self.input.paths.iter().filter(|path| is_stdin(path)).count()
            + usize::from(matches!(self.source, Source::Stdin));
        console.is_stdin_input.set(readers > 0);
        if readers > 1 {
            return Err(Problem::new("stdin can be read only once; give - to one of -f and --kubeconfig"));
        }
        let cluster = Cluster::connect(
            Selection::new(&self.source, &self.overrides)?,
            self.limits,
            console.interrupt.clone(),
        )?;
        console.catch_interrupts()?;
        Ok(cluster)
    }

    /// Also gives the token that the set's record held beforehand.
    pub async fn apply(self, mode: Mode, console: &Console) -> Result<(Outcome, Option<String>), Failure> {
        let cluster = self.connect(console)?;
        let context = Context { cluster: &cluster, options: &self.options, mode, progress: &console.bar };
        let plan = async {
            // The first request, handshake and all, is made while the input is parsed.
            let read = async {
                tokio::task::spawn_blocking(move || manifest::read(&self.input)).await?.map_err(Failure)
            };
            let (manifests, index) = futures::try_join!(read, async { Ok(cluster.schema_index().await) })?;
            Run::plan(context, &index?, manifests).await.map_err(Failure)
        };
        let run = console.unless_interrupted(plan).await??;
        let (plan, token) = (run.outcome(), run.token().map(String::from));
        if mode != Mode::Write || plan.is_blocked() {
            return Ok((run.conclude(plan).await, token));
        }
        if plan.records.iter().any(|record| record.action.destroys()) {
            console.approve(&plan, "This deletes objects. Go on?")?;
        }
        Ok((run.execute(!console.asks()).await, token))
    }
}
