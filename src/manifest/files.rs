//! Which files `-f` names, and their text.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use walkdir::{DirEntry, WalkDir};

use super::limits::Budget;
use crate::change::Error;
use crate::kubeconfig::Address;

/// Whether `path` is the `-` that stands for stdin.
pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// The URL that `path` is, if it is one.
pub fn url(path: &Path) -> Option<&str> {
    path.to_str()
        .filter(|text| text.starts_with("https://") || text.starts_with("http://"))
}

/// How messages name a file. A URL may hold a password, or a token in its query.
pub fn name(path: &Path) -> Arc<str> {
    match url(path) {
        Some(url) => {
            let address = Address::parse(url, "https")
                .map_or("the URL".into(), |address| address.to_string());
            address.split(['?', '#']).next().unwrap_or_default().into()
        }
        None if is_stdin(path) => "<stdin>".into(),
        None => path.to_string_lossy().into(),
    }
}

/// The files that `paths` name, with those of each folder in the order of their names.
pub fn find(paths: &[PathBuf], is_recursive: bool) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        if is_stdin(path) || !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let depth = if is_recursive { usize::MAX } else { 1 };
        let walk = WalkDir::new(path)
            .min_depth(1)
            .max_depth(depth)
            .follow_links(true)
            .sort_by_file_name();
        for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry)) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_manifest(entry.path()) => {
                    files.push(entry.into_path())
                }
                Ok(_) => {}
                // A dangling link, such as an editor's lock, matters only if it would
                // have been read.
                Err(error)
                    if error
                        .path()
                        .is_some_and(|path| !path.exists() && !is_manifest(path)) => {}
                Err(error) => return Err(Error::input(error)),
            }
        }
    }
    Ok(files)
}

/// `.git`, `.github`, and the `..data` of a mounted ConfigMap, which repeats every file.
fn is_hidden(entry: &DirEntry) -> bool {
    entry.file_type().is_dir() && entry.file_name().as_encoded_bytes().starts_with(b".")
}

fn is_manifest(path: &Path) -> bool {
    // Emacs locks and macOS resource forks carry the name of the file that they belong
    // to.
    let is_litter = path
        .file_name()
        .is_some_and(|name| matches!(name.as_encoded_bytes(), [b'.', b'#' | b'_', ..]));
    !is_litter
        && path.extension().is_some_and(|end| {
            ["yaml", "yml", "json"]
                .iter()
                .any(|known| end.eq_ignore_ascii_case(known))
        })
}

/// Reads a file as text, and charges it to `budget`.
pub fn read(path: &Path, budget: &Budget) -> Result<String, Error> {
    let name = name(path);
    if is_stdin(path) {
        return decode(io::stdin(), &name, budget);
    }
    let file = File::open(path).map_err(|error| Error::input(error).context(&name))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    decode_about(size, file, &name, budget)
}

/// Reads `source` as text, and charges it to `budget`.
pub fn decode(source: impl Read, name: &str, budget: &Budget) -> Result<String, Error> {
    decode_about(0, source, name, budget)
}

/// A buffer that has to grow takes up to twice the `size` of its text.
fn decode_about(
    size: u64,
    source: impl Read,
    name: &str,
    budget: &Budget,
) -> Result<String, Error> {
    let failed = |cause: &dyn std::fmt::Display| Error::input(cause).context(name);
    let decoder = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source);
    let limit = budget.bytes_left() as u64 + 1;
    let mut bytes = Vec::with_capacity(size.min(limit) as usize);
    decoder
        .take(limit)
        .read_to_end(&mut bytes)
        .map_err(|error| failed(&error))?;
    budget.bytes(bytes.len()).map_err(|limit| failed(&limit))?;
    String::from_utf8(bytes).map_err(|error| {
        let line = 1 + error
            .as_bytes()
            .iter()
            .take(error.utf8_error().valid_up_to())
            .filter(|&&byte| byte == b'\n')
            .count();
        Error::input(format!(
            "{name}:{line}: this is not UTF-8 text; save the file as UTF-8"
        ))
    })
}
