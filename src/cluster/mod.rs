//! Kubernetes I/O, and nothing that decides: connect, discover, fetch schemas, read,
//! write, watch, retry.

mod access;
mod cache;
mod client;
mod connect;
mod denial;
mod discovery;
mod error;
mod exchange;
mod forward;
mod last_seen;
mod memo;
mod object;
mod patch;
mod read;
mod reads_ahead;
mod replies;
mod resource;
mod schemas;
mod throttle;
mod watch;

pub use client::Cluster;
pub use connect::{Dialer, Trust, client_config, download};
pub use denial::Denial;
pub use error::Error;
pub use last_seen::LastSeen;
pub use object::{Object, Run};
pub use patch::Precondition;
pub use read::{Batch, Name, Selector, Stored};
pub use replies::Replies;
pub use resource::Resource;
pub use schemas::SchemaIndex;
