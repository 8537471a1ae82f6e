//! The three resources. `manifest` and `applyset` share `engine`, `input`, `target` and
//! `values`.

mod applyset;
mod change;
mod engine;
mod input;
mod juju_cloud;
mod juju_options;
mod manifest;
mod object_id;
mod resource;
mod target;
mod values;

pub use change::{ResourceChange, Verdict};
pub use resource::Resource;
