//! The resources. Each says what is particular to it, and `lifecycle` does the rest.

mod applyset;
mod juju_cloud;
mod manifest;
mod patch;
mod release;

use super::diagnostic::Failure;
use super::lifecycle::Resource;

/// Every type.
pub const ALL: [&dyn Resource; 5] = [
    &manifest::Manifest,
    &applyset::ApplySet,
    &release::Release,
    &patch::Patch,
    &juju_cloud::JujuCloud,
];

/// The type that a configuration calls `name`.
pub fn named(name: &str) -> Result<&'static dyn Resource, Failure> {
    let found = ALL
        .into_iter()
        .find(|resource| resource.schema().name == name);
    found.ok_or_else(|| Failure::new(format!("There is no resource {name}"), ""))
}
