//! The data sources and the ephemeral resource. None of them writes.

mod object;
mod objects;
mod secret;
mod source;

use super::diagnostic::Failure;
use source::Source;

/// The data sources.
pub const SOURCES: [&dyn Source; 2] = [&object::Object, &objects::Objects];
/// The ephemeral resources, whose results reach no state or plan.
pub const EPHEMERAL: [&dyn Source; 1] = [&secret::Secret];

/// The one that a configuration calls `name`.
pub fn named(name: &str) -> Result<&'static dyn Source, Failure> {
    let found = SOURCES
        .into_iter()
        .chain(EPHEMERAL)
        .find(|source| source.schema().name == name);
    found.ok_or_else(|| Failure::new(format!("There is no data source {name}"), ""))
}
