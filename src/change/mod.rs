//! The vocabulary in which planners tell reporters what differs and what was done about it.

mod outcome;
mod progress;
mod record;
mod subject;

pub use outcome::{Mode, Outcome, Problem, Status};
pub use progress::Progress;
pub use record::{Action, Author, Change, Record, Side};
pub use subject::{Place, Subject};
