//! Kubernetes I/O, and nothing that decides: connect, discover, fetch schemas, read, write, watch, retry.

mod cache;
mod client;
mod discovery;
mod error;
mod object;
mod read;
mod retry;
mod schemas;
mod watch;

pub use client::{Cluster, Limits};
pub use discovery::Resource;
pub use error::Error;
pub use object::{Object, Run};
pub use read::{Collection, Stored};
pub use retry::Patience;
pub use schemas::SchemaIndex;
