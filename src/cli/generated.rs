//! `completions/` and `man/` come from the clap definition. `TFSAFE_REGENERATE=1 cargo
//! test generated` rewrites them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use clap_complete::{Generator, Shell};

use super::{completions, definition};

fn files_in(folder: &Path) -> BTreeMap<PathBuf, String> {
    let paths = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    paths
        .map(|path| {
            (
                path.file_name().unwrap().into(),
                fs::read_to_string(path).unwrap(),
            )
        })
        .collect()
}

fn assert_current(name: &str, generate: impl Fn(&Path)) {
    let (committed, fresh) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join(name),
        tempfile::tempdir().unwrap(),
    );
    if env::var_os("TFSAFE_REGENERATE").is_some() {
        let _ = fs::remove_dir_all(&committed);
        fs::create_dir(&committed).unwrap();
        generate(&committed);
    }
    generate(fresh.path());
    assert!(
        files_in(&committed) == files_in(fresh.path()),
        "{name}/ is stale: run TFSAFE_REGENERATE=1 cargo test generated"
    );
}

#[test]
fn completions_are_current() {
    assert_current("completions", |folder| {
        for shell in [Shell::Bash, Shell::Zsh, Shell::Fish, Shell::PowerShell] {
            fs::write(
                folder.join(shell.file_name("tfsafe")),
                completions::script(shell, &definition("tfsafe")),
            )
            .unwrap();
        }
    });
}

#[test]
fn completions_offer_no_hidden_subcommand() {
    let script = completions::script(Shell::Fish, &definition("tfsafe"));
    assert!(script.contains(r#"-a "add-cloud""#) && !script.contains(r#"-a "terraform""#));
}

#[test]
fn man_pages_are_current() {
    assert_current("man", |folder| {
        clap_mangen::generate_to(definition("tfsafe"), folder).unwrap()
    });
}

#[test]
fn the_definition_is_consistent() {
    definition("tfsafe").debug_assert();
}
