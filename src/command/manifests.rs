//! `apply`, `verify -f` and `delete`.

use super::client::Client;
use super::connection::Connection;
use super::frontend::Frontend;
use super::input::read;
use crate::apply::{Context, Delete, Options};
use crate::change::{Error, Mode, Outcome};
use crate::cluster::{Cluster, SchemaIndex};
use crate::helm::{Applying, Chart, ChartValue, Deleting, parent_name};
use crate::kubeconfig::Source;
use crate::manifest::{Input, is_stdin};
use crate::workflow::{self, Approver, Reviewed, unless_interrupted};

/// Manifests, a cluster, and what to do with the two.
pub struct ManifestCommand {
    pub input: Input,
    /// The chart to render, in place of `input`.
    pub chart: Option<Chart>,
    pub options: Options,
    pub connection: Connection,
    /// The plan that the run is held to, if one was reviewed.
    pub reviewed: Option<Reviewed>,
}

/// What to do with the manifests.
#[derive(Clone, Copy)]
pub enum Verb {
    Apply,
    Delete,
}

impl ManifestCommand {
    /// Makes the manifests true, or in another mode than `Write` says what that would
    /// take.
    pub async fn apply(self, mode: Mode, frontend: &dyn Frontend) -> Outcome {
        self.run(Verb::Apply, mode, frontend).await
    }

    /// Deletes what the manifests name, or the whole set.
    pub async fn delete(self, mode: Mode, frontend: &dyn Frontend) -> Outcome {
        self.run(Verb::Delete, mode, frontend).await
    }

    /// How many of the manifests and the kubeconfig come from stdin.
    pub fn stdin_readers(&self) -> usize {
        let manifests = self
            .input
            .paths
            .iter()
            .filter(|path| is_stdin(path))
            .count();
        let values = self
            .chart
            .iter()
            .flat_map(|chart| &chart.values)
            .filter(|value| matches!(value, ChartValue::File(path) if is_stdin(path)));
        manifests + values.count() + usize::from(matches!(self.connection.source, Source::Stdin))
    }

    async fn run(self, verb: Verb, mode: Mode, frontend: &dyn Frontend) -> Outcome {
        match self.connect(frontend).await {
            Ok(client) => self.run_on(&client, verb, mode, frontend).await,
            Err(error) => Outcome::failed(mode, error),
        }
    }

    /// Runs on a connection that the caller has made.
    pub async fn run_on(
        self,
        client: &Client,
        verb: Verb,
        mode: Mode,
        frontend: &dyn Frontend,
    ) -> Outcome {
        let cluster = &client.cluster;
        let outcome = self.try_run_on(cluster, verb, mode, frontend).await;
        outcome.unwrap_or_else(|errors| Outcome {
            target: Some(cluster.target()),
            ..Outcome::failed(mode, errors)
        })
    }

    async fn connect(&self, frontend: &dyn Frontend) -> Result<Client, Error> {
        if self.stdin_readers() > 1 {
            return Err(Error::input(
                "stdin can be read only once; give - to one of -f, --values and --kubeconfig",
            ));
        }
        let client = Client::connect(&self.connection, frontend.interrupt()).await?;
        frontend.catch_interrupts()?;
        Ok(client)
    }

    async fn try_run_on(
        mut self,
        cluster: &Cluster,
        verb: Verb,
        mode: Mode,
        frontend: &dyn Frontend,
    ) -> Result<Outcome, Vec<Error>> {
        let (interrupt, progress) = (frontend.interrupt(), frontend.progress());
        let may_be_a_release =
            self.chart.is_some() || (matches!(verb, Verb::Delete) && self.options.owner.is_none());
        if let Some(name) = self.options.applyset.as_ref().filter(|_| may_be_a_release) {
            let context = Context {
                cluster,
                options: &self.options,
                progress,
            };
            self.options.applyset = Some(parent_name(context, name, self.chart.is_some()).await?);
        }
        let context = Context {
            cluster,
            options: &self.options,
            progress,
        };
        let approver = self
            .reviewed
            .map_or_else(|| frontend.approver(), Approver::Reviewed);
        let (input, connection) = (self.input, &self.connection);
        match verb {
            Verb::Apply => {
                let job = unless_interrupted(
                    interrupt,
                    prepare_apply(context, input, self.chart.as_ref(), connection),
                )
                .await??;
                Ok(workflow::run(&job, mode, approver, interrupt).await)
            }
            Verb::Delete => {
                let job = unless_interrupted(interrupt, prepare_delete(context, input, connection))
                    .await??;
                Ok(workflow::run(&job, mode, approver, interrupt).await)
            }
        }
    }
}

async fn prepare_apply<'a>(
    context: Context<'a>,
    input: Input,
    chart: Option<&Chart>,
    connection: &Connection,
) -> Result<Applying<'a>, Vec<Error>> {
    if let Some(chart) = chart {
        return Ok(Applying::of_chart(context, chart).await?);
    }
    // The first request, handshake and all, is made while the input is parsed.
    let index = SchemaIndex::default();
    let load_early = async { Ok(index.load(context.cluster).await) };
    let job = async {
        let manifests = read(input, connection, context.options.prune).await?;
        Applying::of_manifests(context, &index, manifests).await
    };
    let (loaded, job) = futures::try_join!(load_early, job)?;
    loaded.map_err(Error::from)?;
    Ok(job)
}

async fn prepare_delete<'a>(
    context: Context<'a>,
    input: Input,
    connection: &Connection,
) -> Result<Deleting<'a>, Vec<Error>> {
    match &context.options.applyset {
        Some(name) => Deleting::of_set(context, name).await,
        None => Ok(Deleting::Left(Delete::Manifests(
            context,
            read(input, connection, false).await?,
        ))),
    }
}
