//! From a flag or the environment to one merged kubeconfig.

use std::env;
use std::fs::File;
use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use encoding_rs_io::DecodeReaderBytes;
use kube::config::{Kubeconfig, KubeconfigError};
use secrecy::{ExposeSecret, SecretString};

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
    Stdin,
    Text(SecretString),
}

/// A kubeconfig, with all of its files merged.
pub struct Loaded {
    pub config: Kubeconfig,
    /// Where it came from, for people.
    pub origin: String,
}

impl Source {
    /// Reads and merges the kubeconfig.
    pub fn load(&self, environment: &Environment) -> Result<Loaded, Error> {
        match self {
            Self::Environment => from_environment(environment),
            Self::File(path) => from_file(path),
            Self::Stdin => from_reader(io::stdin(), "stdin".into()),
            Self::Text(text) => from_reader(
                text.expose_secret().as_bytes(),
                "the kubeconfig input".into(),
            ),
        }
    }
}

fn from_environment(environment: &Environment) -> Result<Loaded, Error> {
    let paths: Vec<PathBuf> = match environment.get_os("KUBECONFIG") {
        Some(list) => env::split_paths(&list)
            .filter(|path| !path.as_os_str().is_empty())
            .collect(),
        None => environment
            .home
            .iter()
            .map(|home| home.join(".kube").join("config"))
            .collect(),
    };
    let mut merged: Option<Loaded> = None;
    // kubectl skips a listed file that does not exist.
    for path in paths
        .iter()
        .filter(|path| !matches!(path.try_exists(), Ok(false)))
    {
        let next = from_file(path)?;
        merged = Some(match merged {
            None => next,
            Some(first) => {
                let origin = format!("{}, {}", first.origin, next.origin);
                let unusable = |error: KubeconfigError| Error::Unusable {
                    origin: origin.clone(),
                    cause: error.to_string(),
                };
                Loaded {
                    config: first.config.merge(next.config).map_err(unusable)?,
                    origin,
                }
            }
        });
    }
    merged.ok_or_else(|| {
        Error::NotFound(
            paths
                .iter()
                .map(|path| path.to_string_lossy())
                .collect::<Vec<_>>()
                .join(", "),
        )
    })
}

fn from_file(path: &Path) -> Result<Loaded, Error> {
    let name = path.display().to_string();
    let file = File::open(path).map_err(|cause| Error::Unreadable {
        name: name.clone(),
        cause,
    })?;
    let mut loaded = from_reader(file, name)?;
    anchor_paths(&mut loaded.config, path.parent().unwrap_or(Path::new("")));
    Ok(loaded)
}

fn from_reader(reader: impl Read, origin: String) -> Result<Loaded, Error> {
    let mut text = read_text(reader, &origin)?;
    // No kubeconfig is valid base64, since none lacks a colon.
    if let Ok(decoded) = BASE64_STANDARD.decode(text.replace(char::is_whitespace, "")) {
        text = read_text(decoded.as_slice(), &origin)?;
    }
    let mut config =
        Kubeconfig::from_yaml(&text).map_err(|error| invalid(&error, &text, &origin))?;
    config.current_context.take_if(|name| name.is_empty());
    Ok(Loaded { config, origin })
}

fn read_text(reader: impl Read, name: &str) -> Result<String, Error> {
    let unreadable = |cause| Error::Unreadable {
        name: name.into(),
        cause,
    };
    let text =
        io::read_to_string(DecodeReaderBytes::new(reader).take(MAX_BYTES)).map_err(unreadable)?;
    if text.len() as u64 == MAX_BYTES {
        return Err(unreadable(io::Error::other(format!(
            "a kubeconfig is limited to {} MiB",
            MAX_BYTES >> 20
        ))));
    }
    Ok(text)
}

fn invalid(error: &KubeconfigError, text: &str, origin: &str) -> Error {
    let KubeconfigError::Parse(error) = error else {
        return Error::Invalid {
            location: origin.into(),
            hint: "",
        };
    };
    let number = error
        .location()
        .map_or(1, |location| location.line().max(1));
    let line = text.lines().nth(number as usize - 1).unwrap_or_default();
    let hint = if line.trim_start_matches(' ').starts_with('\t') {
        ": this line is indented with a tab"
    } else if line.contains("{{") || line.contains("${") {
        ": this looks like an unrendered template"
    } else if error.without_snippet().to_string().contains("duplicate") {
        ": this key is repeated"
    } else {
        ""
    };
    Error::Invalid {
        location: format!("{origin}:{number}"),
        hint,
    }
}

/// A relative path in a kubeconfig is relative to that file.
fn anchor_paths(config: &mut Kubeconfig, folder: &Path) {
    let clusters = config
        .clusters
        .iter_mut()
        .filter_map(|named| named.cluster.as_mut());
    let users = config
        .auth_infos
        .iter_mut()
        .filter_map(|named| named.auth_info.as_mut());
    let of_users = users.flat_map(|user| {
        let command = user
            .exec
            .as_mut()
            .and_then(|exec| exec.command.as_mut())
            .filter(|command| command.contains(MAIN_SEPARATOR));
        [
            user.client_certificate.as_mut(),
            user.client_key.as_mut(),
            user.token_file.as_mut(),
            command,
        ]
    });
    let paths = clusters
        .map(|cluster| cluster.certificate_authority.as_mut())
        .chain(of_users);
    for path in paths.flatten().filter(|path| !path.is_empty()) {
        *path = folder.join(&*path).to_string_lossy().into();
    }
}
