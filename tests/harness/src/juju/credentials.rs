//! Credentials, and the check against the cluster that guards an update.

use serde_json::{Value, json};

use super::{Credential, Fault, Line, Model, Reply, State, each, list, text, untag};
use crate::Identity;
use crate::http::{Endpoint, Request};

pub(super) fn tag(key: &[String; 3]) -> String {
    format!(
        "cloudcred-{}",
        key.each_ref()
            .map(|part| part.replace('_', "%5f"))
            .join("_")
    )
}

/// The credential that a tag names, if `user` may use it.
fn key_of(user: &str, tag: &Value) -> Result<[String; 3], Fault> {
    let parts = untag("cloudcred", tag)?
        .split('_')
        .map(|part| part.replace("%5f", "_"));
    let key: [String; 3] = parts.collect::<Vec<_>>().try_into().unwrap();
    if user == "admin" || user == key[1] {
        Ok(key)
    } else {
        Err(Fault::denied())
    }
}

impl State {
    pub(super) fn user_credentials(&self, user: &str, params: &Value) -> Reply {
        each(&params["user-clouds"], |item| {
            let (owner, cloud) = (
                untag("user", &item["user-tag"])?,
                untag("cloud", &item["cloud-tag"])?,
            );
            if user != "admin" && user != owner {
                return Err(Fault::denied());
            }
            let keys = self
                .credentials
                .keys()
                .filter(|key| key[0] == cloud && key[1] == owner);
            let tags: Vec<_> = keys.map(tag).collect();
            Ok(if tags.is_empty() {
                json!({})
            } else {
                json!({"result": tags})
            })
        })
    }

    pub(super) fn redacted_credentials(&self, user: &str, params: &Value) -> Reply {
        each(&params["entities"], |entity| {
            let key = key_of(user, &entity["tag"])?;
            let stored = self
                .credentials
                .get(&key)
                .ok_or_else(|| Fault::not_found("credential", &key[2]))?;
            let mut attrs = stored.attrs.as_object().unwrap().clone();
            attrs.retain(|name, _| name == "rbac-id");
            Ok(
                json!({"result": {"auth-type": stored.auth_type, "attrs": attrs, "redacted": ["Token"]}}),
            )
        })
    }

    /// Sees only the caller's own. Juju 4 goes by the name alone, on whichever cloud.
    pub(super) fn credential_contents(&self, user: &str, params: &Value) -> Reply {
        if self.line == Line::Juju4 && self.credentials.keys().all(|key| key[1] != user) {
            return Err(Fault::not_found("credentials of", user));
        }
        each(&params["credentials"], |item| {
            let [cloud, name] = ["cloud-name", "credential-name"].map(|key| text(&item[key]));
            let stored = self.credentials.iter().find_map(|(key, credential)| {
                let is_on_the_cloud = key[0] == cloud || self.line == Line::Juju4;
                (is_on_the_cloud && key[1] == user && key[2] == name).then_some(credential)
            });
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
            let key = key_of(user, &item["tag"])?;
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
                    .map(|error| json!([{"error": error.json()}]));
                json!({"uuid": model.uuid, "name": model.name, "errors": errors})
            };
            let models: Vec<_> = self
                .models
                .iter()
                .filter(|model| model.credential == key)
                .map(check)
                .collect();
            let mut result = json!({"tag": item["tag"], "models": models});
            let passes = models.iter().all(|model| model["errors"].is_null());
            if passes && writes {
                let credential = Credential {
                    auth_type: text(auth_type).into(),
                    attrs: attrs.clone(),
                    is_valid: true,
                };
                self.credentials.insert(key, credential);
            } else if !passes && !writes {
                // An update that is refused gives the item no error.
                result["error"] = json!({"message": "some models are no longer visible"});
            }
            Ok(result)
        })
    }

    /// At the stored endpoint and CA, with the offered credential. Juju 4 tries nothing.
    fn list_namespaces(&self, model: &Model, attrs: &Value) -> Result<(), Fault> {
        if self.line == Line::Juju4 {
            return Ok(());
        }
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
