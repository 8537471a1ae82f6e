//! When an object is ready: by the rule of its kind, or by the user's own. Nothing here does I/O.

mod kinds;
mod rule;

pub use kinds::{Readiness, condition, holds, readiness};
pub use rule::{ANNOTATION as WAIT_FOR, WaitRule, readiness_by};
