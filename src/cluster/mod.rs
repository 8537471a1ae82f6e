//! Kubernetes I/O, and nothing that decides: connect, discover, fetch schemas, read, write, watch, retry.

mod cache;
mod client;
mod discovery;
mod error;
mod forward;
mod object;
mod read;
mod schemas;
mod transport;
mod watch;

pub use client::Cluster;
pub use discovery::Resource;
pub use error::Error;
pub use object::{Object, Run};
pub use read::{Collection, Selector, Stored};
pub use schemas::SchemaIndex;
