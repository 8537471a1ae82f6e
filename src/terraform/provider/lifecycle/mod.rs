//! What every resource does alike: refresh, plan, apply and destroy. `decide` holds the rules, and
//! a `Resource` says what is particular to its type.

mod apply;
mod decide;
mod plan;
mod refresh;
mod resource;
mod situation;

pub use apply::{apply, destroy};
pub use decide::{Presence, Step};
pub use plan::{plan, validate};
pub use refresh::refresh;
pub use resource::{Applied, COMMON, Change, Found, Resource, TakenAlong, Verdict};
