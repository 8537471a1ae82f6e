//! How the id of a resource, `NAMESPACE/NAME`, leads to its set.

use crate::change::Subject;
use crate::command::{RELEASE_PREFIX, SetName};
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::kubernetes::object_id::ObjectId;
use crate::terraform::provider::kubernetes::target::Target;
use crate::terraform::provider::state::State;

/// What a set's members are made from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Manifests,
    Chart,
}

impl Origin {
    /// What messages call such a set.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Manifests => "set",
            Self::Chart => "release",
        }
    }

    /// The name by which the lifecycle knows the resource with this id.
    pub fn name(self, id: &str) -> Result<Subject, Failure> {
        let Ok(SetName {
            namespace: Some(namespace),
            name,
        }) = id.parse()
        else {
            let cause = format!("The id of a {} is NAMESPACE/NAME.", self.noun());
            return Err(Failure::invalid("id", cause));
        };
        let kind = match self {
            Self::Manifests => "ApplySet",
            Self::Chart => "Release",
        };
        Ok(Subject::new("", kind, Some(&namespace), &name))
    }

    /// The name of the resource in `state`.
    pub fn stored_name(self, state: &State) -> Result<Subject, Failure> {
        self.name(state.text("id").unwrap_or_default())
    }

    /// The name of that resource's parent ConfigMap.
    pub fn set_name(self, name: &Subject) -> SetName {
        let prefix = if self == Self::Chart {
            RELEASE_PREFIX
        } else {
            ""
        };
        SetName {
            namespace: name.namespace.clone(),
            name: format!("{prefix}{}", name.name),
        }
    }

    /// The id that `arguments` declare, if that is known.
    pub fn declared_id(
        self,
        target: Option<&Target>,
        arguments: &State,
    ) -> Result<Option<String>, Failure> {
        let default = match self {
            Self::Manifests => target.map(|target| target.client.default_namespace()),
            Self::Chart => Some("default"),
        };
        let namespace = arguments
            .given("namespace")
            .or(default)
            .filter(|_| !arguments.is_unknown("namespace"));
        let Some((name, namespace)) = arguments.text("name").zip(namespace) else {
            return Ok(None);
        };
        for (attribute, text) in [("name", name), ("namespace", namespace)] {
            if self.name(&format!("default/{text}")).is_err() {
                return Err(Failure::invalid(
                    attribute,
                    "It takes lower-case letters, digits, - and .",
                ));
            }
        }
        Ok(Some(format!("{namespace}/{name}")))
    }

    /// Sets or removes the mark of a failed create, which the parent bears.
    pub async fn mark(
        self,
        call: &Call<'_>,
        state: &State,
        mark: Option<&str>,
    ) -> Result<(), Failure> {
        let SetName { namespace, name } = self.set_name(&self.stored_name(state)?);
        let parent = ObjectId::new("v1", "ConfigMap", namespace.as_deref(), &name);
        Target::require(call, state).await?.mark(parent, mark).await
    }
}
