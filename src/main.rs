//! tfsafe applies manifests to a cluster, and registers clusters with a Juju controller.
//! `docs/architecture.md` has the map.

#![cfg_attr(
    not(test),
    deny(
        clippy::unwrap_used,
        clippy::expect_used,
        clippy::panic,
        clippy::print_stdout,
        clippy::print_stderr
    )
)]

mod apply;
mod change;
mod cli;
mod cloud;
mod cluster;
mod command;
mod environment;
mod helm;
mod juju;
mod kubeconfig;
mod manifest;
mod normalize;
mod readiness;
mod report;
mod retry;
mod secrets;
mod terraform;
mod workflow;

use std::process::ExitCode;
use std::{env, thread};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // The allocator would keep freed memory for a second, which adds half to the peak of a large
    // input.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    let program = thread::Builder::new()
        .stack_size(cli::STACK)
        .spawn(|| cli::run(env::args_os().collect()));
    let status = program.ok().and_then(|thread| thread.join().ok());
    status.map_or(ExitCode::FAILURE, ExitCode::from)
}
