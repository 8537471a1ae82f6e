//! The credential that has its cloud's name and is the logged-in user's.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::replies::{Item, Nothing, Results, Wrapped};
use super::versions::CLOUD;
use crate::juju::{CloudName, Error, Session};

/// A cloud credential. It has no `Debug`, since it holds secrets.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Credential {
    pub auth_type: String,
    pub attrs: BTreeMap<String, String>,
    /// `false` once the controller has seen it fail. It is no live test.
    pub valid: Option<bool>,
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
    /// Reads the credential with its secrets, if there is one.
    pub async fn credential(&self, name: &CloudName) -> Result<Option<Credential>, Error> {
        let wanted = json!({"cloud-name": name.as_str(), "credential-name": name.as_str()});
        let params = json!({"credentials": [wanted], "include-secrets": true});
        let reply: Results<Wrapped<Contents>> = self
            .channel
            .call(CLOUD, "CredentialContents", params)
            .await?;
        let contents = reply
            .one_if_found("CredentialContents")?
            .map(|wrapped| wrapped.result.ok_or(Error::Garbled("CredentialContents")));
        Ok(contents
            .transpose()?
            .map(|contents| contents.content)
            .inspect(|credential| self.conceal(credential)))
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
        json!([{"tag": name.credential_tag(&self.user), "credential": content}])
    }

    fn conceal(&self, credential: &Credential) {
        let secrets = credential
            .attrs
            .iter()
            .filter(|(attribute, _)| Credential::is_secret(attribute));
        secrets.for_each(|(_, secret)| self.channel.route.redactor.lock().learn(secret.as_bytes()));
    }
}
