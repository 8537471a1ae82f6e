//! What every test starts from.

mod lab;
pub mod manifests;
mod run;
mod seeds;
mod tripwire;

pub use lab::Lab;
pub use run::{Invocation, Ran, TFSAFE};
pub use seeds::for_each_seed;
pub use tripwire::{Tripwire, once};
