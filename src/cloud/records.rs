//! The records in which a cloud's parts are reported.

use serde_json::Value;

use crate::change::{Action, Record, Refusal, Subject};
use crate::juju::Session;
use crate::normalize::{Path, Schema, diff};

/// Names something that a Juju controller holds.
pub fn subject(kind: &str, name: impl ToString) -> Subject {
    Subject::new("juju", kind, None, &name.to_string())
}

/// Compares two outlines, in which whatever has several spellings has been given one.
pub fn compare(
    subject: Subject,
    wanted: &Value,
    live: Option<&Value>,
    is_secret: impl Fn(&Path) -> bool,
) -> Record {
    let Some(live) = live else {
        return Record::new(subject, Action::Create);
    };
    let mut record = Record::new(subject, Action::InSync);
    for difference in diff(wanted, live, Schema::ANY) {
        let is_hidden = is_secret(&difference.path);
        record.action = Action::Update;
        record.changes.push(difference.into_change(is_hidden));
    }
    record
}

/// The record of something that could not be read.
pub fn unknown(subject: Subject, why: Refusal) -> Record {
    Record::new(subject, Action::Unknown).with_refusal(why)
}

/// Refuses `task` unless the logged-in user is a superuser.
pub fn lacks_superuser(session: &Session, task: &'static str) -> Option<Refusal> {
    (!session.is_superuser).then(|| Refusal::NotSuperuser {
        task,
        user: session.user.clone(),
        controller: session.controller.name.clone(),
    })
}
