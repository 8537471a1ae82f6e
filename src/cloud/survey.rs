//! A cloud as it is on the controller, for a front end that keeps a state of its own.

use serde_json::Value;

use super::records::subject;
use super::{defaults, definition};
use crate::change::{Error, Subject};
use crate::juju::{CloudName, Defaults, Session};

/// A cloud's definition and its model defaults, each under the subject of its record,
/// and with the fields that the record's changes name.
pub struct Survey {
    pub definition: (Subject, Value),
    pub defaults: (Subject, Value),
}

impl Survey {
    /// Reads the cloud, if it exists. Defaults that cannot be read are left out.
    pub async fn read(session: &Session, name: &CloudName) -> Result<Option<Self>, Error> {
        let Some(cloud) = definition::read(session, name).await? else {
            return Ok(None);
        };
        let stored = match session.defaults(name.as_str()).await {
            Err(error) if error.is_unauthorized() || error.is_about_a_bad_default() => {
                Defaults::new()
            }
            other => other?,
        };
        let values = stored
            .into_iter()
            .filter_map(|(key, layers)| Some((key, layers.cloud?)));
        Ok(Some(Self {
            definition: (subject("Cloud", name), definition::outline(&cloud)),
            defaults: (
                subject("ModelDefaults", name),
                defaults::plan::outline(&values.collect()),
            ),
        }))
    }
}
