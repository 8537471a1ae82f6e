//! The Terraform provider. `wire` speaks Terraform's protocol, `lifecycle` holds what all
//! resources do alike, and `resources` and `data` say what is particular to each. Those that are
//! about objects share `kubernetes`. `docs/provider-design.md` says how a plan binds its apply.

mod baseline;
mod call;
mod data;
mod diagnostic;
mod dynamic;
mod kubernetes;
mod ledger;
mod lifecycle;
mod outcome;
mod private;
#[cfg(test)]
mod reference;
mod resources;
mod schema;
mod settings;
mod state;
mod wire;

pub use wire::{Server, is_started_by_terraform};
