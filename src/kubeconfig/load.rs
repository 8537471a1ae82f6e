//! From a flag or the environment to one merged kubeconfig.

use std::env;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use encoding_rs_io::DecodeReaderBytes;
use secrecy::{ExposeSecret, SecretString};

use super::document::Kubeconfig;
use super::error::Error;
use crate::environment::Environment;

const MAX_BYTES: u64 = 16 << 20;

/// Where the kubeconfig comes from.
#[derive(Clone, Debug, Default)]
pub enum Source {
    /// `KUBECONFIG`, or else `~/.kube/config`.
    #[default]
    Environment,
    File(PathBuf),
    /// Files that are merged as those of `KUBECONFIG` are. There may be none.
    Files(Vec<PathBuf>),
    Stdin,
    Text(SecretString),
}

/// A kubeconfig as it was read.
pub struct Text {
    pub yaml: String,
    pub was_base64: bool,
}

impl Source {
    /// Reads and merges the kubeconfig.
    pub fn load(&self, environment: &Environment) -> Result<Kubeconfig, Error> {
        match self {
            Self::Environment => from_environment(environment),
            Self::File(path) => from_files(&[path]),
            Self::Files(paths) => from_listed(paths.clone()),
            Self::Stdin => from_reader(io::stdin(), "stdin"),
            Self::Text(text) => {
                from_reader(text.expose_secret().as_bytes(), "the kubeconfig input")
            }
        }
    }
}

fn from_environment(environment: &Environment) -> Result<Kubeconfig, Error> {
    from_listed(match environment.get_os("KUBECONFIG") {
        Some(list) => env::split_paths(&list).collect(),
        None => Vec::from_iter(default_path(environment)),
    })
}

fn from_listed(mut paths: Vec<PathBuf>) -> Result<Kubeconfig, Error> {
    paths.retain(|path| !path.as_os_str().is_empty());
    // kubectl skips a listed file that does not exist.
    let may_exist = |path: &&PathBuf| !matches!(path.try_exists(), Ok(false));
    let found: Vec<_> = paths.iter().filter(may_exist).collect();
    if found.is_empty() {
        let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        return Err(Error::NotFound(names.join(", ")));
    }
    from_files(&found)
}

/// `~/.kube/config`. On Windows, client-go tries two other homes before the user's profile.
fn default_path(environment: &Environment) -> Option<PathBuf> {
    let config_in = |home: &Path| home.join(".kube").join("config");
    if cfg!(windows) {
        let on_drive = environment
            .get("HOMEDRIVE")
            .zip(environment.get("HOMEPATH"));
        let homes = [
            environment.get("HOME"),
            on_drive.map(|(drive, path)| drive + &path),
        ];
        let mut paths = homes.iter().flatten().map(|home| config_in(home.as_ref()));
        if let Some(path) = paths.find(|path| path.exists()) {
            return Some(path);
        }
    }
    environment.home.as_deref().map(config_in)
}

fn from_files(paths: &[&PathBuf]) -> Result<Kubeconfig, Error> {
    let mut merged = Kubeconfig::default();
    for path in paths {
        let text = Text::of_file(path)?;
        merged.add(&text.yaml, &path.to_string_lossy(), Some(path))?;
    }
    Ok(merged)
}

fn from_reader(reader: impl Read, origin: &str) -> Result<Kubeconfig, Error> {
    let text = Text::read(reader).map_err(|cause| Error::unreadable(origin, cause))?;
    let mut kubeconfig = Kubeconfig::default();
    kubeconfig.add(&text.yaml, origin, None)?;
    Ok(kubeconfig)
}

impl Text {
    /// Reads the file at `path`.
    pub fn of_file(path: &Path) -> Result<Self, Error> {
        File::open(path)
            .and_then(Self::read)
            .map_err(|cause| Error::unreadable(path.display(), cause))
    }

    fn read(reader: impl Read) -> io::Result<Self> {
        let text = read_limited(reader)?;
        // No kubeconfig is valid base64, since none lacks a colon.
        Ok(
            match BASE64_STANDARD.decode(text.replace(char::is_whitespace, "")) {
                Ok(decoded) => Self {
                    yaml: read_limited(decoded.as_slice())?,
                    was_base64: true,
                },
                Err(_) => Self {
                    yaml: text,
                    was_base64: false,
                },
            },
        )
    }
}

fn read_limited(reader: impl Read) -> io::Result<String> {
    let text = io::read_to_string(DecodeReaderBytes::new(reader).take(MAX_BYTES))?;
    if text.len() as u64 == MAX_BYTES {
        let limit = format!("a kubeconfig is limited to {} MiB", MAX_BYTES >> 20);
        return Err(io::Error::other(limit));
    }
    Ok(text)
}
