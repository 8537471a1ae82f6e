//! The step `plan`, which only the modules of version 0.1 call.

use serde_json::{Value, json};

use super::request::Command;
use super::set::token;
use crate::change::{Action, Mode, Outcome, Status};
use crate::command::Frontend;
use crate::report::{printable, summary};

/// How many drifted objects are named.
const NAMED: usize = 20;

/// Verifies, and gives the answer for Terraform, or else the report of the failure.
pub async fn plan(command: Command, frontend: &dyn Frontend) -> Result<Value, Outcome> {
    let (outcome, has_failed) = match command {
        Command::Set(mut set) => {
            // A workload that is not ready must not block the plan that would mend it.
            set.command.options.wait = false;
            let outcome = set.command.apply(Mode::Verify, frontend).await;
            let has_failed = outcome.status() == Status::Error;
            (outcome, has_failed)
        }
        // What cannot be read is only a warning here, since a cloud must be removable
        // after its cluster.
        Command::Cloud(command) => {
            let outcome = command.add(Mode::Verify, frontend).await;
            let has_failed = !outcome.errors.is_empty();
            (outcome, has_failed)
        }
    };
    if has_failed {
        return Err(outcome);
    }
    let mut drifted: Vec<_> = outcome
        .records
        .iter()
        .filter(|record| record.action.is_drift() || record.action == Action::Unknown)
        .map(|record| printable(&record.subject))
        .collect();
    let more = match drifted.split_off(NAMED.min(drifted.len())).len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    Ok(json!({
        "in_sync": (outcome.status() == Status::Ok).to_string(),
        "summary": summary(&outcome),
        "drifted": drifted.join(", ") + &more,
        "token": token(&outcome),
    }))
}
