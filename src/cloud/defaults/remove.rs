//! Juju 4 cannot remove a cloud that has model defaults, so they are unset first, and
//! put back if the cloud stays after all.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::types::{Types, text};
use crate::change::{Action, Error, Record};
use crate::cloud::records::subject;
use crate::juju::{self, Cloud, CloudName, Defaults, Session};

/// The values that someone set, by region. `None` is the cloud as a whole.
type ByRegion = BTreeMap<Option<String>, Map<String, Value>>;

/// The plan for the model defaults of a cloud that is to be removed.
pub struct Removal {
    pub record: Record,
    /// `None` if a bad value keeps Juju from reading any.
    values: Option<ByRegion>,
    regions: Vec<String>,
}

impl Removal {
    /// Reads the defaults, if any stand in the way.
    pub async fn plan(
        session: &Session,
        name: &CloudName,
        cloud: &Cloud,
    ) -> Result<Option<Self>, Error> {
        if session.is_before_4() || !session.is_superuser {
            return Ok(None);
        }
        let values = match session.defaults(name.as_str()).await {
            Ok(defaults) => Some(by_region(defaults)),
            Err(error) if error.is_about_a_bad_default() => None,
            Err(error) => return Err(error.into()),
        };
        let note = match &values {
            Some(values) if values.is_empty() => return Ok(None),
            Some(values) => format!("Juju 4 needs these unset first: {}", name_keys(values)),
            None => {
                "Juju 4 needs them unset first, and a bad value keeps them from being read".into()
            }
        };
        Ok(Some(Self {
            record: Record::new(subject("ModelDefaults", name), Action::Delete).with_note(note),
            values,
            regions: cloud
                .regions
                .iter()
                .map(|region| region.name.clone())
                .collect(),
        }))
    }

    /// Unsets the defaults, and removes the cloud.
    pub async fn remove_cloud(&self, session: &Session, name: &CloudName) -> Result<(), Error> {
        let mut lost = Vec::new();
        let values = match &self.values {
            Some(values) => values.clone(),
            // What cannot be read cannot be put back, so see that nothing else is in the way.
            None => match session.remove_cloud(name).await {
                Err(error) if error.is_about_a_foreign_key() => {
                    self.make_readable(session, name, &mut lost).await?
                }
                result => return Ok(result?),
            },
        };
        let mut unset = ByRegion::new();
        let attempt = async {
            for (region, values) in values {
                let result = session
                    .unset_defaults(name, region.as_deref(), values.keys().collect())
                    .await;
                // A call that got no answer may have taken effect.
                if !result.as_ref().is_err_and(juju::Error::is_refusal) {
                    unset.insert(region, values);
                }
                result?;
            }
            session.remove_cloud(name).await
        };
        let Err(error) = attempt.await else {
            return Ok(());
        };
        let mut error = Error::from(error);
        if !unset.is_empty() {
            error.message += &match put_back(session, name, &unset).await {
                Ok(()) => format!(
                    "; these model defaults were put back: {}",
                    name_keys(&unset)
                ),
                Err(cause) => format!(
                    "; these model defaults could not be put back: {} ({cause})",
                    name_keys(&unset)
                ),
            };
        }
        if !lost.is_empty() {
            error.message += &format!(
                "; these could not be read, and stay unset: {}",
                lost.join(", ")
            );
        }
        Err(error)
    }

    /// Unsets the keys that hold a bad value, adds them to `lost`, and reads the rest.
    async fn make_readable(
        &self,
        session: &Session,
        name: &CloudName,
        lost: &mut Vec<String>,
    ) -> Result<ByRegion, juju::Error> {
        let types = match session.config_schema().await? {
            Some(schema) => Types::from_schema(schema),
            None => {
                let own = session.own_cloud().await?.unwrap_or_default().0;
                Types::from_examples(&session.defaults(&own).await?)
            }
        };
        let mut suspects = types.strict_keys();
        loop {
            let error = match session.defaults(name.as_str()).await {
                Err(error) if error.is_about_a_bad_default() && !suspects.is_empty() => {
                    error.to_string()
                }
                result => return Ok(by_region(result?)),
            };
            // Juju names one bad key at a time. If it names none, any may be the one.
            let keys = match suspects.iter().position(|key| error.contains(key)) {
                Some(named) => vec![suspects.remove(named)],
                None => std::mem::take(&mut suspects),
            };
            let regions = self.regions.iter().map(|region| Some(region.as_str()));
            for region in Vec::from_iter(regions.chain([None])) {
                session
                    .unset_defaults(name, region, keys.iter().collect())
                    .await?;
            }
            lost.extend(keys);
        }
    }
}

async fn put_back(
    session: &Session,
    name: &CloudName,
    unset: &ByRegion,
) -> Result<(), juju::Error> {
    for (region, values) in unset {
        session
            .set_defaults(name, region.as_deref(), values)
            .await?;
    }
    Ok(())
}

fn by_region(defaults: Defaults) -> ByRegion {
    let mut values = ByRegion::new();
    for (key, layers) in defaults {
        let of_cloud = layers.cloud.map(|value| (None, value));
        let of_regions = layers
            .regions
            .into_iter()
            .map(|regional| (Some(regional.region_name), regional.value));
        for (region, value) in of_regions.chain(of_cloud) {
            values
                .entry(region)
                .or_default()
                .insert(key.clone(), text(&value).into());
        }
    }
    values
}

fn name_keys(values: &ByRegion) -> String {
    let keys: BTreeSet<_> = values
        .values()
        .flat_map(Map::keys)
        .map(String::as_str)
        .collect();
    Vec::from_iter(keys).join(", ")
}
