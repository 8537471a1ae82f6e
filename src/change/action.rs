//! What a plan does to one subject.

use serde::{Deserialize, Serialize};

/// What is, or would be, done to a subject. The order is that of a report's summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Create,
    Update,
    Recreate,
    Delete,
    /// Every value is right, and only the ownership of fields changes.
    Own,
    /// The subject would be deleted if it were not protected.
    Keep,
    /// The subject was to be deleted, and is not there.
    Gone,
    /// The subject is declared, but is not to be created.
    Skip,
    /// The subject could not be read or compared.
    Unknown,
    InSync,
}

impl Action {
    /// Whether `verify` counts this as drift.
    pub fn is_drift(self) -> bool {
        matches!(
            self,
            Self::Create | Self::Update | Self::Recreate | Self::Delete
        )
    }

    /// Whether carrying this out takes a write.
    pub fn writes(self) -> bool {
        self.is_drift() || self == Self::Own
    }

    /// Whether carrying this out deletes the subject.
    pub fn deletes(self) -> bool {
        matches!(self, Self::Recreate | Self::Delete)
    }
}
