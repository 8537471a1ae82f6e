//! An entry that is in use, as the type that `kube` has for it.

use std::path::{Path, is_separator};

use kube::config::{AuthInfo, Cluster};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::document::Entry;

/// The one extension of a cluster that is read. It is handed to a credential plugin.
pub const EXEC_EXTENSION: &str = "client.authentication.k8s.io/exec";

const BOOLEANS: [&str; 3] = [
    "insecure-skip-tls-verify",
    "disable-compression",
    "provideClusterInfo",
];

/// `kube`'s type for a context needs a cluster, which kubectl's does not.
#[derive(Default, Deserialize)]
pub struct Context {
    pub cluster: Option<String>,
    pub user: Option<String>,
    pub namespace: Option<String>,
}

impl Entry {
    /// Reads the entry as a context.
    pub fn context(&self) -> Result<Context, String> {
        self.typed()
    }

    /// Reads the entry as a cluster.
    pub fn cluster(&self) -> Result<Cluster, String> {
        let mut cluster: Cluster = self.typed()?;
        self.anchor(cluster.certificate_authority.as_mut());
        Ok(cluster)
    }

    /// Reads the entry as a user.
    pub fn user(&self) -> Result<AuthInfo, String> {
        let mut user: AuthInfo = self.typed()?;
        self.anchor(user.client_certificate.as_mut());
        self.anchor(user.client_key.as_mut());
        self.anchor(user.token_file.as_mut());
        // A bare command is looked for in PATH.
        let command = user.exec.as_mut().and_then(|exec| exec.command.as_mut());
        self.anchor(command.filter(|command| command.contains(is_separator)));
        Ok(user)
    }

    fn typed<T: DeserializeOwned>(&self) -> Result<T, String> {
        let what = format!("the {} {:?}", self.section.noun(), self.name);
        if self.is_ambiguous {
            return Err(format!("{what} is defined twice, in different ways"));
        }
        let mut fields = match &self.content {
            Value::Object(fields) => fields.clone(),
            Value::Null => Map::new(),
            _ => return Err(format!("{what} is not a map")),
        };
        tidy_fields(&mut fields);
        T::deserialize(&fields).map_err(|_| {
            // serde's message would quote the value, which may be a secret.
            let is_wrong = |key: &&String| T::deserialize(json!({*key: fields[*key]})).is_err();
            let key = fields.keys().find(is_wrong).map_or("a field", |key| key);
            format!("{key} of {what} is not what kubectl expects there")
        })
    }

    /// A relative path in a kubeconfig is relative to that file.
    fn anchor(&self, path: Option<&mut String>) {
        let folder = self.file.as_deref().and_then(Path::parent);
        if let (Some(path), Some(folder)) = (path, folder) {
            *path = folder.join(&*path).to_string_lossy().into();
        }
    }
}

/// To kubectl a field that is null or empty is absent. To `kube` it is an error, or a
/// value.
fn tidy_fields(fields: &mut Map<String, Value>) {
    fields.retain(|_, value| !value.is_null() && value != "");
    for (key, value) in fields {
        match (key.as_str(), value) {
            ("extensions", Value::Array(extensions)) => extensions.retain(|extension| {
                extension["name"] == EXEC_EXTENSION && !extension["extension"].is_null()
            }),
            (key, value) if BOOLEANS.contains(&key) => read_boolean(value),
            (_, value) => tidy(value),
        }
    }
}

/// Every scalar but the booleans is text.
fn tidy(value: &mut Value) {
    match value {
        Value::Object(fields) => tidy_fields(fields),
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::String(_) => {}
        Value::Null => *value = "".into(),
        Value::Bool(_) | Value::Number(_) => *value = value.to_string().into(),
    }
}

/// kubectl reads YAML 1.1, which has more words for true and false.
fn read_boolean(value: &mut Value) {
    match value.as_str().map(str::to_lowercase).as_deref() {
        Some("true" | "yes" | "y" | "on") => *value = true.into(),
        Some("false" | "no" | "n" | "off") => *value = false.into(),
        _ => {}
    }
}
