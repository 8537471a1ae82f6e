//! `ephemeral "tfsafe_secret"`

use async_trait::async_trait;

use super::source::{ONE, Source, read_one};
use crate::normalize::decode_bytes;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::object_id::ObjectId;
use crate::terraform::provider::schema::Attribute;
use crate::terraform::provider::schema::Role::Hidden;
use crate::terraform::provider::schema::Schema;
use crate::terraform::provider::schema::types::MAP;
use crate::terraform::provider::state::{State, text_map, unknown};

#[rustfmt::skip]
const ATTRIBUTES: &[Attribute] = &[
    ("data", MAP, Hidden, "The values that are text."),
    ("binary_data", MAP, Hidden, "Every value, in base64."),
];

/// The ephemeral resource.
pub struct Secret;

#[async_trait]
impl Source for Secret {
    fn schema(&self) -> Schema {
        Schema::new(
            "tfsafe_secret",
            "Reads a Secret's values, which reach no state or plan.",
            &[ONE, ATTRIBUTES],
        )
    }

    async fn read(&self, call: &Call<'_>, mut config: State) -> Result<State, Failure> {
        if call.provider.settings()?.connection()?.is_none() {
            return Ok(config.with(&self.schema(), &[Hidden], unknown()));
        }
        let id = ObjectId::new(
            "v1",
            "Secret",
            config.text("namespace"),
            config.text("name").unwrap_or_default(),
        );
        let secret = read_one(call, &config, id).await?;
        let entries = secret["data"].as_object().into_iter().flatten();
        let encoded = entries.filter_map(|(key, value)| Some((key, value.as_str()?)));
        let texts = encoded
            .clone()
            .filter_map(|(key, value)| Some((key, String::from_utf8(decode_bytes(value)?).ok()?)));
        config.set("data", text_map(texts));
        config.set("binary_data", text_map(encoded));
        Ok(config)
    }
}
