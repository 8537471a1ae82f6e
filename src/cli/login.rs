//! `login`

use std::io::{self, Read};
use std::rc::Rc;

use encoding_rs_io::DecodeReaderBytes;

use super::console::{self, Console};
use super::flags::{ControllerFlags, Timing};
use crate::change::{Mode, Outcome, Problem, Status};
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
    timing: Timing,
}

impl Args {
    pub async fn run(self) -> Status {
        let console = Console::default();
        match self.log_in(&console).await {
            Ok(message) => console::print(&(printable(message) + "\n"), Status::Ok),
            Err(problem) => console.report(&Outcome::failed(Mode::Write, problem)),
        }
    }

    async fn log_in(self, console: &Console) -> Result<String, Problem> {
        let controller = Rc::new(Controller::find(&self.controller.choice(), console)?);
        let given = if self.password_stdin { Some(from_stdin()?) } else { Password::from_environment() };
        let password = given.or_else(|| Password::from_prompt(&controller, console));
        let password = password
            .ok_or_else(|| Problem::new("no password; give --password-stdin, or set JUJU_PASSWORD"))?;
        let proof = Proof::Password(password.clone());
        let session =
            Session::log_in(controller.clone(), &proof, self.timing.limits(), &console.interrupt).await?;
        keyring::keep(&controller, &session.uuid, &password.secret)?;
        Ok(format!("the keyring now has the password of {} on {}", controller.user, controller.name))
    }
}

fn from_stdin() -> Result<Password, Problem> {
    let text = io::read_to_string(DecodeReaderBytes::new(io::stdin()).take(MAX_PASSWORD_BYTES))?;
    let password = text.trim_end_matches(['\r', '\n']);
    if password.is_empty() || password.contains('\n') || text.len() as u64 == MAX_PASSWORD_BYTES {
        return Err(Problem::new(format!(
            "stdin must hold the password alone, as one line of under {MAX_PASSWORD_BYTES} bytes"
        )));
    }
    Ok(Password { secret: password.into(), origin: "stdin" })
}
