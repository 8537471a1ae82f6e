//! The one planner behind `apply`, `apply --dry-run` and `verify`. `input` plans the
//! whole input, and `object` one object of it:
//!
//! 1. `read` reads the object, in bulk with others.
//! 2. `local_diff` compares it with the manifest, which settles most objects.
//! 3. `evidence` asks the server about the rest by `dry_run`, with the help of
//!    `rejected`, `stale` and `recreate`.
//! 4. `decide` turns the two into a `PlannedChange`, with no I/O.
//! 5. `losses` asks the guard about the writes that make objects go.
//! 6. `blockers` puts a refused write after the write that lifts the refusal.

mod blockers;
mod changes;
mod create;
mod decide;
mod dry_run;
mod evidence;
mod input;
mod local_diff;
mod losses;
mod object;
mod once;
mod outsiders;
mod planned;
mod quota;
mod read;
mod recreate;
mod rejected;
mod replan;
mod set;
mod stale;
mod transition;
mod write;

pub use blockers::defer_blocked;
pub use input::{ApplyPlan, Input};
pub use planned::{Operation, PlannedChange, Update};
pub use read::find_missing;
pub use replan::replan;
pub use set::SetPlan;
