//! Which files Helm loads from a chart on this machine.
//!
//! Reference: `pkg/ignore/rules.go` of <https://github.com/helm/helm>

use std::fs;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use walkdir::{DirEntry, WalkDir};

/// One line of `.helmignore`.
struct Rule {
    pattern: Pattern,
    is_for_folders: bool,
    /// Whether it is matched against the whole path, and not only its last part.
    is_anchored: bool,
}

impl Rule {
    /// A rule that Go reads in its own way is left out. In Helm even a `!` can only ignore more, so
    /// no file is missed for that.
    fn parse(line: &str) -> Option<Self> {
        let line = line.trim();
        if line.starts_with(['#', '!']) || line.contains(['[', '\\']) || line.contains("**") {
            return None;
        }
        let pattern = line.strip_suffix('/').unwrap_or(line);
        Some(Self {
            is_for_folders: line.ends_with('/'),
            is_anchored: pattern.contains('/'),
            pattern: Pattern::new(pattern.strip_prefix('/').unwrap_or(pattern)).ok()?,
        })
    }

    fn ignores(&self, chart: &Path, entry: &DirEntry) -> bool {
        let path = match entry.path().strip_prefix(chart) {
            Ok(path) if self.is_anchored => path,
            _ => entry.file_name().as_ref(),
        };
        let options = MatchOptions {
            require_literal_separator: true,
            ..MatchOptions::new()
        };
        (entry.file_type().is_dir() || !self.is_for_folders)
            && self.pattern.matches_path_with(path, options)
    }
}

/// The files that the templates of `chart` can read, in order, less those whose name or folder
/// `is_left_out`. An archive is its only file.
pub fn chart_files(chart: &Path, is_left_out: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let lines = fs::read_to_string(chart.join(".helmignore")).unwrap_or_default();
    let lines = lines.trim_start_matches('\u{feff}').lines();
    let rules = Vec::from_iter(lines.filter_map(Rule::parse));
    let is_loaded = |entry: &DirEntry| {
        let is_ignored = is_left_out(&entry.file_name().to_string_lossy())
            || rules.iter().any(|rule| rule.ignores(chart, entry));
        entry.depth() == 0 || !is_ignored
    };
    let walk = WalkDir::new(chart).follow_links(true).sort_by_file_name();
    // What cannot be read here, Helm cannot read either.
    let entries = walk.into_iter().filter_entry(is_loaded).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(DirEntry::into_path).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_left_out_only_if_helm_is_sure_to_ignore_it() {
        let folder = tempfile::tempdir().unwrap();
        let chart = folder.path();
        let rules = "\u{feff}*.log\r\n# keep\n\n/top\ndeploy/\nconf/*.old\n!keep\n[^k]eep\n.*\n";
        let kept = ["conf/deploy", "conf/more/a.old", "conf/top", "keep"];
        let ignored = ["a.log", "conf/a.log", "conf/a.old", "deploy/main.tf", "top"];
        for name in kept.iter().chain(&ignored).chain(&[".helmignore"]) {
            fs::create_dir_all(chart.join(name).parent().unwrap()).unwrap();
            fs::write(chart.join(name), rules).unwrap();
        }
        assert_eq!(
            chart_files(chart, |_| false),
            kept.map(|name| chart.join(name))
        );
    }

    #[cfg(unix)]
    #[test]
    fn what_cannot_be_read_hides_no_other_file() {
        use std::os::unix::fs::symlink;

        let folder = tempfile::tempdir().unwrap();
        let chart = folder.path();
        symlink("nowhere", chart.join("dangling")).unwrap();
        symlink(".", chart.join("circle")).unwrap();
        std::os::unix::net::UnixListener::bind(chart.join("socket")).unwrap();
        fs::write(chart.join("values.yaml"), "").unwrap();
        assert_eq!(chart_files(chart, |_| false), [chart.join("values.yaml")]);
    }
}
