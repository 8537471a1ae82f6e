//! The commands as a front end calls them: each connects, makes a job, and hands that
//! to the workflow.

mod cloud;
mod connection;
mod frontend;
mod input;
mod manifests;

pub use cloud::CloudCommand;
pub use connection::Connection;
pub use frontend::Frontend;
pub use manifests::{ManifestCommand, Verb};
