//! Reads the controller and the cluster, and says what differs. Writes nothing.

use super::account::{Account, Part};
use super::credential::Access;
use super::defaults::Settings;
use super::definition::{self, Definition};
use super::models::{self, Check};
use super::options::lacks_superuser;
use super::storage::Classes;
use super::{Context, Host};
use crate::change::{Action, Mode, Outcome, Problem};
use crate::cluster::{Cluster, Resource, Run, Selector};
use crate::juju::{Credential, Model, Rejection};

pub struct Registration<'a> {
    pub(super) context: Context<'a>,
    pub(super) definition: Definition,
    pub(super) access: Access,
    pub(super) settings: Settings,
    pub(super) checks: Vec<Check>,
    /// The account of the stored credential, if the cloud is to have no more use for it.
    pub(super) abandoned: Option<Account>,
    models: Vec<Model>,
}

impl<'a> Registration<'a> {
    pub async fn plan(context: Context<'a>) -> Result<Self, Problem> {
        let Context { session, options, .. } = context;
        let stored = definition::read(session, &options.name).await?;
        let (exists, has_storage) = (stored.is_some(), session.is_before_4() && !options.skip_storage);
        let credential = if exists { session.credential(&options.name).await? } else { None };
        let models = if exists { session.models(&options.name).await? } else { Vec::new() };

        let is_same_cluster = stored
            .as_ref()
            .is_some_and(|it| definition::same_endpoint(&it.endpoint, &context.kubeconfig.server()));
        let access = Access::plan(context, credential.as_ref(), is_same_cluster).await?;
        let (host, classes) = match context.cluster.filter(|_| !options.skip_storage) {
            Some(cluster) => (Host::detect(cluster).await, Some(read_classes(cluster).await)),
            None => (Host::default(), None),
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
            .filter(is_left)
            .filter(|_| access.record.action.writes());
        let mut registration = Self { context, definition, access, settings, checks, abandoned, models };
        registration.judge_credential(credential.is_some()).await?;
        Ok(registration)
    }

    async fn judge_credential(&mut self, is_stored: bool) -> Result<(), Problem> {
        let Context { session, options, cluster, mode, .. } = self.context;
        let access = &mut self.access;
        if let Some(cause) = lacks_superuser(session, "add one, and no user can read another's credential")
            .filter(|_| !is_stored)
        {
            *access = Access::unknown(self.context, cause);
        }
        // Another user's credential of this name holds a token of the same account.
        let is_theirs = |model: &&Model| model.credential_owner().is_some_and(|owner| owner != session.user);
        if let Some(model) = self.models.iter().find(is_theirs).map(models::name) {
            for stale in &mut access.stale {
                stale.record.action = Action::Keep;
                stale.record.notes.push(format!(
                    "not revoked, since the model {model} has another user's credential, which may hold it"
                ));
            }
        }
        let is_settled =
            access.record.action == Action::InSync && self.definition.record.action == Action::InSync;
        if is_settled
            && !self.models.is_empty()
            && access.parts.iter().all(|part| !part.record.action.writes())
        {
            let rejections = session.check_credential(&options.name, &access.wanted).await?;
            rejected(&rejections).into_iter().for_each(|cause| access.fail(cause));
        }
        // What the cluster would refuse stops the run before its first write.
        for part in
            access.parts.iter_mut().chain(&mut access.secret).filter(|part| part.record.action.writes())
        {
            if let Some(cluster) = cluster.filter(|_| mode != Mode::Verify) {
                part.record.refusal = part
                    .write(cluster, Run::Dry)
                    .await
                    .err()
                    .filter(|it| !it.is_not_found())
                    .map(|it| it.to_string());
            }
        }
        Ok(())
    }

    /// What the user must have meant on purpose, if the plan has any such thing.
    pub fn risk(&self) -> Option<String> {
        let (old, new) = (
            self.definition.moves_from().filter(|_| !self.models.is_empty())?,
            &self.definition.wanted.endpoint,
        );
        let models: Vec<_> = self.models.iter().map(models::name).collect();
        Some(format!("this moves the cloud from {old} to {new}, with its models {}", models.join(", ")))
    }

    pub fn outcome(&self) -> Outcome {
        let Context { session, kubeconfig, options, mode, .. } = self.context;
        let mut facts = vec![
            (
                "controller",
                format!("{} (Juju {}, as {})", session.controller.name, session.version, session.user),
            ),
            ("kubeconfig", kubeconfig.origin.clone()),
        ];
        facts.extend(kubeconfig.context.clone().map(|context| ("context", context)));
        facts.extend([
            ("cloud", options.name.to_string()),
            ("endpoint", kubeconfig.server()),
            ("credential", options.name.to_string()),
        ]);
        facts.extend(self.access.account.as_ref().map(|account| ("account", account.name())));
        facts.extend(
            self.settings
                .classes
                .iter()
                .map(|(key, choice)| (*key, format!("{} ({})", choice.class, choice.reason))),
        );

        let Access { record, parts, secret, stale, .. } = &self.access;
        let record_of = |part: &'_ Part| part.record.clone();
        let mut records: Vec<_> = parts.iter().chain(secret).map(record_of).collect();
        records.extend([&self.definition.record, record].into_iter().chain(&self.settings.record).cloned());
        records
            .extend(self.checks.iter().map(|check| check.record.clone()).chain(stale.iter().map(record_of)));

        Outcome { facts, records, warnings: self.warnings(), ..Outcome::new(mode) }
    }

    fn warnings(&self) -> Vec<String> {
        let Context { options, session, .. } = self.context;
        let mut warnings = Vec::new();
        if options.storage.is_some() && !session.is_before_4() {
            let instead = "volumes get the cluster's default class";
            warnings.push(format!("Juju 4 has no workload-storage, so --storage is ignored; {instead}"));
        }
        let old_endpoint = self.definition.moves_from();
        if let Some(account) = self.abandoned.as_ref().filter(|_| self.access.record.done) {
            warnings.push(format!(
                "{} is left on {}, if that cluster still has it; \
                 delete what is labelled juju-credential={} there",
                account.subject(),
                old_endpoint.unwrap_or(&self.definition.wanted.endpoint),
                account.id
            ));
        }
        let moving = self.models.iter().filter(|_| old_endpoint.is_some());
        for model in moving.filter(|model| model.credential_owner() != Some(&session.user)) {
            warnings.push(format!(
                "the model {} moves too, but has another credential, which is not updated; \
                 see `juju set-credential`",
                models::name(model)
            ));
        }
        warnings
    }
}

pub fn rejected(rejections: &[Rejection]) -> Option<String> {
    let causes: Vec<_> =
        rejections.iter().map(|Rejection { model, cause }| format!("{model} ({cause})")).collect();
    (!causes.is_empty())
        .then(|| format!("the controller finds that it does not work for the model {}", causes.join(", ")))
}

async fn read_classes(cluster: &Cluster) -> Result<Classes, Problem> {
    let classes = cluster.collection(&Resource::storage_classes(), None).list(Selector::All, |_| true).await;
    classes
        .map(Classes)
        .map_err(|error| Problem::new(format!("cannot read the cluster's storage classes: {error}")))
}
