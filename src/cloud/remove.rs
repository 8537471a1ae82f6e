//! `remove-cloud` as a job. The controller goes first, so that no cloud is left with a
//! dead credential.

use super::account::objects::{Account, AccountObject};
use super::account::other_credentials::OtherCredentials;
use super::defaults::remove::Removal;
use super::records::{lacks_superuser, subject, unknown};
use super::steps::Steps;
use super::{definition, models};
use crate::change::{Action, Approval, Error, Mode, Outcome, Record, Refusal, Results, Target};
use crate::cluster::Cluster;
use crate::juju::{CloudName, Credential, Session};
use crate::workflow::Job;

/// Removes a cloud from a controller, and then the service account that `add-cloud`
/// made for it.
pub struct RemoveCloud<'a> {
    pub session: &'a Session,
    /// The kubeconfig's cluster, or why there is none.
    pub cluster: &'a Result<Cluster, Error>,
    pub name: &'a CloudName,
}

/// All that `remove-cloud` is to do.
pub struct RemoveCloudPlan {
    cloud: Record,
    defaults: Option<Removal>,
    parts: Vec<AccountObject>,
    /// The accounts that stay on a cluster.
    remains: Vec<Record>,
}

impl Job for RemoveCloud<'_> {
    type Plan = RemoveCloudPlan;

    fn target(&self) -> Option<Target> {
        self.cluster.as_ref().ok().map(Cluster::target)
    }

    async fn plan(&self) -> Result<RemoveCloudPlan, Vec<Error>> {
        Ok(self.make_plan().await?)
    }

    fn report(&self, plan: &RemoveCloudPlan, mode: Mode) -> Outcome {
        let parts = plan.parts.iter().map(|part| &part.record);
        let defaults = plan.defaults.iter().map(|defaults| &defaults.record);
        let records = defaults
            .chain([&plan.cloud])
            .chain(parts)
            .chain(&plan.remains);
        Outcome {
            records: records.cloned().collect(),
            ..Outcome::new(mode)
        }
    }

    fn question(&self, plan: &RemoveCloudPlan) -> Option<String> {
        let deletes_a_part = plan.parts.iter().any(|part| part.record.action.deletes());
        (plan.cloud.action.deletes() || deletes_a_part).then(|| "Remove these?".into())
    }

    async fn execute(&self, plan: &RemoveCloudPlan, _: &Approval) -> Results {
        let mut steps = Steps::new(self.session.interrupt());
        if !steps.run(&plan.cloud, self.remove_cloud(plan)).await {
            return steps.results;
        }
        if let Some(defaults) = &plan.defaults {
            steps.results.insert(Record {
                done: true,
                ..defaults.record.clone()
            });
        }
        if let Ok(cluster) = self.cluster {
            steps.write_parts(cluster, &plan.parts).await;
        }
        steps.results
    }
}

impl RemoveCloud<'_> {
    async fn remove_cloud(&self, plan: &RemoveCloudPlan) -> Result<(), Error> {
        if let Some(defaults) = &plan.defaults {
            return defaults.remove_cloud(self.session, self.name).await;
        }
        match self.session.remove_cloud(self.name).await {
            Err(error) if error.is_about_a_foreign_key() && !self.session.is_superuser => {
                Err(Error::from(error)
                    .context("only a superuser may unset the cloud's model defaults"))
            }
            result => Ok(result?),
        }
    }

    /// Plans to delete the objects of `account` that tfsafe made, unless another cloud
    /// needs them.
    async fn plan_account(
        &self,
        account: &Account,
        cluster: &Cluster,
    ) -> Result<Vec<AccountObject>, Error> {
        let mut parts = account.secrets(cluster, None).await?;
        let tokens: Vec<_> = parts.iter().filter_map(AccountObject::live_token).collect();
        let mut holder = None;
        if !tokens.is_empty() {
            let others = OtherCredentials::read(self.session, self.name)
                .await?
                .outside_of(self.name);
            holder = tokens
                .iter()
                .find_map(|token| others.holders_of(account, token));
        }
        parts.extend(account.parts(cluster).await?.into_iter().rev());
        parts.retain(|part| part.live.is_some());
        let plan = |part: AccountObject| match &holder {
            _ if part.is_foreign() => part.into_kept("tfsafe did not create it".into()),
            Some(holder) => {
                part.into_kept(format!("the account's token is still needed: {holder}"))
            }
            None => part.into_deletion(),
        };
        let mut parts: Vec<_> = parts.into_iter().map(plan).collect();
        if !self.session.is_superuser {
            let revoked = parts
                .iter_mut()
                .filter(|part| part.record.action.deletes() && part.live_token().is_some());
            for part in revoked {
                part.record.warn([
                    "only a superuser can see whether another user's credential holds this token"
                        .into(),
                ]);
            }
        }
        Ok(parts)
    }

    async fn make_plan(&self) -> Result<RemoveCloudPlan, Error> {
        let Self {
            session,
            cluster,
            name,
        } = *self;
        let stored = definition::read(session, name).await?;
        let mut cloud = Record::new(subject("Cloud", name), Action::Gone);
        let mut credential = None;
        let mut defaults = None;
        if let Some(stored) = &stored {
            let models: Vec<_> = session
                .models(name)
                .await?
                .iter()
                .map(models::name)
                .collect();
            cloud.action = Action::Delete;
            cloud.refusal = (!models.is_empty()).then_some(Refusal::InUse(models));
            credential = session.credential(&session.credential_id(name)).await?;
            if !cloud.is_blocked() {
                defaults = Removal::plan(session, name, stored).await?;
            }
        } else if let Some(cause) =
            lacks_superuser(session, "tell a missing cloud from a hidden one")
        {
            cloud = unknown(cloud.subject, cause);
        }
        let mut plan = RemoveCloudPlan {
            cloud,
            defaults,
            parts: Vec::new(),
            remains: Vec::new(),
        };

        let own = Account::derived(session, name);
        let endpoint = stored.map(|cloud| cloud.endpoint);
        let found = match (cluster, &endpoint) {
            (Ok(cluster), Some(endpoint))
                if !definition::same_endpoint(endpoint, &cluster.server()) =>
            {
                Err(format!("the kubeconfig is for {}", cluster.server()))
            }
            // With the cloud gone, the account's name is what shows that this was its
            // cluster.
            (Ok(cluster), _) => self
                .plan_account(&own, cluster)
                .await
                .map_err(|error| error.to_string()),
            (Err(error), _) => Err(error.to_string()),
        };
        let endpoint = endpoint.unwrap_or_default();
        let named = credential.as_ref().and_then(Credential::account);
        let remains = |account: &Account, why: &str| {
            let advice = format!(
                "it remains on {endpoint} ({why}); once no credential holds its token, delete \
                 what is labelled juju-credential={} there",
                account.id
            );
            Record::new(account.subject(), Action::Keep).with_note(advice)
        };
        match found {
            Ok(parts) => plan.parts = parts,
            Err(why) if named.as_ref() == Some(&own) => plan.remains.push(remains(&own, &why)),
            Err(why) if credential.is_none() => plan
                .cloud
                .warn([format!("{} was not looked for: {why}", own.subject())]),
            Err(_) => {}
        }
        plan.remains.extend(
            named
                .filter(|named| *named != own)
                .map(|named| remains(&named, "tfsafe did not create it")),
        );
        Ok(plan)
    }
}
