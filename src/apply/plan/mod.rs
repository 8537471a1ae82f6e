//! The one planner behind `apply`, `apply --dry-run` and `verify`. For each object:
//!
//! 1. `survey` reads it, in bulk;
//! 2. `situation` tries to prove it in sync without the server;
//! 3. `inquiry` otherwise asks the server by dry run, and `obstacles` deals with a refusal;
//! 4. `departures` checks the answer against the manifest, and `verdict` says what it comes to.

mod absent;
mod conflicts;
mod departures;
mod guess;
mod inquiry;
mod obstacles;
mod probe;
mod situation;
mod survey;
mod verdict;

use serde_json::Value;

use super::Context;
use super::resolve::Desired;
use crate::change::{Action, Record};
use crate::cluster;
use crate::normalize::facts::SECRET;
use crate::normalize::{LAST_APPLIED, Redactor, normalize};
use inquiry::Inquiry;
use situation::Situation;
pub use survey::survey;

pub struct Plan {
    pub record: Record,
    pub deed: Deed,
    /// The server's refusal, if that is what blocks the plan and another write could lift it.
    objection: Option<cluster::Error>,
}

pub enum Deed {
    Nothing,
    Create,
    Update(Box<Update>),
    /// Delete the object with this UID, unless that is under way; wait until it is gone; create.
    Replace(String),
    /// Plan again when its stage comes, since earlier writes change the answer.
    Later,
}

pub struct Update {
    /// The object that was planned against.
    pub live: Value,
    /// What to turn it into by JSON patch first, where apply alone would not get there.
    pub target: Option<Value>,
    pub body: Value,
}

impl Plan {
    fn new(record: Record, deed: Deed) -> Self {
        Self { record, deed, objection: None }
    }

    fn idle(record: Record) -> Self {
        Self::new(record, Deed::Nothing)
    }

    pub fn failed(desired: &Desired, cause: impl ToString) -> Self {
        Self::idle(desired.record(Action::Unknown).failing(cause))
    }

    fn refused(record: Record, error: cluster::Error) -> Self {
        let record = record.refusing(&error);
        let could_lift = !error.is_unpermitted() && !error.is_missing_namespace();
        Self { record, deed: Deed::Nothing, objection: could_lift.then_some(error) }
    }

    /// Whether all that blocks the plan is a server or webhook that is not answering.
    pub fn awaits_server(&self) -> bool {
        self.objection.as_ref().is_some_and(cluster::Error::is_transient)
    }
}

/// How often to start again when the object changes between being read and being written or previewed.
pub const ROUNDS: usize = 10;

/// Plans one object, given its live state.
pub async fn plan(context: Context<'_>, desired: &Desired, mut live: Option<Value>) -> Plan {
    for _ in 0..ROUNDS {
        let attempt = match &live {
            None => absent::plan(context, desired).await,
            Some(live) => plan_present(context, desired, live).await,
        };
        let reread = match attempt {
            Err(error) if error.is_conflict() => desired.object(context.cluster).get().await,
            Err(error) => Err(error),
            Ok(plan) => return redacted(plan, desired, live.as_ref()),
        };
        match reread {
            Ok(current) => live = current,
            Err(error) => return redacted(Plan::failed(desired, error), desired, live.as_ref()),
        }
    }
    Plan::failed(desired, "it changes faster than it can be compared; try again")
}

async fn plan_present(context: Context<'_>, desired: &Desired, live: &Value) -> Result<Plan, cluster::Error> {
    let situation = Situation::new(context.options, desired, live);
    match situation.settle_locally() {
        Some(plan) => Ok(plan),
        None => Inquiry::new(context, situation).conduct().await,
    }
}

fn redacted(mut plan: Plan, desired: &Desired, live: Option<&Value>) -> Plan {
    redact(&mut plan.record, desired, live);
    plan
}

/// Masks a Secret's values, old and new, wherever the server may have quoted them.
pub fn redact(record: &mut Record, desired: &Desired, live: Option<&Value>) {
    if desired.subject.group_kind() != SECRET || record.messages_mut().next().is_none() {
        return;
    }
    let annotation =
        live.and_then(|live| live["metadata"]["annotations"][LAST_APPLIED].as_str()?.parse::<Value>().ok());
    let last_applied =
        annotation.map(|it| normalize(&(&it).into(), &desired.subject, desired.schema(), false).0);
    let mut redactor = Redactor::default();
    for secret in [Some(&desired.value), live, last_applied.as_ref()].into_iter().flatten() {
        redactor.learn_data(secret);
    }
    record.messages_mut().for_each(|message| redactor.redact(message));
}
