//! Reads that were sent before anyone asked for them. Each serves once, and none outlives a write,
//! a change of credentials, or the plan that it was sent for.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::connect::Session;
use super::exchange::Exchange;

/// Each read is under the key of its request, with the session that it was sent in.
#[derive(Default)]
pub(super) struct ReadsAhead(Mutex<HashMap<String, (Arc<Session>, Exchange)>>);

impl ReadsAhead {
    /// Keeps the read that `send` starts, unless one with this key is under way.
    pub fn start(&self, key: String, session: &Arc<Session>, send: impl FnOnce() -> Exchange) {
        let mut reads = self.0.lock();
        reads
            .entry(key)
            .or_insert_with(|| (session.clone(), send()));
    }

    /// The read with this key, if it was sent in `session`.
    pub fn take(&self, key: &str, session: &Arc<Session>) -> Option<Exchange> {
        let (sent_in, exchange) = self.0.lock().remove(key)?;
        Arc::ptr_eq(&sent_in, session).then_some(exchange)
    }

    /// Drops them all.
    pub fn forget(&self) {
        self.0.lock().clear();
    }
}
