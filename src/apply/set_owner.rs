//! The Terraform resource or module instance that a set belongs to.

use super::set_name::SetName;

/// Who a set belongs to. Sets with one owner and different names are one set that was
/// renamed, and their members move to the newest name.
#[derive(Clone, Debug)]
pub struct SetOwner {
    /// A random value, which the set's parent carries as a label.
    pub id: String,
    /// A set that passes to this owner, whoever had it.
    pub imported: Option<SetName>,
}

impl SetOwner {
    /// The label that holds the id. Version 0.2 stored it under this name.
    pub const LABEL: &str = "tfsafe/holder";

    /// The owner with this id.
    pub fn new(id: String) -> Self {
        Self { id, imported: None }
    }
}
