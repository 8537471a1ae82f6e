//! Requests about one object.

use std::fmt::Write;

use http::Method;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::client::Request;
use super::discovery::escape;
use super::{Cluster, Error, Resource};
use crate::normalize::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Run {
    Dry,
    Real,
}

pub struct Object<'c> {
    cluster: &'c Cluster,
    collection_url: String,
    url: String,
    warnings: Mutex<Vec<String>>,
}

impl Cluster {
    pub fn object(&self, resource: &Resource, namespace: Option<&str>, name: &str) -> Object<'_> {
        let collection_url = resource.url(namespace);
        Object {
            cluster: self,
            url: format!("{collection_url}/{}", escape(name)),
            collection_url,
            warnings: Mutex::default(),
        }
    }
}

impl Object<'_> {
    /// What the server has warned of since the last call.
    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock())
    }

    pub async fn get(&self) -> Result<Option<Value>, Error> {
        self.cluster.get_json(self.url.clone()).await?.map(checked).transpose()
    }

    /// A forced apply onto `live`, provided that nobody has written or deleted it since.
    pub async fn apply(
        &self,
        live: &Value,
        mut body: Value,
        manager: &str,
        run: Run,
    ) -> Result<Value, Error> {
        for path in ["uid", "resourceVersion"].map(|name| Path::fields(&["metadata", name])) {
            path.set(&mut body, path.get(live).cloned());
        }
        self.apply_with(&body, &format!("force=true&fieldManager={}", escape(manager)), run).await
    }

    /// An apply that is not forced, so that it cannot trample an object that appeared meanwhile.
    pub async fn create(&self, body: &Value, manager: &str, run: Run) -> Result<Value, Error> {
        self.apply_with(body, &format!("fieldManager={}", escape(manager)), run).await
    }

    async fn apply_with(&self, body: &Value, query: &str, run: Run) -> Result<Value, Error> {
        let url = format!("{}?{query}", self.url);
        checked(self.write(Method::PATCH, url, "application/apply-patch+yaml", yaml_safe(body), run).await?)
    }

    /// Turns `live` into `target` with one JSON patch, provided that nobody has written since.
    pub async fn rewrite(
        &self,
        live: &Value,
        target: &Value,
        manager: &str,
        run: Run,
    ) -> Result<Value, Error> {
        let [old, new] = [live, target].map(|object| object.as_object().into_iter().flatten());
        let pointer = |name: &str| format!("/{}", name.replace('~', "~0").replace('/', "~1"));
        // `metadata` is always sent: its `resourceVersion` is the precondition.
        let changed = new.filter(|(name, value)| *name == "metadata" || live.get(name) != Some(value));
        let added = changed.map(|(name, value)| json!({"op": "add", "path": pointer(name), "value": value}));
        // `add` before `remove`, since removing what someone else already removed would hide the conflict.
        let dropped = old.filter(|(name, _)| target.get(name).is_none()).flat_map(|(name, _)| {
            [
                json!({"op": "add", "path": pointer(name), "value": 0}),
                json!({"op": "remove", "path": pointer(name)}),
            ]
        });
        let patch = added.chain(dropped).collect::<Value>().to_string();
        let url = format!("{}?fieldManager={}", self.url, escape(manager));
        checked(self.write(Method::PATCH, url, "application/json-patch+json", patch, run).await?)
    }

    /// A plain create, which fails if the name in `body` is taken.
    pub async fn create_new(&self, body: &Value, manager: &str, run: Run) -> Result<Value, Error> {
        let url = format!("{}?fieldManager={}", self.collection_url, escape(manager));
        checked(self.write(Method::POST, url, "application/json", body.to_string(), run).await?)
    }

    /// Starts deleting the object with this `uid`, and never a namesake. What is already gone is success.
    pub async fn delete(&self, uid: &str, run: Run) -> Result<(), Error> {
        // The server reads a delete's options from the body alone. A Job would orphan its Pods by default.
        let dry_run = if run == Run::Dry { json!(["All"]) } else { json!([]) };
        let options =
            json!({"preconditions": {"uid": uid}, "propagationPolicy": "Background", "dryRun": dry_run});
        match self
            .write(Method::DELETE, format!("{}?", self.url), "application/json", options.to_string(), run)
            .await
        {
            Err(error) if error.is_not_found() => Ok(()),
            Err(error) if error.is_conflict() => match self.get().await? {
                Some(live)
                    if live["metadata"]["uid"] == uid && live["metadata"]["deletionTimestamp"].is_null() =>
                {
                    Err(error)
                }
                _ => Ok(()),
            },
            other => other.map(drop),
        }
    }

    async fn write(
        &self,
        method: Method,
        url: String,
        media: &'static str,
        body: String,
        run: Run,
    ) -> Result<Value, Error> {
        let reply = self.cluster.send(&request(method, url, media, body, run)).await?;
        self.warnings.lock().extend(reply.warnings);
        serde_json::from_slice(&reply.body).map_err(Error::from_json)
    }
}

/// A gateway's page may be JSON too, and must not be taken for an object that has lost all its fields.
pub(super) fn checked(object: Value) -> Result<Value, Error> {
    let is_named = object["metadata"]["name"].is_string();
    if is_named { Ok(object) } else { Err(Error::Garbled("an object has no name".into())) }
}

fn request(method: Method, url: String, media: &'static str, body: String, run: Run) -> Request {
    let url = if run == Run::Dry { url + "&dryRun=All" } else { url };
    Request { method, url, body: Some((media, body.into())), is_persistent: run == Run::Real }
}

/// The server reads an apply as YAML, which refuses or folds some characters that JSON leaves unescaped.
fn yaml_safe(body: &Value) -> String {
    let json = body.to_string();
    let is_unsafe = |c: char| {
        matches!(c, '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    if !json.contains(is_unsafe) {
        return json;
    }
    json.chars().fold(String::new(), |mut text, c| {
        let _ = if is_unsafe(c) { write!(text, "\\u{:04x}", u32::from(c)) } else { text.write_char(c) };
        text
    })
}
