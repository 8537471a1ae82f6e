//! kubectl and juju find a plugin by its file name. Each of these names hands over to
//! the `tfsafe` beside it, so that the program is linked once.

use std::env;
use std::io::{self, Write};
use std::process::{Command, ExitCode};

/// Runs the `tfsafe` beside this program with the same arguments.
pub fn run() -> ExitCode {
    hand_over().unwrap_or_else(|error| {
        let _ = writeln!(
            io::stderr(),
            "error: cannot run the tfsafe beside {}: {error}",
            env!("CARGO_BIN_NAME")
        );
        ExitCode::FAILURE
    })
}

fn hand_over() -> io::Result<ExitCode> {
    let program = env::current_exe()?
        .canonicalize()?
        .with_file_name(format!("tfsafe{}", env::consts::EXE_SUFFIX));
    let mut command = Command::new(program);
    command
        .args(env::args_os().skip(1))
        .env("TFSAFE_CALLED_AS", env!("CARGO_BIN_NAME"));
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    return Ok(ExitCode::from(
        command
            .status()?
            .code()
            .and_then(|code| code.try_into().ok())
            .unwrap_or(1),
    ));
}
