//! The provider's reference pages, in the layout of Terraform's registry. They are made from the
//! schemas and from the examples under `examples/reference`.

use std::{env, fs};

use super::schema::{Role, Schema, types};
use super::{data, resources, settings};

fn table(schema: &Schema, heading: &str, roles: &[Role]) -> String {
    let rows = schema
        .attributes
        .iter()
        .filter(|(_, _, role, _)| roles.contains(role))
        .map(|&(name, r#type, role, description)| {
            let r#type = match r#type {
                types::ANY => "any",
                types::LIST => "list(string)",
                types::MAP => "map(string)",
                simple => simple.trim_matches('"'),
            };
            let remark = match role {
                Role::Required => ", required",
                Role::Sensitive | Role::Hidden => ", sensitive",
                Role::WriteOnly => ", write-only",
                Role::Optional | Role::Computed => "",
            };
            format!("| `{name}` | {type}{remark} | {description} |\n")
        });
    match rows.collect::<String>() {
        rows if rows.is_empty() => rows,
        rows => format!("\n| {heading} | Type | Meaning |\n| --- | --- | --- |\n{rows}"),
    }
}

fn page(schema: &Schema, up: &str) -> String {
    let Schema {
        name, description, ..
    } = schema;
    let arguments = |schema| {
        table(
            schema,
            "Argument",
            &[
                Role::Required,
                Role::Optional,
                Role::Sensitive,
                Role::WriteOnly,
            ],
        )
    };
    let example = fs::read_to_string(format!("examples/reference/{name}.tf")).unwrap();
    let mut page = format!(
        "---\npage_title: {name}\n---\n\n# {name}\n\n{description} [The provider's \
         manual]({up}provider.md) explains more.\n\n```terraform\n{example}```\n"
    );
    page += &(arguments(schema) + &table(schema, "Attribute", &[Role::Computed, Role::Hidden]));
    for block in &schema.blocks {
        page += &format!(
            "\n## The block `{}`\n\n{}\n{}",
            block.name,
            block.description,
            arguments(block)
        );
    }
    page
}

#[test]
fn the_reference_pages_are_current() {
    let mut pages = vec![("docs/index.md".to_owned(), page(&settings::schema(), ""))];
    let mut add = |folder: &str, schema: Schema| {
        pages.push((
            format!(
                "docs/{folder}/{}.md",
                schema.name.trim_start_matches("tfsafe_")
            ),
            page(&schema, "../"),
        ))
    };
    resources::ALL
        .into_iter()
        .for_each(|resource| add("resources", resource.schema()));
    data::SOURCES
        .into_iter()
        .for_each(|source| add("data-sources", source.schema()));
    data::EPHEMERAL
        .into_iter()
        .for_each(|source| add("ephemeral-resources", source.schema()));
    for (path, text) in pages {
        if env::var_os("TFSAFE_REGENERATE").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert!(
            fs::read_to_string(&path).is_ok_and(|stored| stored == text),
            "{path} is stale; run the tests with TFSAFE_REGENERATE=1"
        );
    }
}
