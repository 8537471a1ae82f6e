//! One set on one cluster: how it is read, and what a state keeps of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::origin::Origin;
use crate::change::{Record, Subject};
use crate::command::{Options, SetName, SetOwner, Survey};
use crate::normalize::metadata;
use crate::terraform::provider::baseline::{Live, Seen};
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::arguments;
use crate::terraform::provider::kubernetes::target::Target;
use crate::terraform::provider::lifecycle::{Change, Step};
use crate::terraform::provider::private::{Instance, Private};
use crate::terraform::provider::state::{State, list};
use crate::terraform::random::random_id;

/// The argument whose Secrets no state holds.
pub const WRITE_ONLY: &str = "secret_manifests_wo";

/// A set, with the engine's options for it.
pub struct Set<'t> {
    pub target: &'t Target,
    pub origin: Origin,
    /// The resource's name, as its id gives it.
    pub name: Subject,
    pub options: Options,
}

impl<'t> Set<'t> {
    /// Addresses the set that `change` declares.
    pub fn declared(
        origin: Origin,
        target: &'t Target,
        id: &str,
        change: Change<'_>,
        step: Step,
    ) -> Result<Self, Failure> {
        let mut set = Self::new(origin, target, id, change.arguments, change.private)?;
        // Only a set can be renamed in place.
        let former = match (origin, change.prior) {
            (Origin::Manifests, Some(prior)) => origin.stored_name(prior)?,
            _ => set.name.clone(),
        };
        let takes_over = step == Step::Finish || change.prior.is_some_and(State::is_imported);
        set.options.owner = Some(SetOwner {
            id: change.private.owner.clone().unwrap_or_else(random_id),
            imported: takes_over.then(|| origin.set_name(&former)),
        });
        match origin {
            Origin::Manifests => set.options.prune = step != Step::Finish,
            Origin::Chart => {
                set.options.wait = change.arguments.get("wait").as_bool() != Some(false)
            }
        }
        Ok(set)
    }

    /// Addresses the set that a state holds. One that was imported has no owner yet.
    pub fn stored(
        origin: Origin,
        target: &'t Target,
        instance: &Instance,
    ) -> Result<Self, Failure> {
        let id = instance.state.text("id").unwrap_or_default();
        Self::new(origin, target, id, &instance.state, &instance.private)
    }

    fn new(
        origin: Origin,
        target: &'t Target,
        id: &str,
        arguments: &State,
        private: &Private,
    ) -> Result<Self, Failure> {
        let name = origin.name(id)?;
        let options = Options {
            namespace: name.namespace.clone(),
            applyset: Some(origin.set_name(&name)),
            prune: true,
            owner: private.owner.clone().map(SetOwner::new),
            spared: unseen_secrets(arguments, private),
            ..arguments::options(arguments, private)?
        };
        Ok(Self {
            target,
            origin,
            name,
            options,
        })
    }

    fn id(&self) -> String {
        format!("{}/{}", self.namespace(), self.name.name)
    }

    /// The namespace of objects that name none.
    pub fn namespace(&self) -> &str {
        self.name.namespace.as_deref().unwrap_or_default()
    }

    /// The set that this one is to replace.
    pub fn predecessor(&self, private: &Private) -> Option<SetName> {
        Some(self.origin.set_name(private.plan.replaces.as_ref()?))
    }

    /// Reads the set, and looks for the members of the baseline too.
    pub async fn survey(&self, private: &Private) -> Result<Survey, Failure> {
        let known = private.baseline.objects.iter();
        let known = Vec::from_iter(known.map(|seen| seen.subject.clone()));
        let (client, name) = (&self.target.client, self.origin.set_name(&self.name));
        Ok(client.survey(&self.options, &name, &known).await?)
    }

    /// Whether the parent bears this resource's label.
    pub fn is_ours(&self, survey: &Survey) -> bool {
        survey
            .live_parent()
            .zip(self.options.owner.as_ref())
            .is_some_and(|(parent, owner)| {
                metadata::label(parent, SetOwner::LABEL) == Some(&owner.id)
            })
    }

    /// Whether another resource or module holds the set now.
    pub fn has_passed_on(&self, survey: &Survey, private: &Private) -> bool {
        survey.live_parent().is_some_and(|parent| {
            private.is_superseded(parent) || (private.owner.is_some() && !self.is_ours(survey))
        })
    }

    /// Stores what a refresh has found.
    pub fn refreshed(&self, instance: &mut Instance, survey: &Survey, records: &[Record]) {
        let Instance { state, private } = instance;
        private.baseline.objects = Seen::all(&parents_and_members(survey));
        state.set("name", self.name.name.as_str());
        state.set("objects", list(names(survey.members.keys())));
        state.set("drift", list(arguments::drift(state, records)));
    }

    /// The resource after an apply that has read `files` and left `live`.
    pub fn applied(
        &self,
        change: Change<'_>,
        mut state: State,
        live: &Live,
        files: BTreeMap<String, String>,
    ) -> Instance {
        state.resolve("id", self.id());
        state.resolve("cluster", self.target.attribute(change));
        let mut private = self.target.private(live);
        private.owner = self.options.owner.as_ref().map(|owner| owner.id.clone());
        private.baseline.files = files;
        Instance { state, private }
    }
}

impl fmt::Display for Set<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.origin.noun(), self.id())
    }
}

/// The earlier write-only Secrets, if the arguments say nothing of them.
fn unseen_secrets(arguments: &State, private: &Private) -> Vec<Subject> {
    let names = private
        .write_only
        .iter()
        .filter(|_| arguments.get(WRITE_ONLY).is_nil());
    let places = names.filter_map(|name| name.strip_prefix("Secret ")?.split_once('/'));
    places
        .map(|(namespace, name)| Subject::new("", "Secret", Some(namespace), name))
        .collect()
}

/// Every object of the set.
pub fn parents_and_members(survey: &Survey) -> Live {
    let mut live = survey.members.clone();
    live.extend(survey.parents.clone());
    live
}

/// The subjects as the attribute `objects` spells them.
pub fn names<'s>(subjects: impl IntoIterator<Item = &'s Subject>) -> BTreeSet<String> {
    subjects.into_iter().map(Subject::to_string).collect()
}
