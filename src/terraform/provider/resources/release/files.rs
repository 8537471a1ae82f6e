//! The files of a chart on this machine, which may change between a plan and its apply.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::change::digest;
use crate::command::chart_files;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::lifecycle::Change;
use crate::terraform::provider::state::State;

/// The digest of the chart by its path, if it is on this machine.
pub fn digests(arguments: &State) -> BTreeMap<String, String> {
    let is_local =
        |path: &&str| arguments.given("repository").is_none() && Path::new(path).exists();
    let local = arguments.given("chart").filter(is_local);
    BTreeMap::from_iter(local.map(|path| (path.into(), digest_of(Path::new(path)))))
}

/// The same, but this fails if the plan saw other files.
pub fn check(change: Change<'_>) -> Result<BTreeMap<String, String>, Failure> {
    let digests = digests(change.arguments);
    match change.private.baseline.changed_entry(&digests) {
        Some(chart) => Err(Failure::outdated(format!(
            "The files in {chart} have changed. If that is only a log or the like, list it in the \
             chart's .helmignore"
        ))),
        None => Ok(digests),
    }
}

/// Terraform may run in the chart's folder, and then writes there between a plan and its apply.
fn digest_of(chart: &Path) -> String {
    let is_bookkeeping =
        |name: &str| name == ".git" || name.starts_with(".terraform") || name.contains(".tfstate");
    let mut lines = String::new();
    for path in chart_files(chart, is_bookkeeping) {
        if let Some(content) = fs::read(&path)
            .ok()
            .filter(|content| !is_saved_plan(content))
        {
            lines += &format!("{} {}\n", digest(content), path.display());
        }
    }
    digest(lines)
}

/// A saved plan may have any name. It is a zip archive that begins with the entry `tfplan`.
fn is_saved_plan(content: &[u8]) -> bool {
    content.starts_with(b"PK\x03\x04") && content.get(30..36) == Some(b"tfplan")
}
