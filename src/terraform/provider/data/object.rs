//! `data "tfsafe_object"`

use async_trait::async_trait;

use super::source::{KIND, ONE, Source, id_of, read_one, storable};
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::dynamic::from_json;
use crate::terraform::provider::schema::Role::Computed;
use crate::terraform::provider::schema::Schema;
use crate::terraform::provider::schema::types::ANY;
use crate::terraform::provider::state::State;

/// The data source.
pub struct Object;

#[async_trait]
impl Source for Object {
    fn schema(&self) -> Schema {
        let object = (
            "object",
            ANY,
            Computed,
            "The object, without `managedFields` and without a Secret's values.",
        );
        Schema::new(
            "tfsafe_object",
            "Reads one object, or waits for it.",
            &[KIND, ONE, &[object]],
        )
    }

    async fn read(&self, call: &Call<'_>, mut config: State) -> Result<State, Failure> {
        let object = read_one(
            call,
            &config,
            id_of(&config, config.text("name").unwrap_or_default()),
        )
        .await?;
        config.set("object", from_json(&storable(object)));
        Ok(config)
    }
}
