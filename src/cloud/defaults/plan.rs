//! The model defaults that this run names: the storage classes, `--inherit` and
//! `--config`. Others are not ours.

use serde_json::{Map, Value};

use super::storage::{self, Choice, Classes};
use super::types::{Types, meaning, text};
use crate::change::{Action, Error, Record, Refusal, Side};
use crate::cloud::host::Host;
use crate::cloud::options::Context;
use crate::cloud::records::{compare, lacks_superuser, subject, unknown};
use crate::juju::{self, Defaults, Session};
use crate::normalize::Path;

/// The plan for the cloud's model defaults.
#[derive(Default)]
pub struct Settings {
    /// `None` if no default is named.
    pub record: Option<Record>,
    pub wanted: Map<String, Value>,
    /// The keys that have a value, and are to have none.
    unwanted: Vec<String>,
    pub classes: Vec<(&'static str, Choice)>,
    /// Why Juju 4 cannot read the stored defaults, if a bad value is among them.
    pub broken: Option<String>,
}

/// The defaults of the controller's own cloud.
#[derive(Default)]
struct ControllerCloud {
    defaults: Defaults,
    region: String,
}

impl ControllerCloud {
    async fn read(session: &Session) -> Result<Self, Error> {
        let Some((name, cloud)) = session.own_cloud().await? else {
            return Ok(Self::default());
        };
        let region = if let [only] = &cloud.regions[..] {
            only.name.clone()
        } else {
            session.own_region().await?
        };
        Ok(Self {
            defaults: session.defaults(&name).await?,
            region,
        })
    }

    /// What someone set, as opposed to what every cloud has from Juju.
    fn get(&self, key: &str) -> Option<&Value> {
        let layers = self.defaults.get(key)?;
        layers
            .regions
            .iter()
            .find(|regional| regional.region_name == self.region)
            .map(|regional| &regional.value)
            .or(layers.cloud.as_ref())
    }
}

impl Settings {
    /// `classes` are the cluster's, or why they could not be read, or `None` if the
    /// cluster is not to be asked.
    pub async fn plan(
        context: Context<'_>,
        exists: bool,
        classes: Option<&Result<Classes, Error>>,
        host: &Host,
    ) -> Result<Self, Error> {
        let Context {
            session, options, ..
        } = context;
        let sets_storage = session.is_before_4() && !options.skip_storage;
        let names_none =
            options.inherit.is_empty() && options.config.is_empty() && options.unset.is_empty();
        if !sets_storage && names_none {
            let may_be_broken = exists && session.is_superuser && !session.is_before_4();
            let broken = if may_be_broken {
                read(context).await?.1
            } else {
                None
            };
            return Ok(Self {
                broken,
                ..Self::default()
            });
        }
        let subject = subject("ModelDefaults", &options.name);
        let unread = match classes {
            Some(Err(error)) if sets_storage => Some(Refusal::Unreadable(error.to_string())),
            _ => None,
        };
        if let Some(cause) = lacks_superuser(session, "read or set model defaults").or(unread) {
            return Ok(Self {
                record: Some(unknown(subject, cause)),
                ..Self::default()
            });
        }
        let mut settings = Self::default();
        let mut stored = Defaults::new();
        if exists {
            (stored, settings.broken) = read(context).await?;
        }
        let schema = session.config_schema().await?;
        let own = if schema.is_some() && options.inherit.is_empty() {
            ControllerCloud::default()
        } else {
            ControllerCloud::read(session).await?
        };
        let types = schema.map_or_else(|| Types::from_examples(&own.defaults), Types::from_schema);
        let mut notes = Vec::new();
        settings.take_flags(context, &types, &own, &mut notes)?;
        let refusal = match sets_storage {
            true => settings
                .choose_classes(
                    context,
                    classes.and_then(|read| read.as_ref().ok()),
                    host,
                    &stored,
                    &own,
                )
                .err(),
            false => None,
        };
        let is_unwanted = |key: &&String| {
            !settings.wanted.contains_key(*key)
                && stored
                    .get(*key)
                    .is_some_and(|layers| layers.cloud.is_some())
        };
        settings.unwanted = options.unset.iter().filter(is_unwanted).cloned().collect();
        // A new cloud's defaults are shown too, as changes from nothing.
        let mut record = compare(
            subject,
            &outline(&settings.wanted),
            Some(&settings.stored_outline(&stored)),
            |path| settings.is_secret(path, &stored),
        );
        if refusal.is_some() {
            record.action = Action::Update;
            record.refusal = refusal;
        }
        if !exists && record.action == Action::Update {
            record.action = Action::Create;
        }
        record.warn(settings.broken.clone());
        let unknown_keys = settings.wanted.keys().filter(|key| types.lacks(key));
        record.warn(
            unknown_keys
                .map(|key| format!("Juju has no setting {key}, but stores it all the same")),
        );
        let shadows = settings
            .wanted
            .keys()
            .filter_map(|key| Some((key, stored.get(key)?.regions.first()?)));
        record.warn(shadows.map(|(key, regional)| {
            format!(
                "the region {} has its own {key}, which wins there",
                regional.region_name
            )
        }));
        Ok(Self {
            record: Some(Record { notes, ..record }),
            ..settings
        })
    }

    fn take_flags(
        &mut self,
        context: Context<'_>,
        types: &Types,
        own: &ControllerCloud,
        notes: &mut Vec<String>,
    ) -> Result<(), Error> {
        let Context {
            session, options, ..
        } = context;
        for key in &options.inherit {
            let is_built_in = own
                .defaults
                .get(key)
                .is_some_and(|layers| layers.juju.is_some());
            match own.get(key) {
                Some(value) => drop(self.wanted.insert(key.clone(), value.clone())),
                None if is_built_in || storage::KEYS.contains(&key.as_str()) => {
                    notes.push(format!(
                        "the controller's own cloud does not set {key}, so there is nothing to \
                         inherit"
                    ))
                }
                None => {
                    return Err(Error::input(format!(
                        "cannot inherit {key}: the controller's own cloud has no such model \
                         default"
                    )));
                }
            }
        }
        for (key, text) in &options.config {
            let value = types.parse(key, text).map_err(|expected| {
                Error::input(format!("the model default {key} takes {expected}"))
            })?;
            self.wanted.insert(key.clone(), value);
        }
        // The controller may quote a value that it rejects.
        for (key, value) in &self.wanted {
            if looks_secret(key, value) {
                session.mask(&text(value));
            }
        }
        if !session.is_before_4() {
            for key in storage::KEYS {
                if self.wanted.remove(key).is_some() {
                    notes.push(format!("Juju 4 has no {key}, so it is not set"));
                }
            }
        }
        Ok(())
    }

    fn choose_classes(
        &mut self,
        context: Context<'_>,
        classes: Option<&Classes>,
        host: &Host,
        stored: &Defaults,
        own: &ControllerCloud,
    ) -> Result<(), Refusal> {
        for key in storage::KEYS {
            let by_flag = context.options.storage.clone().map(|class| Choice {
                class,
                reason: "--storage",
            });
            let named = by_flag.or_else(|| {
                self.wanted.get(key).map(|class| Choice {
                    class: text(class),
                    reason: "--config or --inherit",
                })
            });
            let present = stored
                .get(key)
                .and_then(|layers| layers.cloud.as_ref()?.as_str());
            let choice = named.or_else(|| {
                classes?.choose(key, host, present, own.get(key).and_then(Value::as_str))
            });
            let known = || {
                classes
                    .into_iter()
                    .flat_map(Classes::names)
                    .map(String::from)
                    .collect()
            };
            let choice = choice.ok_or_else(|| Refusal::NoStorageClass {
                key,
                known: known(),
            })?;
            if classes.is_some_and(|classes| !classes.has(&choice.class)) {
                return Err(Refusal::UnknownStorageClass {
                    class: choice.class,
                    known: known(),
                });
            }
            self.wanted.insert(key.into(), choice.class.as_str().into());
            self.classes.push((key, choice));
        }
        Ok(())
    }

    fn stored_outline(&self, stored: &Defaults) -> Value {
        outline(
            &self
                .wanted
                .keys()
                .chain(&self.unwanted)
                .filter_map(|key| Some((key.clone(), stored.get(key)?.cloud.clone()?)))
                .collect(),
        )
    }

    /// Sets the wanted defaults, unless adding the cloud already has.
    pub async fn write(&self, context: Context<'_>) -> Result<(), juju::Error> {
        let Context {
            session, options, ..
        } = context;
        if !self.unwanted.is_empty() {
            session
                .unset_defaults(&options.name, None, self.unwanted.iter().collect())
                .await?;
        }
        let mut changes = self.record.iter().flat_map(|record| &record.changes);
        if changes.all(|change| change.to == Side::Absent) {
            return Ok(());
        }
        let mut values = self.wanted.clone();
        if session.is_before_4() {
            let stored = session.defaults(options.name.as_str()).await?;
            if outline(&self.wanted) == self.stored_outline(&stored) {
                return Ok(());
            }
        } else {
            // Juju 4 stores Go's text of a value, which garbles a map or a large number.
            values
                .values_mut()
                .for_each(|value| *value = text(value).into());
        }
        session.set_defaults(&options.name, None, &values).await
    }

    fn is_secret(&self, path: &Path, stored: &Defaults) -> bool {
        let keys = self.wanted.keys().chain(&self.unwanted);
        keys.filter(|key| path.ends_with_field(key)).any(|key| {
            let old = stored.get(key).and_then(|layers| layers.cloud.as_ref());
            let mut values = old.into_iter().chain(self.wanted.get(key));
            values.any(|value| looks_secret(key, value))
        })
    }
}

/// The stored defaults, or else why Juju 4 cannot read them.
async fn read(context: Context<'_>) -> Result<(Defaults, Option<String>), Error> {
    match context
        .session
        .defaults(context.options.name.as_str())
        .await
    {
        Ok(defaults) => Ok((defaults, None)),
        Err(error) if error.is_about_a_bad_default() => {
            let cause = format!(
                "a stored default does not fit its type, so no model can be added until that key \
                 gets a good value; {error}"
            );
            Ok((Defaults::new(), Some(cause)))
        }
        Err(error) => Err(error.into()),
    }
}

/// Juju marks no default as secret, but a proxy's URL often holds a password.
pub fn looks_secret(key: &str, value: &Value) -> bool {
    let key = key.to_lowercase();
    let words = ["api-key", "password", "secret", "token", "userdata"];
    words.iter().any(|word| key.contains(word)) || text(value).contains('@')
}

/// The values to compare, each in one spelling.
pub fn outline(values: &Map<String, Value>) -> Value {
    values
        .iter()
        .map(|(key, value)| (key, meaning(key, value)))
        .collect()
}
