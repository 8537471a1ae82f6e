//! Credentials, and the check against the cluster that guards an update.

use serde_json::{Value, json};

use super::{Credential, Fault, Line, Model, Reply, State, each, list, text, untag};
use crate::Identity;
use crate::http::{Endpoint, Request};

impl State {
    /// Sees only the caller's own.
    pub(super) fn credential_contents(&self, user: &str, params: &Value) -> Reply {
        each(&params["credentials"], |item| {
            let [cloud, name] = ["cloud-name", "credential-name"].map(|key| text(&item[key]));
            let stored = self.credentials.get(&[cloud, user, name].map(String::from));
            let Credential {
                auth_type,
                attrs,
                is_valid,
            } = stored.ok_or_else(|| {
                Fault::not_found("cloud credential", &format!("{cloud}/{user}/{name}"))
            })?;
            let attrs = if params["include-secrets"] == true {
                attrs.clone()
            } else {
                json!({"rbac-id": attrs["rbac-id"]})
            };
            let content = json!({"name": name, "cloud": cloud, "auth-type": auth_type, "valid": is_valid, "attrs": attrs});
            Ok(json!({"result": {"content": content, "models": null}}))
        })
    }

    pub(super) fn offer_credentials(&mut self, user: &str, params: &Value, writes: bool) -> Reply {
        each(&params["credentials"], |item| {
            let parts = untag("cloudcred", &item["tag"])?
                .split('_')
                .map(|part| part.replace("%5f", "_"));
            let key: [String; 3] = parts.collect::<Vec<_>>().try_into().unwrap();
            if user != "admin" && user != key[1] {
                return Err(Fault::denied());
            }
            let (auth_type, attrs) = (
                &item["credential"]["auth-type"],
                &item["credential"]["attrs"],
            );
            if !list(&self.visible_cloud("admin", &key[0])?["auth-types"]).contains(auth_type) {
                return Err(Fault(
                    format!("auth-type {auth_type} not supported"),
                    "not supported",
                ));
            }
            let check = |model: &Model| {
                let errors = self
                    .list_namespaces(model, attrs)
                    .err()
                    .map(|it| json!([{"error": it.json()}]));
                json!({"uuid": model.uuid, "name": model.name, "errors": errors})
            };
            let models: Vec<_> = self
                .models
                .iter()
                .filter(|model| model.credential == key)
                .map(check)
                .collect();
            let mut result = json!({"tag": item["tag"], "models": models});
            match (
                models.iter().all(|model| model["errors"].is_null()),
                writes,
                self.line,
            ) {
                (true, true, _) => {
                    let credential = Credential {
                        auth_type: text(auth_type).into(),
                        attrs: attrs.clone(),
                        is_valid: true,
                    };
                    self.credentials.insert(key, credential);
                }
                (false, true, Line::Juju4) => {
                    result["error"] =
                        json!({"message": "credential is not valid for one or more models"})
                }
                (false, false, Line::Juju3) => {
                    result["error"] = json!({"message": "some models are no longer visible"})
                }
                // Juju 3 writes nothing, and yet gives the item no error.
                _ => {}
            }
            Ok(result)
        })
    }

    /// At the stored endpoint and CA, with the offered credential.
    fn list_namespaces(&self, model: &Model, attrs: &Value) -> Result<(), Fault> {
        let cloud = &self.clouds[&model.credential[0]];
        let region = list(&cloud["regions"])
            .iter()
            .find(|region| region["name"] == model.region);
        let url = region.expect("the model is stranded")["endpoint"]
            .as_str()
            .unwrap_or(text(&cloud["endpoint"]));
        let identity = |key: &str| Identity {
            certificate: text(&attrs["ClientCertificateData"]).into(),
            key: key.into(),
        };
        let endpoint = Endpoint {
            address: url
                .trim_start_matches("https://")
                .trim_end_matches('/')
                .into(),
            ca: text(&cloud["ca-certificates"][0]).into(),
            client: attrs["ClientKeyData"].as_str().map(identity),
        };
        let failed =
            |cause: &dyn std::fmt::Display| Fault(format!("listing namespaces: {cause}"), "");
        let request =
            Request::new("GET", "/api/v1/namespaces?limit=1").bearer(text(&attrs["Token"]));
        let response = endpoint.send(&request).map_err(|error| failed(&error))?;
        if response.code == 200 {
            Ok(())
        } else {
            Err(failed(&text(&response.value()["message"])))
        }
    }
}
