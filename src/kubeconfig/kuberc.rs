//! Which credential plugins the user's kuberc allows. Nothing else in that file is read.
//!
//! Reference: <https://kubernetes.io/docs/reference/kubectl/kuberc/>

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use encoding_rs_io::DecodeReaderBytes;
use serde::Deserialize;

use crate::environment::Environment;

/// The file of kubectl's preferences.
#[derive(Clone, Debug)]
pub struct Kuberc {
    path: PathBuf,
    /// A file that the user named must exist.
    is_named: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Preference {
    credential_plugin_policy: Option<String>,
    credential_plugin_allowlist: Option<Vec<Entry>>,
}

#[derive(Deserialize)]
struct Entry {
    /// kubectl 1.35 calls it `name`.
    #[serde(alias = "name")]
    command: PathBuf,
}

impl Kuberc {
    /// The file that kubectl would read, given its flag `--kuberc`.
    pub fn find(flag: Option<PathBuf>, environment: &Environment) -> Option<Self> {
        let variable = environment.get_os("KUBERC");
        let is_off = variable.is_some_and(|value| value == "off")
            || environment.get("KUBECTL_KUBERC").as_deref() == Some("false");
        if is_off && flag.is_none() {
            return None;
        }
        let named = flag.or(variable.map(PathBuf::from));
        Some(Self {
            is_named: named.is_some(),
            path: named
                .or_else(|| Some(environment.home.as_ref()?.join(".kube").join("kuberc")))?,
        })
    }

    /// The program to run for the plugin `command`, or why none may be run. A file that
    /// cannot be understood allows nothing, since it may have been meant to forbid.
    pub fn allow(&self, command: &str, environment: &Environment) -> Result<PathBuf, String> {
        let verdict = self
            .read()
            .and_then(|preference| preference.allow(command.as_ref(), environment));
        verdict.map_err(|cause| format!("is not allowed by {}: {cause}", self.path.display()))
    }

    fn read(&self) -> Result<Preference, String> {
        let file = match fs::File::open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !self.is_named => {
                return Ok(Preference::default());
            }
            opened => opened.map_err(|error| error.to_string())?,
        };
        let text =
            io::read_to_string(DecodeReaderBytes::new(file)).map_err(|error| error.to_string())?;
        let documents = serde_saphyr::from_multiple(&text)
            .map_err(|_| "it is not a valid Preference in YAML")?;
        Ok(documents.into_iter().next().unwrap_or_default())
    }
}

impl Preference {
    fn allow(&self, command: &Path, environment: &Environment) -> Result<PathBuf, String> {
        let policy = self.credential_plugin_policy.as_deref().unwrap_or_default();
        match (policy, &self.credential_plugin_allowlist) {
            ("" | "AllowAll", None) => Ok(command.into()),
            ("DenyAll", _) => Err("its credentialPluginPolicy is DenyAll".into()),
            ("Allowlist", entries) => {
                // The path that was checked is run, since the kubeconfig may set PATH.
                let program = look_up(command, environment).ok_or("it is not installed")?;
                let is_program =
                    |entry: &Entry| look_up(&entry.command, environment).as_ref() == Some(&program);
                if entries.iter().flatten().any(is_program) {
                    Ok(program)
                } else {
                    Err("its credentialPluginAllowlist does not have it".into())
                }
            }
            ("" | "AllowAll", Some(_)) => {
                Err("a credentialPluginAllowlist needs credentialPluginPolicy: Allowlist".into())
            }
            _ => Err("its credentialPluginPolicy must be AllowAll, DenyAll or Allowlist".into()),
        }
    }
}

/// A bare name is looked for on `PATH`. As in kubectl, links are not followed.
fn look_up(command: &Path, environment: &Environment) -> Option<PathBuf> {
    if command.components().count() > 1 {
        return Some(command.into());
    }
    let names = [
        command.into(),
        command.with_added_extension(env::consts::EXE_EXTENSION),
    ];
    env::split_paths(environment.get_os("PATH")?)
        .filter(|folder| folder.is_absolute())
        .flat_map(|folder| names.each_ref().map(|name: &PathBuf| folder.join(name)))
        .find(|path| path.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_policy_allows_is_run() {
        let folder = tempfile::tempdir().unwrap();
        let (login, path) = (folder.path().join("login"), folder.path().join("kuberc"));
        fs::write(&login, "").unwrap();
        let login = login.to_str().unwrap();
        let environment = Environment::with(&[("PATH", folder.path().to_str().unwrap())]);
        let list = |entry: &str| {
            format!("credentialPluginPolicy: Allowlist\ncredentialPluginAllowlist: [{{{entry}}}]")
        };
        for (text, command, is_allowed) in [
            (String::new(), "login", true),
            (
                "\u{feff}credentialPluginPolicy: DenyAll\r\n".into(),
                "login",
                false,
            ),
            ("credentialPluginPolicy: denyall".into(), "login", false),
            ("credentialPluginPolicy: [".into(), "login", false),
            (
                "credentialPluginAllowlist: [{name: login}]".into(),
                "login",
                false,
            ),
            (list("name: login"), "login", true),
            (list("command: login"), login, true),
            (list(&format!("command: {login}")), "login", true),
            (list("command: login"), "/elsewhere/login", false),
            (list("command: login"), "./login", false),
        ] {
            fs::write(&path, &text).unwrap();
            let kuberc = Kuberc::find(Some(path.clone()), &environment).unwrap();
            assert_eq!(
                kuberc.allow(command, &environment).is_ok(),
                is_allowed,
                "{text}"
            );
        }
    }
}
