//! Carries a registration out. No two writes are atomic, so each leaves a state that a rerun can finish.

use super::account::Part;
use super::credential::try_out;
use super::models::Check;
use super::plan::rejected;
use super::{Context, Options, Registration};
use crate::change::{Action, Outcome, Problem, Record};
use crate::cluster::{self, Cluster, Run};
use crate::juju::{Cloud, Credential};
use crate::patience::Patience;

/// A step failed, and its record says why; or the user interrupted.
pub struct Stop;

impl Registration<'_> {
    pub async fn execute(mut self) -> Outcome {
        let problem = match self.write().await {
            Ok(()) if self.outcome().records.iter().any(|record| record.done) => self.read_back().await.err(),
            Ok(()) => None,
            Err(Stop) => self.context.session.is_interrupted().then(Problem::interrupted),
        };
        Outcome { problems: Vec::from_iter(problem), ..self.outcome() }
    }

    async fn write(&mut self) -> Result<(), Stop> {
        let Context { session, options, cluster, .. } = self.context;
        if let Some(cluster) = cluster {
            write_parts(cluster, self.access.parts.iter_mut().chain(&mut self.access.secret)).await?;
            if let Err(problem) = self.fetch_token(cluster).await {
                self.access.record.error = Some(problem.to_string());
                return Err(Stop);
            }
        }
        self.write_cloud_and_credential().await?;
        if let Some(cluster) = cluster {
            write_parts(cluster, &mut self.access.stale).await?;
        }
        if let Some(mut record) = self.settings.record.take() {
            let write = async {
                // Adding the cloud has normally set the classes.
                let is_set = self.settings.are_in(&session.defaults(options.name.as_str()).await?);
                if is_set { Ok(()) } else { session.set_defaults(&options.name, &self.settings.wanted).await }
            };
            let result = step(&mut record, session.is_interrupted(), write).await;
            self.settings.record = Some(record);
            result?;
        }
        for Check { record, model, repair } in self.checks.iter_mut().filter(|it| !it.repair.is_empty()) {
            step(record, session.is_interrupted(), session.configure_model(model, repair)).await?;
        }
        Ok(())
    }

    /// Gets a new Secret's token, and sees that it works before the controller is given it.
    async fn fetch_token(&mut self, cluster: &Cluster) -> Result<(), Problem> {
        let access = &mut self.access;
        if let (Some(secret), Some(account)) = (&access.secret, &access.account) {
            access.wanted = Credential::for_account(account, &secret.token(cluster).await?);
        }
        let is_changed = access.secret.is_some() || access.parts.iter().any(|part| part.record.done);
        let Some(token) = access.wanted.token().filter(|_| is_changed) else { return Ok(()) };
        let (holder, mut patience) = (cluster.with_token(token)?, Patience::new(cluster.limits.timeout));
        // The server's authorizer learns of a new binding a moment later.
        let is_early = |error: &cluster::Error| error.is_forbidden() || error.is_unauthorized();
        while let Err(error) = try_out(&holder).await {
            if !is_early(&error) || patience.attempts_are_spent() || !patience.pause(None).await {
                return Err(Problem::new(format!(
                    "the service account's token does not work at this endpoint: {error}"
                )));
            }
        }
        Ok(())
    }

    /// The controller tries a credential at the stored endpoint, so the cloud goes first. Neither is of use
    /// without the other, so Ctrl-C does not part them.
    async fn write_cloud_and_credential(&mut self) -> Result<(), Stop> {
        let Context { session, options: Options { name, .. }, .. } = self.context;
        let definition = &mut self.definition;
        let is_interrupted = session.is_interrupted();
        let write_cloud = async {
            match definition.stored {
                Some(_) => session.update_cloud(name, &definition.wanted).await,
                None => {
                    // Only the classes: for a default that it refuses, Juju adds the cloud and drops them all.
                    let classes = self.settings.classes.iter();
                    let config =
                        classes.map(|(key, it)| (key.to_string(), it.class.as_str().into())).collect();
                    session.add_cloud(name, &Cloud { config, ..definition.wanted.clone() }).await
                }
            }
        };
        step(&mut definition.record, is_interrupted, write_cloud).await?;

        let is_changed = definition.stored.is_some() && definition.record.done;
        let cause = match self.access.record.action {
            _ if is_interrupted => return Err(Stop),
            Action::Create | Action::Update => session.store_credential(name, &self.access.wanted).await,
            _ if is_changed => session.check_credential(name, &self.access.wanted).await,
            _ => return Ok(()),
        };
        let (cause, is_certain) = match cause {
            Ok(rejections) => (rejected(&rejections), true),
            Err(error) => (Some(error.to_string()), error.is_refusal()),
        };
        self.access.record.done = cause.is_none() && self.access.record.action.writes();
        self.access.record.error = cause;
        if is_changed && self.access.record.error.is_some() && is_certain {
            definition.put_back(self.context).await;
        }
        if self.access.record.error.is_some() { Err(Stop) } else { Ok(()) }
    }

    /// Plans again: what was written must now be found in sync.
    async fn read_back(&self) -> Result<(), Problem> {
        let options = Options { rotate: false, ..self.context.options.clone() };
        let outcome = Registration::plan(Context { options: &options, ..self.context }).await?.outcome();
        let Some(record) = outcome.records.iter().find(|record| record.action.writes() || record.blocks())
        else {
            return Ok(());
        };
        let paths: Vec<_> = record
            .changes
            .iter()
            .map(|change| change.path.as_str())
            .chain(record.refusal.as_deref())
            .collect();
        Err(Problem::new(format!(
            "read back after writing, {} is not as it should be: {}",
            record.subject,
            paths.join(", ")
        )))
    }
}

pub async fn write_parts<'p>(
    cluster: &Cluster,
    parts: impl IntoIterator<Item = &'p mut Part>,
) -> Result<(), Stop> {
    for part in parts {
        let mut record = part.record.clone();
        let result =
            step(&mut record, cluster.interrupt.is_cancelled(), part.write(cluster, Run::Real)).await;
        part.record = record;
        result?;
    }
    Ok(())
}

/// Runs `write` if `record` calls for one, and notes how it went.
pub async fn step<E: ToString>(
    record: &mut Record,
    is_interrupted: bool,
    write: impl Future<Output = Result<(), E>>,
) -> Result<(), Stop> {
    if !record.action.writes() {
        return Ok(());
    }
    if !is_interrupted {
        record.error = write.await.err().map(|error| error.to_string());
        record.done = record.error.is_none();
    }
    if record.done { Ok(()) } else { Err(Stop) }
}
