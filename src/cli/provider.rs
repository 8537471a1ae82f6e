//! The process that Terraform starts as its provider.

use std::io;

use super::STACK;
use super::console::{self, Console};
use crate::change::{Error, Mode, Outcome, Status};
use crate::environment::Environment;
use crate::terraform::provider::Server;

/// Serves Terraform until it says to stop.
pub fn run(mut environment: Environment) -> Status {
    // Terraform passes its terminal on, but would show no prompt.
    environment.is_stdin_a_terminal = false;
    environment.is_stderr_lost = true;
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(STACK)
        .enable_all()
        .build();
    let served = runtime.and_then(|runtime| {
        let served = runtime.block_on(serve(environment));
        runtime.shutdown_background();
        served
    });
    match served {
        Ok(()) => Status::Ok,
        Err(error) => Console::default().report(Outcome::failed(Mode::Write, Error::from(error))),
    }
}

async fn serve(environment: Environment) -> io::Result<()> {
    // Ctrl-C reaches Terraform too, which then asks each provider to stop.
    tokio::spawn(async { while tokio::signal::ctrl_c().await.is_ok() {} });
    // A cancelled job signals its whole process group, and Terraform answers that too.
    #[cfg(unix)]
    let _ignored = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    let server = Server::bind(environment).await?;
    console::print(&server.handshake, Status::Ok);
    server.serve().await
}
