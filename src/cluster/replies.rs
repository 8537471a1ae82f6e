//! What several runs of one process have read, when none of them writes.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;

use super::error::Error;
use super::memo::Memo;
use super::resource::Served;

/// After this many objects of one kind and namespace, more are likely to follow, and one list
/// costs less than their GETs.
const GETS_BEFORE_A_LIST: usize = 8;

/// Objects by name, as the server sent them.
pub(super) type Listed = HashMap<String, Bytes>;

/// Replies that several runs share, so that nothing is read twice.
#[derive(Default)]
pub struct Replies {
    pub(super) bodies: Memo<Bytes>,
    /// Every run asks for these, and parsing them again would take a quarter of its time.
    pub(super) kinds: Memo<Arc<[Served]>>,
    gets: Mutex<HashMap<String, usize>>,
    lists: Memo<Arc<Mutex<Listed>>>,
}

impl Replies {
    /// Takes the object `name` out of a list of `collection`, once enough of its objects have been
    /// asked for. It is handed out once, so whoever finds it stale reads it afresh.
    pub(super) async fn take_listed(
        &self,
        collection: &str,
        name: &str,
        list: impl Future<Output = Result<Listed, Error>>,
    ) -> Option<Bytes> {
        let gets = *self
            .gets
            .lock()
            .entry(collection.into())
            .and_modify(|gets| *gets += 1)
            .or_insert(1);
        if gets <= GETS_BEFORE_A_LIST {
            return None;
        }
        // A list that is forbidden or too large is not tried again.
        let list = async { Ok(Arc::new(Mutex::new(list.await.unwrap_or_default()))) };
        self.lists
            .get(collection, list)
            .await
            .ok()?
            .lock()
            .remove(name)
    }
}
