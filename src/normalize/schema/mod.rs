//! Schemas: `openapi` compiles them, and `types` answers questions about them.

mod openapi;
mod types;
mod unpublished;

pub use types::{Merge, Schema, Schemas, Shape};
