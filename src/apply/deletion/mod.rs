//! The one way in which an object is lost, whether by `--prune`, `--recreate`, `delete`,
//! or a write that makes Kubernetes delete.
//!
//! `search` reads the objects around a `removal` into a `graph`, `closure` works out which
//! of them would go with it, and `guard` judges that. `send` sends a DELETE that is held to
//! the judgement. `planned` and `execute` do all this for the many objects of a prune or a
//! `delete`.

mod closure;
mod execute;
mod found;
mod graph;
mod guard;
mod marks;
mod planned;
mod removal;
mod search;
mod send;

pub use execute::Deleter;
pub use found::{Found, Owner};
pub use guard::{Judgement, Verdict};
pub use marks::keep_mark;
pub use planned::{Candidate, Deletion, deleted_by};
pub use removal::{Intent, Purpose, Removal};
pub use send::{Ending, delete_guarded, judge_now};
