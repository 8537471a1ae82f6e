//! `remove-cloud` as a job. The controller goes first, so that no cloud is left with a
//! dead credential.

use super::account::{Account, Part};
use super::records::{lacks_superuser, subject, unknown};
use super::steps::Steps;
use super::{definition, models};
use crate::change::{Action, Approval, Error, Mode, Outcome, Record, Refusal, Results, Target};
use crate::cluster::{self, Cluster};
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
pub struct Plan {
    cloud: Record,
    parts: Vec<Part>,
    /// The accounts that stay on a cluster.
    remains: Vec<Record>,
}

impl Job for RemoveCloud<'_> {
    type Plan = Plan;

    fn target(&self) -> Option<Target> {
        self.cluster.as_ref().ok().map(Cluster::target)
    }

    async fn plan(&self) -> Result<Plan, Vec<Error>> {
        Ok(self.make_plan().await?)
    }

    fn report(&self, plan: &Plan, mode: Mode) -> Outcome {
        let parts = plan.parts.iter().map(|part| &part.record);
        let records = [&plan.cloud].into_iter().chain(parts).chain(&plan.remains);
        Outcome {
            records: records.cloned().collect(),
            ..Outcome::new(mode)
        }
    }

    fn question(&self, plan: &Plan) -> Option<String> {
        (plan.cloud.action.deletes() || !plan.parts.is_empty()).then(|| "Remove these?".into())
    }

    async fn execute(&self, plan: &Plan, _: &Approval) -> Results {
        let mut steps = Steps::new(self.session.interrupt());
        if steps
            .run(&plan.cloud, self.session.remove_cloud(self.name))
            .await
            && let Ok(cluster) = self.cluster
        {
            steps.write_parts(cluster, &plan.parts).await;
        }
        steps.results
    }
}

impl RemoveCloud<'_> {
    async fn make_plan(&self) -> Result<Plan, Error> {
        let Self {
            session,
            cluster,
            name,
        } = *self;
        let stored = definition::read(session, name).await?;
        let mut cloud = Record::new(subject("Cloud", name), Action::Gone);
        let mut credential = None;
        if stored.is_some() {
            let models: Vec<_> = session
                .models(name)
                .await?
                .iter()
                .map(models::name)
                .collect();
            cloud.action = Action::Delete;
            cloud.refusal = (!models.is_empty()).then_some(Refusal::InUse(models));
            credential = session.credential(name).await?;
        } else if let Some(cause) =
            lacks_superuser(session, "tell a missing cloud from a hidden one")
        {
            cloud = unknown(cloud.subject, cause);
        }
        let mut plan = Plan {
            cloud,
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
            (Ok(cluster), _) => existing_parts(&own, cluster)
                .await
                .map_err(|error| error.to_string()),
            (Err(error), _) => Err(error.to_string()),
        };
        let endpoint = endpoint.unwrap_or_default();
        let named = credential.as_ref().and_then(Credential::account);
        let remains = |account: &Account, why: &str| {
            let advice = format!(
                "it remains on {endpoint} ({why}); delete what is labelled juju-credential={} there",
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

async fn existing_parts(account: &Account, cluster: &Cluster) -> Result<Vec<Part>, cluster::Error> {
    let secrets = account.secrets(cluster, None).await?;
    let parts = account.parts(cluster).await?;
    Ok(secrets
        .into_iter()
        .chain(parts.into_iter().rev())
        .filter(|part| part.live.is_some())
        .map(Part::into_deletion)
        .collect())
}
