//! The flags that say which Helm chart a command is about.

use std::path::PathBuf;

use clap::ValueHint;

use crate::change::Error;
use crate::command::{Chart, ChartValue, ManifestCommand};

/// The flags that `apply`, `verify` and `diff` have for a chart.
#[derive(clap::Args)]
#[command(next_help_heading = "Charts")]
pub struct ChartFlags {
    /// A Helm chart: a folder, an archive, REPOSITORY/NAME or a URL; the set's name is the release's
    #[arg(long, value_name = "CHART", requires = "applyset", conflicts_with_all = ["filename", "kustomize", "selector", "recursive"], value_hint = ValueHint::AnyPath)]
    chart: Option<String>,

    /// The chart's version [default: the latest]
    #[arg(long, value_name = "VERSION", requires = "chart")]
    chart_version: Option<String>,

    /// The URL of the chart's repository
    #[arg(long, value_name = "URL", requires = "chart")]
    repo: Option<String>,

    /// A file of values, or - for stdin; repeats
    #[arg(long, value_name = "FILE", requires = "chart", value_hint = ValueHint::FilePath)]
    values: Vec<PathBuf>,

    /// Values, as for helm's --set; repeats
    #[arg(long, value_name = "NAME=VALUE", requires = "chart")]
    set: Vec<String>,

    /// The same, but each value is text
    #[arg(long, value_name = "NAME=VALUE", requires = "chart")]
    set_string: Vec<String>,

    /// Create the release's namespace if it is missing
    #[arg(long, requires = "chart")]
    create_namespace: bool,
}

impl ChartFlags {
    /// `command` with the chart as its input, if one is given.
    pub fn add_to(self, mut command: ManifestCommand) -> Result<ManifestCommand, Error> {
        let Some(reference) = self.chart else {
            return Ok(command);
        };
        let options = &mut command.options;
        let of_set = options
            .applyset
            .as_ref()
            .and_then(|set| set.namespace.clone());
        if of_set
            .as_ref()
            .zip(options.namespace.as_ref())
            .is_some_and(|(one, other)| one != other)
        {
            return Err(Error::input(
                "--applyset and -n name different namespaces, and a release has one; drop either",
            ));
        }
        options.namespace = options.namespace.take().or(of_set);
        // A chart may also write to other namespaces, such as kube-system.
        options.allow_other_namespaces = true;
        let arguments = [("--set", self.set), ("--set-string", self.set_string)]
            .into_iter()
            .flat_map(|(flag, texts)| {
                texts
                    .into_iter()
                    .map(move |text| ChartValue::Argument(flag, text))
            });
        let values = self
            .values
            .into_iter()
            .map(ChartValue::File)
            .chain(arguments)
            .collect();
        let chart = Chart {
            reference,
            version: self.chart_version,
            repository: self.repo,
            login: None,
            values,
            creates_namespace: self.create_namespace,
        };
        Ok(ManifestCommand {
            chart: Some(chart),
            ..command
        })
    }
}
