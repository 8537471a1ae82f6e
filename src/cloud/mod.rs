//! A kubeconfig against a Juju controller: plan, execute, read back. `verify` is the same, stopped after the plan.

mod account;
mod credential;
mod defaults;
mod definition;
mod execute;
mod host;
mod models;
mod options;
mod plan;
mod remove;
mod storage;
mod tokens;

use serde_json::Value;

use crate::change::{Action, Record, Subject};
use crate::normalize::{Path, Schema, diff};
pub use host::Host;
pub use options::{Context, Options};
pub use plan::Registration;
pub use remove::Withdrawal;

fn subject(kind: &str, name: impl ToString) -> Subject {
    Subject::new("juju", kind, None, &name.to_string())
}

/// Compares two outlines, in which whatever has several spellings has been given one.
fn compare(
    subject: Subject,
    wanted: &Value,
    live: Option<&Value>,
    is_secret: impl Fn(&Path) -> bool,
) -> Record {
    let Some(live) = live else { return Record::new(subject, Action::Create) };
    let differences = diff(wanted, live, Schema::ANY).into_iter();
    let changes: Vec<_> = differences
        .map(|it| (is_secret(&it.path), it))
        .map(|(is_secret, it)| it.into_change(is_secret))
        .collect();
    let action = if changes.is_empty() { Action::InSync } else { Action::Update };
    Record { changes, ..Record::new(subject, action) }
}

/// The record of something that could not be read.
fn unknown(subject: Subject, cause: impl ToString) -> Record {
    Record::new(subject, Action::Unknown).refusing(cause)
}
