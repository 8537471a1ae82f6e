//! Has Helm render a chart for the run's own cluster, at a revision of our choice.
//!
//! `helm template` sees neither the server's capabilities nor any revision but the first. So the
//! render is a server-side dry run of `helm upgrade --install`, whose store of releases is in memory
//! and is filled from a variable: `loadReleasesInMemory` in <https://github.com/helm/helm>.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::chart::{Chart, Value as Given};
use super::program::Helm;
use crate::change::{Code, Error, digest};
use crate::cluster::Cluster;
use crate::manifest::{self, Input, MAX_BYTES, Manifest};
use crate::secrets::Redactor;

/// Two renders of `now` differ only if they fall into different seconds.
const APART: Duration = Duration::from_millis(1050);
const SOURCE: &str = "\n---\n# Source: ";

/// A release as Helm renders or stores it.
#[derive(Clone)]
pub struct Render {
    /// The ordinary objects and the hooks, by the names of their templates.
    pub manifests: Vec<Manifest>,
    /// A digest of the chart, without its subcharts, and of the values.
    pub inputs: String,
}

impl Render {
    /// Reads Helm's JSON of a release.
    pub fn of(release: &Value) -> Result<Self, Vec<Error>> {
        let mut texts = by_template(release["manifest"].as_str().unwrap_or_default());
        let hooks = release["hooks"].as_array().into_iter().flatten();
        texts.extend(hooks.map(|hook| {
            ["path", "manifest"]
                .map(|key| hook[key].as_str().unwrap_or_default().to_owned())
                .into()
        }));
        texts.sort_by(|(one, _), (other, _)| one.cmp(other));
        let chart = &release["chart"];
        let files = |key: &str| {
            Vec::from_iter(
                chart[key]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(|file| [&file["name"], &file["data"]]),
            )
        };
        let given = release["config"]
            .as_object()
            .filter(|values| !values.is_empty());
        let inputs = json!([
            chart["metadata"]["name"],
            chart["metadata"]["version"],
            chart["values"],
            files("templates"),
            given
        ]);
        Ok(Self {
            manifests: manifest::read_any(&Input {
                texts,
                ..Input::default()
            })?,
            inputs: digest(inputs.to_string()),
        })
    }
}

/// Splits Helm's output at the comments that name each template.
fn by_template(text: &str) -> Vec<(String, String)> {
    let text = format!("\n{text}");
    let parts = text.split(SOURCE).filter_map(|part| part.split_once('\n'));
    parts
        .map(|(name, body)| (name.to_owned(), format!("{body}\n")))
        .collect()
}

/// Whether `template` lies in the `crds/` of the chart or of a subchart.
fn is_in_crds(template: &str) -> bool {
    let mut folders = template.split('/').skip(1);
    loop {
        match folders.next() {
            Some("charts") => drop(folders.next()),
            folder => return folder == Some("crds"),
        }
    }
}

/// One chart with its values, for one release.
pub struct Renderer {
    helm: Helm,
    release: String,
    namespace: String,
    /// The chart as a path.
    path: OsString,
    values: Vec<OsString>,
    /// Helm quotes values in its errors.
    redactor: Redactor,
    last_end: Mutex<Option<Instant>>,
}

impl Renderer {
    /// Fetches the chart and reads the values, each once for all renders.
    pub async fn new(
        chart: &Chart,
        cluster: &Cluster,
        release: &str,
        namespace: &str,
    ) -> Result<Self, Error> {
        let mut helm = Helm::new()?;
        helm.set(
            "KUBECONFIG",
            helm.write("kubeconfig", cluster.kubeconfig().await?.expose_secret())?,
        );
        let mut renderer = Self {
            helm,
            release: release.into(),
            namespace: namespace.into(),
            path: OsString::new(),
            values: Vec::new(),
            redactor: Redactor::default(),
            last_end: Mutex::default(),
        };
        for given in &chart.values {
            renderer.add(given)?;
        }
        renderer.path = renderer
            .fetch(chart)
            .await
            .map_err(|error| renderer.masked(error))?;
        Ok(renderer)
    }

    fn add(&mut self, given: &Given) -> Result<(), Error> {
        let file = format!("values-{}", self.values.len());
        let (flag, argument): (_, OsString) = match given {
            Given::File(path) if manifest::url(path).is_some() => ("--values", path.into()),
            Given::File(path) => {
                return self.add(&Given::Text(
                    read_values(path)
                        .map_err(|error| Error::from(error).context(path.display()))?
                        .into(),
                ));
            }
            Given::Text(text) => {
                let values: Value =
                    serde_saphyr::from_str(text.expose_secret()).unwrap_or_default();
                self.redactor.learn_every_value(&json!({"data": values}));
                (
                    "--values",
                    self.helm.write(&file, text.expose_secret())?.into(),
                )
            }
            Given::Argument(flag, text) => {
                let values = text
                    .split(',')
                    .map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
                self.redactor
                    .learn_every_value(&json!({"data": Vec::from_iter(values)}));
                (*flag, text.into())
            }
            Given::Private(name, text) => {
                self.redactor
                    .learn_every_value(&json!({"data": text.expose_secret()}));
                let path = self.helm.write(&file, text.expose_secret())?;
                (
                    "--set-file",
                    format!("{name}={}", path.to_string_lossy().replace('\\', "/")).into(),
                )
            }
        };
        self.values.extend([flag.into(), argument]);
        Ok(())
    }

    /// The chart on this machine. A remote one is pulled, so that every render has the same.
    async fn fetch(&mut self, chart: &Chart) -> Result<OsString, Error> {
        let mut reference = chart.reference.clone();
        if chart.repository.is_none() && Path::new(&reference).exists() {
            return Ok(std::path::absolute(reference)?.into());
        }
        let folder = self.helm.path("pulled");
        fs::create_dir(&folder)?;
        let mut args: Vec<OsString> =
            vec!["pull".into(), "--destination".into(), folder.clone().into()];
        args.extend(
            chart
                .version
                .iter()
                .map(|version| format!("--version={version}").into()),
        );
        let login = chart
            .login
            .as_ref()
            .map(|(user, password)| (user, password.expose_secret()));
        login
            .iter()
            .for_each(|(_, password)| self.redactor.learn(password.as_bytes()));
        match &chart.repository {
            Some(registry) if registry.starts_with("oci://") => {
                reference = format!("{}/{reference}", registry.trim_end_matches('/'))
            }
            Some(name) if !name.contains("://") => reference = format!("{name}/{reference}"),
            Some(url) => {
                let entry = json!({
                    "name": "chart",
                    "url": url,
                    "username": login.map(|(user, _)| user),
                    "password": login.map(|(_, password)| password),
                });
                self.helm.set(
                    "HELM_REPOSITORY_CONFIG",
                    self.helm.write(
                        "repositories.yaml",
                        json!({"repositories": [entry]}).to_string(),
                    )?,
                );
                self.helm
                    .set("HELM_REPOSITORY_CACHE", self.helm.path("cache"));
                self.helm.run(&["repo", "update"]).await?;
                reference = format!("chart/{reference}");
            }
            None => {}
        }
        if let Some(((user, password), place)) = login.zip(reference.strip_prefix("oci://")) {
            let host = place.split('/').next().unwrap_or_default();
            let auth = BASE64_STANDARD.encode(format!("{user}:{password}"));
            let auths = json!({"auths": {host: {"auth": auth}}});
            self.helm.set(
                "HELM_REGISTRY_CONFIG",
                self.helm.write("registry.json", auths.to_string())?,
            );
        }
        args.extend(["--".into(), reference.into()]);
        self.helm.run(&args).await.map_err(|error| {
            error.context(format_args!(
                "there is no file or folder {}, and no such chart can be fetched",
                chart.reference
            ))
        })?;
        let archive = fs::read_dir(folder)?
            .next()
            .ok_or_else(|| Error::input("helm has pulled no chart"))?;
        Ok(archive?.path().into())
    }

    fn masked(&self, error: Error) -> Error {
        Error {
            message: self.redactor.redact(&error.message, Vec::new()),
            ..error
        }
    }

    async fn run(&self, command: &[&str], revision: u64) -> Result<String, Error> {
        let chart = json!({"metadata": {"name": "x", "version": "0.0.0", "apiVersion": "v2"}});
        let previous = (revision > 1).then(|| {
            json!({
                "name": self.release,
                "namespace": self.namespace,
                "version": revision - 1,
                "info": {"status": "deployed"},
                "chart": chart,
            })
        });
        let mut args = Vec::from_iter(
            command
                .iter()
                .chain(&["--dry-run=server", "--namespace", &self.namespace])
                .map(OsString::from),
        );
        args.extend(self.values.iter().cloned().chain([
            "--".into(),
            self.release.clone().into(),
            self.path.clone(),
        ]));
        match self.helm.run_with(&args, &json!(previous.as_slice())).await {
            Ok(output) => Ok(output),
            Err(error) => Err(self
                .helm
                .major_version()
                .await
                .err()
                .unwrap_or(self.masked(error))),
        }
    }

    /// Renders the chart. Revision 1 is an install.
    pub async fn render(&self, revision: u64) -> Result<Render, Vec<Error>> {
        let output = self
            .run(&["upgrade", "--install", "--output=json"], revision)
            .await?;
        *self.last_end.lock() = Some(Instant::now());
        let release: Value = serde_json::from_str(&output).unwrap_or_default();
        if release["version"] != revision {
            let cause = "this Helm cannot render a chosen revision, since it does not read \
                         HELM_MEMORY_DRIVER_DATA; install one from 3.13 to 4.2";
            return Err(Error::new(Code::Unsupported, cause).into());
        }
        Render::of(&release)
            .map_err(|errors| errors.into_iter().map(|error| self.masked(error)).collect())
    }

    /// The same, but in another second than the last render.
    pub async fn render_again(&self, revision: u64) -> Result<Render, Vec<Error>> {
        let last_end = *self.last_end.lock();
        if let Some(end) = last_end {
            tokio::time::sleep_until(end + APART).await;
        }
        self.render(revision).await
    }

    /// What the `crds/` of the chart and of its enabled subcharts hold.
    pub async fn crds(&self) -> Result<Vec<Manifest>, Vec<Error>> {
        let all = self
            .helm
            .run(&["show".into(), "crds".into(), "--".into(), self.path.clone()])
            .await?;
        if all.trim().is_empty() {
            return Ok(Vec::new());
        }
        // Only with this flag does Helm 3 ask the server what it serves, and Helm 4 refuses it.
        let validate = (self.helm.major_version().await? == 3).then_some("--validate");
        let command = Vec::from_iter(["template", "--include-crds"].into_iter().chain(validate));
        let mut texts = by_template(&self.run(&command, 1).await?);
        texts.retain(|(template, _)| is_in_crds(template));
        manifest::read_any(&Input {
            texts,
            ..Input::default()
        })
    }
}

/// A pipe can be read only once, and Helm runs several times.
fn read_values(path: &Path) -> io::Result<String> {
    let source: Box<dyn Read> = if manifest::is_stdin(path) {
        Box::new(io::stdin())
    } else {
        Box::new(fs::File::open(path)?)
    };
    let text =
        io::read_to_string(encoding_rs_io::DecodeReaderBytes::new(source).take(MAX_BYTES as u64))?;
    if text.len() == MAX_BYTES {
        return Err(io::Error::other(format!(
            "values are limited to {} MiB",
            MAX_BYTES >> 20
        )));
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_of_crds_among_the_templates_is_ordinary() {
        assert!(is_in_crds("shop/crds/a.yaml") && is_in_crds("shop/charts/crds/crds/a.yaml"));
        assert!(
            !is_in_crds("shop/templates/crds/a.yaml")
                && !is_in_crds("shop/charts/crds/templates/a.yaml")
        );
    }
}
