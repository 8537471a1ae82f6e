//! An outcome as text, as JSON, or as the answer of a Terraform external program.

mod diff;
mod escape;
mod json;
mod progress;
mod refusal;
pub mod reviewed;
mod summary;
mod text;

pub use escape::printable;
pub use json::{external, json};
pub use progress::Bar;
pub use refusal::Dialect;
pub use text::{Text, warning};
