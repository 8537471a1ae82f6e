//! `add-cloud`, `verify NAME` and `remove-cloud`.

use tokio_util::sync::CancellationToken;

use super::connection::Connection;
use super::frontend::Frontend;
use crate::change::{Error, Mode, Outcome, Target};
use crate::cloud::{AddCloud, Context, Options, RemoveCloud, same_endpoint};
use crate::cluster::Cluster;
use crate::environment::Environment;
use crate::juju::{Choice, Controller, Session};
use crate::kubeconfig::{self, Selection, Source, select};
use crate::workflow;

/// A kubeconfig, a controller, and the cloud that joins the two.
pub struct CloudCommand {
    pub options: Options,
    pub choice: Choice,
    pub connection: Connection,
    /// Why the current context may not be the one that is meant, if there is a reason.
    pub doubt: Option<String>,
}

/// All that `add-cloud` needs beside the controller.
pub struct Addition {
    pub options: Options,
    kubeconfig: Selection,
    cluster: Option<Cluster>,
    names_its_cluster: bool,
    secret_suffix: u32,
}

impl Addition {
    /// Reads the kubeconfig, and connects to its cluster if `options` need that.
    pub async fn prepare(
        connection: &Connection,
        options: Options,
        interrupt: &CancellationToken,
    ) -> Result<Self, Error> {
        let kubeconfig = connection.select()?;
        let mut cluster = None;
        if options.needs_cluster() {
            cluster = Some(
                Cluster::connect(kubeconfig.clone(), connection.limits, interrupt.clone()).await?,
            );
        }
        Ok(Self {
            options,
            kubeconfig,
            cluster,
            names_its_cluster: connection.names_its_cluster(),
            secret_suffix: fastrand::u32(..),
        })
    }

    /// The URL that the cloud is to have.
    pub fn endpoint(&self) -> String {
        self.kubeconfig.server.to_string()
    }

    pub(super) fn job<'a>(
        &'a self,
        session: &'a Session,
        mode: Mode,
        is_attended: bool,
        warn: &'a (dyn Fn(&str) + Sync),
    ) -> AddCloud<'a> {
        let context = Context {
            session,
            kubeconfig: &self.kubeconfig,
            cluster: self.cluster.as_ref(),
            options: &self.options,
            mode,
            secret_suffix: self.secret_suffix,
        };
        AddCloud {
            context,
            names_its_cluster: self.names_its_cluster,
            is_attended,
            warn,
        }
    }
}

impl CloudCommand {
    /// The name of Juju's current controller, if the client store has one.
    pub fn current_controller(
        environment: &Environment,
        frontend: &dyn Frontend,
    ) -> Result<Option<String>, Error> {
        let current = Controller::find(&Choice::default(), environment, frontend)?;
        Ok(Controller::known_names(environment)
            .into_iter()
            .find(|name| *name == current.name))
    }

    /// Makes the cloud true, or in another mode than `Write` says what that would take.
    pub async fn add(&self, mode: Mode, frontend: &dyn Frontend) -> Outcome {
        self.try_add(mode, frontend)
            .await
            .unwrap_or_else(|error| Outcome::failed(mode, error))
    }

    async fn try_add(&self, mode: Mode, frontend: &dyn Frontend) -> Result<Outcome, Error> {
        let addition =
            Addition::prepare(&self.connection, self.options.clone(), frontend.interrupt()).await?;
        let session = self.log_in(frontend).await?;
        self.settle_doubt(&session, &addition.kubeconfig.target(), frontend)
            .await?;
        let warn = |warning: &str| frontend.warn(warning);
        let job = addition.job(&session, mode, frontend.is_attended(), &warn);
        Ok(workflow::run(&job, mode, frontend.approver(), frontend.interrupt()).await)
    }

    /// Removes the cloud, and then its service account.
    pub async fn remove(&self, mode: Mode, frontend: &dyn Frontend) -> Outcome {
        let Connection {
            source,
            overrides,
            environment,
            limits,
        } = &self.connection;
        // The cluster may be long gone, which is no reason to keep its cloud.
        let cluster = match select(source, overrides, environment) {
            Ok(selection) => Cluster::connect(selection, *limits, frontend.interrupt().clone())
                .await
                .map_err(Error::from),
            Err(error @ kubeconfig::Error::Invalid { .. }) if matches!(source, Source::Stdin) => {
                return Outcome::failed(mode, Error::from(error));
            }
            Err(error) => Err(error.into()),
        };
        match self.log_in(frontend).await {
            Ok(session) => {
                if let Ok(cluster) = &cluster
                    && let Err(error) = self
                        .settle_doubt(&session, &cluster.target(), frontend)
                        .await
                {
                    return Outcome::failed(mode, error);
                }
                let job = RemoveCloud {
                    session: &session,
                    cluster: &cluster,
                    name: &self.options.name,
                };
                workflow::run(&job, mode, frontend.approver(), frontend.interrupt()).await
            }
            Err(error) => Outcome::failed(mode, error),
        }
    }

    /// A pipe with no kubeconfig may come from a program that failed. The current context
    /// then serves only if it is the cluster that the cloud already has.
    async fn settle_doubt(
        &self,
        session: &Session,
        current: &Target,
        frontend: &dyn Frontend,
    ) -> Result<(), Error> {
        let Some(doubt) = &self.doubt else {
            return Ok(());
        };
        let (name, server) = (&self.options.name, &current.server);
        let advice = "name the cluster with --context or --kubeconfig";
        let stored = session.cloud(name).await?;
        if !stored.is_some_and(|cloud| same_endpoint(&cloud.endpoint, server)) {
            return Err(Error::input(format!(
                "{doubt}, and there is no cloud {name} on the current context's cluster, \
                 {server}; {advice}"
            )));
        }
        frontend.warn(&format!(
            "{doubt}, so the current context is used; {advice}"
        ));
        Ok(())
    }

    /// Finds the controller, and logs in to it.
    pub async fn log_in(&self, frontend: &dyn Frontend) -> Result<Session, Error> {
        let controller = Controller::find(&self.choice, &self.connection.environment, frontend)?;
        let session = Session::start(
            controller,
            frontend,
            self.connection.limits,
            frontend.interrupt(),
        )
        .await?;
        frontend.catch_interrupts()?;
        Ok(session)
    }
}
