//! The process's settings, read once by the front end and handed to everything below it.

use std::collections::HashMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;

/// Environment variables, the user's folders, and whether a person can type.
#[derive(Clone, Default)]
pub struct Environment {
    variables: Arc<HashMap<OsString, OsString>>,
    pub home: Option<PathBuf>,
    /// Where files that can be fetched again are kept.
    pub cache: Option<PathBuf>,
    /// Where the lock files are that all of this user's runs share. No flag moves it.
    pub locks: Option<PathBuf>,
    pub is_stdin_a_terminal: bool,
    /// Whether nobody sees what this process, or a program that it starts, writes to stderr.
    pub is_stderr_lost: bool,
}

impl Environment {
    /// Reads the settings of this process.
    pub fn of_process() -> Self {
        Self {
            variables: Arc::new(
                env::vars_os()
                    .map(|(name, value)| (key(&name), value))
                    .collect(),
            ),
            home: env::home_dir(),
            cache: dirs::cache_dir(),
            locks: dirs::cache_dir(),
            is_stdin_a_terminal: io::stdin().is_terminal(),
            is_stderr_lost: false,
        }
    }

    /// Only these variables, and no folders.
    #[cfg(test)]
    pub fn with(variables: &[(&str, &str)]) -> Self {
        let pair = |(name, value): &(&str, &str)| (key(name.as_ref()), value.into());
        Self {
            variables: Arc::new(variables.iter().map(pair).collect()),
            ..Self::default()
        }
    }

    /// The same settings, with one variable set.
    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        Arc::make_mut(&mut self.variables).insert(key(name.as_ref()), value.into());
        self
    }

    /// The value of a variable. One that is empty counts as not set.
    pub fn get_os(&self, name: &str) -> Option<&OsStr> {
        let value = self.variables.get(&key(name.as_ref()))?;
        (!value.is_empty()).then_some(value.as_os_str())
    }

    /// The value of a variable that holds text.
    pub fn get(&self, name: &str) -> Option<String> {
        self.get_os(name)?.to_str().map(String::from)
    }
}

/// Windows ignores the case of a variable's name.
fn key(name: &OsStr) -> OsString {
    if cfg!(windows) {
        name.to_ascii_uppercase()
    } else {
        name.into()
    }
}
