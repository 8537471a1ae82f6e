//! Carries out the plan of `add-cloud`. No two writes are atomic, so each leaves a
//! state that a rerun can finish.

use super::account::trial::{await_authorization, rejected};
use super::models::Check;
use super::options::{Context, Options};
use super::plan::AddCloudPlan;
use super::steps::Steps;
use crate::change::{Action, Code, Error, Record, Results};
use crate::cluster::Cluster;
use crate::juju::{self, Cloud, Credential};

/// Carries out `plan`, and returns what became of each part that was reached.
pub async fn execute(context: Context<'_>, plan: &AddCloudPlan) -> Results {
    let mut run = Execution {
        context,
        plan,
        steps: Steps::new(context.session.interrupt()),
    };
    let has_succeeded = run.write().await;
    if run.steps.has_done(&plan.access.record) {
        run.steps.results.warnings.extend(plan.abandoned_account());
    }
    let mut results = run.steps.results;
    if has_succeeded && results.has_written() {
        results.errors.extend(read_back(context).await.err());
    }
    results
}

struct Execution<'a> {
    context: Context<'a>,
    plan: &'a AddCloudPlan,
    steps: Steps<'a>,
}

impl Execution<'_> {
    /// Returns whether every write succeeded.
    async fn write(&mut self) -> bool {
        let Context {
            session, cluster, ..
        } = self.context;
        let AddCloudPlan {
            access,
            settings,
            checks,
            ..
        } = self.plan;
        let mut credential = access.wanted.clone();
        if let Some(cluster) = cluster {
            if !self.steps.write_parts(cluster, &access.parts).await
                || !self
                    .steps
                    .write_parts(cluster, access.secret.as_slice())
                    .await
            {
                return false;
            }
            match self.working_credential(cluster).await {
                Ok(working) => credential = working,
                Err(error) => {
                    self.steps
                        .results
                        .insert(access.record.clone().with_error(error));
                    return false;
                }
            }
        }
        if !self.write_cloud_and_credential(&credential).await {
            return false;
        }
        if let Some(cluster) = cluster
            && !self.steps.write_parts(cluster, &access.stale).await
        {
            return false;
        }
        if let Some(record) = &settings.record
            && !self.steps.run(record, settings.write(self.context)).await
        {
            return false;
        }
        for Check {
            record,
            model,
            repair,
        } in checks
        {
            if !repair.is_empty()
                && !self
                    .steps
                    .run(record, session.configure_model(model, repair))
                    .await
            {
                return false;
            }
        }
        true
    }

    /// Gets a new Secret's token, and sees that it works before the controller is given
    /// it.
    async fn working_credential(&self, cluster: &Cluster) -> Result<Credential, Error> {
        let access = &self.plan.access;
        let credential = match (&access.secret, &access.account) {
            (Some(secret), Some(account)) => {
                Credential::for_account(account, &secret.token(cluster).await?)
            }
            _ => access.wanted.clone(),
        };
        let is_changed = access.secret.is_some()
            || access
                .parts
                .iter()
                .any(|part| self.steps.has_done(&part.record));
        if is_changed {
            await_authorization(self.context, &credential, cluster.limits.timeout).await?;
        }
        Ok(credential)
    }

    /// The controller tries a credential at the stored endpoint, so the cloud goes
    /// first. Neither is of use without the other, so Ctrl-C does not part them.
    async fn write_cloud_and_credential(&mut self, credential: &Credential) -> bool {
        let Context {
            session,
            options: Options { name, .. },
            ..
        } = self.context;
        let AddCloudPlan {
            definition, access, ..
        } = self.plan;
        if session.interrupt().is_cancelled() {
            self.steps.results.errors.push(Error::interrupted());
            return false;
        }
        if !self
            .steps
            .run(&definition.record, write_cloud(self.context, self.plan))
            .await
        {
            return false;
        }
        let is_cloud_changed =
            definition.stored.is_some() && self.steps.has_done(&definition.record);
        let answer = match access.record.action {
            Action::Create | Action::Update => session.store_credential(name, credential).await,
            _ if is_cloud_changed => session.check_credential(name, credential).await,
            _ => return true,
        };
        let is_answered = answer.as_ref().err().is_none_or(juju::Error::is_refusal);
        let error = match answer {
            Ok(rejections) => {
                rejected(&rejections).map(|cause| Error::new(Code::CredentialRejected, cause))
            }
            Err(error) => Some(error.into()),
        };
        let has_failed = error.is_some();
        self.steps.results.insert(Record {
            done: !has_failed && access.record.action.writes(),
            error,
            ..access.record.clone()
        });
        if has_failed && is_cloud_changed && is_answered {
            self.steps
                .results
                .insert(definition.put_back(self.context).await);
        }
        !has_failed
    }
}

async fn write_cloud(context: Context<'_>, plan: &AddCloudPlan) -> Result<(), juju::Error> {
    let Context {
        session, options, ..
    } = context;
    let wanted = &plan.definition.wanted;
    if plan.definition.stored.is_some() {
        return session.update_cloud(&options.name, wanted).await;
    }
    // Only the classes are sent along: for one default that it refuses, Juju adds the
    // cloud and drops them all.
    let classes = plan.settings.classes.iter();
    let config = classes
        .map(|(key, choice)| (key.to_string(), choice.class.as_str().into()))
        .collect();
    session
        .add_cloud(
            &options.name,
            &Cloud {
                config,
                ..wanted.clone()
            },
        )
        .await
}

/// Plans again: what was written must now be found in sync.
async fn read_back(context: Context<'_>) -> Result<(), Error> {
    let options = Options {
        rotate: false,
        ..context.options.clone()
    };
    let plan = AddCloudPlan::make(Context {
        options: &options,
        ..context
    })
    .await?;
    if let (Some(cause), Some(_)) = (&plan.settings.broken, &plan.settings.record) {
        return Err(Error::new(Code::Unreadable, cause));
    }
    let is_readable = |record: &&Record| {
        !plan.is_credential_redacted || record.subject != plan.access.record.subject
    };
    let mut records = plan.records().filter(is_readable);
    let Some(record) = records.find(|record| record.action.writes() || record.is_blocked()) else {
        return Ok(());
    };
    let paths: Vec<_> = record
        .changes
        .iter()
        .map(|change| change.path.as_str())
        .collect();
    let detail = if paths.is_empty() {
        "verify says why".into()
    } else {
        paths.join(", ")
    };
    let message = format!(
        "read back after writing, {} is not as it should be: {detail}",
        record.subject
    );
    Err(Error::new(Code::Contended, message))
}
