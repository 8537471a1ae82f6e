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
mod parallel;
mod readiness;
mod report;
mod retry;
mod secrets;
mod terraform;
mod workflow;

use std::process::ExitCode;
use std::thread::{self, JoinHandle};
use std::{env, process};

use mimalloc::sys::mi_option_purge_delay;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const NEVER: std::ffi::c_long = -1;

fn main() -> ExitCode {
    let program = thread::Builder::new().stack_size(cli::STACK).spawn(|| {
        // The allocator would keep freed memory for a second, which adds half to the peak of a
        // large input.
        mimalloc::option_set(mi_option_purge_delay, 0);
        let status = cli::run(env::args_os().collect());
        // The system takes all memory back at once, which is quicker than page by page.
        mimalloc::option_set(mi_option_purge_delay, NEVER);
        process::exit(status.into())
    });
    let _ = program.map(JoinHandle::join);
    // The thread did not start, or it panicked.
    ExitCode::FAILURE
}
