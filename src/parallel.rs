//! Work on all cores.

use rayon::prelude::*;

/// What `work` makes of each of `items`, in order. A single item stays on this thread, so a run
/// on one object need not start any others.
pub fn map<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    if items.len() > 1 {
        items.into_par_iter().map(work).collect()
    } else {
        items.into_iter().map(work).collect()
    }
}

/// Frees `items` on another thread, if there are several.
pub fn drop_elsewhere<T: Send + 'static>(items: Vec<T>) {
    if items.len() > 1 {
        rayon::spawn(|| drop(items));
    }
}
