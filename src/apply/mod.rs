//! Manifests against a cluster. `job` is `apply` and `verify`, and `delete` is
//! `delete`; start reading there.

mod applyset;
mod catalog;
mod context;
mod declared;
mod delete;
mod deletion;
mod desired;
mod execute;
mod job;

mod options;
mod ownership;
mod plan;
mod resolve;
mod selection;
mod set_name;
mod stage;
mod wait;

pub use applyset::{Survey, as_kubectl_means_it};
pub use context::Context;
pub use delete::Delete;
pub use deletion::keep_mark;
pub use job::Apply;
pub use options::{Cascade, FIELD_MANAGER, Options};
pub use set_name::SetName;
