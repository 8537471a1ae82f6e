//! Models, and their configuration.

use serde_json::{Value, json};

use super::credentials::tag;
use super::{Fault, Line, Model, Reply, State, each, untag};

impl State {
    /// Every model is admin's, and no one else sees any.
    pub(super) fn model_summaries(&self, user: &str, is_qualified: bool) -> Reply {
        let summary = |model| {
            let mut summary = describe(model, is_qualified);
            if self.line == Line::Juju4 {
                summary
                    .as_object_mut()
                    .unwrap()
                    .remove("cloud-credential-tag");
            }
            json!({"result": summary})
        };
        Ok(
            json!({"results": (user == "admin").then(|| self.models.iter().map(summary).collect::<Value>())}),
        )
    }

    pub(super) fn model_info(&mut self, params: &Value) -> Reply {
        let is_qualified = self.line == Line::Juju4;
        each(&params["entities"], |entity| {
            let model = self.model_by_uuid(untag("model", &entity["tag"])?)?;
            Ok(json!({"result": describe(model, is_qualified)}))
        })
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

fn describe(model: &Model, is_qualified: bool) -> Value {
    let (key, owner) = if is_qualified {
        ("qualifier", "admin")
    } else {
        ("owner-tag", "user-admin")
    };
    json!({
        "name": model.name,
        "uuid": model.uuid,
        "life": "alive",
        key: owner,
        "is-controller": model.name == "controller",
        "cloud-region": model.region,
        "cloud-tag": format!("cloud-{}", model.credential[0]),
        "cloud-credential-tag": tag(&model.credential),
    })
}
