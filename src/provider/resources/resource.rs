//! Which resource a call is about.

use super::change::{Applied, ResourceChange, Verdict};
use super::object_id::ObjectId;
use super::{applyset, juju_cloud, juju_options, manifest};
use crate::change::Mode;
use crate::provider::call::Call;
use crate::provider::diagnostic::Failure;
use crate::provider::private::Instance;
use crate::provider::schema::{self, Attribute};
use crate::provider::state::State;

/// A type of resource. Each step's future is boxed, since it holds a whole workflow.
#[derive(Clone, Copy, PartialEq)]
pub enum Resource {
    Manifest,
    ApplySet,
    JujuCloud,
}

impl Resource {
    /// Every type.
    pub const ALL: [Self; 3] = [Self::Manifest, Self::ApplySet, Self::JujuCloud];

    /// The type that a configuration calls `name`.
    pub fn named(name: &str) -> Result<Self, Failure> {
        let found = Self::ALL
            .into_iter()
            .find(|resource| resource.type_name() == name);
        found.ok_or_else(|| Failure::new(format!("There is no resource {name}"), ""))
    }

    /// The inverse of `named`.
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Manifest => "tfsafe_manifest",
            Self::ApplySet => "tfsafe_applyset",
            Self::JujuCloud => "tfsafe_juju_cloud",
        }
    }

    /// The resource's schema.
    pub fn attributes(self) -> Vec<Attribute> {
        match self {
            Self::Manifest => [schema::MANIFEST, schema::KUBERNETES, schema::COMMON].concat(),
            Self::ApplySet => [schema::APPLYSET, schema::KUBERNETES, schema::COMMON].concat(),
            Self::JujuCloud => [schema::JUJU_CLOUD, schema::COMMON].concat(),
        }
    }

    /// A state with only its id. The refresh fills in the rest.
    pub fn import(self, id: &str) -> Result<State, Failure> {
        let id = id.trim();
        match self {
            Self::Manifest => drop(ObjectId::parse(id)?),
            Self::ApplySet => drop(applyset::parse_id(id)?),
            Self::JujuCloud => drop(juju_options::parse_id(id)?),
        }
        let mut state = State::blank(&self.attributes());
        state.set("id", id);
        Ok(state)
    }

    /// The state for a `moved` block. The old state has lost its marks of what is
    /// sensitive, so only the object's identity is taken from it.
    pub fn move_from(self, source_type: &str, source_json: &[u8]) -> Result<State, Failure> {
        if self != Self::Manifest || source_type != "kubernetes_manifest" {
            return Err(Failure::new(
                format!("A {source_type} cannot be moved to a {}", self.type_name()),
                "Forget the old resource with a `removed` block that has `destroy = false`, and import the new one.",
            ));
        }
        self.import(&ObjectId::of_kubernetes_manifest(source_json)?.to_string())
    }

    /// The id that `config` declares, if that can be told yet.
    pub async fn id(self, call: &Call<'_>, config: &State) -> Result<Option<String>, Failure> {
        match self {
            Self::Manifest => manifest::id(call, config).await,
            Self::ApplySet => applyset::id(call, config).await,
            Self::JujuCloud => Ok(juju_options::id(config)),
        }
    }

    /// Reads the resource, and gives `None` if it is to leave the state.
    pub async fn refresh(
        self,
        call: &Call<'_>,
        instance: Instance,
    ) -> Result<Option<Instance>, Failure> {
        match self {
            Self::Manifest => Box::pin(manifest::refresh(call, instance)).await,
            Self::ApplySet => Box::pin(applyset::refresh(call, instance)).await,
            Self::JujuCloud => Box::pin(juju_cloud::refresh(call, instance)).await,
        }
    }

    /// Says what `change` needs, and fills in what is already known of `planned`.
    pub async fn plan(
        self,
        change: ResourceChange<'_>,
        planned: &mut State,
    ) -> Result<Verdict, Failure> {
        match self {
            Self::Manifest => Box::pin(manifest::plan(change, planned)).await,
            Self::ApplySet => Box::pin(applyset::plan(change, planned)).await,
            Self::JujuCloud => Box::pin(juju_cloud::plan(change, planned)).await,
        }
    }

    /// Carries out `change`. An error means that nothing was written.
    pub async fn apply(
        self,
        change: ResourceChange<'_>,
        planned: State,
    ) -> Result<Applied, Failure> {
        match self {
            Self::Manifest => Box::pin(manifest::apply(change, planned)).await,
            Self::ApplySet => Box::pin(applyset::apply(change, planned)).await,
            Self::JujuCloud => Box::pin(juju_cloud::apply(change, planned)).await,
        }
    }

    /// Deletes the resource, or in a dry run sees that it could.
    pub async fn destroy(
        self,
        call: &Call<'_>,
        instance: &Instance,
        mode: Mode,
    ) -> Result<(), Failure> {
        match self {
            Self::Manifest => Box::pin(manifest::destroy(call, instance, mode)).await,
            Self::ApplySet => Box::pin(applyset::destroy(call, instance, mode)).await,
            Self::JujuCloud => Box::pin(juju_cloud::destroy(call, instance, mode)).await,
        }
    }
}
