//! How the provider, a resource or a data source describes its attributes. They are a released
//! format: add optional ones, and remove none.

/// The version of every resource's schema.
pub const VERSION: i64 = 1;

/// Terraform's types, as JSON.
pub mod types {
    /// Text.
    pub const STRING: &str = r#""string""#;
    /// True or false.
    pub const BOOL: &str = r#""bool""#;
    /// A number.
    pub const NUMBER: &str = r#""number""#;
    /// Any type.
    pub const ANY: &str = r#""dynamic""#;
    /// A list of texts.
    pub const LIST: &str = r#"["list","string"]"#;
    /// A map of texts.
    pub const MAP: &str = r#"["map","string"]"#;
}

/// Who sets an attribute, and where its value may go.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Required,
    Optional,
    /// Optional, and never shown.
    Sensitive,
    /// Optional, and never shown or stored.
    WriteOnly,
    Computed,
    /// Computed, and never shown.
    Hidden,
}

/// A name, a type, a role and a description.
pub type Attribute = (&'static str, &'static str, Role, &'static str);

/// The body of a block.
pub struct Schema {
    pub name: &'static str,
    pub description: &'static str,
    pub attributes: Vec<Attribute>,
    /// The blocks that may stand in it, each at most once.
    pub blocks: Vec<Schema>,
}

impl Schema {
    /// Describes a block with the attributes of all `parts`.
    pub fn new(name: &'static str, description: &'static str, parts: &[&[Attribute]]) -> Self {
        Self {
            name,
            description,
            attributes: parts.concat(),
            blocks: Vec::new(),
        }
    }

    /// The names of the arguments that a state holds.
    pub fn stored_arguments(&self) -> Vec<&'static str> {
        self.names(&[Role::Required, Role::Optional, Role::Sensitive])
    }

    /// The names of the attributes that have one of `roles`.
    pub fn names(&self, roles: &[Role]) -> Vec<&'static str> {
        let chosen = self
            .attributes
            .iter()
            .filter(|(_, _, role, _)| roles.contains(role));
        chosen.map(|(name, ..)| *name).collect()
    }
}
