//! Which other credentials on the controller may hold a token of our service account.
//! Revoking such a token would break their models.

use std::collections::BTreeSet;

use super::objects::Account;
use crate::cloud::definition::KUBERNETES;
use crate::juju::{self, CloudName, Credential, CredentialId, Model, Session};

/// Every Kubernetes credential that this user can see, but for the one that tfsafe keeps.
#[derive(Default)]
pub struct OtherCredentials {
    others: Vec<Other>,
}

struct Other {
    id: CredentialId,
    credential: Credential,
    /// Whether a model on our cloud uses it.
    is_in_use: bool,
}

impl OtherCredentials {
    /// Reads the credentials, but for the one that tfsafe keeps for `cloud`.
    pub async fn read(session: &Session, cloud: &CloudName) -> Result<Self, juju::Error> {
        let mut clouds = session.clouds().await?;
        clouds.retain(|_, cloud| cloud.r#type == KUBERNETES);
        let clouds: Vec<_> = clouds.into_keys().collect();
        let mut users = vec![session.user.clone()];
        let mut in_use = BTreeSet::new();
        if session.is_superuser {
            users.extend(session.users().await?);
            // The list of users lacks external ones, whom only their models show.
            let mut models = session.models_on(&clouds).await?;
            session.learn_credentials(&mut models).await?;
            in_use.extend(models.iter().filter_map(Model::credential));
        }
        let mut ids = in_use.clone();
        ids.extend(session.credential_ids(&users, &clouds).await?);

        let ours = session.credential_id(cloud);
        let mut others = Vec::new();
        for id in ids.iter().filter(|id| **id != ours) {
            let Some(mut credential) = session.credential(id).await? else {
                continue;
            };
            // Juju 4 may give one user's two credentials of one name each other's token.
            let is_namesake = |other: &CredentialId| {
                other != id && other.owner == id.owner && other.name == id.name
            };
            credential.is_redacted |= !session.is_before_4() && ids.iter().any(is_namesake);
            others.push(Other {
                id: id.clone(),
                credential,
                is_in_use: id.cloud == ours.cloud && in_use.contains(id),
            });
        }
        Ok(Self { others })
    }

    /// Forgets the credentials of `cloud`, which go when it is removed.
    pub fn outside_of(mut self, cloud: &CloudName) -> Self {
        self.others.retain(|other| other.id.cloud != cloud.as_str());
        self
    }

    /// Says who holds `token` of `account`, or may hold it, if anyone does.
    pub fn holders_of(&self, account: &Account, token: &str) -> Option<String> {
        let holders = self
            .others
            .iter()
            .filter_map(|other| other.holding(account, token));
        let holders: Vec<_> = holders.collect();
        (!holders.is_empty()).then(|| holders.join(", and "))
    }
}

impl Other {
    fn holding(&self, account: &Account, token: &str) -> Option<String> {
        let Self {
            id,
            credential,
            is_in_use,
        } = self;
        if !credential.is_redacted {
            let is_held = credential.token() == Some(token);
            return is_held.then(|| format!("the credential {id} holds it"));
        }
        // No call shows another user's token, so only the account tells.
        let may_be_held = match credential.account() {
            Some(theirs) => theirs == *account,
            None => *is_in_use && credential.has_a_token(),
        };
        may_be_held.then(|| format!("{}'s credential {id} may hold it", id.owner))
    }
}
