//! What the lifecycle asks of a type of resource, and what that answers.

use std::collections::BTreeSet;

use async_trait::async_trait;
use serde_json::Value;

use super::decide::{Presence, Step};
use crate::change::{Mode, Subject};
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::private::{Instance, Private};
use crate::terraform::provider::schema::Role::Computed;
use crate::terraform::provider::schema::types::{LIST, NUMBER, STRING};
use crate::terraform::provider::schema::{Attribute, Schema};
use crate::terraform::provider::state::State;

/// What every resource has.
#[rustfmt::skip]
pub const COMMON: &[Attribute] = &[
    ("id", STRING, Computed, "The id by which it is imported."),
    ("drift", LIST, Computed, "What the refresh found, such as `Deployment shop/web: spec.replicas`. The plan empties it, which is how it shows the lines."),
    ("revision", NUMBER, Computed, "The number of updates. It is unknown in every plan that writes."),
];

/// A create or an update, to plan or to apply.
#[derive(Clone, Copy)]
pub struct Change<'c> {
    pub call: &'c Call<'c>,
    /// For a create this is `None`, or the state of the failed create that it finishes.
    pub prior: Option<&'c State>,
    pub private: &'c Private,
    pub arguments: &'c State,
    /// Whether Terraform deletes the resource's predecessor right after this plan.
    pub precedes_deletion: bool,
}

impl<'c> Change<'c> {
    /// A create if there is no `prior` state, and otherwise an update.
    pub fn new(
        call: &'c Call<'c>,
        prior: Option<&'c State>,
        private: &'c Private,
        arguments: &'c State,
    ) -> Self {
        Self {
            call,
            prior,
            private,
            arguments,
            precedes_deletion: false,
        }
    }

    /// The create of `successor`, for which Terraform is about to delete a resource.
    pub fn succeeding(call: &'c Call<'c>, private: &'c Private, successor: &'c State) -> Self {
        Self {
            precedes_deletion: true,
            ..Self::new(call, None, private, successor)
        }
    }
}

/// What a configuration declares, and what stands there now.
pub struct Found {
    pub name: Option<Subject>,
    /// The id by which that would be imported.
    pub id: String,
    pub presence: Presence,
    /// Whether the prior state is of another cluster than the provider reaches.
    pub has_moved: bool,
}

impl Found {
    /// What is found while the name or the connection is unknown.
    pub fn unknown(name: Option<Subject>, has_moved: bool) -> Self {
        Self {
            name,
            id: String::new(),
            presence: Presence::Unknown,
            has_moved,
        }
    }
}

/// What a configuration needs.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    InSync,
    /// A write, or possibly one.
    Write,
    Replacement,
}

impl Verdict {
    /// `InSync` or `Write`.
    pub fn in_sync_if(is_in_sync: bool) -> Self {
        if is_in_sync {
            Self::InSync
        } else {
            Self::Write
        }
    }
}

/// An apply that has succeeded, or has failed after a write.
pub struct Applied {
    pub instance: Instance,
    pub outcome: Result<(), Failure>,
}

/// The UIDs of what goes along with a deletion, unless that cannot be told yet.
pub type TakenAlong = Option<BTreeSet<String>>;

/// A type of resource.
#[async_trait]
pub trait Resource: Sync {
    /// Its name and its attributes.
    fn schema(&self) -> Schema;

    /// What `state` holds. Two states with one name hold the same thing.
    fn name(&self, state: &State) -> Result<Subject, Failure>;

    /// Whether no two resources may hold things of one name.
    fn is_exclusive(&self) -> bool {
        true
    }

    /// A state with only its id. The refresh fills in the rest.
    fn import(&self, id: &str) -> Result<Instance, Failure> {
        let mut state = State::blank(&self.schema());
        state.set("id", id.trim());
        self.name(&state)?;
        Ok(Instance {
            state,
            private: Private::default(),
        })
    }

    /// The state for a `moved` block, if this type can succeed that one. The old state has lost
    /// its marks of what is sensitive, so no value may be taken from it.
    fn move_from(&self, _type_name: &str, _state: &Value) -> Option<Result<Instance, Failure>> {
        None
    }

    /// The arguments that `-generate-config-out` writes for an imported state.
    async fn generate(&self, _call: &Call<'_>, state: State) -> Result<State, Failure> {
        Ok(state)
    }

    /// Reads the resource, and gives `None` if it is to leave the state.
    async fn refresh(
        &self,
        call: &Call<'_>,
        instance: Instance,
    ) -> Result<Option<Instance>, Failure>;

    /// Looks at what the arguments declare.
    async fn look(&self, change: Change<'_>) -> Result<Found, Failure>;

    /// Fills in what is known of `planned` without reading anything.
    fn outline(&self, _change: Change<'_>, _planned: &mut State) {}

    /// Says what `step` needs, and fills in what else is known of `planned`.
    async fn plan(
        &self,
        change: Change<'_>,
        step: Step,
        planned: &mut State,
    ) -> Result<Verdict, Failure>;

    /// Takes `step`. An error means that nothing was written.
    async fn apply(
        &self,
        change: Change<'_>,
        step: Step,
        planned: State,
    ) -> Result<Applied, Failure>;

    /// Deletes the resource, or in a dry run says what that would do.
    async fn destroy(
        &self,
        call: &Call<'_>,
        instance: &Instance,
        mode: Mode,
    ) -> Result<TakenAlong, Failure>;

    /// Sets or removes the label by which a failed create is known in any later process.
    async fn mark(
        &self,
        _call: &Call<'_>,
        _state: &State,
        _mark: Option<&str>,
    ) -> Result<(), Failure> {
        Ok(())
    }
}
