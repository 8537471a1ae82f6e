//! Finds, merges and decodes kubeconfigs, and picks one cluster and user, all by
//! kubectl's rules.

mod error;
mod load;
mod select;

pub use load::Source;
pub use select::{Overrides, Selection};
