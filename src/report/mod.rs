//! An outcome as text, as JSON, or as the answer of a Terraform external program.

mod diff;
mod escape;
mod json;
mod progress;
mod summary;
mod text;

pub use escape::printable;
pub use json::{external, json};
pub use progress::Bar;
pub use text::Text;
