//! Runs the writes of a plan one after the other, and keeps their results.

use tokio_util::sync::CancellationToken;

use super::account::objects::AccountObject;
use crate::change::{Error, Record, Results};
use crate::cluster::{Cluster, Run};

/// The results of the writes so far.
pub struct Steps<'a> {
    interrupt: &'a CancellationToken,
    pub results: Results,
}

impl<'a> Steps<'a> {
    /// Starts with no write made.
    pub fn new(interrupt: &'a CancellationToken) -> Self {
        Self {
            interrupt,
            results: Results::default(),
        }
    }

    /// Runs `write` if `record` calls for one and the user has not interrupted. Returns
    /// whether to go on.
    pub async fn run<E: Into<Error>>(
        &mut self,
        record: &Record,
        write: impl Future<Output = Result<(), E>>,
    ) -> bool {
        if !record.action.writes() {
            return true;
        }
        if self.interrupt.is_cancelled() {
            self.results.errors.push(Error::interrupted());
            return false;
        }
        let error = write.await.err().map(Into::into);
        let done = error.is_none();
        self.results.insert(Record {
            done,
            error,
            refusal: None,
            ..record.clone()
        });
        done
    }

    /// Writes objects of a service account. Returns whether to go on.
    pub async fn write_parts(&mut self, cluster: &Cluster, parts: &[AccountObject]) -> bool {
        for part in parts {
            if !self.run(&part.record, part.write(cluster, Run::Real)).await {
                return false;
            }
        }
        true
    }

    /// Whether the action of `record` has been carried out.
    pub fn has_done(&self, record: &Record) -> bool {
        self.results
            .get(&record.subject)
            .is_some_and(|result| result.done)
    }
}
