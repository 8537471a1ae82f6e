//! Runs one tool, and says what it cost.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use tfsafe_harness::{Cluster, Package, User, program};

#[derive(Clone, Copy)]
pub enum Contender {
    Tfsafe,
    Kubectl,
}

pub struct Cost {
    pub seconds: f64,
    requests: usize,
    /// Zero where there is no `/proc`.
    megabytes: u64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:.3} s, {} requests, {} MB",
            self.seconds, self.requests, self.megabytes
        )
    }
}

impl Contender {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tfsafe => "tfsafe",
            Self::Kubectl => "kubectl",
        }
    }

    /// Run 0 is watched for requests and memory, and warms the caches. The median of
    /// the others is the time, if there are any.
    pub fn measure(
        self,
        cluster: &Cluster,
        server: &str,
        home: &Path,
        verb: &str,
        runs: usize,
        input: impl Fn(usize) -> PathBuf,
    ) -> Cost {
        let command = |user: &User, run| {
            let kubeconfig = home.join("kubeconfig");
            fs::write(
                &kubeconfig,
                cluster
                    .kubeconfig(user)
                    .to_string()
                    .replace(&cluster.server(), server),
            )
            .unwrap();
            let mut command = self.command(verb);
            command
                .arg("-Rf")
                .arg(input(run))
                .env("HOME", home)
                .env("KUBECONFIG", kubeconfig)
                .stdout(Stdio::null());
            command
        };
        let user = cluster.new_admin();
        let audit = cluster.audit(&user);
        let (mut first, started) = (command(&user, 0), Instant::now());
        let megabytes = peak_megabytes(first.spawn().unwrap());
        let first = started.elapsed();
        let time = |run| {
            let (mut command, started) = (command(&cluster.operator(), run), Instant::now());
            assert!(command.status().unwrap().success());
            started.elapsed()
        };
        let mut times: Vec<_> = (1..=runs).map(time).collect();
        times.sort();
        Cost {
            seconds: times.get(runs / 2).unwrap_or(&first).as_secs_f64(),
            requests: audit.calls().len(),
            megabytes,
        }
    }

    fn command(self, verb: &str) -> Command {
        let kubectl = || program(Package::Kubernetes, "kubectl");
        let (program, args) = match (self, verb) {
            (Self::Tfsafe, _) => (env!("CARGO_BIN_EXE_tfsafe").into(), verb),
            // Unforced, it finds conflicts in the equal values of any other manager.
            (Self::Kubectl, "verify") => (kubectl(), "diff --server-side --force-conflicts"),
            (Self::Kubectl, _) => (kubectl(), "apply --server-side"),
        };
        let mut command = Command::new(program);
        command.args(args.split(' '));
        command
    }
}

fn peak_megabytes(mut child: Child) -> u64 {
    let (status, mut kilobytes) = (format!("/proc/{}/status", child.id()), 0);
    while child.try_wait().unwrap().is_none() {
        let text = fs::read_to_string(&status).unwrap_or_default();
        let peak = text.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .trim_end_matches("kB")
                .trim()
                .parse()
                .ok()
        });
        kilobytes = peak.unwrap_or(kilobytes);
        thread::sleep(Duration::from_millis(1));
    }
    assert!(child.wait().unwrap().success());
    kilobytes / 1024
}
