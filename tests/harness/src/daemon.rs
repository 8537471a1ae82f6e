//! A server process that cannot outlive us, even if we are killed or never drop it.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::{Package, program};

/// The shell's stdin is a pipe from us, which closes however we end.
const WATCHDOG: &str =
    r#"folder=$1; shift; "$@" </dev/null & read -r _; kill -9 $!; wait; rm -rf "$folder""#;

pub struct Daemon(Child);

impl Daemon {
    /// Logs into `folder`, which is removed when the daemon ends.
    pub fn start(folder: &Path, name: &str, args: &[String]) -> Self {
        let log = File::create(folder.join(format!("{name}.log"))).unwrap();
        let mut shell = Command::new("sh");
        shell
            .args(["-c", WATCHDOG, "sh"])
            .arg(folder)
            .arg(program(Package::Kubernetes, name))
            .args(args);
        shell
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        // Out of the reach of Ctrl-C, which would end the watchdog before its charge.
        Self(shell.process_group(0).spawn().unwrap())
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        // `wait` closes stdin first.
        let _ = self.0.wait();
    }
}
