//! Models, and their configuration.

use std::collections::BTreeMap;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::replies::{Nothing, Results, Wrapped};
use super::versions::{MODEL_CONFIG, MODEL_MANAGER};
use crate::juju::names::cloud_tag;
use crate::juju::rpc::Channel;
use crate::juju::{CloudName, CredentialId, Error, Session};

/// A model, as a list of them describes it.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Model {
    pub name: String,
    pub uuid: String,
    life: String,
    /// From ModelManager 11 on, a bare name.
    #[serde(alias = "qualifier")]
    owner_tag: String,
    cloud_tag: String,
    cloud_region: String,
    cloud_credential_tag: String,
    is_controller: bool,
}

impl Model {
    /// The user that the model's name is qualified by.
    pub fn owner(&self) -> &str {
        self.owner_tag
            .strip_prefix("user-")
            .unwrap_or(&self.owner_tag)
    }

    /// Whether the model is not being destroyed.
    pub fn is_alive(&self) -> bool {
        !matches!(self.life.as_str(), "dying" | "dead")
    }

    /// The credential that the model uses, if the controller has said.
    pub fn credential(&self) -> Option<CredentialId> {
        CredentialId::from_tag(&self.cloud_credential_tag)
    }
}

#[derive(Deserialize)]
struct Config {
    #[serde(default)]
    config: BTreeMap<String, Setting>,
}

#[derive(Deserialize)]
struct Setting {
    #[serde(default)]
    value: Value,
}

impl Session {
    /// All of them for a superuser, and otherwise those that the user can see.
    async fn all_models(&self) -> Result<Vec<Model>, Error> {
        let params = json!({"user-tag": format!("user-{}", self.user), "all": self.is_superuser});
        let reply: Results<Wrapped<Model>> = self
            .channel
            .call(MODEL_MANAGER, "ListModelSummaries", params)
            .await?;
        reply.all()
    }

    /// Asks for each credential that the list of models left out, as Juju 4's does. If the
    /// controller cannot describe a model that still exists, that is an error.
    pub async fn learn_credentials(&self, models: &mut [Model]) -> Result<(), Error> {
        let mut lacking: Vec<_> = models
            .iter_mut()
            .filter(|model| model.credential().is_none())
            .collect();
        if lacking.is_empty() {
            return Ok(());
        }
        let entities: Value = lacking
            .iter()
            .map(|model| json!({"tag": format!("model-{}", model.uuid)}))
            .collect();
        let reply: Results<Wrapped<Model>> = self
            .channel
            .call(MODEL_MANAGER, "ModelInfo", json!({"entities": entities}))
            .await?;
        for (model, item) in lacking.iter_mut().zip(reply.results) {
            match item.checked() {
                Ok(Wrapped { result }) => {
                    model.cloud_credential_tag = result.unwrap_or_default().cloud_credential_tag
                }
                Err(error) if error.is_not_found() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The models on `cloud`, sorted by name.
    pub async fn models(&self, cloud: &CloudName) -> Result<Vec<Model>, Error> {
        self.models_on(&[cloud.to_string()]).await
    }

    /// The models on any of `clouds`, sorted by name.
    pub async fn models_on(&self, clouds: &[String]) -> Result<Vec<Model>, Error> {
        let mut models = self.all_models().await?;
        models.retain(|model| {
            clouds
                .iter()
                .any(|cloud| model.cloud_tag == cloud_tag(cloud))
        });
        models.sort_by(|a, b| (&a.owner_tag, &a.name).cmp(&(&b.owner_tag, &b.name)));
        Ok(models)
    }

    /// The region that the controller itself runs in.
    pub async fn own_region(&self) -> Result<String, Error> {
        let own = self
            .all_models()
            .await?
            .into_iter()
            .find(|model| model.is_controller);
        Ok(own.map_or_else(
            || self.controller.own_cloud().1.into(),
            |model| model.cloud_region,
        ))
    }

    /// Reads a model's settings.
    pub async fn model_config(&self, model: &Model) -> Result<Map<String, Value>, Error> {
        let reply: Config = self
            .channel_to(model)
            .call(MODEL_CONFIG, "ModelGet", json!({}))
            .await?;
        Ok(reply
            .config
            .into_iter()
            .map(|(key, setting)| (key, setting.value))
            .collect())
    }

    /// Changes some of a model's settings.
    pub async fn configure_model(
        &self,
        model: &Model,
        values: &Map<String, Value>,
    ) -> Result<(), Error> {
        self.channel_to(model)
            .call::<Nothing>(MODEL_CONFIG, "ModelSet", json!({"config": values}))
            .await
            .map(drop)
    }

    /// On the controller's channel, these calls would act on the controller's own model.
    fn channel_to(&self, model: &Model) -> Channel {
        const RESERVED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'-');
        Channel::new(
            self.channel.route.clone(),
            format!("/model/{}/api", utf8_percent_encode(&model.uuid, RESERVED)),
        )
    }
}
