//! Manifests against a cluster. `job` is `apply` and `verify`, and `delete` is
//! `delete`; start reading there.

mod applyset;
mod catalog;
mod context;
mod delete;
mod deletion;
mod dependencies;
mod desired;
mod execute;
mod job;
mod lookup;
mod options;
mod ownership;
mod patch;
mod plan;
mod read_ahead;
mod resolve;
mod selection;
mod set_name;
mod set_owner;
mod snapshot;
mod stage;
mod steps;
mod wait;

pub use applyset::{Survey, label as set_label};
pub use context::Context;
pub use delete::Delete;
pub use job::Apply;
pub use lookup::await_object;
pub use options::{Cascade, FIELD_MANAGER, Options};
pub use patch::{Overwritten, PATCH_MANAGER, Patch};
pub use set_name::SetName;
pub use set_owner::SetOwner;
pub use wait::Wanted;
