//! The Terraform provider, a front end to the workflow. `wire` speaks Terraform's
//! protocol, `lifecycle` holds what all resources do alike, and `resources` the rest.
//! `docs/provider-design.md` says how a plan binds its apply.

mod baseline;
mod call;
mod diagnostic;
mod dynamic;
mod lifecycle;
mod private;
mod resources;
mod schema;
mod settings;
mod state;
mod wire;

pub use wire::{Server, is_started_by_terraform};
