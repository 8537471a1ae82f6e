//! Which set a resource is, and what its steps share.

use std::collections::BTreeSet;

use super::input;
use crate::change::{Record, Subject};
use crate::command::{Options, SetName, SetOwner, Survey};
use crate::normalize::metadata;
use crate::terraform::provider::baseline::Live;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::arguments;
use crate::terraform::provider::kubernetes::files::Files;
use crate::terraform::provider::kubernetes::preview::Preview;
use crate::terraform::provider::kubernetes::target::Target;
use crate::terraform::provider::lifecycle::Change;
use crate::terraform::provider::private::{Instance, Private};
use crate::terraform::provider::state::State;
use crate::terraform::random::random_id;

/// Reads an id, which is `NAMESPACE/NAME`.
pub fn parse_id(id: &str) -> Result<SetName, Failure> {
    let name = id
        .parse()
        .ok()
        .filter(|name: &SetName| name.namespace.is_some());
    name.ok_or_else(|| Failure::invalid("id", "The id of a set is NAMESPACE/NAME."))
}

/// The id that `arguments` declare, if that is known.
pub fn declared_id(target: Option<&Target>, arguments: &State) -> Result<Option<String>, Failure> {
    let namespace = arguments
        .given("namespace")
        .or(target.map(|target| target.client.default_namespace()));
    let (Some(name), Some(namespace), false) = (
        arguments.text("name"),
        namespace,
        arguments.is_unknown("namespace"),
    ) else {
        return Ok(None);
    };
    for (attribute, text) in [("name", name), ("namespace", namespace)] {
        if parse_id(&format!("default/{text}")).is_err() {
            return Err(Failure::invalid(
                attribute,
                "It takes lower-case letters, digits, - and .",
            ));
        }
    }
    Ok(Some(format!("{namespace}/{name}")))
}

/// One set on one cluster, with the engine's options for it.
pub struct Set<'t> {
    pub target: &'t Target,
    pub id: String,
    pub name: SetName,
    pub options: Options,
}

impl<'t> Set<'t> {
    /// Addresses the set that `change` declares. If it `takes_over`, the set of the prior state, or
    /// else this one, passes to it from any owner.
    pub fn new(
        target: &'t Target,
        id: &str,
        change: Change<'_>,
        takes_over: bool,
    ) -> Result<Self, Failure> {
        let former = change
            .prior
            .and_then(|prior| prior.text("id"))
            .unwrap_or(id);
        let owner = SetOwner {
            id: change.private.owner.clone().unwrap_or_else(random_id),
            imported: takes_over.then(|| parse_id(former)).transpose()?,
        };
        Self::with_owner(target, id, change.arguments, change.private, Some(owner))
    }

    /// Addresses the set that a state holds. One that was imported has no owner yet.
    pub fn stored(
        target: &'t Target,
        Instance { state, private }: &Instance,
    ) -> Result<Self, Failure> {
        Self::with_owner(
            target,
            state.text("id").unwrap_or_default(),
            state,
            private,
            private.owner.clone().map(SetOwner::new),
        )
    }

    fn with_owner(
        target: &'t Target,
        id: &str,
        arguments: &State,
        private: &Private,
        owner: Option<SetOwner>,
    ) -> Result<Self, Failure> {
        let name = parse_id(id)?;
        let options = Options {
            namespace: name.namespace.clone(),
            applyset: Some(name.clone()),
            prune: true,
            owner,
            spared: input::unseen_secrets(arguments, private),
            ..arguments::options(arguments, private)?
        };
        Ok(Self {
            target,
            id: id.into(),
            name,
            options,
        })
    }

    /// The namespace of objects that name none.
    pub fn namespace(&self) -> &str {
        self.name.namespace.as_deref().unwrap_or_default()
    }

    /// Reads the set, and looks for the members of the baseline too.
    pub async fn survey(&self, private: &Private) -> Result<Survey, Failure> {
        let known = Vec::from_iter(
            private
                .baseline
                .objects
                .iter()
                .map(|seen| seen.subject.clone()),
        );
        Ok(self
            .target
            .client
            .survey(&self.options, &self.name, &known)
            .await?)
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

    /// Plans the arguments in the state, which lack the write-only objects.
    pub async fn plan_last_applied(
        &self,
        call: &Call<'_>,
        instance: &Instance,
        files: Files,
    ) -> Result<Vec<Record>, Failure> {
        if instance.state.is_imported() {
            return Ok(Vec::new());
        }
        files.require_readable()?;
        let input = input::read(&instance.state, files, &Live::new(), self.namespace())?;
        Ok(Preview::of(call, self.target, &self.options, &input)
            .await?
            .outcome
            .records)
    }
}

/// Every object of the set.
pub fn parents_and_members(survey: &Survey) -> Live {
    survey
        .parents
        .clone()
        .into_iter()
        .chain(survey.members.clone())
        .collect()
}

/// The subjects as the attribute `objects` spells them.
pub fn names<'s>(subjects: impl IntoIterator<Item = &'s Subject>) -> BTreeSet<String> {
    subjects.into_iter().map(Subject::to_string).collect()
}
