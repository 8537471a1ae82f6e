//! Rewrites the spellings of a command line that kubectl takes and clap does not.

use std::ffi::OsString;

use clap::{Arg, ArgAction, Command};

/// From this verbosity on, kubectl logs its requests.
const LOGS_REQUESTS: u32 = 6;

/// A boolean, as Go's flags read one.
pub fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "TRUE" | "True" => Some(true),
        "0" | "f" | "F" | "false" | "FALSE" | "False" => Some(false),
        _ => None,
    }
}

/// The value of a flag that takes a boolean.
pub fn require_bool(text: &str) -> Result<bool, &'static str> {
    parse_bool(text).ok_or("it takes true or false")
}

/// `args` as clap reads them, with the subcommand first.
pub fn rewrite(definition: &Command, mut args: Vec<OsString>) -> Vec<OsString> {
    put_verb_first(definition, &mut args);
    let Some(command) = args
        .get(1)
        .and_then(|verb| definition.find_subcommand(verb))
    else {
        return args;
    };
    // After -v, a number may also be the name of a cloud.
    let takes_no_name = matches!(command.get_name(), "apply" | "diff" | "delete");
    let mut rewritten = Vec::new();
    let mut args = args.into_iter().peekable();
    while let Some(arg) = args.next() {
        let text = arg.to_str().unwrap_or_default();
        let (flag, value) = text.split_once('=').unwrap_or((text, ""));
        let level = match flag {
            "-v" | "--v" if !value.is_empty() => value.parse::<u32>().ok(),
            "-v" | "--v" if takes_no_name => args
                .next_if(|next| number(next).is_some())
                .as_ref()
                .and_then(number),
            _ => flag.strip_prefix("-v").and_then(|level| level.parse().ok()),
        };
        match (level, switch(command, flag).zip(parse_bool(value))) {
            (Some(level), _) => rewritten.extend((level >= LOGS_REQUESTS).then(|| "-v".into())),
            (_, Some((_, true))) => rewritten.push(flag.into()),
            // The last word counts, as it does for any flag.
            (_, Some((switch, false))) => rewritten.retain(|earlier: &OsString| {
                !earlier
                    .to_str()
                    .is_some_and(|flag| is_spelled(switch, flag))
            }),
            _ => rewritten.push(arg),
        }
    }
    rewritten
}

fn number(arg: &OsString) -> Option<u32> {
    arg.to_str()?.parse().ok()
}

/// The flag of `command` that is spelled so, if it takes no value.
fn switch<'c>(command: &'c Command, flag: &str) -> Option<&'c Arg> {
    command
        .get_arguments()
        .find(|arg| matches!(arg.get_action(), ArgAction::SetTrue) && is_spelled(arg, flag))
}

/// Whether `word` is the long or the short name of `arg`.
pub fn is_spelled(arg: &Arg, word: &str) -> bool {
    let mut longs = arg.get_long_and_visible_aliases().into_iter().flatten();
    longs.any(|long| word.strip_prefix("--") == Some(long))
        || arg
            .get_short()
            .is_some_and(|short| word == format!("-{short}"))
}

/// kubectl's users also write `--context NAME apply`, and NAME may be that of a verb.
fn put_verb_first(definition: &Command, args: &mut [OsString]) {
    if !args
        .get(1)
        .is_some_and(|first| first.as_encoded_bytes().starts_with(b"-"))
    {
        return;
    }
    let is_verb = |pair: &[OsString]| {
        let [before, word] = pair else { return false };
        let takes_word = |arg: &Arg| {
            arg.get_action().takes_values()
                && !arg.is_require_equals_set()
                && is_spelled(arg, &before.to_string_lossy())
        };
        let mut flags = definition
            .get_subcommands()
            .flat_map(Command::get_arguments);
        definition.find_subcommand(word).is_some() && !flags.any(takes_word)
    };
    if let Some(position) = args.windows(2).position(is_verb) {
        args[1..=position + 1].rotate_right(1);
    }
}
