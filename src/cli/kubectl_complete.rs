//! Completion through kubectl, which passes the words so far and reads candidates in
//! Cobra's format: <https://github.com/kubernetes/sample-cli-plugin#shell-completion>

use std::collections::BTreeSet;
use std::ffi::OsString;

use clap::{Arg, Command, ValueHint};

use super::console;
use super::spelling::is_spelled;
use crate::change::Status;
use crate::environment::Environment;
use crate::juju::Controller;
use crate::kubeconfig::{Section, Source};
use crate::report::printable;

/// Cobra's directives.
const WITH_FILES: u8 = 0;
const WITHOUT_FILES: u8 = 4;

/// Prints the candidates for the last of `args`.
pub fn run(mut definition: Command, args: &[OsString]) -> Status {
    definition.build();
    let words: Vec<_> = args
        .iter()
        .skip(1)
        .map(|word| word.to_string_lossy())
        .collect();
    let (candidates, directive) = complete(
        &definition,
        &words.iter().map(AsRef::as_ref).collect::<Vec<_>>(),
    );
    console::print(
        &format!(
            "{}:{directive}\n",
            candidates
                .into_iter()
                .map(|line| line + "\n")
                .collect::<String>()
        ),
        Status::Ok,
    )
}

fn complete(definition: &Command, words: &[&str]) -> (Vec<String>, u8) {
    let (current, before) = words
        .split_last()
        .map_or(("", &[][..]), |(current, before)| (*current, before));
    let command = before
        .iter()
        .find_map(|word| definition.find_subcommand(word))
        .unwrap_or(definition);
    let attached = current
        .split_once('=')
        .and_then(|(flag, value)| Some((flag_of(command, flag)?, value)));
    let detached = || {
        Some((
            flag_of(command, before.last()?).filter(|flag| !flag.is_require_equals_set())?,
            current,
        ))
    };
    let positional = || {
        if current.starts_with('-') {
            None
        } else {
            Some((
                command.get_positionals().find(|arg| !arg.is_hide_set())?,
                current,
            ))
        }
    };
    let (stem, candidates): (_, Vec<(String, String)>) =
        match attached.or_else(detached).or_else(positional) {
            Some((arg, _))
                if matches!(
                    arg.get_value_hint(),
                    ValueHint::FilePath | ValueHint::DirPath | ValueHint::AnyPath
                ) =>
            {
                return (Vec::new(), WITH_FILES);
            }
            Some((arg, stem)) => (
                stem,
                values(arg, before)
                    .into_iter()
                    .map(|value| (value, String::new()))
                    .collect(),
            ),
            None if command.has_subcommands() && !current.starts_with('-') => {
                let commands = command
                    .get_subcommands()
                    .filter(|command| !command.is_hide_set());
                (
                    current,
                    commands
                        .map(|command| {
                            (
                                command.get_name().into(),
                                format!("\t{}", command.get_about().unwrap_or_default()),
                            )
                        })
                        .collect(),
                )
            }
            None => {
                let flag = |arg: &Arg| {
                    Some((
                        format!("--{}", arg.get_long()?),
                        format!("\t{}", arg.get_help()?),
                    ))
                };
                (
                    current,
                    command
                        .get_arguments()
                        .filter(|arg| !arg.is_hide_set() && !arg.is_hide_short_help_set())
                        .filter_map(flag)
                        .collect(),
                )
            }
        };
    let matching = candidates
        .into_iter()
        .filter(|(word, _)| word.starts_with(stem));
    (
        matching
            .map(|(word, help)| printable(word) + &help)
            .collect(),
        WITHOUT_FILES,
    )
}

/// The flag that `word` is, if it takes a value.
fn flag_of<'c>(command: &'c Command, word: &str) -> Option<&'c Arg> {
    command
        .get_arguments()
        .find(|arg| arg.get_action().takes_values() && is_spelled(arg, word))
}

fn values(arg: &Arg, before: &[&str]) -> Vec<String> {
    let kubeconfig = || {
        let mut words = before
            .iter()
            .flat_map(|word| word.splitn(2, '='))
            .skip_while(|word| *word != "--kubeconfig");
        words
            .nth(1)
            .map_or(Source::Environment, |path| Source::File(path.into()))
            .load(&Environment::of_process())
            .unwrap_or_default()
    };
    let names = |section| {
        let kubeconfig = kubeconfig();
        let entries = kubeconfig.entries(section);
        let names: BTreeSet<_> = entries.map(|entry| entry.name.clone()).collect();
        Vec::from_iter(names)
    };
    match arg.get_long().unwrap_or_default() {
        "context" => names(Section::Context),
        "cluster" | "cluster-name" => names(Section::Cluster),
        "user" => names(Section::User),
        "controller" => Controller::known_names(&Environment::of_process()),
        _ => arg
            .get_possible_values()
            .iter()
            .map(|value| value.get_name().into())
            .collect(),
    }
}
