//! Bounds on the input, far above real use, so that a runaway generator is refused and
//! not served.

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
#[derive(Debug, thiserror::Error)]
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

/// What the whole input has used so far.
#[derive(Default)]
pub struct Budget {
    bytes: usize,
    objects: usize,
    values: usize,
    aliased_bytes: usize,
    is_spent: bool,
}

impl Budget {
    /// How many more bytes may be read.
    pub fn bytes_left(&self) -> usize {
        MAX_BYTES.saturating_sub(self.bytes)
    }

    /// Counts bytes that were read.
    pub fn bytes(&mut self, count: usize) -> Result<(), Limit> {
        self.bytes += count;
        self.check(self.bytes <= MAX_BYTES, Limit::Bytes)
    }

    /// Counts one object.
    pub fn object(&mut self) -> Result<(), Limit> {
        self.objects += 1;
        self.check(self.objects <= MAX_OBJECTS, Limit::Objects)
    }

    /// Counts one key or value.
    pub fn value(&mut self) -> Result<(), Limit> {
        self.values += 1;
        self.check(self.values <= MAX_VALUES, Limit::Values)
    }

    /// Counts the bytes that an anchor or alias copies.
    pub fn copy(&mut self, bytes: usize) -> Result<(), Limit> {
        self.aliased_bytes += bytes;
        self.check(self.aliased_bytes <= MAX_ALIASED_BYTES, Limit::Aliases)
    }

    /// Whether any limit has been passed.
    pub fn is_spent(&self) -> bool {
        self.is_spent
    }

    fn check(&mut self, is_within: bool, limit: Limit) -> Result<(), Limit> {
        self.is_spent |= !is_within;
        if is_within { Ok(()) } else { Err(limit) }
    }
}
