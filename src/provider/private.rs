//! What a resource keeps beside its attributes. Terraform stores it in the state and in
//! a saved plan, so it is a released format: add fields with a default, and remove none.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use super::diagnostic::Failure;
use super::state::State;

const VERSION: u32 = 1;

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
    /// The random value by which a set holds its parent.
    pub holder: Option<String>,
    /// The names of the write-only keys or objects, which a refresh leaves alone.
    pub write_only: BTreeSet<String>,
    /// The apply that failed after it had written.
    pub unfinished: Option<Unfinished>,
    /// Only in a plan: the id of what Terraform deletes first, should it replace the
    /// resource.
    pub replaces: Option<String>,
    /// Only in a plan: the replacement is to finish a failed create, with these
    /// `removals`, and to delete nothing else.
    pub resumes: Option<BTreeMap<String, String>>,
}

/// Which kind of apply was left unfinished.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unfinished {
    Create,
    Update,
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
            replaces: None,
            resumes: None,
            ..self
        }
    }
}
