//! `apply`, `verify -f` and `delete`.

use super::client::Client;
use super::connection::Connection;
use super::frontend::Frontend;
use super::input::read;
use crate::apply::{Apply, Context, Delete, Options};
use crate::change::{Error, Mode, Outcome};
use crate::cluster::Cluster;
use crate::kubeconfig::Source;
use crate::manifest::{Input, is_stdin};
use crate::workflow::{self, Approver, Reviewed, unless_interrupted};

/// Manifests, a cluster, and what to do with the two.
pub struct ManifestCommand {
    pub input: Input,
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
        manifests + usize::from(matches!(self.connection.source, Source::Stdin))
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
                "stdin can be read only once; give - to one of -f and --kubeconfig",
            ));
        }
        let client = Client::connect(&self.connection, frontend.interrupt()).await?;
        frontend.catch_interrupts()?;
        Ok(client)
    }

    async fn try_run_on(
        self,
        cluster: &Cluster,
        verb: Verb,
        mode: Mode,
        frontend: &dyn Frontend,
    ) -> Result<Outcome, Vec<Error>> {
        let context = Context {
            cluster,
            options: &self.options,
            progress: frontend.progress(),
        };
        let approver = self
            .reviewed
            .map_or_else(|| frontend.approver(), Approver::Reviewed);
        let interrupt = frontend.interrupt();
        Ok(match (verb, &self.options.applyset) {
            (Verb::Apply, _) => {
                let job = unless_interrupted(
                    interrupt,
                    prepare_apply(context, self.input, &self.connection),
                )
                .await??;
                workflow::run(&job, mode, approver, interrupt).await
            }
            (Verb::Delete, Some(set)) => {
                workflow::run(&Delete::Set(context, set), mode, approver, interrupt).await
            }
            (Verb::Delete, None) => {
                let manifests =
                    unless_interrupted(interrupt, read(self.input, &self.connection, false))
                        .await??;
                workflow::run(
                    &Delete::Manifests(context, manifests),
                    mode,
                    approver,
                    interrupt,
                )
                .await
            }
        })
    }
}

async fn prepare_apply<'a>(
    context: Context<'a>,
    input: Input,
    connection: &Connection,
) -> Result<Apply<'a>, Vec<Error>> {
    // The first request, handshake and all, is made while the input is parsed.
    let index = async { Ok(context.cluster.schema_index().await) };
    let (manifests, index) =
        futures::try_join!(read(input, connection, context.options.prune), index)?;
    Apply::new(context, &index.map_err(Error::from)?, manifests).await
}
