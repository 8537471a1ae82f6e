//! `data "tfsafe_objects"`

use async_trait::async_trait;

use super::source::{KIND, Source, id_of, storable};
use crate::manifest::LabelSelector;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::dynamic::from_json;
use crate::terraform::provider::kubernetes::target::{Target, no_such_kind};
use crate::terraform::provider::schema::Attribute;
use crate::terraform::provider::schema::Role::{Computed, Optional};
use crate::terraform::provider::schema::Schema;
use crate::terraform::provider::schema::types::{ANY, STRING};
use crate::terraform::provider::state::State;

#[rustfmt::skip]
const ATTRIBUTES: &[Attribute] = &[
    ("namespace", STRING, Optional, "By default all namespaces."),
    ("selector", STRING, Optional, "A label selector, such as `tier=web,env!=test`."),
    ("objects", ANY, Computed, "The objects by namespace and name, without `managedFields` and without a Secret's values."),
];

/// The data source.
pub struct Objects;

#[async_trait]
impl Source for Objects {
    fn schema(&self) -> Schema {
        Schema::new(
            "tfsafe_objects",
            "Lists the objects of one kind.",
            &[KIND, ATTRIBUTES],
        )
    }

    async fn read(&self, call: &Call<'_>, mut config: State) -> Result<State, Failure> {
        let (id, selector) = (id_of(&config, ""), config.given("selector"));
        selector
            .map(str::parse::<LabelSelector>)
            .transpose()
            .map_err(|cause| Failure::invalid("selector", cause))?;
        if id
            .subject
            .namespace
            .as_ref()
            .is_some_and(|name| !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'))
        {
            return Err(Failure::invalid(
                "namespace",
                "It takes letters, digits and -.",
            ));
        }
        let target = Target::require(call, &config).await?;
        let kind = target
            .kind(&id)
            .await?
            .filter(|kind| kind.version == id.version)
            .ok_or_else(|| no_such_kind(&id))?;
        let namespace = id
            .subject
            .namespace
            .as_deref()
            .filter(|_| kind.is_namespaced);
        let mut objects = target.client.list(&kind, namespace, selector).await?;
        objects.sort_by_cached_key(|object| kind.subject(object));
        config.set(
            "objects",
            from_json(&objects.into_iter().map(storable).collect()),
        );
        Ok(config)
    }
}
