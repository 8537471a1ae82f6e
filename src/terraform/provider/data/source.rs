//! What the data sources share.

use async_trait::async_trait;
use serde_json::Value;

use crate::command::Wanted;
use crate::normalize::{LAST_APPLIED, Path};
use crate::secrets::holds_a_secret;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::object_id::ObjectId;
use crate::terraform::provider::kubernetes::target::{Target, no_such_kind};
use crate::terraform::provider::schema::Role::{Optional, Required};
use crate::terraform::provider::schema::types::{LIST, STRING};
use crate::terraform::provider::schema::{Attribute, Schema};
use crate::terraform::provider::state::State;

/// The arguments that name a kind.
#[rustfmt::skip]
pub const KIND: &[Attribute] = &[
    ("api_version", STRING, Required, "Such as `apps/v1`."),
    ("kind", STRING, Required, "Such as `Deployment`."),
];

/// The arguments that name one object.
#[rustfmt::skip]
pub const ONE: &[Attribute] = &[
    ("name", STRING, Required, "The object's name."),
    ("namespace", STRING, Optional, "By default the context's."),
    ("wait_for", LIST, Optional, "Rules to wait for. With any, or with `[]`, an absent object is awaited and is no error."),
    ("timeout", STRING, Optional, "How long to wait. By default `5m`."),
];

/// A data source or an ephemeral resource.
#[async_trait]
pub trait Source: Sync {
    /// Its name and its attributes.
    fn schema(&self) -> Schema;

    /// `config` with its computed attributes filled in.
    async fn read(&self, call: &Call<'_>, config: State) -> Result<State, Failure>;
}

/// The id of the object `name` of the kind that `config` gives.
pub fn id_of(config: &State, name: &str) -> ObjectId {
    ObjectId::new(
        config.text("api_version").unwrap_or_default(),
        config.text("kind").unwrap_or_default(),
        config.text("namespace"),
        name,
    )
}

/// Reads or awaits the object `id`.
pub async fn read_one(call: &Call<'_>, config: &State, id: ObjectId) -> Result<Value, Failure> {
    let (target, rules) = (
        Target::require(call, config).await?,
        config.parsed("wait_for")?,
    );
    let is_no_segment =
        |name: &&String| matches!(name.as_str(), "" | "." | "..") || name.contains(['/', '%']);
    if let Some(name) = id
        .subject
        .namespace
        .iter()
        .chain([&id.subject.name])
        .find(is_no_segment)
    {
        return Err(Failure::invalid(
            "name",
            format!("{name:?} cannot be a name or a namespace."),
        ));
    }
    let is_awaited = !config.get("wait_for").is_nil();
    let located = if is_awaited {
        target.await_kind(call, id).await?
    } else {
        target
            .locate(id.clone())
            .await?
            .ok_or_else(|| no_such_kind(&id))?
    };
    if located.kind.version != located.id.version {
        return Err(Failure::invalid(
            "api_version",
            format!(
                "The cluster serves {} as {}.",
                located.kind.kind,
                located.kind.api_version()
            ),
        ));
    }
    if is_awaited {
        return Ok(target
            .client
            .await_object(&located.id.to_manifest(), Wanted::AllOf(&rules))
            .await?);
    }
    located.object.ok_or_else(|| {
        Failure::new(
            format!("{} does not exist", located.id.subject),
            "To wait for it, give wait_for.",
        )
    })
}

/// `object` as a state may hold it.
pub fn storable(mut object: Value) -> Value {
    Path::fields(&["metadata", "managedFields"]).remove(&mut object);
    if object["kind"] == "Secret" {
        Path::fields(&["data"]).remove(&mut object);
        // kubectl and kapp repeat the whole manifest in an annotation.
        if let Some(Value::Object(annotations)) = object.pointer_mut("/metadata/annotations") {
            annotations.retain(|key, text| key != LAST_APPLIED && !holds_a_secret(text));
        }
    }
    object
}
