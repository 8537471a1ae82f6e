//! Finds what a deletion would take along: the contents of a namespace or a CRD, or
//! what an object owns.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use k8s_openapi::api::apps::v1::StatefulSet;
use k8s_openapi::api::core::v1::{ConfigMap, Endpoints, PersistentVolumeClaim, Secret};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::OnceCell;

use crate::apply::applyset::Scope;
use crate::apply::context::Context;
use crate::apply::options::Cascade;
use crate::change::Subject;
use crate::cluster::{Error, Resource, Selector};
use crate::normalize::facts::{CRD, NAMESPACE, SECRET, SERVICE, STATEFUL_SET, is_built_in_group};
use crate::normalize::metadata;

/// An object that would be deleted along with another.
#[derive(Clone)]
pub struct Dependent {
    pub subject: Subject,
    /// The object, of which only `metadata` was read.
    pub object: Arc<Value>,
}

/// What a deletion would take along, as far as it can be told.
#[derive(Default)]
pub struct Dependents {
    pub objects: Vec<Dependent>,
    /// The kinds that could not be searched, each written `Kind.group`. A whole group
    /// is written `*.group`.
    pub unsearched: BTreeSet<String>,
}

/// The object that Kubernetes deletes this one with, although no owner reference joins
/// the two: a Service for its Endpoints, and a service account for its token.
pub fn holder_by_name(subject: &Subject, object: &Value) -> Option<Subject> {
    let beside = |kind, name| Subject::new("", kind, subject.namespace.as_deref(), name);
    match subject.group_kind() {
        ("", "Endpoints") => Some(beside(SERVICE.1, &subject.name)),
        SECRET => metadata::annotation(object, "kubernetes.io/service-account.name")
            .map(|name| beside("ServiceAccount", name)),
        _ => None,
    }
}

type Listing = Result<Arc<Vec<Dependent>>, Error>;
/// A kind, and the namespace that it is listed in.
type Collection = (Resource, Option<String>);

/// Lists each collection once, for all the deletions that are judged at the same time.
pub struct Inventory<'a> {
    context: Context<'a>,
    /// The kinds among which to look for owned objects, beside a few usual ones. To
    /// search every kind for every deletion would cost too much, and would stall on any
    /// aggregated API that is down.
    kinds: &'a [Resource],
    listings: Mutex<HashMap<Collection, Arc<OnceCell<Listing>>>>,
    groups: OnceCell<BTreeMap<String, Result<Vec<Resource>, Error>>>,
}

impl<'a> Inventory<'a> {
    /// Makes an inventory that has read nothing yet.
    pub fn new(context: Context<'a>, kinds: &'a [Resource]) -> Self {
        Self {
            context,
            kinds,
            listings: Mutex::default(),
            groups: OnceCell::new(),
        }
    }

    /// What would go with `live`.
    pub async fn dependents(&self, subject: &Subject, live: &Value) -> Result<Dependents, Error> {
        match subject.group_kind() {
            NAMESPACE => self.in_namespace(&subject.name).await,
            CRD => self.of_crd(live).await,

            _ => Ok(self.owned_by(subject, live).await),
        }
    }

    async fn in_namespace(&self, namespace: &str) -> Result<Dependents, Error> {
        let groups = self.groups.get_or_try_init(|| self.discover()).await?;
        let served = groups.values().flatten().flatten();
        // Events are no loss, and two groups serve each of them.
        let searched: Vec<_> = served
            .filter(|resource| resource.is_namespaced && resource.kind != "Event")
            .collect();
        let mut found = self.search(searched, Some(namespace)).await;
        let unreadable = groups.iter().filter(|(_, kinds)| kinds.is_err());
        found
            .unsearched
            .extend(unreadable.map(|(group, _)| format!("*.{group}")));
        Ok(found)
    }

    async fn discover(&self) -> Result<BTreeMap<String, Result<Vec<Resource>, Error>>, Error> {
        let cluster = self.context.cluster;
        let kinds = self
            .context
            .concurrently(cluster.groups().await?, |group| async move {
                let kinds = cluster.kinds_of(&group).await;
                (group, kinds)
            });
        Ok(kinds.await.into_iter().collect())
    }

    async fn of_crd(&self, crd: &Value) -> Result<Dependents, Error> {
        let group = crd["spec"]["group"].as_str().unwrap_or_default();
        let kind = crd["spec"]["names"]["kind"].as_str().unwrap_or_default();
        Ok(match self.context.cluster.find_kind(group, kind).await? {
            Some(resource) => self.search(vec![&resource], None).await,
            // A CRD keeps its objects while it serves no version.
            None => Dependents {
                unsearched: [format!("{kind}.{group}")].into(),
                ..Dependents::default()
            },
        })
    }

    /// The garbage collector deletes an object once all of its owners are gone. Any one
    /// owner counts here, since the same run may delete the others.
    async fn owned_by(&self, subject: &Subject, live: &Value) -> Dependents {
        let claims = Resource::of::<PersistentVolumeClaim>();
        let mut usual = vec![
            claims.clone(),
            Resource::of::<Secret>(),
            Resource::of::<ConfigMap>(),
        ];
        if subject.group_kind() == SERVICE {
            usual.push(Resource::of::<Endpoints>());
        } else if !is_built_in_group(&subject.group) {
            // An operator's resource often owns its claims through one of these.
            usual.push(Resource::of::<StatefulSet>());
        }
        let mut kinds = BTreeMap::new();
        for resource in self.kinds.iter().chain(&usual) {
            if resource.is_namespaced || subject.namespace.is_none() {
                kinds.insert((&resource.group, &resource.kind), resource);
            }
        }
        let mut candidates = self
            .search(kinds.into_values().collect(), subject.namespace.as_deref())
            .await;
        let has_claims = subject.group_kind() == STATEFUL_SET
            && live["spec"]["volumeClaimTemplates"][0].is_object();
        candidates
            .unsearched
            .retain(|kind| has_claims && *kind == claims.kind);

        let is_held = |candidate: &mut Dependent| {
            holder_by_name(&candidate.subject, &candidate.object).as_ref() == Some(subject)
        };
        let mut owned: Vec<_> = candidates.objects.extract_if(.., is_held).collect();
        let mut owners = HashSet::new();
        if self.context.options.cascade != Cascade::Orphan {
            owners.insert(metadata::uid(live).to_owned());
        }
        while !owners.is_empty() {
            let is_owned = |candidate: &mut Dependent| {
                metadata::owner_uids(&candidate.object)
                    .iter()
                    .any(|uid| owners.contains(uid))
            };
            let next: Vec<_> = candidates.objects.extract_if(.., is_owned).collect();
            owners = next
                .iter()
                .map(|dependent| metadata::uid(&dependent.object).to_owned())
                .collect();
            owned.extend(next);
        }
        Dependents {
            objects: owned,
            unsearched: candidates.unsearched,
        }
    }

    /// With a namespace, every object of these kinds there. With none, those of the
    /// whole cluster.
    async fn search(&self, resources: Vec<&Resource>, namespace: Option<&str>) -> Dependents {
        let listings = self
            .context
            .concurrently(resources.clone(), |resource| self.list(resource, namespace))
            .await;
        let mut found = Dependents::default();
        for (resource, listing) in resources.into_iter().zip(listings) {
            match listing {
                Ok(objects) => found.objects.extend(objects.iter().cloned()),
                Err(error) if error.is_unsupported() => {}
                Err(_) => {
                    found.unsearched.insert(Scope::kind_of(&Subject::new(
                        &resource.group,
                        &resource.kind,
                        None,
                        "",
                    )));
                }
            }
        }
        found
    }

    async fn list(&self, resource: &Resource, namespace: Option<&str>) -> Listing {
        let cell = self
            .listings
            .lock()
            .entry((resource.clone(), namespace.map(Into::into)))
            .or_default()
            .clone();
        let read = async {
            let objects = self
                .context
                .cluster
                .collection(resource, namespace)
                .list(Selector::Metadata, |_| true)
                .await?;
            let dependent = |object| Dependent {
                subject: resource.subject(&object),
                object: Arc::new(object),
            };
            Ok(Arc::new(objects.into_iter().map(dependent).collect()))
        };
        cell.get_or_init(|| read).await.clone()
    }
}
