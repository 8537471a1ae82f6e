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
            Self::Stdin => from_reader(io::stdin(), "stdin"),
            Self::Text(text) => {
                from_reader(text.expose_secret().as_bytes(), "the kubeconfig input")
            }
        }
    }
}

fn from_environment(environment: &Environment) -> Result<Kubeconfig, Error> {
    let mut paths: Vec<PathBuf> = match environment.get_os("KUBECONFIG") {
        Some(list) => env::split_paths(&list).collect(),
        None => Vec::from_iter(
            environment
                .home
                .as_ref()
                .map(|home| home.join(".kube/config")),
        ),
    };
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

/// Whether text that begins with `bytes` is meant to be a kubeconfig, be it broken or
/// base64. `clusters` must stand where a key would, since a list of paths may have it.
pub fn looks_like_one(bytes: &[u8]) -> bool {
    let has_clusters = |text: &str| {
        let mut first_words = text
            .lines()
            .filter_map(|line| line.split_whitespace().next());
        let mut rests = text.split("clusters").skip(1);
        first_words.any(|word| word == "clusters")
            || text.lines().any(|line| line.trim_end() == "kind: Config")
            || rests.any(|rest| {
                rest.trim_start_matches(['"', '\'', '\\', ' '])
                    .starts_with(':')
                    || text.contains("apiVersion")
            })
    };
    let text = beginning_as_text(bytes);
    let mut digits = text.replace(
        |c: char| !c.is_ascii_alphanumeric() && c != '+' && c != '/',
        "",
    );
    digits.truncate(digits.len() / 4 * 4);
    let decoded = BASE64_STANDARD.decode(digits).unwrap_or_default();
    has_clusters(&text) || has_clusters(&beginning_as_text(&decoded))
}

/// The bytes may end in the middle of a character.
fn beginning_as_text(bytes: &[u8]) -> String {
    let mut text = Vec::new();
    let _ = DecodeReaderBytes::new(bytes).read_to_end(&mut text);
    String::from_utf8_lossy(&text).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kubeconfig_is_told_from_other_text_by_its_beginning() {
        let encoded = BASE64_STANDARD.encode("clusters:\n- name: a");
        for (text, expected) in [
            ("apiVersion: v1\nclusters:", true),
            ("\u{feff}{\"clusters\" : [", true),
            (&encoded[..19], true),
            ("edge clusters/edge.yaml\n", false),
            ("clusters [ {broken", true),
            ("apiVersion: v1\nkind: Config\n", true),
            ("apiVersion: v1\nkind: ConfigMap\n", false),
            ("", false),
        ] {
            assert_eq!(looks_like_one(text.as_bytes()), expected, "{text}");
        }
    }
}
