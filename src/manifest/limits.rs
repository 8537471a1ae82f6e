//! Bounds on the input, far above real use, so that a runaway generator is refused and
//! not served.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

const MEBIBYTE: usize = 1 << 20;
/// The most text that one run reads.
pub const MAX_BYTES: usize = 200 * MEBIBYTE;
const MAX_OBJECTS: usize = 200_000;
const MAX_VALUES: usize = 12_000_000;
const MAX_ALIASED_BYTES: usize = 128 * MEBIBYTE;
/// Replies wrap an object in a few more levels, and `serde_json` reads 128.
pub const MAX_DEPTH: usize = 100;
/// The most entries that one list or map may have.
pub const MAX_ENTRIES: usize = 500_000;

/// The limit that the input has passed.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Limit {
    #[error("the input is over the limit of {} MiB", MAX_BYTES / MEBIBYTE)]
    Bytes,
    #[error("the input is over the limit of {MAX_OBJECTS} objects")]
    Objects,
    #[error("the input is over the limit of {MAX_VALUES} keys and values")]
    Values,
    #[error("anchors and aliases expand to over the limit of {} MiB", MAX_ALIASED_BYTES / MEBIBYTE)]
    Aliases,
    #[error("this is nested deeper than the limit of {MAX_DEPTH} levels")]
    Depth,
    #[error("this list or map is over the limit of {MAX_ENTRIES} entries")]
    Entries,
}

/// What the whole input has used so far, on whichever thread.
#[derive(Default)]
pub struct Budget {
    bytes: AtomicUsize,
    objects: AtomicUsize,
    values: AtomicUsize,
    aliased_bytes: AtomicUsize,
    passed: OnceLock<Limit>,
}

impl Budget {
    /// How many more bytes may be read.
    pub fn bytes_left(&self) -> usize {
        MAX_BYTES.saturating_sub(self.bytes.load(Ordering::Relaxed))
    }

    /// Counts bytes that were read.
    pub fn bytes(&self, count: usize) -> Result<(), Limit> {
        self.spend(&self.bytes, count, MAX_BYTES, Limit::Bytes)
    }

    /// Counts one object.
    pub fn object(&self) -> Result<(), Limit> {
        self.spend(&self.objects, 1, MAX_OBJECTS, Limit::Objects)
    }

    /// Counts keys and values.
    pub fn values(&self, count: usize) -> Result<(), Limit> {
        self.spend(&self.values, count, MAX_VALUES, Limit::Values)
    }

    /// Counts the bytes that an anchor or alias copies.
    pub fn copy(&self, bytes: usize) -> Result<(), Limit> {
        self.spend(
            &self.aliased_bytes,
            bytes,
            MAX_ALIASED_BYTES,
            Limit::Aliases,
        )
    }

    /// The first limit that was passed, if any has been.
    pub fn passed(&self) -> Option<Limit> {
        self.passed.get().copied()
    }

    fn spend(
        &self,
        used: &AtomicUsize,
        count: usize,
        most: usize,
        limit: Limit,
    ) -> Result<(), Limit> {
        if used.fetch_add(count, Ordering::Relaxed) + count <= most {
            return Ok(());
        }
        self.passed.get_or_init(|| limit);
        Err(limit)
    }
}
