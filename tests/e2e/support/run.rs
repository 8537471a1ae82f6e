//! Runs a program as a script would, and asserts on what it did.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, io};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rexpect::session::PtySession;
use serde_json::Value;
use tfsafe_harness::{Audit, Call, Package, eventually, program};

use super::Lab;

pub const TFSAFE: &str = env!("CARGO_BIN_EXE_tfsafe");

pub struct Invocation<'l> {
    lab: &'l Lab,
    command: Command,
    output: [File; 2],
}

pub struct Running {
    pub child: Child,
    output: [File; 2],
    audit: Audit,
}

pub struct Ran {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// What the lab's identity asked of the cluster meanwhile.
    pub calls: Vec<Call>,
}

impl<'l> Invocation<'l> {
    /// In the lab's home folder, with nothing of our environment but `PATH`, which also
    /// leads to the plugins.
    pub fn new(lab: &'l Lab, program: impl AsRef<OsStr>, args: &str) -> Self {
        let mut command = Command::new(program);
        let path = format!(
            "{}:{}",
            Path::new(TFSAFE).parent().unwrap().display(),
            env::var("PATH").unwrap()
        );
        command
            .args(lab.fill(args).split_whitespace())
            .current_dir(lab.home());
        command
            .env_clear()
            .env("HOME", lab.home())
            .env("PATH", path);
        let output = [(); 2].map(|()| tempfile::tempfile().unwrap());
        let [stdout, stderr] = output.each_ref().map(|file| file.try_clone().unwrap());
        command.stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        Self {
            lab,
            command,
            output,
        }
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Puts the cluster's kubectl on `PATH`.
    pub fn with_kubectl(self) -> Self {
        let kubectl = program(Package::Kubernetes, "kubectl");
        let folders = [Path::new(TFSAFE), &kubectl]
            .map(|program| program.parent().unwrap().display().to_string());
        self.env(
            "PATH",
            format!("{}:{}", folders.join(":"), env::var("PATH").unwrap()),
        )
    }

    pub fn stdin(self, content: impl AsRef<[u8]>) -> Self {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(content.as_ref())
            .and_then(|()| file.rewind())
            .unwrap();
        self.stdin_from(file)
    }

    pub fn stdin_from(mut self, source: impl Into<Stdio>) -> Self {
        self.command.stdin(source);
        self
    }

    pub fn stdout_to(mut self, sink: impl Into<Stdio>) -> Self {
        self.command.stdout(sink);
        self
    }

    pub fn spawn(mut self) -> Running {
        let audit = self.lab.cluster.audit(&self.lab.user);
        Running {
            child: self.command.spawn().unwrap(),
            output: self.output,
            audit,
        }
    }

    pub fn run(self) -> Ran {
        self.spawn().finish()
    }

    pub fn on_terminal(mut self) -> PtySession {
        self.command
            .env("TERM", "xterm")
            .stdin(Stdio::inherit())
            .stdout(Stdio::inherit())
            .stderr(Stdio::inherit());
        rexpect::session::spawn_command(self.command, Some(60_000)).unwrap()
    }
}

impl Running {
    pub fn signal(&self, name: &str) {
        let kill = Command::new("sh")
            .args([
                "-c",
                r#"kill -s "$0" "$1""#,
                name,
                &self.child.id().to_string(),
            ])
            .status();
        assert!(kill.unwrap().success());
    }

    pub fn until_it_watches(self) -> Self {
        eventually("the program watches", || {
            self.audit.calls().iter().any(|call| call.verb == "watch")
        });
        self
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn finish(mut self) -> Ran {
        eventually("the program ends", || self.has_ended());
        let [stdout, stderr] = self.output.map(|mut file| {
            file.rewind()
                .and_then(|()| io::read_to_string(file))
                .unwrap()
        });
        let ran = Ran {
            status: self.child.wait().unwrap().code(),
            stdout,
            stderr,
            calls: self.audit.calls(),
        };
        ran.never_says("panicked")
    }
}

impl Ran {
    pub fn output(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(
            self.status,
            Some(status),
            "wrong status after:\n{}",
            self.output()
        );
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.output().contains(text),
            "no {text:?} in:\n{}",
            self.output()
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.output().contains(text),
            "{text:?} in:\n{}",
            self.output()
        );
        self
    }

    /// Plain, and in the three ways in which base64 spells a text, by where in the
    /// whole it starts.
    #[track_caller]
    pub fn hides(self, secret: &str) -> Self {
        let encoded =
            |skip: usize| BASE64_STANDARD.encode(&secret[skip..][..(secret.len() - skip) / 3 * 3]);
        self.never_says(secret)
            .never_says(&encoded(0))
            .never_says(&encoded(1))
            .never_says(&encoded(2))
    }

    pub fn writes(&self) -> Vec<&Call> {
        self.calls.iter().filter(|call| call.is_write()).collect()
    }

    #[track_caller]
    pub fn wrote_nothing(self) -> Self {
        assert!(
            self.writes().is_empty(),
            "wrote {:#?} and said:\n{}",
            self.writes(),
            self.output()
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        self.stdout
            .parse()
            .unwrap_or_else(|_| panic!("no JSON on stdout:\n{}", self.output()))
    }
}
