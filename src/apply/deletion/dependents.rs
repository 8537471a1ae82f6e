//! Finds what a deletion would take along: the contents of a namespace or a CRD, or
//! what an object owns.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use k8s_openapi::api::core::v1::PersistentVolumeClaim;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::OnceCell;

use crate::apply::applyset::Scope;
use crate::apply::context::Context;
use crate::apply::options::Cascade;
use crate::change::Subject;
use crate::cluster::{Error, Resource, Selector};
use crate::normalize::facts::{CRD, NAMESPACE, STATEFUL_SET};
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

type Listing = Result<Arc<Vec<Dependent>>, Error>;
/// A kind, and the namespace that it is listed in.
type Collection = (Resource, Option<String>);

/// Lists each collection once, for all the deletions that are judged at the same time.
pub struct Inventory<'a> {
    context: Context<'a>,
    /// The kinds among which to look for owned objects. To search every kind for every
    /// deletion costs too much.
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
            _ if self.context.options.cascade == Cascade::Orphan => Ok(Dependents::default()),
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
        let served = self.context.cluster.find_kind(group, kind).await?;
        Ok(self.search(served.iter().collect(), None).await)
    }

    /// The garbage collector deletes an object once all of its owners are gone. Any one
    /// owner counts here, since the same run may delete the others.
    async fn owned_by(&self, subject: &Subject, live: &Value) -> Dependents {
        let claims = Resource::of::<PersistentVolumeClaim>();
        let has_claims = subject.group_kind() == STATEFUL_SET
            && live["spec"]["volumeClaimTemplates"][0].is_object();
        let mut kinds: BTreeMap<&str, &Resource> = BTreeMap::new();
        for resource in self.kinds.iter().chain(has_claims.then_some(&claims)) {
            if resource.is_namespaced || subject.namespace.is_none() {
                kinds.insert(&resource.plural, resource);
            }
        }
        let mut candidates = self
            .search(kinds.into_values().collect(), subject.namespace.as_deref())
            .await;
        candidates
            .unsearched
            .retain(|kind| has_claims && *kind == claims.kind);

        let mut owners = HashSet::from([metadata::uid(live).to_owned()]);
        let mut owned = Vec::new();
        loop {
            let is_owned = |candidate: &mut Dependent| {
                let mut references = metadata::owners(&candidate.object).iter();
                references.any(|owner| {
                    owner["uid"]
                        .as_str()
                        .is_some_and(|uid| owners.contains(uid))
                })
            };
            let next: Vec<_> = candidates.objects.extract_if(.., is_owned).collect();
            if next.is_empty() {
                return Dependents {
                    objects: owned,
                    unsearched: candidates.unsearched,
                };
            }
            owners = next
                .iter()
                .map(|dependent| metadata::uid(&dependent.object).to_owned())
                .collect();
            owned.extend(next);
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
