//! What `tfsafe_applyset` and `tfsafe_release` share, since a release is a set too.

mod address;
mod deletion;
mod origin;
mod review;

pub use address::{Set, WRITE_ONLY, names, parents_and_members};
pub use deletion::{DELETED, removals};
pub use origin::Origin;
