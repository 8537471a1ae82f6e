//! The one way in which an object is deleted, whether by `--prune`, `--recreate` or
//! `delete`.
//!
//! `dependents` finds what would go with the object, `guard` judges the two, and `send`
//! judges once more and sends the DELETE. `planned` and `execute` do that for the many
//! objects of a prune or a `delete`.

mod dependents;
mod execute;
mod guard;
mod marks;
mod planned;
mod send;

pub use dependents::{Inventory, holder_by_name};
pub use execute::Deleter;
pub use guard::{Judgement, Purpose, Verdict};
pub use marks::keep_mark;
pub use planned::Deletion;
pub use send::{Ending, delete_guarded, judge_now};
