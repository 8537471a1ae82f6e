//! Tries a credential against the cluster. Juju 3 does so only for models that exist,
//! and Juju 4 never does.

use std::time::Duration;

use k8s_openapi::api::core::v1::Namespace;

use crate::change::Error;
use crate::cloud::options::Context;
use crate::cluster::{self, Cluster, Resource};
use crate::juju::{Credential, Rejection};
use crate::kubeconfig::Selection;
use crate::retry::{Limits, RetryPolicy};

/// How long `verify` waits for a cluster that the flags say may be out of reach.
const BRIEF: Duration = Duration::from_secs(3);

/// Does with `credential` what Juju 3 does to check one: it lists namespaces.
pub async fn try_out(context: Context<'_>, credential: &Credential) -> Result<(), cluster::Error> {
    let brief = Limits {
        request_timeout: BRIEF,
        timeout: BRIEF,
        ..Limits::default()
    };
    let limits = context.cluster.map_or(brief, |cluster| cluster.limits);
    let selection = Selection {
        user: credential.as_user(),
        ..context.kubeconfig.clone()
    };
    let holder = Cluster::connect(selection, limits, context.session.interrupt().clone()).await?;
    let namespaces = Resource::of::<Namespace>();
    holder
        .collection(&namespaces, None)
        .sample(1)
        .await
        .map(drop)
}

/// Whether the cluster answered, and turned the credential down.
pub fn is_rejection(error: &cluster::Error) -> bool {
    error.is_unauthorized() || error.is_forbidden()
}

/// Tries a new token until it works, since the server's authorizer learns of a new
/// binding a moment later.
pub async fn await_authorization(
    context: Context<'_>,
    credential: &Credential,
    timeout: Duration,
) -> Result<(), Error> {
    let mut retries = RetryPolicy::new(timeout);
    while let Err(error) = try_out(context, credential).await {
        if !is_rejection(&error) || retries.attempts_are_spent() || !retries.pause(None).await {
            return Err(Error::from(error)
                .context("the service account's token does not work at this endpoint"));
        }
    }
    Ok(())
}

/// Says which models the controller found a credential not to work for, if there are any.
pub fn rejected(rejections: &[Rejection]) -> Option<String> {
    let causes: Vec<_> = rejections
        .iter()
        .map(|Rejection { model, cause }| format!("{model} ({cause})"))
        .collect();
    (!causes.is_empty()).then(|| {
        format!(
            "the controller finds that it does not work for the model {}",
            causes.join(", ")
        )
    })
}
