//! What values mean: the core that `apply`, `add-cloud` and `verify` share. Nothing
//! here does I/O.

mod compare;
mod conform;
mod edit;
pub mod facts;
mod field_set;
mod finder;
mod ignore;
pub mod metadata;
mod node;
mod path;
mod path_set;
mod path_syntax;
pub mod pem;
mod quantity;
mod scalar;
mod schema;

#[cfg(test)]
mod properties;

pub use compare::{Difference, DifferenceKind, compare, diff, equal};
pub use conform::{LAST_APPLIED, decode_bytes, normalize, strip_server_fields};
pub use edit::{merge, undeclared};
pub use field_set::FieldSet;
pub use finder::{Finder, remove_all};
pub use ignore::{ScopedPath, leave_alone};
pub use node::{Content, Node};
pub use path::{Literal, Path, Step};
pub use path_set::PathSet;
pub use quantity::Quantity;
pub use scalar::{Scalar, ScalarKind};
pub use schema::{Schema, Schemas};
