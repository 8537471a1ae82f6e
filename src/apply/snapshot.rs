//! The live object that a write or its dry run is held to, while others may be writing to it.

use serde_json::Value;

use super::context::MAX_ATTEMPTS;
use crate::change::{Code, Error};
use crate::cluster::{Object, Precondition};

/// An object as it was last read.
pub struct Snapshot {
    /// `None` if it did not exist.
    pub live: Option<Value>,
    /// How much of it must still be the same for a write to go through.
    pub precondition: Precondition,
    reads: usize,
}

impl Snapshot {
    /// Starts from a read that the caller has made.
    pub fn new(live: Option<Value>, precondition: Precondition) -> Self {
        Self {
            live,
            precondition,
            reads: 1,
        }
    }

    /// Reads `object` again, after a write has found it changed or gone.
    pub async fn refresh(&mut self, object: &Object<'_>) -> Result<(), Error> {
        if self.reads == MAX_ATTEMPTS {
            return Err(Error::new(
                Code::Contended,
                "it changes faster than it can be compared; try again",
            ));
        }
        let now = object.get().await?;
        self.precondition = Precondition::after_conflict(
            self.live.as_ref().unwrap_or(&Value::Null),
            now.as_ref().unwrap_or(&Value::Null),
        );
        self.live = now;
        self.reads += 1;
        Ok(())
    }
}
