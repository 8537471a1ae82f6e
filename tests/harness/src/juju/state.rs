//! What a controller stores.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::{Fault, Frame, Line, Reply, Saboteur};

pub const OWN_CLOUD: &str = "maas";

pub struct State {
    pub line: Line,
    pub uuid: String,
    /// By user. Only `admin` is a superuser.
    pub passwords: BTreeMap<String, String>,
    /// The macaroons that log in, and as whom.
    pub macaroons: Vec<(Value, String)>,
    /// As the `Cloud` call returns them.
    pub clouds: BTreeMap<String, Value>,
    /// Who else may see which cloud, as (user, cloud).
    pub grants: Vec<(String, String)>,
    /// By cloud, owner and name.
    pub credentials: BTreeMap<[String; 3], Credential>,
    /// By cloud.
    pub defaults: BTreeMap<String, Map<String, Value>>,
    /// By cloud, region and key.
    pub regional_defaults: BTreeMap<[String; 3], Value>,
    pub models: Vec<Model>,
    pub frames: Vec<Frame>,
    pub(super) saboteur: Option<Arc<Saboteur>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Credential {
    pub auth_type: String,
    pub attrs: Value,
    pub is_valid: bool,
}

#[derive(Clone)]
pub struct Model {
    pub name: String,
    pub uuid: String,
    pub region: String,
    pub credential: [String; 3],
    pub config: Map<String, Value>,
}

fn uuid() -> String {
    let hex = format!("{:032x}", fastrand::u128(..));
    [
        &hex[..8],
        &hex[8..12],
        &hex[12..16],
        &hex[16..20],
        &hex[20..],
    ]
    .join("-")
}

impl State {
    pub(super) fn new(line: Line) -> Self {
        let own = json!({"type": "maas", "auth-types": ["oauth1"], "regions": [{"name": "default"}], "is-controller-cloud": true});
        let mut state = Self {
            line,
            uuid: uuid(),
            passwords: ["admin", "bob"]
                .map(|user| (user.into(), format!("{:032x}", fastrand::u128(..))))
                .into(),
            macaroons: Vec::new(),
            clouds: [(OWN_CLOUD.into(), own)].into(),
            grants: Vec::new(),
            credentials: BTreeMap::new(),
            defaults: BTreeMap::new(),
            regional_defaults: BTreeMap::new(),
            models: Vec::new(),
            frames: Vec::new(),
            saboteur: None,
        };
        state.add_model("controller", OWN_CLOUD);
        state
    }

    /// As `juju add-model`, with admin's credential of the cloud's name. Defaults are
    /// copied now, and never again.
    pub fn add_model(&mut self, name: &str, cloud: &str) {
        let mut config = self.built_in_defaults(cloud);
        config.extend(self.defaults.get(cloud).cloned().unwrap_or_default());
        let region = super::text(&self.clouds[cloud]["regions"][0]["name"]).into();
        let credential = [cloud, "admin", cloud].map(Into::into);
        self.models.push(Model {
            name: name.into(),
            uuid: uuid(),
            region,
            credential,
            config,
        });
    }

    pub fn model(&mut self, name: &str) -> &mut Model {
        self.models
            .iter_mut()
            .find(|model| model.name == name)
            .unwrap()
    }

    /// Admin's credential of the cloud's name.
    pub fn credential(&mut self, cloud: &str) -> &mut Credential {
        self.credentials
            .get_mut(&[cloud, "admin", cloud].map(String::from))
            .unwrap()
    }

    /// A model's setting and its source, which is worked out on each read.
    pub fn setting(&self, model: &str, key: &str) -> Value {
        let model = self
            .models
            .iter()
            .find(|known| known.name == model)
            .unwrap();
        let (cloud, value) = (&model.credential[0], model.config.get(key));
        let source = match value {
            _ if value
                == self
                    .defaults
                    .get(cloud)
                    .and_then(|defaults| defaults.get(key)) =>
            {
                "controller"
            }
            _ if value == self.built_in_defaults(cloud).get(key) => "default",
            _ => "model",
        };
        json!({"value": value, "source": source})
    }

    pub(super) fn built_in_defaults(&self, cloud: &str) -> Map<String, Value> {
        let mut defaults = json!({"juju-no-proxy": "", "juju-http-proxy": "", "logging-config": "", "automatically-retry-hooks": true});
        if self.line == Line::Juju3
            && self
                .clouds
                .get(cloud)
                .is_some_and(|cloud| cloud["type"] == "kubernetes")
        {
            (defaults["workload-storage"], defaults["operator-storage"]) = (json!(""), json!(""));
        }
        defaults.as_object().unwrap().clone()
    }

    /// To Juju 3, a cloud that `user` may not see does not exist.
    pub(super) fn visible_cloud(&self, user: &str, name: &str) -> Result<&Value, Fault> {
        let may_see = user == "admin" || self.grants.contains(&(user.into(), name.into()));
        if !may_see && self.line == Line::Juju4 {
            return Err(Fault("access not found".into(), ""));
        }
        self.clouds
            .get(name)
            .filter(|_| may_see)
            .ok_or_else(|| Fault::not_found("cloud", name))
    }

    pub(super) fn users(&self) -> Reply {
        let users = self
            .passwords
            .keys()
            .map(|name| json!({"result": {"username": name}}));
        Ok(json!({"results": users.collect::<Value>()}))
    }
}
