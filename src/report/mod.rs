//! An outcome as text, as JSON, or as an outline for a Terraform plan.

mod diff;
mod escape;
mod json;
mod outline;
mod progress;
mod refusal;
pub mod reviewed;
mod summary;
mod text;

pub use escape::{printable, printable_json};
pub use json::json;
pub use outline::{diagnostics, outline};
pub use progress::Bar;
pub use refusal::Dialect;
pub use summary::summary;
pub use text::{Text, warning};
