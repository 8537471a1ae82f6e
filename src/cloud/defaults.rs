//! The model defaults that this run names: the storage classes, `--inherit` and `--config`. Others are not ours.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::options::lacks_superuser;
use super::storage::{self, Choice, Classes};
use super::{Context, Host, compare, subject, unknown};
use crate::change::{Action, Problem, Record};
use crate::juju::{Defaults, Session};
use crate::normalize::Path;

#[derive(Default)]
pub struct Settings {
    /// `None` if no default is named.
    pub record: Option<Record>,
    pub wanted: Map<String, Value>,
    pub classes: Vec<(&'static str, Choice)>,
}

/// The defaults of the controller's own cloud.
#[derive(Default)]
struct Home {
    defaults: Defaults,
    region: String,
}

impl Home {
    async fn read(session: &Session) -> Result<Self, Problem> {
        let Some((name, cloud)) = session.own_cloud().await? else { return Ok(Self::default()) };
        let region =
            if let [only] = &cloud.regions[..] { only.name.clone() } else { session.own_region().await? };
        Ok(Self { defaults: session.defaults(&name).await?, region })
    }

    /// What someone set, as opposed to what every cloud has from Juju.
    fn get(&self, key: &str) -> Option<&Value> {
        let layers = self.defaults.get(key)?;
        layers
            .regions
            .iter()
            .find(|it| it.region_name == self.region)
            .map(|it| &it.value)
            .or(layers.cloud.as_ref())
    }
}

impl Settings {
    /// `classes` are the cluster's, or why they could not be read, or `None` if the cluster is not to be asked.
    pub async fn plan(
        context: Context<'_>,
        exists: bool,
        classes: Option<&Result<Classes, Problem>>,
        host: &Host,
    ) -> Result<Self, Problem> {
        let Context { session, options, .. } = context;
        let sets_storage = session.is_before_4() && !options.skip_storage;
        if !sets_storage && options.inherit.is_empty() && options.config.is_empty() {
            return Ok(Self::default());
        }
        let subject = subject("ModelDefaults", &options.name);
        let unread =
            classes.and_then(|it| it.as_ref().err()).filter(|_| sets_storage).map(ToString::to_string);
        if let Some(cause) = lacks_superuser(session, "read or set model defaults").or(unread) {
            return Ok(Self { record: Some(unknown(subject, cause)), ..Self::default() });
        }
        let stored = if exists { session.defaults(options.name.as_str()).await? } else { Defaults::new() };
        let home = Home::read(session).await?;
        let (mut settings, mut notes) = (Self::default(), Vec::new());
        settings.take_flags(context, &stored, &home, &mut notes)?;
        let refusal = match sets_storage {
            true => settings
                .choose_classes(context, classes.and_then(|it| it.as_ref().ok()), host, &stored, &home)
                .err(),
            false => None,
        };
        // A new cloud's defaults are shown too, as changes from nothing.
        let mut record =
            compare(subject, &outline(&settings.wanted), Some(&settings.stored_outline(&stored)), |path| {
                settings.is_secret(path, &stored)
            });
        if refusal.is_some() {
            (record.action, record.refusal) = (Action::Update, refusal);
        }
        if !exists && record.action == Action::Update {
            record.action = Action::Create;
        }
        let shadows = settings.wanted.keys().filter_map(|key| Some((key, stored.get(key)?.regions.first()?)));
        record.warn(
            shadows.map(|(key, it)| {
                format!("the region {} has its own {key}, which wins there", it.region_name)
            }),
        );
        Ok(Self { record: Some(Record { notes, ..record }), ..settings })
    }

    fn take_flags(
        &mut self,
        context: Context<'_>,
        stored: &Defaults,
        home: &Home,
        notes: &mut Vec<String>,
    ) -> Result<(), Problem> {
        let inherited = context.options.inherit.iter().map(|key| (key, None));
        for (key, text) in inherited.chain(context.options.config.iter().map(|(key, text)| (key, Some(text))))
        {
            let built_in = home.defaults.get(key).and_then(|layers| layers.juju.as_ref());
            let example = built_in.or_else(|| stored.get(key)?.cloud.as_ref());
            match text.map(|text| typed(text, example)).or_else(|| home.get(key).cloned()) {
                _ if storage::KEYS.contains(&key.as_str()) && !context.session.is_before_4() => {
                    notes.push(format!("Juju 4 has no {key}, so it is not set"));
                }
                Some(value) => drop(self.wanted.insert(key.clone(), value)),
                None if built_in.is_some() || storage::KEYS.contains(&key.as_str()) => {
                    notes.push(format!(
                        "the controller's own cloud does not set {key}, so there is nothing to inherit"
                    ));
                }
                None => {
                    return Err(Problem::new(format!(
                        "--inherit {key}: the controller's own cloud has no such model default"
                    )));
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
        home: &Home,
    ) -> Result<(), String> {
        for key in storage::KEYS {
            let by_flag = context.options.storage.clone().map(|class| Choice { class, reason: "--storage" });
            let named = by_flag.or_else(|| {
                self.wanted.get(key).map(|it| Choice { class: text(it), reason: "--config or --inherit" })
            });
            let present = stored.get(key).and_then(|layers| layers.cloud.as_ref()?.as_str());
            let choice =
                named.or_else(|| classes?.choose(key, host, present, home.get(key).and_then(Value::as_str)));
            let known = classes
                .map(|it| it.names().collect::<Vec<_>>().join(", "))
                .filter(|it| !it.is_empty())
                .unwrap_or("none".into());
            let choice = choice.ok_or_else(|| {
                format!(
                    "no storage class suits {key} (the cluster has: {known}); \
                     give --storage or --skip-storage"
                )
            })?;
            if classes.is_some_and(|classes| !classes.has(&choice.class)) {
                return Err(format!("the cluster has no storage class {:?}; it has: {known}", choice.class));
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
                .filter_map(|key| Some((key.clone(), stored.get(key)?.cloud.clone()?)))
                .collect(),
        )
    }

    /// Whether `stored` has every wanted value.
    pub fn are_in(&self, stored: &Defaults) -> bool {
        outline(&self.wanted) == self.stored_outline(stored)
    }

    /// Juju marks no default as secret, but a proxy's URL often holds a password.
    fn is_secret(&self, path: &Path, stored: &Defaults) -> bool {
        self.wanted.iter().filter(|(key, _)| path.ends_with_field(key)).any(|(key, wanted)| {
            let values = stored.get(key).and_then(|layers| layers.cloud.as_ref()).into_iter().chain([wanted]);
            ["password", "secret", "token", "userdata"].iter().any(|word| key.contains(word))
                || values.map(text).any(|it| it.contains('@'))
        })
    }
}

/// Juju reads `"true"` as `true` where it needs a boolean, and shuffles tags: `CoerceForStorage` in environs/config
fn outline(values: &Map<String, Value>) -> Value {
    let meaning = |(key, value): (&String, &Value)| match text(value) {
        tags if key == "resource-tags" => {
            Vec::from_iter(BTreeSet::from_iter(tags.split_whitespace())).join(" ").into()
        }
        text => {
            let is_plain = |it: &Value| (it.is_boolean() || it.is_i64()) && *it.to_string() == text;
            text.parse().ok().filter(is_plain).unwrap_or_else(|| text.into())
        }
    };
    values.iter().map(|entry| (entry.0, meaning(entry))).collect()
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// A flag's text in the type of `example`, as Juju would store it. Text that does not fit is for Juju to refuse.
fn typed(text: &str, example: Option<&Value>) -> Value {
    match (example, text) {
        (Some(Value::Bool(_)), "1" | "t" | "T" | "true" | "True" | "TRUE") => true.into(),
        (Some(Value::Bool(_)), "0" | "f" | "F" | "false" | "False" | "FALSE") => false.into(),
        (Some(Value::Number(_)), _) => text.parse::<i64>().map_or_else(|_| text.into(), Into::into),
        _ => text.into(),
    }
}
