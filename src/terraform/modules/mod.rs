//! What the modules under `terraform/` ask of the hidden command `tfsafe terraform`.

mod approval;
pub mod cloud;
mod former_keys;
mod request;
mod seal;
pub mod set;
mod transport;

pub use super::random::random_id;
pub use request::{Command, Request};
pub use transport::{Query, from_environment, pieces};
