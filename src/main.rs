//! tfsafe makes manifests true on a cluster, and a kubeconfig true on a Juju controller.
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
mod juju;
mod kubeconfig;
mod manifest;
mod normalize;
mod provider;
mod report;
mod retry;
mod terraform;
mod workflow;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ExitCode::from(cli::run(std::env::args_os().collect()))
}
