//! Model defaults. Juju 3 checks a value when it is set. Juju 4 stores any value as
//! text, and checks it on each read.

use serde_json::{Value, json};

use super::{Fault, Line, OWN_CLOUD, Reply, State, each, list, text, untag};

const BOOLEAN: &str = "automatically-retry-hooks";
const TAGS: &str = "resource-tags";

pub(super) fn schema() -> Value {
    json!({"schema": {
        BOOLEAN: {"type": "bool"},
        TAGS: {"type": "attrs"},
        "juju-http-proxy": {"type": "string"},
        "juju-no-proxy": {"type": "string"},
        "logging-config": {"type": "string"},
    }})
}

impl State {
    pub(super) fn model_defaults(&self, params: &Value) -> Reply {
        each(&params["entities"], |entity| {
            let cloud = untag("cloud", &entity["tag"])?;
            self.visible_cloud("admin", cloud)?;
            let read = |key, value: &Value| match self.line {
                Line::Juju3 => Ok(value.clone()),
                Line::Juju4 => coerce(key, value, self.line).map_err(|Fault(cause, code)| {
                    Fault(format!("coercing config to Juju schema: {cause}"), code)
                }),
            };
            let mut config: Value = self
                .built_in_defaults(cloud)
                .into_iter()
                .map(|(key, value)| (key, json!({"default": value})))
                .collect();
            for (key, value) in self.defaults.get(cloud).into_iter().flatten() {
                config[key]["controller"] = read(key, value)?;
            }
            for ([of, region, key], value) in &self.regional_defaults {
                if of == cloud {
                    config[key]["regions"] =
                        json!([{"region-name": region, "value": read(key, value)?}]);
                }
            }
            Ok(json!({"config": config}))
        })
    }

    pub(super) fn set_model_defaults(&mut self, params: &Value) -> Reply {
        each(&params["config"], |item| {
            let cloud = self.cloud_of(item)?;
            self.store_defaults(cloud, item["cloud-region"].as_str(), &item["config"])
        })
    }

    pub(super) fn unset_model_defaults(&mut self, params: &Value) -> Reply {
        each(&params["keys"], |item| {
            let cloud = self.cloud_of(item)?;
            for key in list(&item["keys"]).iter().map(text) {
                match item["cloud-region"].as_str() {
                    Some(region) => self
                        .regional_defaults
                        .remove(&[cloud, region, key].map(String::from)),
                    None => self.defaults.entry(cloud.into()).or_default().remove(key),
                };
            }
            Ok(json!({}))
        })
    }

    /// On Juju 3, one bad value drops them all.
    pub(super) fn store_defaults(
        &mut self,
        cloud: &str,
        region: Option<&str>,
        config: &Value,
    ) -> Reply {
        let mut config = config.as_object().cloned().unwrap_or_default();
        for (key, value) in &mut config {
            *value = match self.line {
                Line::Juju3 => coerce(key, value, self.line)?,
                Line::Juju4 => as_go_prints_it(value).into(),
            };
        }
        for (key, value) in config {
            match region {
                Some(region) => self
                    .regional_defaults
                    .insert([cloud.into(), region.into(), key], value),
                None => self
                    .defaults
                    .entry(cloud.into())
                    .or_default()
                    .insert(key, value),
            };
        }
        Ok(json!({}))
    }

    pub(super) fn has_defaults(&self, cloud: &str) -> bool {
        self.defaults
            .get(cloud)
            .is_some_and(|values| !values.is_empty())
            || self.regional_defaults.keys().any(|[of, ..]| of == cloud)
    }

    fn cloud_of<'v>(&self, item: &'v Value) -> Result<&'v str, Fault> {
        let cloud = match (&item["cloud-tag"], self.line) {
            (Value::Null, Line::Juju3) => OWN_CLOUD,
            (tag, _) => untag("cloud", tag)?,
        };
        self.visible_cloud("admin", cloud).map(|_| cloud)
    }
}

fn coerce(key: &str, value: &Value, line: Line) -> Reply {
    let misfit = |kind| Fault(format!("{key}: expected {kind}, got string({value})"), "");
    match (key, value.as_str(), line) {
        (BOOLEAN, Some(text), _) => text
            .to_lowercase()
            .parse::<bool>()
            .map(Into::into)
            .map_err(|_| misfit("bool")),
        // Juju 3 keeps the pairs in any order.
        (TAGS, Some(tags), Line::Juju3) => Ok(Vec::from_iter(tags.rsplit(' ')).join(" ").into()),
        (TAGS, Some(tags), Line::Juju4) => tags
            .split_whitespace()
            .map(|pair| pair.split_once('=').ok_or_else(|| misfit("key=value")))
            .collect(),
        _ => Ok(value.clone()),
    }
}

/// Go's `%v`.
fn as_go_prints_it(value: &Value) -> String {
    match value {
        Value::Null => "<nil>".into(),
        Value::String(text) => text.clone(),
        Value::Object(map) => {
            let pairs = map
                .iter()
                .map(|(key, value)| format!("{key}:{}", as_go_prints_it(value)));
            format!("map[{}]", Vec::from_iter(pairs).join(" "))
        }
        other => other.to_string(),
    }
}
