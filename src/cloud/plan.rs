//! Reads the controller and the cluster, and says what differs. Writes nothing.

use k8s_openapi::api::storage::v1::StorageClass;

use super::account::access::{Access, Stored};
use super::account::objects::Account;
use super::account::trial::rejected;
use super::defaults::plan::Settings;
use super::defaults::storage::Classes;
use super::definition::{self, Definition};
use super::host::Host;
use super::models::{self, Check};
use super::moving::Move;
use super::options::Context;
use crate::change::{Action, Error, Mode, Record, Refusal};
use crate::cluster::{Cluster, Resource, Run, Selector};
use crate::juju::Credential;

/// All that `add-cloud` is to do. Nothing changes it once it is made.
pub struct AddCloudPlan {
    pub definition: Definition,
    pub access: Access,
    pub settings: Settings,
    pub checks: Vec<Check>,
    pub moving: Option<Move>,
    /// Whether the controller gives the credential back without its secrets.
    pub is_credential_redacted: bool,
    /// The account of the stored credential, if the cloud is to have no more use for it.
    abandoned: Option<Account>,
    has_models: bool,
    lacks_default_class: bool,
}

impl AddCloudPlan {
    /// Reads and compares.
    pub async fn make(context: Context<'_>) -> Result<Self, Error> {
        let Context {
            session, options, ..
        } = context;
        let stored = definition::read(session, &options.name).await?;
        let exists = stored.is_some();
        let has_storage = session.is_before_4() && !options.skip_storage;
        let credential = if exists {
            session
                .credential(&session.credential_id(&options.name))
                .await?
        } else {
            None
        };
        let models = if exists {
            session.models(&options.name).await?
        } else {
            Vec::new()
        };

        let is_same_cluster = stored.as_ref().is_some_and(|cloud| {
            definition::same_endpoint(&cloud.endpoint, &context.kubeconfig.server.to_string())
        });
        let held = Stored {
            credential: credential.as_ref(),

            is_for_this_cluster: is_same_cluster,
        };
        let mut access = Access::plan(context, held).await?;
        if credential.is_none() && !session.is_superuser && context.mode == Mode::Verify {
            let cause = format!(
                "{} has none, and no user can read another's credential",
                session.user
            );
            access = Access::unknown(context, Refusal::Unreadable(cause));
        }
        let (host, classes) = match context.cluster {
            Some(cluster) if !options.skip_storage => (
                Host::detect(cluster).await,
                Some(read_classes(cluster).await),
            ),
            _ => (Host::default(), None),
        };
        let definition = Definition::plan(context, stored, &host, &access.wanted.auth_type)?;
        let settings = Settings::plan(context, exists, classes.as_ref(), &host).await?;
        let classes = classes.and_then(Result::ok);
        let checks = if has_storage {
            models::check(context, &models, classes.as_ref(), &settings.classes).await
        } else {
            Vec::new()
        };

        let is_left = |old: &Account| {
            access.account.as_ref() != Some(old) || (access.secret.is_some() && !is_same_cluster)
        };
        let abandoned = credential
            .as_ref()
            .and_then(Credential::account)
            .filter(is_left);
        let mut plan = Self {
            moving: Move::plan(context, &definition, &models).await?,
            is_credential_redacted: credential.is_some_and(|stored| stored.is_redacted),
            has_models: !models.is_empty(),
            lacks_default_class: classes.is_some_and(|classes| !classes.has_default()),
            definition,
            access,
            settings,
            checks,
            abandoned,
        };
        plan.judge_credential(context).await?;
        Ok(plan)
    }

    async fn judge_credential(&mut self, context: Context<'_>) -> Result<(), Error> {
        let Context {
            session,
            options,
            cluster,
            mode,
            ..
        } = context;
        let access = &mut self.access;
        let is_settled = access.record.action == Action::InSync
            && self.definition.record.action == Action::InSync;
        if is_settled
            && self.has_models
            && access.parts.iter().all(|part| !part.record.action.writes())
        {
            let rejections = session
                .check_credential(&options.name, &access.wanted)
                .await?;
            rejected(&rejections)
                .into_iter()
                .for_each(|cause| access.fail(cause));
        }
        // What the cluster would refuse stops the run before its first write.
        if let Some(cluster) = cluster
            && mode != Mode::Verify
        {
            for part in access.parts.iter_mut().chain(&mut access.secret) {
                if part.record.is_blocked() {
                    continue;
                }
                match part.write(cluster, Run::Dry).await {
                    Err(error) if !error.is_not_found() => {
                        part.record.refusal = Some(error.refusal())
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// What the run works with, for the head of its report.
    pub fn facts(&self, context: Context<'_>) -> Vec<(&'static str, String)> {
        let Context {
            session,
            kubeconfig,
            options,
            ..
        } = context;
        let mut facts = vec![
            (
                "controller",
                format!(
                    "{} (Juju {}, as {})",
                    session.controller.name, session.version, session.user
                ),
            ),
            ("kubeconfig", kubeconfig.origin.clone()),
        ];
        facts.extend(
            kubeconfig
                .context
                .clone()
                .map(|context| ("context", context)),
        );
        facts.extend([
            ("cloud", options.name.to_string()),
            ("endpoint", kubeconfig.server.to_string()),
            ("credential", options.name.to_string()),
        ]);
        facts.extend(
            self.access
                .account
                .as_ref()
                .map(|account| ("account", account.name())),
        );
        facts.extend(
            self.settings
                .classes
                .iter()
                .map(|(key, choice)| (*key, format!("{} ({})", choice.class, choice.reason))),
        );
        facts
    }

    /// Every record of the plan, in the order of writing.
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        let Access {
            record,
            parts,
            secret,
            stale,
            ..
        } = &self.access;
        let account = parts.iter().chain(secret).map(|part| &part.record);

        let models = self.checks.iter().map(|check| &check.record);
        account
            .chain([&self.definition.record, record])
            .chain(stale.iter().map(|part| &part.record))
            .chain(&self.settings.record)
            .chain(models)
    }

    /// The warning about the account that nothing uses once the credential is replaced,
    /// if there is one.
    pub fn abandoned_account(&self) -> Option<String> {
        let account = self.abandoned.as_ref()?;
        Some(format!(
            "{} is left on {}, if that cluster still has it; once no credential holds its token, \
             delete what is labelled juju-credential={} there",
            account.subject(),
            self.definition
                .moves_from()
                .unwrap_or(&self.definition.wanted.endpoint),
            account.id
        ))
    }

    /// What the user should know, whether or not the plan runs.
    pub fn warnings(&self, context: Context<'_>) -> Vec<String> {
        let Context {
            options, session, ..
        } = context;
        let mut warnings = Vec::new();
        if options.storage.is_some() && !session.is_before_4() {
            let instead = "volumes get the cluster's default class";
            warnings.push(format!(
                "Juju 4 has no workload-storage, so the storage class is ignored; {instead}"
            ));
        }
        if self.lacks_default_class && !session.is_before_4() {
            warnings.push(
                "the cluster has no default storage class, so a volume that names none stays \
                 pending"
                    .into(),
            );
        }
        if self.settings.record.is_none() {
            warnings.extend(self.settings.broken.clone());
        }
        if let Some(moving) = &self.moving {
            warnings.extend(moving.stranded.iter().chain(&moving.warnings).cloned());
        }
        warnings
    }
}

async fn read_classes(cluster: &Cluster) -> Result<Classes, Error> {
    let classes = cluster
        .collection(&Resource::of::<StorageClass>(), None)
        .list(Selector::All, |_| true)
        .await;
    classes
        .map(Classes)
        .map_err(|error| Error::from(error).context("cannot read the cluster's storage classes"))
}
