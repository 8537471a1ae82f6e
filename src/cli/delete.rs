//! `delete`

use clap::ArgGroup;

use super::Failure;
use super::apply::{FIELD_MANAGER, Files, Job};
use super::console::Console;
use super::flags::{Connection, Manner, Timing};
use crate::apply::{Context, Deletion, Options};
use crate::change::{Mode, Outcome, Status};
use crate::manifest;

/// Delete what manifests name, or a whole set, and wait until it is gone
#[derive(clap::Args)]
#[command(group(ArgGroup::new("what").required(true).args(["filename", "applyset"])), after_help = "Examples:
  {tfsafe} delete -f app/
  {tfsafe} delete --applyset shop/shop --dry-run
  helm template shop ./chart | {tfsafe} delete -f -
  kubectl kustomize overlays/prod | {tfsafe} delete -f -")]
pub struct Args {
    #[command(flatten)]
    manner: Manner,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    timing: Timing,
}

impl Args {
    pub async fn run(self) -> Status {
        let (console, mode) = (self.manner.console(), self.manner.mode());
        console.finish(
            mode,
            Job::new(self.files, None, self.connection, &self.timing).delete(mode, &console).await,
        )
    }
}

impl Job {
    pub async fn delete(self, mode: Mode, console: &Console) -> Result<Outcome, Failure> {
        let cluster = self.connect(console)?;
        let options = Options { field_manager: FIELD_MANAGER.into(), ..self.options };
        let context = Context { cluster: &cluster, options: &options, mode, progress: &console.bar };
        let plan = async {
            if let Some(set) = &options.applyset {
                return Ok::<_, Failure>(Deletion::of_set(context, set).await?);
            }
            let manifests =
                tokio::task::spawn_blocking(move || manifest::read(&self.input)).await?.map_err(Failure)?;
            Ok(Deletion::of_manifests(context, &manifests).await?)
        };
        let deletion = console.unless_interrupted(plan).await??;
        let plan = deletion.outcome();
        if mode != Mode::Write || plan.is_blocked() {
            return Ok(plan);
        }
        if plan.records.iter().any(|record| record.action.destroys()) {
            console.approve(&plan, "Delete these?")?;
        }
        Ok(deletion.execute().await)
    }
}
