//! What is, or would be, done to one subject.

use serde::Serialize;
use serde_json::Value;

use super::{Place, Subject};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Create,
    Update,
    Recreate,
    Delete,
    /// Every value is right; only the record of who owns them changes.
    Own,
    /// Would be deleted, were it not protected.
    Keep,
    /// Was to be deleted, and is not there.
    Gone,
    /// Could not be read or confirmed.
    Unknown,
    InSync,
}

impl Action {
    pub fn is_drift(self) -> bool {
        matches!(self, Self::Create | Self::Update | Self::Recreate | Self::Delete)
    }

    pub fn writes(self) -> bool {
        self.is_drift() || self == Self::Own
    }

    pub fn destroys(self) -> bool {
        matches!(self, Self::Recreate | Self::Delete)
    }
}

/// One end of a change. A secret has no variant that could hold it, so no reporter can show one.
#[derive(Clone, Debug, PartialEq)]
pub enum Side {
    Absent,
    Hidden,
    Shown(Value),
}

/// Who last set the value that a change replaces.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Author {
    pub manager: String,
    /// RFC 3339. The server keeps one time per manager: that of its latest write to the object.
    pub time: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub path: String,
    pub from: Side,
    pub to: Side,
    pub author: Option<Author>,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub subject: Subject,
    pub place: Option<Place>,
    pub action: Action,
    /// Whether the action was carried out.
    pub done: bool,
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// Why the action may not be carried out. To `verify` this is still only drift.
    pub refusal: Option<String>,
    pub error: Option<String>,
}

impl Record {
    pub fn new(subject: Subject, action: Action) -> Self {
        Self {
            subject,
            place: None,
            action,
            done: false,
            changes: Vec::new(),
            notes: Vec::new(),
            warnings: Vec::new(),
            refusal: None,
            error: None,
        }
    }

    pub fn noting(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn refusing(self, reason: impl ToString) -> Self {
        Self { refusal: Some(reason.to_string()), ..self }
    }

    pub fn failing(self, cause: impl ToString) -> Self {
        Self { error: Some(cause.to_string()), ..self }
    }

    pub fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    /// Whether this record stops a run that writes.
    pub fn blocks(&self) -> bool {
        self.refusal.is_some() || self.error.is_some()
    }

    /// Every text that may quote a server.
    pub fn messages_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.notes.iter_mut().chain(&mut self.warnings).chain(&mut self.refusal).chain(&mut self.error)
    }
}
