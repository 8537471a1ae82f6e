//! Manifests against a cluster: resolve, plan, execute. `verify` is the same, stopped after the plan.

mod applyset;
mod catalog;
mod delete;
mod execute;
mod options;
mod ownership;
mod plan;
mod prune;
mod ready;
mod removal;
mod resolve;
mod run;
mod stage;

pub use applyset::SetName;
pub use delete::Deletion;
pub use options::{Context, Options};
pub use run::Run;
