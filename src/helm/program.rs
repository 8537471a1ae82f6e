//! Runs `helm`. Whatever may be secret reaches it in a private folder, and never as an argument.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::change::{Code, Error};

/// The first version that has `--dry-run=server`.
const OLDEST: (u32, u32) = (3, 13);
/// How much of a failure's message is quoted.
const MAX_MESSAGE: usize = 4096;

/// Helm, with a folder that lasts as long as this does.
pub struct Helm {
    folder: TempDir,
    variables: Vec<(&'static str, PathBuf)>,
}

impl Helm {
    /// Makes the folder, in memory where the system has a place for that.
    pub fn new() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder
            .prefix("tfsafe-")
            .tempdir_in("/dev/shm")
            .or_else(|_| builder.tempdir())?;
        Ok(Self {
            folder,
            variables: Vec::new(),
        })
    }

    /// A place in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Puts a file into the folder.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> io::Result<PathBuf> {
        let path = self.path(name);
        let mut file = fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
        io::Write::write_all(
            &mut file.create(true).write(true).truncate(true).open(&path)?,
            content.as_ref(),
        )?;
        Ok(path)
    }

    /// Has every later run find `path` in the variable `name`.
    pub fn set(&mut self, name: &'static str, path: PathBuf) {
        self.variables.push((name, path));
    }

    /// Runs Helm, and gives what it printed.
    pub async fn run(&self, args: &[impl AsRef<OsStr>]) -> Result<String, Error> {
        self.run_with(args, &json!([])).await
    }

    /// The same, but its store of releases, which is in memory, starts with `releases`.
    pub async fn run_with(
        &self,
        args: &[impl AsRef<OsStr>],
        releases: &Value,
    ) -> Result<String, Error> {
        let releases = self.write(
            &format!("releases-{}", fastrand::u64(..)),
            releases.to_string(),
        )?;
        let mut command = Command::new("helm");
        let inherited = env::vars_os().map(|(name, _)| name);
        for name in inherited.filter(|name| {
            ["HELM_KUBE", "HELM_NAMESPACE", "HELM_DEBUG", "HELM_MEMORY"]
                .iter()
                .any(|start| name.to_string_lossy().starts_with(start))
        }) {
            command.env_remove(name);
        }
        command
            .args(args)
            .env("HELM_DRIVER", "memory")
            .envs(self.variables.clone())
            .env("HELM_MEMORY_DRIVER_DATA", releases)
            .stdin(Stdio::null());
        let finished = tokio::task::spawn_blocking(move || command.output())
            .await
            .map_err(|error| Error::new(Code::Io, error))?;
        match finished {
            Ok(output) if output.status.success() => {
                Ok(String::from_utf8_lossy(&output.stdout).into())
            }
            Ok(output) => Err(Error::input(format!(
                "helm failed: {:.MAX_MESSAGE$}",
                String::from_utf8_lossy(&output.stderr)
                    .trim()
                    .trim_start_matches("Error: ")
            ))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(Error::input(
                "a chart needs helm, and there is none on PATH; install Helm 3.13 or later",
            )),
            Err(error) => Err(Error::from(error).context("cannot start helm")),
        }
    }

    /// Helm's major version. This fails if it is too old.
    pub async fn major_version(&self) -> Result<u32, Error> {
        let version = self.run(&["version", "--short"]).await?;
        let mut numbers = version
            .trim()
            .trim_start_matches('v')
            .split('.')
            .map(|part| part.parse().ok());
        match numbers.next().flatten().zip(numbers.next().flatten()) {
            Some(found) if found >= OLDEST => Ok(found.0),
            _ => Err(Error::input(format!(
                "the helm on PATH is {:.40}; install Helm 3.13 or later",
                version.trim()
            ))),
        }
    }
}
