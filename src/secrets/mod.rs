//! What is secret, and how it is kept out of every output.
//!
//! `fields` says which fields hold a secret. `matcher` finds a value in any of its
//! `spellings`. With those two, `copies` hides secrets in a plan, and `redactor` hides
//! them in the text that a server wrote.

mod copies;
mod fields;
mod matcher;
mod paths;
mod redactor;
mod spellings;

pub use copies::Secrets;
pub use fields::{holds_a_secret, is_secret_at, replace_secrets};
pub use paths::spell_path;
pub use redactor::Redactor;
