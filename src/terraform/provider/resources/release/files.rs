//! The files of a chart on this machine, which may change between a plan and its apply.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use crate::change::digest;
use crate::terraform::provider::state::State;

const CHART_ENTRIES: [&str; 9] = [
    "Chart.yaml",
    "requirements.yaml",
    "values.yaml",
    "values.schema.json",
    ".helmignore",
    "templates",
    "charts",
    "crds",
    "files",
];

/// The digest of the chart by its path, if it is on this machine.
pub fn digests(arguments: &State) -> BTreeMap<String, String> {
    let is_local =
        |path: &&str| arguments.given("repository").is_none() && Path::new(path).exists();
    let local = arguments.given("chart").filter(is_local);
    BTreeMap::from_iter(local.map(|path| (path.into(), digest_of(Path::new(path)))))
}

/// A template may read any file. What cannot be read here, Helm cannot read either.
fn digest_of(chart: &Path) -> String {
    // A folder that is Terraform's too has its plans and its state, under any name.
    let mut entries = fs::read_dir(chart).into_iter().flatten().flatten();
    let is_shared = entries.any(|entry| entry.path().extension() == Some("tf".as_ref()));
    let counts = |entry: &DirEntry| {
        let name = entry.file_name();
        let is_charts_own = CHART_ENTRIES.iter().any(|own| name == *own);
        name != ".git" && (!is_shared || entry.depth() != 1 || is_charts_own)
    };
    let walk = WalkDir::new(chart).follow_links(true).sort_by_file_name();
    let files = walk.into_iter().filter_entry(counts).flatten();
    let files = files.filter(|entry| entry.file_type().is_file());
    let lines = files.filter_map(|file| {
        let content = digest(fs::read(file.path()).ok()?);
        Some(format!("{content} {}\n", file.path().display()))
    });
    digest(lines.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_that_a_template_can_read_counts_but_terraforms_do_not() {
        let folder = tempfile::tempdir().unwrap();
        let after_writing = |name: &str| {
            fs::write(folder.path().join(name), name).unwrap();
            digest_of(folder.path())
        };
        assert_ne!(after_writing("Chart.yaml"), after_writing("nginx.conf"));
        assert_eq!(after_writing("main.tf"), after_writing("saved.plan"));
        assert_ne!(after_writing("main.tf"), after_writing(".helmignore"));
    }

    #[cfg(unix)]
    #[test]
    fn what_cannot_be_read_hides_no_change_to_the_rest() {
        use std::os::unix::fs::symlink;

        let folder = tempfile::tempdir().unwrap();
        symlink("nowhere", folder.path().join("dangling")).unwrap();
        symlink(".", folder.path().join("circle")).unwrap();
        std::os::unix::net::UnixListener::bind(folder.path().join("socket")).unwrap();
        let with_values = |text: &str| {
            fs::write(folder.path().join("values.yaml"), text).unwrap();
            digest_of(folder.path())
        };
        assert_ne!(with_values("tag: 1"), with_values("tag: 2"));
    }
}
