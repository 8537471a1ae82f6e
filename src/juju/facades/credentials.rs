//! Credentials. The one that tfsafe writes has its cloud's name, and is the logged-in
//! user's.

use std::collections::BTreeMap;
use std::slice;

use serde::Deserialize;
use serde_json::{Value, json};

use super::replies::{Item, Nothing, Results, Wrapped};
use super::versions::CLOUD;
use crate::juju::names::cloud_tag;
use crate::juju::{CloudName, CredentialId, Error, Session};

/// A cloud credential. It has no `Debug`, since it holds secrets.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Credential {
    pub auth_type: String,
    pub attrs: BTreeMap<String, String>,
    /// `false` once the controller has seen it fail. It is no live test.
    pub valid: Option<bool>,
    /// Whether `attrs` lacks the secrets, since the controller does not give them.
    #[serde(skip)]
    pub is_redacted: bool,
}

impl Credential {
    /// Whether the value of this attribute may not be shown.
    pub fn is_secret(attribute: &str) -> bool {
        !matches!(attribute, "rbac-id" | "username")
    }
}

/// A model that a credential does not work for.
pub struct Rejection {
    pub model: String,
    pub cause: String,
}

#[derive(Deserialize)]
struct Contents {
    content: Credential,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Checked {
    models: Vec<CheckedModel>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CheckedModel {
    name: String,
    errors: Vec<Item<Nothing>>,
}

impl Session {
    /// Names the credential that tfsafe keeps for `cloud`.
    pub fn credential_id(&self, cloud: &CloudName) -> CredentialId {
        CredentialId {
            cloud: cloud.to_string(),
            owner: self.user.clone(),
            name: self.credential_name.clone().unwrap_or(cloud.to_string()),
        }
    }

    /// The credentials that `users` have on `clouds`.
    pub async fn credential_ids(
        &self,
        users: &[String],
        clouds: &[String],
    ) -> Result<Vec<CredentialId>, Error> {
        let mut pairs = Vec::new();
        for user in users {
            for cloud in clouds {
                pairs.push(
                    json!({"user-tag": format!("user-{user}"), "cloud-tag": cloud_tag(cloud)}),
                );
            }
        }
        let reply: Results<Wrapped<Vec<String>>> = self
            .channel
            .call(CLOUD, "UserCredentials", json!({"user-clouds": pairs}))
            .await?;
        let tags = reply.all()?.concat();
        Ok(tags
            .iter()
            .filter_map(|tag| CredentialId::from_tag(tag))
            .collect())
    }

    /// Reads a credential, if it exists. Only its owner gets its secrets.
    pub async fn credential(&self, id: &CredentialId) -> Result<Option<Credential>, Error> {
        if id.owner != self.user {
            return self.redacted_credential(id).await;
        }
        if self.is_before_4() {
            return self.credential_contents(id).await;
        }
        // Juju 4 looks for the contents by the name alone, on whichever cloud.
        let clouds: Vec<_> = self.clouds().await?.into_keys().collect();
        let own = self
            .credential_ids(slice::from_ref(&self.user), &clouds)
            .await?;
        if !own.contains(id) {
            return Ok(None);
        }
        let contents = self.credential_contents(id).await?;
        if own.iter().all(|other| other == id || other.name != id.name) {
            return Ok(contents);
        }
        let redacted = self.redacted_credential(id).await?;
        let account =
            |credential: &Option<Credential>| credential.as_ref()?.attrs.get("rbac-id").cloned();
        let is_the_right_one =
            account(&redacted).is_some() && account(&redacted) == account(&contents);
        Ok(if is_the_right_one { contents } else { redacted })
    }

    async fn credential_contents(&self, id: &CredentialId) -> Result<Option<Credential>, Error> {
        const METHOD: &str = "CredentialContents";
        let wanted = json!({"cloud-name": id.cloud, "credential-name": id.name});
        let params = json!({"credentials": [wanted], "include-secrets": true});
        let reply: Results<Wrapped<Contents>> = self.channel.call(CLOUD, METHOD, params).await?;
        let Some(found) = reply.one_if_found(METHOD)? else {
            return Ok(None);
        };
        let credential = found.result.ok_or(Error::Garbled(METHOD))?.content;
        self.conceal(&credential);
        Ok(Some(credential))
    }

    async fn redacted_credential(&self, id: &CredentialId) -> Result<Option<Credential>, Error> {
        const METHOD: &str = "Credential";
        let params = json!({"entities": [{"tag": id.tag()}]});
        let reply: Results<Wrapped<Credential>> = self.channel.call(CLOUD, METHOD, params).await?;
        let Some(found) = reply.one_if_found(METHOD)? else {
            return Ok(None);
        };
        Ok(Some(Credential {
            is_redacted: true,
            ..found.result.ok_or(Error::Garbled(METHOD))?
        }))
    }

    /// Has the controller try `credential` for each model that uses it. Juju before
    /// 4.0.4 cannot, and finds nothing.
    pub async fn check_credential(
        &self,
        name: &CloudName,
        credential: &Credential,
    ) -> Result<Vec<Rejection>, Error> {
        match self
            .offer(
                "CheckCredentialsModels",
                json!({"credentials": self.tagged(name, credential)}),
            )
            .await
        {
            Err(error) if error.is_not_implemented() => Ok(Vec::new()),
            other => other,
        }
    }

    /// Creates or replaces the credential, unless there are rejections.
    pub async fn store_credential(
        &self,
        name: &CloudName,
        credential: &Credential,
    ) -> Result<Vec<Rejection>, Error> {
        self.offer(
            "UpdateCredentialsCheckModels",
            json!({"credentials": self.tagged(name, credential), "force": false}),
        )
        .await
    }

    /// Juju 3 reports a rejection on the model alone, and the item looks like success.
    async fn offer(&self, method: &'static str, params: Value) -> Result<Vec<Rejection>, Error> {
        let mut item = self
            .channel
            .call::<Results<Checked>>(CLOUD, method, params)
            .await?
            .item(method)?;
        let rejections = std::mem::take(&mut item.content.models)
            .into_iter()
            .filter_map(|model| {
                let reply = model.errors.into_iter().find_map(|item| item.error)?;
                Some(Rejection {
                    model: model.name,
                    cause: reply.message,
                })
            });
        let rejections: Vec<_> = rejections.collect();
        if rejections.is_empty() {
            item.checked().map(|_| rejections)
        } else {
            Ok(rejections)
        }
    }

    fn tagged(&self, name: &CloudName, credential: &Credential) -> Value {
        self.conceal(credential);
        let content = json!({"auth-type": credential.auth_type, "attrs": credential.attrs});
        json!([{"tag": self.credential_id(name).tag(), "credential": content}])
    }

    fn conceal(&self, credential: &Credential) {
        let secrets = credential
            .attrs
            .iter()
            .filter(|(attribute, _)| Credential::is_secret(attribute));
        secrets.for_each(|(_, secret)| self.mask(secret));
    }

    /// Keeps `secret` out of any message that quotes the controller.
    pub fn mask(&self, secret: &str) {
        self.channel.route.redactor.lock().learn(secret.as_bytes());
    }
}
