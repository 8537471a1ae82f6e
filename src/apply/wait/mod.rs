//! Waiting, by watches: for objects to be ready, and for them to be gone.

mod causes;
mod follow;

mod gone;
mod others;
mod ready;

pub use follow::Target;

pub use gone::{held_by, until_gone};
pub use others::{Wanted, until_there};
pub use ready::{until_ready, until_served};
