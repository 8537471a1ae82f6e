//! Carries a plan out, and returns what became of each object. `run` has the order, and
//! `object` the writes.

mod object;
mod restore;
mod run;
mod set;
mod stages;

pub use run::{await_ready, execute};
