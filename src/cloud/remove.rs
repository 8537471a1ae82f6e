//! One run of `remove-cloud`: the controller first, so that no cloud is left with a dead credential.

use super::account::{Account, Part};
use super::execute::{Stop, step, write_parts};
use super::options::lacks_superuser;
use super::{definition, models, subject, unknown};
use crate::change::{Action, Mode, Outcome, Problem, Record};
use crate::cluster::{self, Cluster};
use crate::juju::{CloudName, Credential, Session};

pub struct Withdrawal<'a> {
    session: &'a Session,
    cluster: Option<&'a Cluster>,
    name: &'a CloudName,
    mode: Mode,
    cloud: Record,
    parts: Vec<Part>,
    remains: Vec<Record>,
}

impl<'a> Withdrawal<'a> {
    /// `cluster` is the kubeconfig's, or why there is none.
    pub async fn plan(
        session: &'a Session,
        cluster: &'a Result<Cluster, Problem>,
        name: &'a CloudName,
        mode: Mode,
    ) -> Result<Self, Problem> {
        let stored = definition::read(session, name).await?;
        let (mut cloud, mut credential) = (Record::new(subject("Cloud", name), Action::Gone), None);
        if stored.is_some() {
            let models: Vec<_> = session.models(name).await?.iter().map(models::name).collect();
            cloud.action = Action::Delete;
            cloud.refusal = (!models.is_empty())
                .then(|| format!("the models {} use it; destroy them first", models.join(", ")));
            credential = session.credential(name).await?;
        } else if let Some(cause) = lacks_superuser(session, "tell a missing cloud from a hidden one") {
            cloud = unknown(cloud.subject, cause);
        }
        let mut withdrawal = Self {
            session,
            cluster: cluster.as_ref().ok(),
            name,
            mode,
            cloud,
            parts: Vec::new(),
            remains: Vec::new(),
        };

        let (own, endpoint) = (Account::derived(session, name), stored.map(|cloud| cloud.endpoint));
        let found = match (cluster, &endpoint) {
            (Ok(cluster), Some(endpoint)) if !definition::same_endpoint(endpoint, &cluster.server()) => {
                Err(format!("the kubeconfig is for {}", cluster.server()))
            }
            // With the cloud gone, the account's name is what shows that this was its cluster.
            (Ok(cluster), _) => existing_parts(&own, cluster).await.map_err(|error| error.to_string()),
            (Err(problem), _) => Err(problem.to_string()),
        };
        let (place, named) =
            (endpoint.unwrap_or_default(), credential.as_ref().and_then(Credential::account));
        let remains = |account: &Account, why: &str| {
            let advice = format!(
                "it remains on {place} ({why}); delete what is labelled juju-credential={} there",
                account.id
            );
            Record::new(account.subject(), Action::Keep).noting(advice)
        };
        match found {
            Ok(parts) => withdrawal.parts = parts,
            Err(why) if named.as_ref() == Some(&own) => withdrawal.remains.push(remains(&own, &why)),
            Err(why) if credential.is_none() => {
                withdrawal.cloud.warn([format!("{} was not looked for: {why}", own.subject())])
            }
            Err(_) => {}
        }
        withdrawal.remains.extend(
            named.filter(|named| *named != own).map(|named| remains(&named, "tfsafe did not create it")),
        );
        Ok(withdrawal)
    }

    pub fn outcome(&self) -> Outcome {
        let records =
            [&self.cloud].into_iter().chain(self.parts.iter().map(|part| &part.record)).chain(&self.remains);
        Outcome { records: records.cloned().collect(), ..Outcome::new(self.mode) }
    }

    pub async fn execute(mut self) -> Outcome {
        let is_interrupted = self.write().await.is_err() && self.session.is_interrupted();
        Outcome { problems: Vec::from_iter(is_interrupted.then(Problem::interrupted)), ..self.outcome() }
    }

    async fn write(&mut self) -> Result<(), Stop> {
        step(&mut self.cloud, self.session.is_interrupted(), self.session.remove_cloud(self.name)).await?;
        match self.cluster {
            Some(cluster) => write_parts(cluster, &mut self.parts).await,
            None => Ok(()),
        }
    }
}

async fn existing_parts(account: &Account, cluster: &Cluster) -> Result<Vec<Part>, cluster::Error> {
    let (secrets, parts) = (account.secrets(cluster, None).await?, account.parts(cluster).await?);
    Ok(secrets
        .into_iter()
        .chain(parts.into_iter().rev())
        .filter(|part| part.live.is_some())
        .map(Part::doomed)
        .collect())
}
