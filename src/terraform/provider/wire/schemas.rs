//! The answer to `GetProviderSchema`.

use super::messages::{self, Attribute, Block, NestedBlock, SchemaResponse, ServerCapabilities};
use crate::terraform::provider::schema::{Role, Schema, VERSION};
use crate::terraform::provider::{data, resources, settings};

/// Describes the provider and all that it has.
pub fn schemas() -> SchemaResponse {
    let entry = |schema: Schema, version| {
        (
            schema.name.into(),
            messages::Schema {
                version,
                block: Some(block(&schema)),
            },
        )
    };
    let (_, provider): (String, _) = entry(settings::schema(), 0);
    SchemaResponse {
        provider: Some(provider),
        resource_schemas: resources::ALL
            .map(|resource| entry(resource.schema(), VERSION))
            .into(),
        data_source_schemas: data::SOURCES.map(|source| entry(source.schema(), 0)).into(),
        ephemeral_resource_schemas: data::EPHEMERAL
            .map(|source| entry(source.schema(), 0))
            .into(),
        server_capabilities: Some(ServerCapabilities {
            plan_destroy: true,
            move_resource_state: true,
            generate_resource_config: true,
        }),
    }
}

fn block(schema: &Schema) -> Block {
    let attributes = schema
        .attributes
        .iter()
        .map(|&(name, r#type, role, description)| Attribute {
            name: name.into(),
            r#type: r#type.into(),
            description: description.into(),
            required: role == Role::Required,
            optional: matches!(role, Role::Optional | Role::Sensitive | Role::WriteOnly),
            computed: matches!(role, Role::Computed | Role::Hidden),
            sensitive: matches!(role, Role::Sensitive | Role::WriteOnly | Role::Hidden),
            write_only: role == Role::WriteOnly,
        });
    let nested = schema.blocks.iter().map(|inner| NestedBlock {
        type_name: inner.name.into(),
        block: Some(block(inner)),
        nesting: 2,
        max_items: 1,
    });
    Block {
        attributes: attributes.collect(),
        block_types: nested.collect(),
        description: schema.description.into(),
    }
}
