//! `logout`

use super::console::{self, Console};
use super::flags::ControllerFlags;
use crate::change::{Error, Mode, Outcome, Status};
use crate::environment::Environment;
use crate::juju::{Controller, keyring};
use crate::report::printable;

/// Remove a Juju controller's password from the OS keyring
#[derive(clap::Args)]
#[command(after_help = "Examples:
  {tfsafe} logout -c prod")]
pub struct Args {
    #[command(flatten)]
    controller: ControllerFlags,
}

impl Args {
    /// Runs the subcommand.
    pub fn run(self) -> Status {
        let console = Console::default();
        match Controller::find(
            &self.controller.choice(),
            &Environment::of_process(),
            &console,
        )
        .and_then(|controller| Ok((keyring::forget(&controller)?, controller)))
        {
            Ok((was_kept, Controller { user, name, .. })) => {
                let state = if was_kept {
                    "no longer has the"
                } else {
                    "has no"
                };
                console::print(
                    &(printable(format!("the keyring {state} password of {user} on {name}"))
                        + "\n"),
                    Status::Ok,
                )
            }
            Err(error) => console.report(Outcome::failed(Mode::Write, Error::from(error))),
        }
    }
}
