//! The plan for one declared object.

use serde_json::Value;

use crate::apply::deletion::{Owner, Removal};
use crate::change::{Record, Refusal, Subject};
use crate::cluster::{self, Denial};
use crate::normalize::metadata;

/// What is to be done to one declared object, and what that was planned against.
#[derive(Clone)]
pub struct PlannedChange {
    /// What a report shows, and what a reviewer approves.
    pub record: Record,
    pub operation: Operation,
    /// The `resourceVersion` of the live object, or "" if there is none.
    pub resource_version: String,
    /// What the guard has to judge, if the write makes objects go.
    pub removal: Option<Box<Removal>>,
    /// The object's owners after an update that changes them.
    pub new_owners: Vec<Owner>,
    /// What stands in the way, if another write of the same run might remove it.
    pub obstacle: Option<Box<Obstacle>>,
}

/// The requests that make an object true.
#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    None,
    Create,
    /// Wait until the object with this UID is gone, and then create.
    CreateWhenGone(String),
    Update(Box<Update>),
    /// Delete this live object, wait until it is gone, and create.
    Recreate(Box<Value>),
    /// Plan again in the object's turn, since earlier writes change the answer. These
    /// are made first.
    Deferred(Vec<Subject>),
}

/// An update in place.
#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    /// The object that was planned against.
    pub live: Value,
    /// What to turn it into by JSON patch first, where an apply alone would not get
    /// there.
    pub target: Option<Value>,
    /// What to apply.
    pub body: Value,
}

/// Why a write cannot be made as the cluster is now.
#[derive(Clone)]
pub struct Obstacle {
    pub denial: Denial,
    /// What a report says of it.
    pub reason: String,
    /// The object that the write is for, if it exists.
    pub live: Option<Value>,
}

impl Obstacle {
    /// Makes an obstacle.
    pub fn new(denial: Denial, reason: String) -> Box<Self> {
        Box::new(Self {
            denial,
            reason,
            live: None,
        })
    }
}

impl PlannedChange {
    /// Plans `operation`, as `record` shows it.
    pub fn new(record: Record, operation: Operation) -> Self {
        Self {
            record,
            operation,
            resource_version: String::new(),
            removal: None,
            new_owners: Vec::new(),
            obstacle: None,
        }
    }

    /// Plans to write nothing, either because nothing differs or because `record` says
    /// why not.
    pub fn idle(record: Record) -> Self {
        Self::new(record, Operation::None)
    }

    /// Plans a write whose dry run the server refused. `record` is the local estimate
    /// of that write.
    pub fn refused(record: Record, error: cluster::Error) -> Self {
        let may_be_lifted =
            record.refusal.is_none() && !error.is_unpermitted() && !error.is_missing_namespace();
        // Whoever reviews with a credential that only reads must still learn of a conflict.
        let conflict = record.refusal.clone().filter(|_| error.is_unpermitted());
        let record = Record {
            is_previewed: false,
            refusal: None,
            ..record
        };
        let record = if error.is_invalid() || error.is_ill_typed() {
            record.with_error(error.clone())
        } else {
            record.with_refusal(conflict.unwrap_or_else(|| error.refusal()))
        };
        let operation = if record.stops_the_run() {
            Operation::None
        } else {
            Operation::Deferred(Vec::new())
        };
        Self {
            obstacle: may_be_lifted.then(|| Obstacle::new(error.denial(), error.to_string())),
            ..Self::new(record, operation)
        }
    }

    /// Notes which object the plan is for.
    pub fn against(mut self, live: &Value) -> Self {
        self.record.uid = Some(metadata::uid(live).into());
        self.resource_version = metadata::resource_version(live).into();
        if let Some(obstacle) = &mut self.obstacle {
            obstacle.live = Some(live.clone());
        }
        self
    }

    /// Refuses the write for a reason that no other write of the run lifts. The record keeps
    /// a reason that no flag would get around.
    pub fn refuse(&mut self, refusal: Refusal) {
        if !matches!(self.record.refusal, Some(Refusal::Irreplaceable { .. })) {
            self.record.refusal = Some(refusal);
        }
        self.operation = Operation::None;
        self.obstacle = None;
    }

    /// The object that the operation changes or deletes.
    pub fn live(&self) -> Option<&Value> {
        match &self.operation {
            Operation::Update(update) => Some(&update.live),
            Operation::Recreate(live) => Some(live),
            _ => self.obstacle.as_ref()?.live.as_ref(),
        }
    }
}
