//! Answers that several runs of one process share.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::error::Error;

/// Answers by URL. Of several callers who ask at once, one does the work.
pub struct Memo<T>(Mutex<HashMap<String, Arc<OnceCell<T>>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    /// The known answer for `url`, or else that of `fetch`. A failure is not kept.
    pub(super) async fn get(
        &self,
        url: &str,
        fetch: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let cell = self.0.lock().entry(url.into()).or_default().clone();
        cell.get_or_try_init(|| fetch).await.cloned()
    }

    /// Keeps the answer of `find` for `url`, unless that is known or being fetched.
    pub(super) fn preload(&self, url: &str, find: impl FnOnce() -> Option<T>) {
        if !self.contains(url) {
            let cell = Arc::new(OnceCell::new_with(find()));
            self.0.lock().entry(url.into()).or_insert(cell);
        }
    }

    /// Whether `url` has been fetched or preloaded, with whatever result.
    pub(super) fn contains(&self, url: &str) -> bool {
        self.0.lock().contains_key(url)
    }

    /// Forgets the answers whose URL begins with `path`.
    pub(super) fn forget(&self, path: &str) {
        self.0.lock().retain(|url, _| !url.starts_with(path));
    }
}
