//! kubectl writes a set as `configmaps/NAME`, where tfsafe has `NAMESPACE/NAME`.

use super::parent::Parent;
use crate::apply::context::Context;
use crate::apply::set_name::SetName;
use crate::change::{Code, Error};

/// The set's name in the default namespace, if it is written as kubectl writes one.
/// Version 0.1 took `configmaps` for a namespace, so a set that lives there wins.
pub async fn as_kubectl_means_it(context: Context<'_>) -> Result<Option<SetName>, Error> {
    let is_kubectls =
        |name: &&SetName| matches!(name.namespace.as_deref(), Some("configmaps" | "configmap"));
    let Some(name) = context.options.applyset.as_ref().filter(is_kubectls) else {
        return Ok(None);
    };
    match Parent::named(context, name).read(context.cluster).await {
        Ok(parent) if parent.live.is_some() => Ok(None),
        Err(error) if !matches!(error.code, Code::Forbidden | Code::BadInput) => Err(error),
        _ => Ok(Some(SetName {
            namespace: None,
            name: name.name.clone(),
        })),
    }
}

/// A warning for a new set whose namespace is what kubectl would take for a kind.
pub fn kind_taken_for_namespace(set: &SetName) -> Option<String> {
    let SetName { namespace, name } = set;
    match namespace.as_deref()? {
        namespace @ ("secret" | "secrets" | "cm") => Some(format!(
            "tfsafe takes {namespace} for a namespace, and not for the parent's kind as \
             kubectl does; if that is not meant, write --applyset {name}"
        )),
        _ => None,
    }
}
