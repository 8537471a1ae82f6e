//! The person or script at the other end: the report, questions, and Ctrl-C.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, IsTerminal, Write};

use dialoguer::console::Term;
use dialoguer::{Confirm, Password, Select};
use k8s_openapi::jiff::Timestamp;
use secrecy::SecretString;
use tokio_util::sync::CancellationToken;

use super::Failure;
use super::flags::Format;
use crate::change::{Mode, Outcome, Problem, Status};
use crate::juju::Prompts;
use crate::report::{self, Bar, Text, printable};

#[derive(Default)]
pub struct Console {
    pub format: Format,
    /// `--yes`
    pub has_consent: bool,
    pub bar: Bar,
    pub interrupt: CancellationToken,
    /// A pipe that carries manifests or a kubeconfig says nothing about whether a person is there.
    pub is_stdin_input: Cell<bool>,
}

/// Prints a result, and gives the status to exit with. A reader that has left, as `head` does, changes nothing.
pub fn print(text: &str, status: Status) -> Status {
    match anstream::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            complain(&format!("error: cannot write the report: {error}\n"));
            Status::Error
        }
        _ => status,
    }
}

fn complain(text: &str) {
    let _ = anstream::stderr().lock().write_all(text.as_bytes());
}

impl Console {
    pub fn finish(&self, mode: Mode, result: Result<Outcome, Failure>) -> Status {
        self.report(&result.unwrap_or_else(|failure| failure.outcome(mode)))
    }

    pub fn report(&self, outcome: &Outcome) -> Status {
        self.bar.clear();
        if self.format == Format::Json {
            return print(&report::json(outcome), outcome.status());
        }
        let Text { results, complaints, summary } = Text::of(outcome, Timestamp::now());
        let status = print(&results, outcome.status());
        complain(&complaints);
        if status == outcome.status() { print(&summary, status) } else { status }
    }

    pub fn is_attended(&self) -> bool {
        // Where stdin is no terminal, dialoguer reads this one.
        let has_keyboard = || self.is_stdin_input.get() && (cfg!(windows) || File::open("/dev/tty").is_ok());
        io::stderr().is_terminal() && (io::stdin().is_terminal() || has_keyboard())
    }

    /// Whether `approve` would ask.
    pub fn asks(&self) -> bool {
        self.is_attended() && !self.has_consent
    }

    /// On a terminal, shows `plan` and asks. Elsewhere the flags are the consent.
    pub fn approve(&self, plan: &Outcome, question: &str) -> Result<(), Problem> {
        if !self.asks() {
            return Ok(());
        }
        self.bar.clear();
        let Text { results, summary, .. } =
            Text::of(&Outcome { mode: Mode::DryRun, ..plan.clone() }, Timestamp::now());
        complain(&(results + &summary));
        let answer =
            Confirm::new().with_prompt(printable(question)).default(false).wait_for_newline(true).interact();
        let _ = Term::stderr().show_cursor();
        if answer.unwrap_or(false) { Ok(()) } else { Err(Problem::new("cancelled; nothing was written")) }
    }

    /// From here on the first Ctrl-C or SIGTERM lets the writes under way finish, and the second ends the program.
    pub fn catch_interrupts(&self) -> Result<(), Problem> {
        let (interrupt, mut signals) = (self.interrupt.clone(), Signals::catch()?);
        tokio::spawn(async move {
            signals.next().await;
            interrupt.cancel();
            signals.next().await;
            std::process::exit(Status::Error as i32)
        });
        Ok(())
    }

    /// For work that writes nothing, and so can be dropped at once.
    pub async fn unless_interrupted<T>(&self, work: impl Future<Output = T>) -> Result<T, Problem> {
        let result =
            self.interrupt.run_until_cancelled(work).await.filter(|_| !self.interrupt.is_cancelled());
        result.ok_or_else(|| Problem::new("interrupted; nothing was written"))
    }
}

impl Prompts for Console {
    fn choose(&self, question: &str, choices: &[&str]) -> Option<usize> {
        let select = Select::new().with_prompt(question).items(choices.iter().map(printable)).default(0);
        self.is_attended().then(|| select.interact_opt().ok()?)?
    }

    fn password(&self, question: &str) -> Option<SecretString> {
        self.is_attended()
            .then(|| Password::new().with_prompt(printable(question)).interact().ok().map(Into::into))?
    }
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn catch() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        futures::future::select_all(self.0.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn catch() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
