//! `verify`: `apply` or `add-cloud`, stopped after the plan.

use std::path::Path;

use clap::ArgGroup;

use super::add_cloud::{self, CloudFlags};
use super::apply::{self, ApplyFlags, Files};
use super::flags::{Connection, ControllerFlags, Manner, Timing};
use crate::change::{Action, Mode, Outcome, Problem, Status};

/// Check manifests or a Juju cloud, read-only; exit 2 on drift
///
/// Takes the arguments of apply, or those of add-cloud.
#[derive(clap::Args)]
#[command(
    group(ArgGroup::new("what").required(true).args(["name", "filename"])),
    mut_group("Files", |group| group.conflicts_with_all(["name", "CloudFlags", "ControllerFlags"])),
    mut_group("ApplyFlags", |group| group.conflicts_with("name")),
    after_help = "Examples:
  {tfsafe} verify -f app/
  helm template shop ./chart | {tfsafe} verify -f - --applyset shop --prune -o json
  kubectl kustomize overlays/prod | {tfsafe} verify -f -
  {tfsafe} verify edge -c prod --kubeconfig edge.yaml"
)]
pub struct Args {
    /// A Juju cloud
    name: Option<String>,
    #[command(flatten)]
    manner: Manner,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    apply: ApplyFlags,
    #[command(flatten)]
    cloud: CloudFlags,
    #[command(flatten)]
    controller: ControllerFlags,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    timing: Timing,
}

impl Args {
    pub async fn run(self) -> Status {
        let (console, mode) = (self.manner.console(), Mode::Verify);
        let Some(name) = self.name else {
            let job = apply::Job::new(self.files, Some(self.apply), self.connection, &self.timing);
            return console.finish(mode, job.apply(mode, &console).await.map(|(outcome, _)| outcome));
        };
        let verify = async {
            let job = add_cloud::Job::new(
                name.parse().map_err(Problem::new)?,
                self.cloud,
                self.controller,
                self.connection,
                &self.timing,
            )?;
            job.register(mode, &console).await
        };
        let mut outcome = verify.await.unwrap_or_else(|failure| failure.outcome(mode));
        if Path::new(&name).exists() && !has_cloud(&outcome) {
            outcome.warnings.push(format!(
                "{name} is taken for a Juju cloud; to verify the manifests there, use -f {name}"
            ));
        }
        console.report(&outcome)
    }
}

fn has_cloud(outcome: &Outcome) -> bool {
    outcome.records.iter().any(|record| {
        record.subject.kind == "Cloud" && matches!(record.action, Action::InSync | Action::Update)
    })
}
