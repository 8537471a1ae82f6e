//! A cloud's model defaults. Only a superuser may read or write them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::replies::{Nothing, Results};
use super::versions::{CLOUD, MODEL_MANAGER};
use crate::juju::names::cloud_tag;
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

/// What Juju's schema says of one key.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Field {
    /// `bool`, `int`, `string` or `attrs`.
    pub r#type: String,
    /// The choices, if only some values are allowed.
    pub values: Vec<Value>,
}

#[derive(Deserialize)]
struct Config {
    #[serde(default)]
    config: Defaults,
}

#[derive(Deserialize)]
struct Schema {
    schema: Option<BTreeMap<String, Field>>,
}

impl Session {
    /// Reads a cloud's model defaults.
    pub async fn defaults(&self, cloud: &str) -> Result<Defaults, Error> {
        const METHOD: &str = "ModelDefaultsForClouds";
        let params = json!({"entities": [{"tag": cloud_tag(cloud)}]});
        let reply: Results<Config> = self.channel.call(MODEL_MANAGER, METHOD, params).await?;
        Ok(reply.one(METHOD)?.config)
    }

    /// Every key that a Kubernetes model has. Juju says this from 4.0.12 on.
    pub async fn config_schema(&self) -> Result<Option<BTreeMap<String, Field>>, Error> {
        if self.is_before_4() {
            return Ok(None);
        }
        let params = json!({"provider-type": "kubernetes"});
        match self
            .channel
            .call::<Schema>(CLOUD, "ModelConfigSchema", params)
            .await
        {
            Err(error) if error.is_not_implemented() => Ok(None),
            reply => Ok(reply?.schema),
        }
    }

    /// Sets some model defaults of a cloud, or of one of its regions.
    pub async fn set_defaults(
        &self,
        cloud: &CloudName,
        region: Option<&str>,
        values: &Map<String, Value>,
    ) -> Result<(), Error> {
        let mut item = place(cloud, region);
        item["config"] = values.clone().into();
        self.change_defaults("SetModelDefaults", json!({"config": [item]}))
            .await
    }

    /// Unsets some model defaults of a cloud, or of one of its regions.
    pub async fn unset_defaults(
        &self,
        cloud: &CloudName,
        region: Option<&str>,
        keys: Vec<&String>,
    ) -> Result<(), Error> {
        let mut item = place(cloud, region);
        item["keys"] = json!(keys);
        self.change_defaults("UnsetModelDefaults", json!({"keys": [item]}))
            .await
    }

    async fn change_defaults(&self, method: &'static str, params: Value) -> Result<(), Error> {
        let reply: Results<Nothing> = self.channel.call(MODEL_MANAGER, method, params).await?;
        reply.one(method).map(drop)
    }
}

/// Without the tag, Juju 3 would change the controller's own cloud.
fn place(cloud: &CloudName, region: Option<&str>) -> Value {
    let mut item = json!({"cloud-tag": cloud_tag(cloud.as_str())});
    if let Some(region) = region {
        item["cloud-region"] = region.into();
    }
    item
}
