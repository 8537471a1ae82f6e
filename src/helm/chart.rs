//! Which chart to render, and with which values.

use std::path::PathBuf;

use secrecy::SecretString;

/// What `helm upgrade --install` would be told.
#[derive(Clone, Default)]
pub struct Chart {
    /// A folder, an archive, `REPOSITORY/NAME`, or a URL.
    pub reference: String,
    pub version: Option<String>,
    pub repository: Option<String>,
    /// A user and a password for the repository or the registry.
    pub login: Option<(String, SecretString)>,
    pub values: Vec<Value>,
    pub creates_namespace: bool,
}

/// One source of values.
#[derive(Clone)]
pub enum Value {
    /// A file, a URL, or `-` for stdin.
    File(PathBuf),
    /// What such a file would hold.
    Text(SecretString),
    /// A flag such as `--set`, with what the user typed after it.
    Argument(&'static str, String),
    /// One text, by its name as `--set` takes that. It reaches Helm in a file.
    Private(String, SecretString),
}
