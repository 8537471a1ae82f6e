//! What the Terraform modules send to `tfsafe terraform`, and how it travels.

mod connection;
mod request;
mod seal;
mod transport;

pub use connection::connection;
pub use request::{Command, Request};
pub use transport::{Query, from_environment};

/// A value that no other run has drawn, such as the holder of a set.
pub fn random_id() -> String {
    format!("{:032x}", fastrand::u128(..))
}
