//! One row of a plan or of a report.

use super::action::Action;
use super::content::Content;
use super::error::{Code, Error};
use super::field::Change;
use super::refusal::Refusal;
use super::subject::{SourceLocation, Subject};
use super::takes_along::TakesAlong;

/// What is, or would be, done to one subject.
#[derive(Clone, Debug)]
pub struct Record {
    pub subject: Subject,
    pub location: Option<SourceLocation>,
    pub action: Action,
    /// Whether the action was carried out.
    pub done: bool,
    /// The UID of the object that was planned against.
    pub uid: Option<String>,
    pub changes: Vec<Change>,
    /// All that the manifest declares, if the subject may have to be written.
    pub content: Option<Content>,
    /// False if the server could not preview the write, so that `changes` are a local
    /// estimate.
    pub is_previewed: bool,
    /// With no preview, the manifest was at least validated: in another namespace, or
    /// against a CRD of the input.
    pub is_validated: bool,
    /// The subject is deleted along with this other one, and is then put back.
    pub goes_with: Option<Subject>,
    /// What Kubernetes deletes when the action is carried out, beside the subject.
    pub takes_along: Option<TakesAlong>,
    /// The deletion leaves the subject's dependents in place.
    pub orphans_dependents: bool,
    /// The subject is written beside the input, and is no member of its set: a hook, say.
    pub is_auxiliary: bool,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// Why the action may not be carried out. To `verify` this is still only drift.
    pub refusal: Option<Refusal>,
    pub error: Option<Error>,
}

impl Record {
    /// Makes a record with nothing more to say.
    pub fn new(subject: Subject, action: Action) -> Self {
        Self {
            subject,
            location: None,
            action,
            done: false,
            uid: None,
            changes: Vec::new(),
            content: None,
            is_previewed: true,
            is_validated: false,
            goes_with: None,
            takes_along: None,
            orphans_dependents: false,
            is_auxiliary: false,
            notes: Vec::new(),
            warnings: Vec::new(),
            refusal: None,
            error: None,
        }
    }

    /// Adds a note.
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Says why the action may not be carried out.
    pub fn with_refusal(self, refusal: Refusal) -> Self {
        Self {
            refusal: Some(refusal),
            ..self
        }
    }

    /// Says what went wrong.
    pub fn with_error(self, error: impl Into<Error>) -> Self {
        Self {
            error: Some(error.into()),
            ..self
        }
    }

    /// Adds those of `warnings` that the record does not have yet.
    pub fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    /// Whether the action was refused or has failed.
    pub fn is_blocked(&self) -> bool {
        self.error.is_some() || (self.refusal.is_some() && !self.is_left_alone())
    }

    /// Whether the subject is left as it is for the reason in `refusal`, which is then
    /// only worth a warning.
    pub fn is_left_alone(&self) -> bool {
        self.action == Action::Keep && self.changes.is_empty()
    }

    /// Whether a run that writes must not start because of this record.
    pub fn stops_the_run(&self) -> bool {
        self.error.is_some()
            || (self.is_blocked() && !self.refusal.as_ref().is_some_and(Refusal::is_retried))
    }

    /// Whether carrying this out takes a write. An object that is kept may still leave
    /// its set.
    pub fn writes(&self) -> bool {
        self.action.writes() || !self.changes.is_empty()
    }

    /// Whether a reviewer approves the subject's whole content, since no exact diff can
    /// be shown.
    pub fn is_approved_by_content(&self) -> bool {
        matches!(self.action, Action::Create | Action::Recreate)
            || !self.is_previewed
            || self.goes_with.is_some()
    }

    /// Whether nothing says that the write would be accepted.
    pub fn is_unconfirmed(&self) -> bool {
        self.action == Action::Unknown
            || !(self.is_previewed || self.is_validated)
            || self.lacks_rights()
    }

    /// Whether the refusal says no more than that this user may not write.
    pub fn lacks_rights(&self) -> bool {
        matches!(self.refusal, Some(Refusal::Forbidden(_)))
    }

    /// Whether the subject is deleted, for good or to be put back.
    pub fn is_removal(&self) -> bool {
        self.action.deletes() || self.goes_with.is_some()
    }

    /// Whether carrying this out makes any object go, as fewer replicas may.
    pub fn loses_objects(&self) -> bool {
        self.action.deletes() || self.takes_along.is_some()
    }

    /// The code of the error, or else of the refusal.
    pub fn code(&self) -> Option<Code> {
        let of_error = self.error.as_ref().map(|error| error.code);
        of_error.or(self.refusal.as_ref().map(Refusal::code))
    }
}
