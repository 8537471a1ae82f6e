//! `diff`: `verify --full`, with the exit status of `kubectl diff`.

use super::apply::ManifestFlags;
use super::console::Console;
use crate::change::{Mode, Status};

/// Show all that apply would change; exit 1 if there is a difference, and 2 on an error
#[derive(clap::Args)]
#[command(after_help = "Examples:
  {tfsafe} diff -f app/
  {tfsafe} diff -k overlays/prod --applyset shop --prune")]
pub struct Args {
    #[command(flatten)]
    flags: ManifestFlags,
}

impl Args {
    /// Runs the subcommand.
    pub async fn run(self) -> Status {
        let adjust = |console| Console {
            is_full: true,
            error_code: Some(exit_code(Status::Error)),
            ..console
        };
        self.flags.run(Mode::Verify, adjust).await
    }
}

/// What `kubectl diff` exits with.
pub fn exit_code(status: Status) -> u8 {
    match status {
        Status::Ok => 0,
        Status::Drift => 1,
        Status::Error => 2,
    }
}
