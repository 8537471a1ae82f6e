//! `verify`: `apply` or `add-cloud`, stopped after the plan.

use std::path::Path;

use clap::ArgGroup;

use super::add_cloud::{self, CloudFlags};
use super::apply::{self, ApplyFlags};
use super::chart::ChartFlags;
use super::files::Files;
use super::flags::{ClusterFlags, ControllerFlags, OutputFlags, TimeoutFlags};
use crate::change::{Action, Error, Mode, Outcome, Status};
use crate::cloud::Options;

/// Check manifests or a Juju cloud, read-only; exit 2 on drift
///
/// Takes the arguments of apply, or those of add-cloud.
#[derive(clap::Args)]
#[command(
    group(ArgGroup::new("what").required(true).args(["name", "filename", "kustomize", "chart"])),
    mut_group("Files", |group| group.conflicts_with_all(["name", "CloudFlags", "ControllerFlags"])),
    mut_group("ChartFlags", |group| group.conflicts_with("name")),
    mut_group("ApplyFlags", |group| group.conflicts_with("name")),
    after_help = "Examples:
  {tfsafe} verify -f app/
  {tfsafe} verify --chart ./chart --applyset shop --prune -o json
  {tfsafe} verify -k overlays/prod -o markdown
  {tfsafe} verify edge -c prod --kubeconfig edge.yaml"
)]
pub struct Args {
    /// A Juju cloud
    name: Option<String>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    chart: ChartFlags,
    #[command(flatten)]
    apply: ApplyFlags,
    #[command(flatten)]
    cloud: CloudFlags,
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
        let connection = self.cluster.connection(&self.timeouts);
        let Some(name) = self.name else {
            let command = self
                .files
                .command(self.apply.options(), connection)
                .and_then(|command| self.chart.add_to(command));
            let console = apply::console_for(&command, &self.output);
            return apply::run(command, Mode::Verify, &console).await;
        };
        let options = name.parse().map(Options::new).map_err(Error::input);
        let command =
            options.and_then(|options| self.cloud.command(options, self.controller, connection));
        let (console, mut outcome) = add_cloud::run(command, Mode::Verify, &self.output).await;
        if Path::new(&name).exists() && !has_cloud(&outcome) {
            outcome.warnings.push(format!(
                "{name} is taken for a Juju cloud; to verify the manifests there, use -f {name}"
            ));
        }
        console.report(outcome)
    }
}

fn has_cloud(outcome: &Outcome) -> bool {
    outcome.records.iter().any(|record| {
        record.subject.kind == "Cloud" && matches!(record.action, Action::InSync | Action::Update)
    })
}
