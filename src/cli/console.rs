//! The person or script at the other end: the report, and questions.

use std::fs::File;
use std::io::{self, IsTerminal, Write};

use clap::ValueEnum;
use dialoguer::console::Term;
use dialoguer::{Confirm, Password, Select};
use k8s_openapi::jiff::Timestamp;
use parking_lot::Mutex;
use secrecy::SecretString;
use tokio_util::sync::CancellationToken;

use super::signals;
use crate::change::{Error, Mode, Outcome, Progress, Status};
use crate::command::Frontend;
use crate::juju::Prompts;
use crate::report::{self, Bar, Dialect, Text, View, printable};
use crate::workflow::{Approver, Prompt};

/// The format of the report.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Name,
}

/// The standard streams, and the terminal behind them if there is one.
#[derive(Default)]
pub struct Console {
    pub format: Format,
    pub dialect: Dialect,
    /// Whether `--full` was given.
    pub is_full: bool,
    /// What a second interrupt exits with, if that is not the usual status of an error.
    pub error_code: Option<u8>,
    /// Whether `--yes` was given.
    pub has_consent: bool,
    pub bar: Bar,
    pub interrupt: CancellationToken,
    /// A pipe that carries manifests or a kubeconfig says nothing about whether a
    /// person is there.
    pub is_stdin_input: bool,
    /// The warnings that were printed ahead of the report.
    pub warned: Mutex<Vec<String>>,
}

/// Prints a result, and gives the status to exit with. A reader that has left, as
/// `head` does, changes nothing.
pub fn print(text: &str, status: Status) -> Status {
    match anstream::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            print_to_stderr(&format!("error: cannot write the report: {error}\n"));
            Status::Error
        }
        _ => status,
    }
}

fn print_to_stderr(text: &str) {
    let _ = anstream::stderr().lock().write_all(text.as_bytes());
}

impl Console {
    /// Prints `outcome`, and gives the status to exit with.
    pub fn report(&self, mut outcome: Outcome) -> Status {
        self.bar.clear();
        let warned = std::mem::take(&mut *self.warned.lock());
        outcome.warnings.retain(|warning| !warned.contains(warning));
        if self.format == Format::Text {
            return self.report_as_text(&outcome);
        }
        if self.format != Format::Json {
            print_to_stderr(&Text::of(&outcome, self.view()).diagnostics);
        }
        outcome.warnings.splice(..0, warned);
        let report = match self.format {
            Format::Markdown => report::markdown(&outcome, self.view()),
            Format::Name => report::names(&outcome),
            _ => report::json(&outcome, self.dialect),
        };
        print(&report, outcome.status())
    }

    fn view(&self) -> View {
        View {
            dialect: self.dialect,
            is_full: self.is_full,
            now: Timestamp::now(),
        }
    }

    fn report_as_text(&self, outcome: &Outcome) -> Status {
        let Text {
            results,
            diagnostics,
            summary,
        } = Text::of(outcome, self.view());
        let status = print(&results, outcome.status());
        print_to_stderr(&diagnostics);
        if status == outcome.status() {
            print(&summary, status)
        } else {
            status
        }
    }
}

impl Frontend for Console {
    fn progress(&self) -> &dyn Progress {
        &self.bar
    }

    fn warn(&self, warning: &str) {
        print_to_stderr(&report::warning(warning));
        self.warned.lock().push(warning.into());
    }

    fn interrupt(&self) -> &CancellationToken {
        &self.interrupt
    }

    fn catch_interrupts(&self) -> Result<(), Error> {
        Ok(signals::catch(
            self.interrupt.clone(),
            self.error_code.unwrap_or(Status::Error as u8),
        )?)
    }

    fn is_attended(&self) -> bool {
        // Where stdin is no terminal, dialoguer reads this one.
        let has_keyboard =
            || self.is_stdin_input && (cfg!(windows) || File::open("/dev/tty").is_ok());
        io::stderr().is_terminal() && (io::stdin().is_terminal() || has_keyboard())
    }

    fn approver(&self) -> Approver<'_> {
        if self.is_attended() && !self.has_consent {
            Approver::Person(self)
        } else {
            Approver::Flags
        }
    }
}

impl Prompt for Console {
    fn confirm(&self, plan: &Outcome, question: &str) -> bool {
        self.bar.clear();
        let plan = Outcome {
            mode: Mode::DryRun,
            ..plan.clone()
        };
        let Text {
            results,
            diagnostics,
            summary,
        } = Text::of(&plan, self.view());
        print_to_stderr(&(results + &diagnostics + &summary));
        let answer = Confirm::new()
            .with_prompt(printable(question))
            .default(false)
            .wait_for_newline(true)
            .interact();
        let _ = Term::stderr().show_cursor();
        answer.unwrap_or(false)
    }
}

impl Prompts for Console {
    fn choose(&self, question: &str, choices: &[&str]) -> Option<usize> {
        let select = Select::new()
            .with_prompt(question)
            .items(choices.iter().map(printable))
            .default(0);
        self.is_attended().then(|| select.interact_opt().ok()?)?
    }

    fn password(&self, question: &str) -> Option<SecretString> {
        self.is_attended().then(|| {
            Password::new()
                .with_prompt(printable(question))
                .interact()
                .ok()
                .map(Into::into)
        })?
    }
}
