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

use std::ffi::c_long;
use std::process::ExitCode;
use std::{env, thread};

use mimalloc::sys::mi_option_arena_purge_immediate_size;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A freed block of this many KiB goes back to the system at once. The allocator would keep it for
/// a second, which adds half to the peak of a large input.
const LARGE_BLOCK: c_long = 1024;

fn main() -> ExitCode {
    mimalloc::option_set(mi_option_arena_purge_immediate_size, LARGE_BLOCK);
    let program = thread::Builder::new()
        .stack_size(cli::STACK)
        .spawn(|| cli::run(env::args_os().collect()));
    let status = program.ok().and_then(|thread| thread.join().ok());
    status.map_or(ExitCode::FAILURE, ExitCode::from)
}
