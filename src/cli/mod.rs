//! Flags into validated options, prompts, and the exit status. Wiring only.

mod add_cloud;
mod apply;
mod chart;
mod completions;
mod console;
mod delete;
mod diff;
mod files;
mod flags;
mod install_provider;
mod kubectl_complete;
mod kubectl_flags;
mod login;
mod logout;
mod peek;
mod piped;
mod provider;
mod remove_cloud;
mod signals;
mod spelling;
mod terraform;
mod verify;

#[cfg(test)]
mod generated;

use std::ffi::OsString;
use std::path::Path;
use std::{env, io};

use clap::{ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::change::{Error, Mode, Outcome, Status};
use crate::environment::Environment;
use console::Console;

/// Apply manifests and register Juju clouds, with no false drift and no needless write
#[derive(Parser)]
#[command(
    name = "tfsafe",
    version,
    arg_required_else_help = true,
    max_term_width = 110,
    args_override_self = true
)]
#[command(
    after_help = "Exit status: 0 done or in sync, 1 error or refusal, 2 drift. diff exits as \
                  kubectl diff does: 1 for a difference, 2 for an error."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Log each request to stderr, without its body
    #[arg(short, long, global = true, action = ArgAction::Count, display_order = 100)]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    Apply(apply::Args),
    Verify(Box<verify::Args>),
    Diff(diff::Args),
    Delete(delete::Args),
    AddCloud(add_cloud::Args),
    RemoveCloud(remove_cloud::Args),
    Login(login::Args),
    Logout(logout::Args),
    InstallProvider(install_provider::Args),
    Completions(completions::Args),
    #[command(hide = true)]
    Terraform(terraform::Args),
}

/// The stack of each thread that plans. Walking a deeply nested object takes more than the
/// 1 MiB that Windows gives the main thread.
pub const STACK: usize = 16 << 20;

/// Runs the program with these arguments, and gives the status to exit with.
pub fn run(args: Vec<OsString>) -> u8 {
    // A provider's children inherit its environment, but have arguments.
    if args.len() == 1 {
        let environment = Environment::of_process();
        if crate::terraform::provider::is_started_by_terraform(&environment) {
            return provider::run(environment) as u8;
        }
    }
    let called = env::var_os("TFSAFE_CALLED_AS")
        .or_else(|| Some(Path::new(args.first()?).file_stem()?.into()));
    let program = match called.as_ref().and_then(|name| name.to_str()) {
        Some("kubectl_complete-tfsafe") => {
            return kubectl_complete::run(definition("kubectl tfsafe"), &args) as u8;
        }
        Some("kubectl-tfsafe") => "kubectl tfsafe",
        Some("juju-tfsafe") => "juju tfsafe",
        _ => "tfsafe",
    };
    let definition = definition(program);
    // How `juju help plugins` asks what a plugin is for.
    if args.get(1).is_some_and(|first| first == "--description") {
        return console::print(
            &format!("{}\n", definition.get_about().unwrap_or_default()),
            Status::Ok,
        ) as u8;
    }
    let args = spelling::rewrite(&definition, args);
    let is_diff = args.get(1).is_some_and(|verb| verb == "diff");
    let status = match definition
        .try_get_matches_from(args)
        .and_then(|mut matches| Cli::from_arg_matches_mut(&mut matches))
    {
        Ok(cli) => cli.run(),
        Err(error) => {
            let _ = error.print();
            // clap's own status for a usage error is 2, which here means drift.
            if error.use_stderr() {
                Status::Error
            } else {
                Status::Ok
            }
        }
    };
    if is_diff {
        diff::exit_code(status)
    } else {
        status as u8
    }
}

/// The command line, with help that names the program as it was called.
fn definition(program: &'static str) -> clap::Command {
    Cli::command().bin_name(program).mut_subcommands(|command| {
        let examples = command
            .get_after_help()
            .unwrap_or_default()
            .to_string()
            .replace("{tfsafe}", program);
        kubectl_flags::add_to(command.after_help(examples))
    })
}

impl Cli {
    fn run(self) -> Status {
        if self.verbose > 0 {
            // Only our own events: a library's may quote a body.
            let ours = Targets::new().with_target("tfsafe", Level::DEBUG);
            let lines = tracing_subscriber::fmt::layer()
                .with_writer(io::stderr)
                .with_target(false)
                .log_internal_errors(false);
            tracing_subscriber::registry().with(lines).with(ours).init();
        }
        // Planning runs on this thread, and the worker keeps the connections moving.
        match tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
        {
            Ok(runtime) => {
                let status = runtime.block_on(self.command.run());
                runtime.shutdown_background();
                status
            }
            Err(error) => {
                Console::default().report(Outcome::failed(Mode::Write, Error::from(error)))
            }
        }
    }
}

impl Command {
    async fn run(self) -> Status {
        match self {
            Self::Apply(args) => args.run().await,
            Self::Verify(args) => args.run().await,
            Self::Diff(args) => args.run().await,
            Self::Delete(args) => args.run().await,
            Self::AddCloud(args) => args.run().await,
            Self::RemoveCloud(args) => args.run().await,
            Self::Login(args) => args.run().await,
            Self::Logout(args) => args.run(),
            Self::InstallProvider(args) => args.run(),
            Self::Completions(args) => args.run(&definition("tfsafe")),
            Self::Terraform(args) => args.run().await,
        }
    }
}
