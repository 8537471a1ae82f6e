//! What a resource keeps beside its attributes. Terraform stores it in the state and in
//! a saved plan, so it is a released format: add fields with a default, and remove none.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::baseline::Baseline;
use super::diagnostic::Failure;
use super::state::State;
use crate::change::Subject;
use crate::normalize::metadata;

const VERSION: u32 = 1;
/// The label of an object, or of a set's parent, whose create has failed.
pub const MARK: &str = "tfsafe/unfinished";

/// One resource, as Terraform stores it.
#[derive(Clone)]
pub struct Instance {
    pub state: State,
    pub private: Private,
}

/// A resource's private data.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Private {
    pub baseline: Baseline,
    /// The identity of the cluster that the resource lives on.
    pub home: Option<String>,
    /// The id of a set's owner.
    #[serde(rename = "holder")]
    pub owner: Option<String>,
    /// The names of the write-only keys or objects, which a refresh leaves alone.
    pub write_only: BTreeSet<String>,
    /// The model defaults that a failed apply was to unset.
    pub keys_to_unset: Vec<String>,
    /// What a failed create has put in the object's label `tfsafe/unfinished`.
    pub mark: Option<String>,
    /// The field managers of the resource that this one was moved from, until its first apply.
    pub former_managers: Vec<String>,
    /// Whether that resource would never have deleted its object.
    pub was_apply_only: bool,
    /// Where version 0.2 noted a failed `create` or `update`. The refresh moves it to the state.
    #[serde(skip_serializing)]
    pub unfinished: Option<String>,
    pub plan: Notes,
}

/// What a plan call hands to the call that follows it. No state holds this.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// What Terraform deletes, should it replace the resource.
    pub replaces: Option<Subject>,
    /// The arguments of the create that follows such a deletion, in msgpack and base64.
    pub successor: Option<String>,
    /// The write-only arguments that the plan saw.
    pub write_only: Vec<String>,
    /// The UIDs of what the plan said would go with a deletion, if it could tell.
    pub takes_along: Option<BTreeSet<String>>,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    data: T,
}

impl Private {
    /// Reads the data. A resource that is new, imported or tainted has none.
    pub fn decode(json: &[u8]) -> Result<Self, Failure> {
        if json.is_empty() {
            return Ok(Self::default());
        }
        match serde_json::from_slice(json) {
            Ok(Versioned {
                version: VERSION,
                data,
            }) => Ok(data),
            _ => Err(Failure::new(
                "The resource's private data cannot be read",
                "A later version of tfsafe may have written it; upgrade the provider.",
            )),
        }
    }

    /// The inverse of `decode`.
    pub fn encode(&self) -> Vec<u8> {
        serde_json::to_vec(&Versioned {
            version: VERSION,
            data: self,
        })
        .unwrap_or_default()
    }

    /// The same data, less what only a plan holds.
    pub fn without_plan(self) -> Self {
        Self {
            plan: Notes::default(),
            ..self
        }
    }

    /// Whether another instance has since finished the failed create of `live`, or tried to.
    pub fn is_superseded(&self, live: &Value) -> bool {
        self.mark
            .as_deref()
            .is_some_and(|mark| metadata::label(live, MARK) != Some(mark))
    }
}
