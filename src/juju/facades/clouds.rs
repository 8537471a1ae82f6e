//! Cloud definitions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::replies::{Nothing, Results};
use super::versions::CLOUD;
use crate::juju::names::cloud_tag;
use crate::juju::{CloudName, Error, Session};

/// A cloud's definition, which is Juju's `params.Cloud`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Cloud {
    pub r#type: String,
    pub auth_types: Vec<String>,
    pub endpoint: String,
    pub ca_certificates: Vec<String>,
    pub skip_tls_verify: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub regions: Vec<Region>,
    /// Sent, and never returned.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub host_cloud_region: String,
    /// Sent, and never returned. Juju 3 makes it the cloud's model defaults.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub config: Map<String, Value>,
    #[serde(skip_serializing)]
    pub is_controller_cloud: bool,
    /// An update replaces the whole definition, so what we do not know goes back as it
    /// came.
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

/// One region of a cloud.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Region {
    pub name: String,
    /// If not empty, the region's models use this and not the cloud's.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub endpoint: String,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

#[derive(Deserialize)]
struct Found {
    cloud: Option<Cloud>,
}

#[derive(Deserialize)]
struct All {
    #[serde(default)]
    clouds: BTreeMap<String, Cloud>,
}

impl Session {
    /// Reads a cloud. It is `None` also if this user may not see it.
    pub async fn cloud(&self, name: &CloudName) -> Result<Option<Cloud>, Error> {
        let reply: Results<Found> = self
            .channel
            .call(
                CLOUD,
                "Cloud",
                json!({"entities": [{"tag": cloud_tag(name.as_str())}]}),
            )
            .await?;
        reply
            .one_if_found("Cloud")?
            .map(|found| found.cloud.ok_or(Error::Garbled("Cloud")))
            .transpose()
    }

    /// Every cloud that this user may see, by name.
    pub async fn clouds(&self) -> Result<BTreeMap<String, Cloud>, Error> {
        let all: All = self.channel.call(CLOUD, "Clouds", json!({})).await?;
        let clouds = all.clouds.into_iter();
        Ok(clouds
            .filter_map(|(tag, cloud)| Some((tag.strip_prefix("cloud-")?.to_owned(), cloud)))
            .collect())
    }

    /// The cloud that the controller itself runs on, by name.
    pub async fn own_cloud(&self) -> Result<Option<(String, Cloud)>, Error> {
        Ok(self.clouds().await?.into_iter().find(|(name, cloud)| {
            cloud.is_controller_cloud || name == self.controller.own_cloud().0
        }))
    }

    /// Adds a cloud. That it exists is a success, since the reply to an earlier attempt
    /// may have been lost.
    pub async fn add_cloud(&self, name: &CloudName, cloud: &Cloud) -> Result<(), Error> {
        match self
            .channel
            .call::<Nothing>(
                CLOUD,
                "AddCloud",
                json!({"name": name.as_str(), "cloud": cloud}),
            )
            .await
        {
            Err(error) if error.is_already_exists() => Ok(()),
            other => other.map(drop),
        }
    }

    /// Replaces the cloud's whole definition.
    pub async fn update_cloud(&self, name: &CloudName, cloud: &Cloud) -> Result<(), Error> {
        let mut cloud = cloud.clone();
        // Juju 3 clears a CA for `[""]`, and keeps it for `[]`.
        cloud
            .ca_certificates
            .resize(cloud.ca_certificates.len().max(1), String::new());
        let params = json!({"clouds": [{"name": name.as_str(), "cloud": cloud}]});
        self.channel
            .call::<Results<Nothing>>(CLOUD, "UpdateCloud", params)
            .await?
            .one("UpdateCloud")
            .map(drop)
    }

    /// Removes a cloud, with its credentials.
    pub async fn remove_cloud(&self, name: &CloudName) -> Result<(), Error> {
        let params = json!({"entities": [{"tag": cloud_tag(name.as_str())}]});
        match self
            .channel
            .call::<Results<Nothing>>(CLOUD, "RemoveClouds", params)
            .await?
            .one("RemoveClouds")
        {
            // Juju 4 has no code for a cloud that an earlier attempt removed.
            Err(error) if self.cloud(name).await?.is_some() => Err(error),
            _ => Ok(()),
        }
    }
}
