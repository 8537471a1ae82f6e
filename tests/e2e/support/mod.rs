//! What every test starts from.

mod lab;
pub mod manifests;
mod run;
mod tripwire;

pub use lab::Lab;
pub use run::{Invocation, Ran, TFSAFE};
pub use tripwire::Tripwire;
