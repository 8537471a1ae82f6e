//! `login`

use std::io::{self, Read};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytes;

use super::console::{self, Console};
use super::flags::{ControllerFlags, TimeoutFlags};
use crate::change::{Error, Mode, Outcome, Status};
use crate::environment::Environment;
use crate::juju::{Controller, Password, Proof, Session, keyring};
use crate::report::printable;

const MAX_PASSWORD_BYTES: u64 = 4096;

/// Check a Juju controller's password, and keep it in the OS keyring
#[derive(clap::Args)]
#[command(after_help = "Examples:
  {tfsafe} login -c prod
  vault kv get -field=password kv/juju | {tfsafe} login -c prod --username admin --password-stdin")]
pub struct Args {
    /// Read the password from stdin [default: JUJU_PASSWORD, then a prompt]
    #[arg(long)]
    password_stdin: bool,
    #[command(flatten)]
    controller: ControllerFlags,
    #[command(flatten)]
    timeouts: TimeoutFlags,
}

impl Args {
    /// Runs the subcommand.
    pub async fn run(self) -> Status {
        let console = Console::default();
        match self.log_in(&console).await {
            Ok(message) => console::print(&(printable(message) + "\n"), Status::Ok),
            Err(error) => console.report(Outcome::failed(Mode::Write, error)),
        }
    }

    async fn log_in(self, console: &Console) -> Result<String, Error> {
        let controller = Arc::new(Controller::find(
            &self.controller.choice(),
            &Environment::of_process(),
            console,
        )?);
        let given = if self.password_stdin {
            Some(from_stdin()?)
        } else {
            Password::from_environment(&controller)
        };
        let password = given.or_else(|| Password::from_prompt(&controller, console));
        let password = password.ok_or_else(|| {
            Error::input("no password; give --password-stdin, or set JUJU_PASSWORD")
        })?;
        let proof = Proof::Password(password.clone());
        let session = Session::log_in(
            controller.clone(),
            proof,
            self.timeouts.limits(),
            &console.interrupt,
        )
        .await?;
        keyring::keep(&controller, &session.uuid, &password.secret)?;
        Ok(format!(
            "the keyring now has the password of {} on {}",
            controller.user, controller.name
        ))
    }
}

fn from_stdin() -> Result<Password, Error> {
    let text = io::read_to_string(DecodeReaderBytes::new(io::stdin()).take(MAX_PASSWORD_BYTES))?;
    let password = text.trim_end_matches(['\r', '\n']);
    if password.is_empty() || password.contains('\n') || text.len() as u64 == MAX_PASSWORD_BYTES {
        return Err(Error::input(format!(
            "stdin must hold the password alone, as one line of under {MAX_PASSWORD_BYTES} bytes"
        )));
    }
    Ok(Password {
        secret: password.into(),
        origin: "stdin",
    })
}
