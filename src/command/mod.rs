//! The only door to the engine. A front end either builds a command and runs it, or keeps a
//! `Client` or a `Login` and asks that for plans.

mod client;
mod cloud;
mod connection;
mod frontend;
mod input;
mod login;
mod manifests;

pub use client::{Client, Replies};
pub use cloud::{Addition, CloudCommand};
pub use connection::Connection;
pub use frontend::Frontend;
pub use login::Login;
pub use manifests::{ManifestCommand, Verb};

// The engine's own types, as far as commands take or give them.
pub use crate::apply::{
    FIELD_MANAGER, Options, Overwritten, PATCH_MANAGER, SetName, SetOwner, Survey, Wanted,
    set_label,
};
pub use crate::cloud::{
    Host, Options as CloudOptions, Survey as CloudSurvey, looks_secret, same_endpoint,
};
pub use crate::cluster::Resource as Kind;
pub use crate::helm::{Chart, ChartValue, PREFIX as RELEASE_PREFIX, chart_files};
pub use crate::juju::{Choice, CloudName};
pub use crate::workflow::{Job, Planned, Reviewed, unless_interrupted};
