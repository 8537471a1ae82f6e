//! The client store that `juju` would have after registering a controller. JSON is
//! YAML, so it serves for both.

use std::fs;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::{Controller, OWN_CLOUD};

impl Controller {
    /// The controller's entry in `controllers.yaml`.
    pub fn entry(&self) -> Value {
        json!({
            "uuid": self.state().uuid, "api-endpoints": [self.address()], "ca-cert": self.ca,
            "cloud": OWN_CLOUD, "region": "default", "agent-version": "3.6.26",
        })
    }

    /// Makes this the current controller, named `prod`, with admin's password stored as
    /// bootstrap stores it.
    pub fn write_store(&self, folder: &Path) {
        let controllers =
            json!({"controllers": {"prod": self.entry()}, "current-controller": "prod"});
        let accounts = json!({"controllers": {"prod": {"user": "admin", "password": self.state().passwords["admin"]}}});
        fs::create_dir_all(folder.join("cookies")).unwrap();
        fs::write(folder.join("controllers.yaml"), controllers.to_string()).unwrap();
        fs::write(folder.join("accounts.yaml"), accounts.to_string()).unwrap();
    }

    /// As `juju login`, which stores a macaroon in place of the password. `expires` is
    /// in RFC 3339.
    pub fn write_macaroon(&self, folder: &Path, expires: &str) {
        let macaroon =
            json!([{"identifier": format!("{:032x}", fastrand::u128(..)), "caveats": []}]);
        let value = BASE64_STANDARD.encode(macaroon.to_string());
        let cookie = json!({"Name": "macaroon-1", "Value": value, "Domain": self.state().uuid, "Path": "/", "Expires": expires});
        self.state().macaroons.push((macaroon, "admin".into()));
        fs::write(
            folder.join("cookies/prod.json"),
            json!([cookie]).to_string(),
        )
        .unwrap();
        fs::write(
            folder.join("accounts.yaml"),
            json!({"controllers": {"prod": {"user": "admin"}}}).to_string(),
        )
        .unwrap();
    }
}
