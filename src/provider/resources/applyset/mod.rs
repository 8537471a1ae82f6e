//! `tfsafe_applyset`: a pruned set, held by a label on its parent.

mod apply;
mod destroy;
mod plan;
mod refresh;
mod set;

pub use apply::apply;
pub use destroy::destroy;
pub use plan::plan;
pub use refresh::refresh;
pub use set::{id, parse_id};
