//! What the Terraform modules ask of `tfsafe terraform`, and what they share with the
//! provider: choosing a kubeconfig, and telling one cluster from another.

mod approval;
pub mod cloud;
mod cluster_id;
mod connection;
pub mod first_release;
mod former_keys;
mod random;
mod request;
mod seal;
pub mod set;
mod transport;

pub use cluster_id::{ClusterId, identify};
pub use connection::connection;
pub use random::random_id;
pub use request::{Command, Request};
pub use transport::{Query, from_environment, pieces};
