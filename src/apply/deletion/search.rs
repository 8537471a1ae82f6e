//! Reads the objects that some removals could take along.
//!
//! In a namespace that goes, every kind is listed. Elsewhere that would cost too much, and
//! would stall on any aggregated API that is down. So there only the kinds that matter are
//! listed, and then the kinds of their owners, and so on upward.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use k8s_openapi::api::core::v1::{
    ConfigMap, Endpoints, Namespace, PersistentVolume, PersistentVolumeClaim, Secret,
};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::closure::Steps;
use super::found::Found;
use super::graph::{Graph, Lookup, Place};
use super::removal::{Intent, Removal};
use crate::apply::context::Context;
use crate::cluster::{Error, Resource, Selector};
use crate::normalize::facts::{CLAIM, CRD, NAMESPACE, SERVICE, VOLUME, is_built_in_group};

/// Beyond this many namespaces, one list of the whole cluster is tried first.
const FEW_NAMESPACES: usize = 4;

/// Reads until nothing that `removals` take along can lead to an object that was not read.
pub async fn search(
    context: Context<'_>,
    intent: Intent<'_>,
    removals: &[&Removal],
) -> Result<Graph, Error> {
    let mut search = Search {
        context,
        intent,
        graph: Graph::default(),
        tried: HashSet::new(),
        groups: BTreeMap::new(),
        has_all_groups: false,
    };
    let mut wanted = BTreeSet::new();
    for removal in removals {
        search.graph.insert(removal.object.clone());
        if !removal.object.is_being_deleted {
            wanted.extend(search.places_that_matter(&removal.object));
        }
    }
    while !wanted.is_empty() {
        search.list(wanted).await?;
        wanted = search.places_of_owners();
        wanted.extend(search.places_of_contents(removals).await?);
        wanted.retain(|place| search.is_new(place));
    }
    Ok(search.graph)
}

/// The kinds that hold data or that people mark to be kept. They need no discovery.
fn usual_kinds() -> [Resource; 6] {
    [
        Resource::of::<PersistentVolumeClaim>(),
        Resource::of::<Secret>(),
        Resource::of::<ConfigMap>(),
        Resource::of::<PersistentVolume>(),
        Resource::of::<Namespace>(),
        Resource::of::<CustomResourceDefinition>(),
    ]
}

struct Search<'a> {
    context: Context<'a>,
    intent: Intent<'a>,
    graph: Graph,
    tried: HashSet<Place>,
    /// The kinds of each API group that was asked for, or `None` if it did not answer.
    groups: BTreeMap<String, Option<Vec<Resource>>>,
    has_all_groups: bool,
}

impl Search<'_> {
    /// The kinds that need no discovery. The set's come first, since those are at a version
    /// that needs no conversion webhook.
    fn known_kinds(&self) -> Vec<Resource> {
        [
            &self.intent.membership.resources,
            self.intent.kinds,
            &usual_kinds(),
        ]
        .concat()
    }

    fn is_new(&self, place: &Place) -> bool {
        !self.tried.contains(place)
            && !self
                .graph
                .has_listed((&place.group, &place.kind), place.namespace.as_deref())
    }

    /// An object in a namespace can own nothing outside it.
    fn places_that_matter(&self, object: &Found) -> Vec<Place> {
        let namespace = object.subject.namespace.as_deref();
        let mut kinds = self.known_kinds();
        if object.subject.group_kind() == SERVICE {
            kinds.push(Resource::of::<Endpoints>());
        }
        kinds.retain(|resource| resource.is_namespaced || namespace.is_none());
        kinds
            .iter()
            .map(|resource| Place::new(resource.group_kind(), namespace))
            .collect()
    }

    fn places_of_owners(&self) -> BTreeSet<Place> {
        let mut places = BTreeSet::new();
        for found in self.graph.objects() {
            let namespace = found.subject.namespace.as_deref();
            let unknown = found
                .owners
                .iter()
                .filter(|owner| matches!(self.graph.owner(found, owner), Lookup::Unknown));
            places.extend(unknown.map(|owner| Place::new((&owner.group, &owner.kind), namespace)));
            places.extend(
                found
                    .goes_with
                    .iter()
                    .map(|subject| Place::new(subject.group_kind(), namespace)),
            );
        }
        places
    }

    /// Where the contents are of the namespaces, CRDs and claims that are known to go.
    async fn places_of_contents(&mut self, removals: &[&Removal]) -> Result<Vec<Place>, Error> {
        let closures = Steps::of(&self.graph)
            .closures(removals, self.context.options.cascade)
            .concat();
        let going = closures
            .into_iter()
            .chain(removals.iter().map(|removal| &removal.object));
        let with_contents = going.filter(|found| {
            !found.is_being_deleted && (found.is_container() || found.subject.group_kind() == CLAIM)
        });
        let mut places = Vec::new();
        for found in Vec::from_iter(with_contents.cloned()) {
            match found.subject.group_kind() {
                NAMESPACE => places.extend(self.places_in(&found.subject.name).await?),
                CRD => places.extend(self.place_defined_by(found).await?),
                _ => places.push(Place::new(VOLUME, None)),
            }
        }
        Ok(places)
    }

    async fn places_in(&mut self, namespace: &str) -> Result<Vec<Place>, Error> {
        if !std::mem::replace(&mut self.has_all_groups, true) {
            self.discover(self.context.cluster.groups().await?).await;
        }
        let mut places = Vec::new();
        for (group, kinds) in &self.groups {
            let Some(kinds) = kinds else {
                self.graph
                    .unlisted
                    .insert(Place::new((group, "*"), Some(namespace)));
                continue;
            };
            // Events are no loss, and two groups serve each of them.
            let kinds = kinds.iter().filter(|resource| {
                resource.is_namespaced && !(resource.kind == "Event" && is_built_in_group(group))
            });
            places.extend(kinds.map(|resource| Place::new(resource.group_kind(), Some(namespace))));
        }
        Ok(places)
    }

    async fn place_defined_by(&mut self, mut crd: Found) -> Result<Option<Place>, Error> {
        if crd.defines.is_none() {
            let resource = Resource::of::<CustomResourceDefinition>();
            let object = self
                .context
                .cluster
                .object(&resource, None, &crd.subject.name);
            if let Some(whole) = object.get().await? {
                crd = Found::of(crd.subject, &whole, self.intent.membership);
                self.graph.insert(crd.clone());
            }
        }
        Ok(crd
            .defines
            .map(|(group, kind)| Place::new((&group, &kind), None)))
    }

    async fn discover(&mut self, mut groups: Vec<String>) {
        let cluster = self.context.cluster;
        groups.retain(|group| !self.groups.contains_key(group));
        groups.dedup();
        let replies = self.context.concurrently(groups, |group| async move {
            let kinds = cluster.kinds_of(&group).await.ok();
            (group, kinds)
        });
        self.groups.extend(replies.await);
    }

    /// Reads `places` into the graph.
    async fn list(&mut self, places: BTreeSet<Place>) -> Result<(), Error> {
        self.tried.extend(places.iter().cloned());
        let known = self.known_kinds();
        let is_of = |resource: &Resource, place: &Place| {
            resource.group_kind() == (&place.group, &place.kind)
        };
        let unknown = places
            .iter()
            .filter(|place| !known.iter().any(|resource| is_of(resource, place)));
        self.discover(unknown.map(|place| place.group.clone()).collect())
            .await;

        let mut by_kind: BTreeMap<Resource, BTreeSet<Option<String>>> = BTreeMap::new();
        for place in places {
            let discovered = self
                .groups
                .get(&place.group)
                .into_iter()
                .flatten()
                .flatten();
            match discovered
                .chain(&known)
                .find(|resource| is_of(resource, &place))
            {
                Some(resource) => {
                    let namespace = place.namespace.filter(|_| resource.is_namespaced);
                    by_kind
                        .entry(resource.clone())
                        .or_default()
                        .insert(namespace);
                }
                // A CRD keeps its objects while it serves no version.
                None => drop(self.graph.unlisted.insert(place)),
            }
        }
        let (context, intent) = (self.context, self.intent);
        let listings = context.concurrently(by_kind, |(resource, namespaces)| {
            list_kind(context, intent, resource, namespaces)
        });
        let applied: HashMap<_, _> = intent
            .applied
            .iter()
            .map(|desired| (&desired.subject, desired))
            .collect();
        for (place, listing) in listings.await.into_iter().flatten() {
            match listing {
                Ok(objects) => {
                    for mut found in objects {
                        if let Some(desired) = applied.get(&found.subject) {
                            found.declare(&desired.value.unpacked());
                        }
                        self.graph.insert(found);
                    }
                    self.graph.listed.insert(place);
                }
                Err(error) if error.is_unsupported() => {}
                Err(error) if error.is_forbidden() || !is_built_in_group(&place.group) => {
                    self.graph.unlisted.insert(place);
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

type Listing = (Place, Result<Vec<Found>, Error>);

async fn list_kind(
    context: Context<'_>,
    intent: Intent<'_>,
    resource: Resource,
    mut namespaces: BTreeSet<Option<String>>,
) -> Vec<Listing> {
    let resource = &resource;
    let list = |namespace: Option<String>| async move {
        // Only a volume's spec says whether it goes with its claim.
        let selector = if resource.group_kind() == VOLUME {
            Selector::All
        } else {
            Selector::Metadata
        };
        let collection = context.cluster.collection(resource, namespace.as_deref());
        let summary = |object| Found::of(resource.subject(&object), &object, intent.membership);
        let objects = collection.list_as(selector, |_| true, summary).await;
        (
            Place::new(resource.group_kind(), namespace.as_deref()),
            objects,
        )
    };
    let mut listings = Vec::new();
    let wants_all = namespaces.remove(&None);
    if wants_all || namespaces.len() > FEW_NAMESPACES {
        match list(None).await {
            all @ (_, Ok(_)) => return vec![all],
            failure if wants_all => listings.push(failure),
            _ => {}
        }
    }
    listings.extend(context.concurrently(namespaces, list).await);
    listings
}
