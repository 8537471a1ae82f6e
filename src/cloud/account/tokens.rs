//! The Secrets that hold an account's tokens. Deleting one revokes its token.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use k8s_openapi::api::core::v1::Secret;
use serde_json::{Value, json};

use super::objects::{Account, AccountObject, LABEL, NAMESPACE};
use crate::change::{Code, Error};
use crate::cluster::{self, Cluster, Resource, Selector};

const TYPE: &str = "kubernetes.io/service-account-token";
const OWNER: &str = "kubernetes.io/service-account.name";

fn secrets() -> Resource {
    Resource::of::<Secret>()
}

fn token_in(secret: &Value) -> Option<String> {
    String::from_utf8(
        BASE64_STANDARD
            .decode(secret["data"]["token"].as_str()?)
            .ok()?,
    )
    .ok()
}

impl AccountObject {
    /// The token that this Secret held when it was read.
    pub fn live_token(&self) -> Option<String> {
        self.live.as_ref().and_then(token_in)
    }

    /// Whether this part is the Secret of `token`.
    pub fn holds(&self, token: Option<&str>) -> bool {
        token.is_some() && self.live_token().as_deref() == token
    }

    /// Waits for the cluster to put a token into this Secret.
    pub async fn token(&self, cluster: &Cluster) -> Result<String, Error> {
        let resource = secrets();
        let mut token = None;
        let collection = cluster.collection(&resource, Some(NAMESPACE));
        let follow = collection.follow(BTreeSet::from([self.name()]), |_, secret| {
            token = secret.and_then(token_in);
            token.is_some()
        });
        let waited = cluster
            .interrupt
            .run_until_cancelled(tokio::time::timeout(cluster.limits.timeout, follow))
            .await;
        waited.ok_or_else(Error::interrupted)?.unwrap_or(Ok(()))?;
        token.ok_or_else(|| {
            Error::new(
                Code::NotReady,
                format!(
                    "no token came into {}; is kube-controller-manager running?",
                    self.record.subject
                ),
            )
        })
    }
}

impl Account {
    /// The account's labelled Secrets, and the one that holds `stored`.
    pub async fn secrets(
        &self,
        cluster: &Cluster,
        stored: Option<&str>,
    ) -> Result<Vec<AccountObject>, cluster::Error> {
        let resource = secrets();
        let name = self.name();
        let of_type = format!("type={TYPE}");
        let all = cluster
            .collection(&resource, Some(NAMESPACE))
            .list(Selector::Fields(&of_type), |_| true)
            .await?;
        let parts = all
            .into_iter()
            .filter(|live| live["metadata"]["annotations"][OWNER] == name)
            .filter_map(|live| {
                let is_labelled = live["metadata"]["labels"][LABEL] == self.id;
                let mut part = self.secret_named(live["metadata"]["name"].as_str()?);
                part.compare_with(Some(live));
                (is_labelled || part.holds(stored)).then_some(part)
            });
        Ok(parts.collect())
    }

    /// A token is a function of its account and its Secret's name, so a name that the
    /// account has had before would bring a revoked token back to life.
    pub async fn new_secret(
        &self,
        cluster: &Cluster,
        has_history: bool,
        suffix: u32,
    ) -> Result<AccountObject, cluster::Error> {
        let plain = self.secret_named(&self.name());
        if has_history || plain.object(cluster).get().await?.is_some() {
            Ok(self.secret_named(&format!("{}-{suffix:08x}", self.name())))
        } else {
            Ok(plain)
        }
    }

    fn secret_named(&self, name: &str) -> AccountObject {
        self.part(
            secrets(),
            name,
            json!({"type": TYPE, "metadata": {"annotations": {OWNER: self.name()}}}),
        )
    }
}
