//! Asks the server about our own permissions.

use k8s_openapi::api::authorization::v1::{
    ResourceAttributes, SelfSubjectAccessReview, SelfSubjectAccessReviewSpec,
};
use kube::core::params::PostParams;
use serde_json::json;

use super::client::Cluster;
use super::error::Error;
use super::resource::Resource;

impl Cluster {
    /// The authorizer's reason for its answer, when asked whether we may do `verb` to
    /// this kind.
    pub async fn why_allowed(
        &self,
        verb: &str,
        resource: &Resource,
        namespace: Option<&str>,
    ) -> Result<String, Error> {
        let attributes = ResourceAttributes {
            verb: Some(verb.into()),
            group: Some(resource.group.clone()),
            resource: Some(resource.plural.clone()),
            namespace: namespace.map(Into::into),
            ..ResourceAttributes::default()
        };
        let spec = SelfSubjectAccessReviewSpec {
            resource_attributes: Some(attributes),
            ..Default::default()
        };
        let review = json!(SelfSubjectAccessReview {
            spec,
            ..Default::default()
        });
        // A review stores nothing. As a dry run, it does not look like a write in an
        // audit log either.
        let params = PostParams {
            dry_run: true,
            field_manager: None,
        };
        let request = Resource::of::<SelfSubjectAccessReview>()
            .requests(None)
            .create(&params, review.to_string().into())?;
        let answer: SelfSubjectAccessReview =
            serde_json::from_slice(&self.read(request).await?).map_err(Error::from_json)?;
        Ok(answer
            .status
            .and_then(|status| status.reason)
            .unwrap_or_default())
    }
}
