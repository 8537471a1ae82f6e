//! Model defaults, models, and their configuration.

use std::collections::BTreeMap;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::replies::{Nothing, Results, Wrapped};
use super::versions::{MODEL_CONFIG, MODEL_MANAGER};
use crate::juju::names::cloud_tag;
use crate::juju::rpc::Channel;
use crate::juju::{CloudName, Error, Session};

/// A cloud's model defaults, by key.
pub type Defaults = BTreeMap<String, Layers>;

/// One key's defaults for one cloud. A region's beats the cloud's, which beats Juju's.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Layers {
    #[serde(rename = "default")]
    pub juju: Option<Value>,
    #[serde(rename = "controller")]
    pub cloud: Option<Value>,
    pub regions: Vec<Regional>,
}

/// One region's value of a default.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Regional {
    pub region_name: String,
    pub value: Value,
}

/// A model, as a list of them describes it.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Model {
    pub name: String,
    uuid: String,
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

    /// Who owns the model's credential, if that has the cloud's name, as the ones that
    /// tfsafe stores do.
    pub fn credential_owner(&self) -> Option<&str> {
        let parts: Vec<_> = self
            .cloud_credential_tag
            .strip_prefix("cloudcred-")?
            .split('_')
            .collect();
        if let [cloud, owner, name] = parts[..] {
            (cloud == name).then_some(owner)
        } else {
            None
        }
    }
}

#[derive(Deserialize)]
struct Config<T> {
    #[serde(default = "BTreeMap::new")]
    config: BTreeMap<String, T>,
}

#[derive(Deserialize)]
struct Setting {
    #[serde(default)]
    value: Value,
}

impl Session {
    /// Reads a cloud's model defaults, which only a superuser may.
    pub async fn defaults(&self, cloud: &str) -> Result<Defaults, Error> {
        let params = json!({"entities": [{"tag": cloud_tag(cloud)}]});
        let reply: Results<Config<Layers>> = self
            .channel
            .call(MODEL_MANAGER, "ModelDefaultsForClouds", params)
            .await?;
        Ok(reply.one("ModelDefaultsForClouds")?.config)
    }

    /// Sets some of a cloud's model defaults. Without the tag, Juju 3 would change the
    /// controller's own cloud.
    pub async fn set_defaults(
        &self,
        cloud: &CloudName,
        values: &Map<String, Value>,
    ) -> Result<(), Error> {
        let params =
            json!({"config": [{"cloud-tag": cloud_tag(cloud.as_str()), "config": values}]});
        self.channel
            .call::<Results<Nothing>>(MODEL_MANAGER, "SetModelDefaults", params)
            .await?
            .one("SetModelDefaults")
            .map(drop)
    }

    /// All of them for a superuser, and otherwise those that the user can see.
    async fn all_models(&self) -> Result<Vec<Model>, Error> {
        let params = json!({"user-tag": format!("user-{}", self.user), "all": self.is_superuser});
        let reply: Results<Wrapped<Model>> = self
            .channel
            .call(MODEL_MANAGER, "ListModelSummaries", params)
            .await?;
        reply
            .results
            .into_iter()
            .filter_map(|item| item.checked().map(|wrapped| wrapped.result).transpose())
            .collect()
    }

    /// The models on `cloud`, sorted by name.
    pub async fn models(&self, cloud: &CloudName) -> Result<Vec<Model>, Error> {
        let mut models = self.all_models().await?;
        models.retain(|model| model.cloud_tag == cloud_tag(cloud.as_str()));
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
        let reply: Config<Setting> = self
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
