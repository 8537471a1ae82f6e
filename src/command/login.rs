//! A Juju session that outlives one command, for a front end that keeps a state of its own.

use secrecy::SecretString;
use tokio_util::sync::CancellationToken;

use super::cloud::Addition;
use super::connection::Connection;
use crate::change::{Error, Mode, Outcome};
use crate::cloud::{RemoveCloud, Survey};
use crate::environment::Environment;
use crate::juju::{Choice, CloudName, Controller, Prompts, Session};
use crate::retry::Limits;
use crate::workflow::{self, Approver, Job, Planned};

/// One controller, as one user.
pub struct Login {
    session: Session,
    interrupt: CancellationToken,
}

/// Nobody is there to be asked.
struct Unattended;

impl Prompts for Unattended {
    fn choose(&self, _: &str, _: &[&str]) -> Option<usize> {
        None
    }

    fn password(&self, _: &str) -> Option<SecretString> {
        None
    }
}

impl Login {
    /// Logs in to the controller of this name, or else to the current one.
    pub async fn start(
        controller: Option<&str>,
        environment: &Environment,
        interrupt: &CancellationToken,
    ) -> Result<Self, Error> {
        let choice = Choice {
            controller: controller.map(Into::into),
            ..Choice::default()
        };
        let controller = Controller::find(&choice, environment, &Unattended)?;
        let session = Session::start(controller, &Unattended, Limits::default(), interrupt).await?;
        Ok(Self {
            session,
            interrupt: interrupt.clone(),
        })
    }

    /// Keeps to a credential that is not named after its cloud.
    pub fn with_credential(mut self, name: Option<&str>) -> Self {
        self.session.credential_name = name.map(Into::into);
        self
    }

    /// The controller's UUID.
    pub fn uuid(&self) -> &str {
        &self.session.uuid
    }

    /// Reads a cloud, if it exists.
    pub async fn survey(&self, name: &CloudName) -> Result<Option<Survey>, Error> {
        Survey::read(&self.session, name).await
    }

    /// Plans `add-cloud`. Any model default may be secret, so the controller's text shows none.
    pub async fn plan_add<'a>(
        &'a self,
        addition: &'a Addition,
        mode: Mode,
    ) -> Planned<impl Job + 'a> {
        addition
            .options
            .config
            .iter()
            .for_each(|(_, value)| self.session.mask(value));
        // The plan holds every warning already.
        Planned::of(
            addition.job(&self.session, mode, false, &|_| {}),
            mode,
            &self.interrupt,
        )
        .await
    }

    /// Runs `remove-cloud`. With no `connection` the service account stays.
    pub async fn remove(&self, name: &CloudName, connection: Result<Connection, Error>) -> Outcome {
        let cluster = &async { connection?.connect(&self.interrupt).await }.await;
        let job = RemoveCloud {
            session: &self.session,
            cluster,
            name,
        };
        workflow::run(&job, Mode::Write, Approver::Flags, &self.interrupt).await
    }
}
