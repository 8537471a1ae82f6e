//! An outcome as text, Markdown or JSON, or as an outline for a Terraform plan.

mod blocks;
mod diagnostics;
mod diff;
mod entries;
mod escape;
mod json;
mod markdown;
mod names;
mod outline;
mod progress;
mod refusal;
pub mod reviewed;
mod shared;
mod style;
mod summary;
mod text;

pub use escape::printable;
pub use json::json;
pub use markdown::markdown;
pub use names::names;
pub use outline::{change_lines, diagnostics, outline};
pub use progress::Bar;
pub use refusal::{Dialect, unapproved};
pub use style::View;
pub use summary::summary;
pub use text::{Text, warning};
