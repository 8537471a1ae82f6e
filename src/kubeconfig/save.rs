//! Saves renewed OIDC tokens in the kubeconfig that they came from. This is the only
//! change that tfsafe makes to one.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value};

use super::document::{name_of, parse};
use super::error::Error;
use super::load::Text;

const ID_TOKEN: &str = "id-token";
const REFRESH_TOKEN: &str = "refresh-token";

/// The tokens of an `oidc` auth provider.
#[derive(Default)]
pub struct Tokens {
    pub id: Option<String>,
    pub refresh: Option<String>,
}

/// A user's entry in a kubeconfig file.
#[derive(Clone)]
pub struct UserFile {
    path: PathBuf,
    user: String,
}

impl UserFile {
    pub(super) fn new(path: &Path, user: &str) -> Self {
        Self {
            path: path.into(),
            user: user.into(),
        }
    }

    /// The tokens that the file holds now, which another program may have renewed. A
    /// pipe, as from `<(…)`, holds none any more.
    pub fn tokens(&self) -> Option<Tokens> {
        if !self.path.is_file() {
            return None;
        }
        let mut documents = parse(&Text::of_file(&self.path).ok()?.yaml, "").ok()?;
        let config = provider_config(&mut documents, &self.user)?;
        let token = |key| {
            Some(
                config
                    .get(key)?
                    .as_str()
                    .filter(|text| !text.is_empty())?
                    .into(),
            )
        };
        Some(Tokens {
            id: token(ID_TOKEN),
            refresh: token(REFRESH_TOKEN),
        })
    }

    /// Fails unless new tokens could be saved.
    pub fn check_writable(&self) -> Result<(), Error> {
        let opened = match fs::metadata(&self.path) {
            Ok(found) if !found.is_file() => Err(io::Error::other("it is not a regular file")),
            _ => File::options().append(true).open(&self.path),
        };
        opened.map(drop).map_err(|cause| self.unwritable(cause))
    }

    /// Replaces the tokens that `tokens` has, and keeps everything else in the file.
    pub fn save(&self, tokens: &Tokens) -> Result<(), Error> {
        let _lock = KubectlLock::take(&self.path);
        let Text {
            mut yaml,
            was_base64,
        } = Text::of_file(&self.path)?;
        for (key, token) in [(REFRESH_TOKEN, &tokens.refresh), (ID_TOKEN, &tokens.id)] {
            if let Some(token) = token {
                let edited = with_token(&yaml, &self.user, key, token);
                let gone = || self.unwritable(io::Error::other("the user is no longer in it"));
                yaml = edited.ok_or_else(gone)?;
            }
        }
        if was_base64 {
            yaml = BASE64_STANDARD.encode(yaml);
        }
        // A file that is mounted into a container can be written, but not replaced.
        replace(&self.path, &yaml)
            .or_else(|_| overwrite(&self.path, &yaml))
            .map_err(|cause| self.unwritable(cause))
    }

    fn unwritable(&self, cause: io::Error) -> Error {
        Error::Unwritable {
            name: self.path.display().to_string(),
            cause,
        }
    }
}

fn provider_config<'d>(
    documents: &'d mut [Value],
    user: &str,
) -> Option<&'d mut Map<String, Value>> {
    documents
        .iter_mut()
        .filter_map(|document| document.get_mut("users")?.as_array_mut())
        .flatten()
        .find(|item| name_of(item) == user)?
        .pointer_mut("/user/auth-provider/config")?
        .as_object_mut()
}

/// `text` with one token of `user` set. An edit in place keeps comments and layout; it
/// is taken only if it parses to just what was meant.
fn with_token(text: &str, user: &str, key: &str, token: &str) -> Option<String> {
    let mut wanted: Vec<Value> = parse(text, "").ok()?;
    let old = provider_config(&mut wanted, user)?.insert(key.into(), token.into());
    let is_right = |edited: &String| parse::<Value>(edited, "").is_ok_and(|found| found == wanted);
    let edited = match old.as_ref().map(|old| old.as_str().unwrap_or_default()) {
        None => insertions(text, key, token).find(is_right),
        Some("") => fillings(text, key, token).find(is_right),
        Some(old) => replacements(text, old, token).find(is_right),
    };
    edited.or_else(|| {
        let documents = wanted.iter().map(serde_yaml::to_string);
        let documents: Vec<_> = documents.collect::<Result<_, _>>().ok()?;
        Some(documents.join("---\n"))
    })
}

/// `text` with each occurrence of `old` replaced in turn.
fn replacements(text: &str, old: &str, new: &str) -> impl Iterator<Item = String> {
    let starts = text.match_indices(old).map(|(start, _)| start);
    starts.map(move |start| [&text[..start], new, &text[start + old.len()..]].concat())
}

/// `text` with `token` in place of the blank value after each `key` in turn.
fn fillings(text: &str, key: &str, token: &str) -> impl Iterator<Item = String> {
    text.match_indices(key).filter_map(move |(start, _)| {
        let (before, rest) = text.split_at(start + text[start..].find(':')? + 1);
        let rest = &rest[rest.find([',', '}', '\r', '\n']).unwrap_or(rest.len())..];
        Some(format!("{before} {}{rest}", Value::from(token)))
    })
}

/// `text` with `key` put before each `refresh-token` key in turn.
fn insertions(text: &str, key: &str, token: &str) -> impl Iterator<Item = String> {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    text.match_indices(REFRESH_TOKEN)
        .flat_map(move |(start, _)| {
            let (before, rest) = text.split_at(text[..start].trim_end_matches(['"', '\'']).len());
            let indent = before.rsplit('\n').next().unwrap_or_default();
            let value = Value::from(token);
            [
                format!("{before}{key}: {value}{line_end}{indent}{rest}"),
                format!("{before}\"{key}\": {value}, {rest}"),
            ]
        })
}

/// Replaces the file in one step, so that a crash cannot leave half a kubeconfig.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let target = fs::canonicalize(path)?;
    let old = fs::metadata(&target)?;
    let mut new = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(&new, Some(old.uid()), Some(old.gid()))?;
    }
    new.as_file().set_permissions(old.permissions())?;
    new.write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    new.persist(target)?;
    Ok(())
}

/// Writes in place. The file grows first and is never emptied, so a full disk leaves the
/// old text whole.
fn overwrite(path: &Path, text: &str) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    let old_length = file.seek(SeekFrom::End(0))?;
    file.write_all(&b"\n".repeat(text.len().saturating_sub(old_length as usize)))?;
    file.rewind()?;
    file.write_all(text.as_bytes())?;
    file.set_len(text.len() as u64)
}

/// The file `NAME.lock`, which kubectl holds while it rewrites a kubeconfig.
struct KubectlLock(PathBuf);

impl KubectlLock {
    /// Gives up after a second. A lock that a killed kubectl left must not cost the new
    /// tokens.
    fn take(kubeconfig: &Path) -> Option<Self> {
        let path = kubeconfig.with_added_extension("lock");
        for _ in 0..20 {
            match File::create_new(&path) {
                Ok(_) => return Some(Self(path)),
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => break,
                Err(_) => std::thread::sleep(Duration::from_millis(50)),
            }
        }
        None
    }
}

impl Drop for KubectlLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

#[cfg(test)]
mod tests;
