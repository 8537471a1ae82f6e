//! kubectl writes a set as `KIND/NAME`, where tfsafe has `NAMESPACE/NAME`.

use crate::apply::set_name::SetName;

/// A warning for a new set whose namespace is what kubectl would take for a kind.
pub fn kind_taken_for_namespace(set: &SetName) -> Option<String> {
    let SetName { namespace, name } = set;
    match namespace.as_deref()? {
        namespace @ ("secret" | "secrets" | "cm") => Some(format!(
            "tfsafe takes {namespace} for a namespace, and not for the parent's kind as kubectl \
             does; if that is not meant, write --applyset {name}"
        )),
        _ => None,
    }
}
