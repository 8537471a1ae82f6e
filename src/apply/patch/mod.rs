//! Sets a few fields of an object that belongs to someone else, and later puts back what was
//! there. It never creates or deletes the object.

mod job;
mod write;

pub use job::Patch;
pub use write::{MANAGER_PREFIX as PATCH_MANAGER, Overwritten};
