//! Cloud definitions.

use serde_json::{Value, json};

use super::{Fault, Line, Reply, State, each, list, text, untag};

impl State {
    pub(super) fn cloud(&self, user: &str, params: &Value) -> Reply {
        each(&params["entities"], |entity| {
            Ok(json!({"cloud": self.visible_cloud(user, untag("cloud", &entity["tag"])?)?}))
        })
    }

    pub(super) fn all_clouds(&self, user: &str) -> Reply {
        let visible = self
            .clouds
            .iter()
            .filter(|(name, _)| self.visible_cloud(user, name).is_ok());
        Ok(
            json!({"clouds": visible.map(|(name, cloud)| (format!("cloud-{name}"), cloud.clone())).collect::<Value>()}),
        )
    }

    pub(super) fn add_cloud(&mut self, params: &Value) -> Reply {
        let name = text(&params["name"]);
        if self.clouds.contains_key(name) {
            return Err(Fault(
                format!("cloud {name:?} already exists"),
                "already exists",
            ));
        }
        self.store_cloud(name, &params["cloud"], json!({}))
    }

    pub(super) fn update_clouds(&mut self, params: &Value) -> Reply {
        each(&params["clouds"], |item| {
            let name = text(&item["name"]);
            let old = self.visible_cloud("admin", name)?.clone();
            if old["type"] != item["cloud"]["type"] {
                return Err(Fault(
                    format!("cannot change the type of cloud {name:?}"),
                    "not valid",
                ));
            }
            // Juju 3 leaves empty and false values out of its database update.
            self.store_cloud(
                name,
                &item["cloud"],
                if self.line == Line::Juju3 {
                    old
                } else {
                    json!({})
                },
            )
        })
    }

    fn store_cloud(&mut self, name: &str, sent: &Value, mut cloud: Value) -> Reply {
        let is_contradictory =
            sent["skip-tls-verify"] == true && !text(&sent["ca-certificates"][0]).is_empty();
        if list(&sent["auth-types"]).is_empty() || (is_contradictory && self.line == Line::Juju3) {
            return Err(Fault(format!("cloud {name:?} not valid"), "not valid"));
        }
        cloud["regions"] = json!([{"name": "default"}]);
        // Neither `host-cloud-region` nor `config` is ever returned.
        for key in [
            "type",
            "auth-types",
            "endpoint",
            "regions",
            "ca-certificates",
            "skip-tls-verify",
        ] {
            if ![json!(null), json!(false), json!(""), json!([])].contains(&sent[key]) {
                cloud[key] = sent[key].clone();
            }
        }
        if self.line == Line::Juju4 {
            // It promises no order.
            fastrand::shuffle(cloud["auth-types"].as_array_mut().unwrap());
        }
        self.clouds.insert(name.into(), cloud);
        // A second write, whose failure leaves the cloud. Juju 4 discards the config.
        if self.line == Line::Juju3 {
            self.store_defaults(name, None, &sent["config"])
        } else {
            Ok(json!({}))
        }
    }

    pub(super) fn remove_clouds(&mut self, user: &str, params: &Value) -> Reply {
        each(&params["entities"], |entity| {
            let name = untag("cloud", &entity["tag"])?;
            if self.line == Line::Juju4 && !self.clouds.contains_key(name) {
                return Err(Fault(
                    "cannot delete cloud as it is still in use".into(),
                    "",
                ));
            }
            self.visible_cloud("admin", name)?;
            if user != "admin" {
                return Err(Fault::denied());
            }
            if self.models.iter().any(|model| model.credential[0] == name) {
                return Err(Fault("cloud is used by 1 or more models".into(), ""));
            }
            if self.line == Line::Juju4 && self.has_defaults(name) {
                return Err(Fault(
                    "deleting cloud: FOREIGN KEY constraint failed".into(),
                    "",
                ));
            }
            self.clouds.remove(name);
            self.defaults.remove(name);
            self.credentials.retain(|[cloud, ..], _| cloud != name);
            Ok(json!({}))
        })
    }
}
