//! A release that Helm has installed, and that passes to tfsafe.
//!
//! Reference: `pkg/storage/driver/secrets.go` of <https://github.com/helm/helm>

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Secret;
use serde_json::Value;

use super::record::unpack;
use super::render::Render;
use super::runs::{learn_secrets, outside_the_set, plan_apply};
use crate::apply::Context;
use crate::change::{Code, Error, Subject};
use crate::cluster::{Resource, Selector};
use crate::manifest::{Hook, Manifest};
use crate::normalize::{Node, decode_bytes, metadata};

/// The names under which Helm and its Terraform provider write.
pub const MANAGERS: [&str; 2] = ["helm", "terraform-provider-helm"];

/// What Helm has stored.
#[derive(Clone)]
pub struct Takeover {
    /// The last deployed revision and any failed ones since, the oldest first.
    pub revisions: Vec<HelmRevision>,
    /// The objects of those revisions.
    pub applied: BTreeMap<Subject, Node>,
    /// Helm's Secrets.
    pub secrets: Vec<Value>,
}

/// One entry of Helm's history.
#[derive(Clone)]
pub struct HelmRevision {
    pub number: u64,
    pub render: Render,
    /// False if it failed, before or after it wrote its objects.
    pub is_deployed: bool,
}

async fn secrets(
    context: Context<'_>,
    release: &str,
    namespace: &str,
) -> Result<Vec<Value>, Error> {
    let (resource, labels) = (
        Resource::of::<Secret>(),
        format!("owner=helm,name={release}"),
    );
    Ok(context
        .cluster
        .collection(&resource, Some(namespace))
        .list(Selector::Labels(&labels), |_| true)
        .await?)
}

/// Whether Helm holds a release of this name.
pub async fn is_installed_by_helm(
    context: Context<'_>,
    release: &str,
    namespace: &str,
) -> Result<bool, Error> {
    Ok(secrets(context, release, namespace)
        .await?
        .iter()
        .any(|secret| metadata::label(secret, "status") != Some("uninstalled")))
}

fn decode(secret: &Value) -> Option<Value> {
    let packed =
        decode_bytes(str::from_utf8(&decode_bytes(secret["data"]["release"].as_str()?)?).ok()?)?;
    // Helm's first releases were not compressed.
    unpack(&packed).or_else(|| serde_json::from_slice(&packed).ok())
}

impl Takeover {
    /// Reads the release, if Helm holds one.
    pub async fn read(
        context: Context<'_>,
        release: &str,
        namespace: &str,
    ) -> Result<Option<Self>, Vec<Error>> {
        let mut secrets = secrets(context, release, namespace).await?;
        let revision_of = |secret: &Value| {
            metadata::label(secret, "version")
                .and_then(|text| text.parse().ok())
                .unwrap_or(0_u64)
        };
        let has_status = |secret: &Value, status: &str| {
            metadata::label(secret, "status").is_some_and(|found| found.starts_with(status))
        };
        secrets.sort_by_key(revision_of);
        let Some(last) = secrets
            .last()
            .filter(|last| !has_status(last, "uninstalled"))
        else {
            return Ok(None);
        };
        if has_status(last, "pending") || has_status(last, "uninstalling") {
            return Err(Error::new(
                Code::Contended,
                format!(
                    "Helm is still working on the release {release}; let it finish, or run `helm \
                     rollback`"
                ),
            )
            .into());
        }
        let base = secrets
            .iter()
            .rposition(|secret| has_status(secret, "deployed"))
            .unwrap_or(0);
        let mut revisions = Vec::new();
        for secret in secrets.iter().skip(base) {
            let stored = decode(secret).ok_or_else(|| {
                Error::new(
                    Code::Unreadable,
                    format!(
                        "Helm's Secret {} cannot be read; check the release with `helm history`",
                        metadata::name(secret)
                    ),
                )
            })?;
            let render = Render::of(&stored)?;
            // A value that this run replaces may be a copy of a Secret that the chart has dropped.
            learn_secrets(context, &render.manifests);
            revisions.push(HelmRevision {
                number: revision_of(secret),
                render,
                is_deployed: has_status(secret, "deployed"),
            });
        }
        Ok(Some(Self {
            applied: applied_by(context, &revisions, namespace).await?,
            revisions,
            secrets,
        }))
    }

    /// The number of the last revision, whatever became of it.
    pub fn last_number(&self) -> u64 {
        self.revisions.last().map_or(0, |revision| revision.number)
    }

    /// The revision that was made of the same chart and values as `fresh`. Of several, it is the one
    /// that the cluster is closest to, since that one's passwords are in use.
    pub async fn same_as(&self, context: Context<'_>, fresh: &Render) -> Option<&HelmRevision> {
        let newest_first = self.revisions.iter().rev();
        let alike = Vec::from_iter(newest_first.filter(|old| old.render.inputs == fresh.inputs));
        if alike.len() < 2 {
            return alike.first().copied();
        }
        let mut distances = Vec::new();
        for revision in alike {
            distances.push((count_differences(context, &revision.render).await, revision));
        }
        let (_, closest) = distances.into_iter().min_by_key(|(count, _)| *count)?;
        Some(closest)
    }
}

fn ordinary(render: &Render) -> impl Iterator<Item = &Manifest> {
    render
        .manifests
        .iter()
        .filter(|manifest| Hook::of(&manifest.node).is_none())
}

/// In how many fields the cluster departs from `render`.
async fn count_differences(context: Context<'_>, render: &Render) -> usize {
    let options = outside_the_set(context.options);
    let manifests = ordinary(render).cloned().collect();
    match plan_apply(context.with(&options), manifests).await {
        Ok(planned) => planned
            .outcome
            .records
            .iter()
            .map(|record| record.changes.len())
            .sum(),
        // The run's own plan will say what is wrong.
        Err(_) => usize::MAX,
    }
}

/// The objects of `revisions`, each as the latest one has it.
async fn applied_by(
    context: Context<'_>,
    revisions: &[HelmRevision],
    namespace: &str,
) -> Result<BTreeMap<Subject, Node>, Error> {
    let objects = Vec::from_iter(
        revisions
            .iter()
            .flat_map(|revision| ordinary(&revision.render)),
    );
    let subjects = Vec::from_iter(objects.iter().map(|manifest| &manifest.subject));
    let kinds = context.cluster.kinds_for(subjects).await?;
    let mut applied = BTreeMap::new();
    for manifest in objects {
        let mut subject = manifest.subject.clone();
        let is_namespaced = kinds.of(&subject).is_some_and(|kind| kind.is_namespaced);
        let written = subject.namespace.take().unwrap_or(namespace.into());
        subject.namespace = is_namespaced.then_some(written);
        applied.insert(subject, manifest.node.clone());
    }
    Ok(applied)
}
