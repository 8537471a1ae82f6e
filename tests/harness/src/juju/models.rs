//! Model defaults, models, and their configuration.

use serde_json::{Value, json};

use super::{Fault, Line, Model, OWN_CLOUD, Reply, State, each, untag};

impl State {
    pub(super) fn model_defaults(&self, params: &Value) -> Reply {
        each(&params["entities"], |entity| {
            let cloud = untag("cloud", &entity["tag"])?;
            self.visible_cloud("admin", cloud)?;
            let mut config: Value = self
                .built_in_defaults(cloud)
                .into_iter()
                .map(|(key, it)| (key, json!({"default": it})))
                .collect();
            for (key, value) in self.defaults.get(cloud).into_iter().flatten() {
                config[key]["controller"] = value.clone();
            }
            for ([_, region, key], value) in self
                .regional_defaults
                .iter()
                .filter(|([of, ..], _)| of == cloud)
            {
                config[key]["regions"] = json!([{"region-name": region, "value": value}]);
            }
            Ok(json!({"config": config}))
        })
    }

    pub(super) fn set_model_defaults(&mut self, params: &Value) -> Reply {
        each(&params["config"], |item| {
            let cloud = match (&item["cloud-tag"], self.line) {
                (Value::Null, Line::Juju3) => OWN_CLOUD,
                (tag, _) => untag("cloud", tag)?,
            };
            self.visible_cloud("admin", cloud)?;
            self.store_defaults(cloud, &item["config"])
        })
    }

    /// Known keys are checked and respelled, and one bad value drops them all.
    pub(super) fn store_defaults(&mut self, cloud: &str, config: &Value) -> Reply {
        let built_in = self.built_in_defaults(cloud);
        let mut config = config.as_object().cloned().unwrap_or_default();
        for (key, value) in &mut config {
            match (built_in.get(key), value.as_str()) {
                (Some(Value::Bool(_)), Some(text)) => {
                    let refusal =
                        |_| Fault(format!("{key}: expected bool, got string({text:?})"), "");
                    *value = text.to_lowercase().parse::<bool>().map_err(refusal)?.into();
                }
                (_, Some(tags)) if key == "resource-tags" => {
                    *value = Vec::from_iter(tags.rsplit(' ')).join(" ").into()
                }
                _ => {}
            }
        }
        self.defaults
            .entry(cloud.into())
            .or_default()
            .extend(config);
        Ok(json!({}))
    }

    /// Every model is admin's, and no one else sees any.
    pub(super) fn model_summaries(&self, user: &str, is_qualified: bool) -> Reply {
        let summary = |Model {
                           name,
                           uuid,
                           region,
                           credential,
                           ..
                       }: &Model| {
            let (key, owner) = if is_qualified {
                ("qualifier", "admin")
            } else {
                ("owner-tag", "user-admin")
            };
            let tag = credential
                .clone()
                .map(|part| part.replace('_', "%5f"))
                .join("_");
            json!({"result": {
                "name": name, "uuid": uuid, "life": "alive", key: owner, "is-controller": name == "controller", "cloud-region": region,
                "cloud-tag": format!("cloud-{}", credential[0]), "cloud-credential-tag": format!("cloudcred-{tag}"),
            }})
        };
        Ok(
            json!({"results": (user == "admin").then(|| self.models.iter().map(summary).collect::<Value>())}),
        )
    }

    pub(super) fn model_get(&mut self, uuid: &str) -> Reply {
        let Model { name, config, .. } = self.model_by_uuid(uuid)?.clone();
        Ok(
            json!({"config": config.keys().map(|key| (key, self.setting(&name, key))).collect::<Value>()}),
        )
    }

    pub(super) fn model_set(&mut self, uuid: &str, params: &Value) -> Reply {
        self.model_by_uuid(uuid)?
            .config
            .extend(params["config"].as_object().unwrap().clone());
        Ok(json!({}))
    }

    fn model_by_uuid(&mut self, uuid: &str) -> Result<&mut Model, Fault> {
        self.models
            .iter_mut()
            .find(|model| model.uuid == uuid)
            .ok_or_else(|| Fault::not_found("model", uuid))
    }
}
