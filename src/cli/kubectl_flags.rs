//! The flags of kubectl that tfsafe has no use for. Each is accepted where that changes
//! nothing that a script could rely on, and is otherwise refused with the reason.

use std::ffi::OsStr;

use clap::builder::TypedValueParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, Command};

use super::spelling::parse_bool;

/// Which values of a flag are accepted.
#[derive(Clone, Copy)]
enum Rule {
    /// Any value. The text says why it does not matter.
    Any(&'static str),
    /// Only these, which ask for what tfsafe does anyway. The text says why no other.
    Only(&'static [&'static str], &'static str),
}

use Rule::{Any, Only};

#[derive(Clone, Copy)]
struct Flag {
    name: &'static str,
    short: Option<char>,
    /// Whether it may stand with no value, and then means `true`.
    is_switch: bool,
    rule: Rule,
}

const fn switch(name: &'static str, rule: Rule) -> Flag {
    Flag {
        name,
        short: None,
        is_switch: true,
        rule,
    }
}

const fn option(name: &'static str, rule: Rule) -> Flag {
    Flag {
        is_switch: false,
        ..switch(name, rule)
    }
}

const OFF: &[&str] = &["false"];
const ON: &[&str] = &["true"];
const EMPTY: &[&str] = &[""];
const NO_LOG: Rule = Any("tfsafe keeps no log; -v prints each request");
const NO_BASIC_AUTH: Rule = Only(
    EMPTY,
    "Kubernetes no longer takes a password; use --token or a kubeconfig",
);
const NO_GRACE: &str =
    "tfsafe gives each object its own grace period; use kubectl delete to cut that short";
const BY_MANIFEST: &str =
    "tfsafe deletes only what -f, -k or --applyset names; use kubectl delete for anything else";

#[rustfmt::skip]
const GLOBAL: &[Flag] = &[
    option("log-flush-frequency", NO_LOG),
    switch("match-server-version", Only(OFF, "tfsafe's version is not tied to the server's; leave this out")),
    option("password", NO_BASIC_AUTH),
    option("profile", Only(&["none"], "tfsafe has no profiler; leave this out")),
    option("profile-output", Any("tfsafe has no profiler")),
    option("username", NO_BASIC_AUTH),
    option("vmodule", NO_LOG),
    switch("warnings-as-errors", Only(OFF, "a warning never fails a run; test the warnings in -o json")),
];

#[rustfmt::skip]
const APPLY: &[Flag] = &[
    switch("all", Any("--prune covers the whole set")),
    switch("allow-missing-template-keys", Any("there are no output templates")),
    switch("force", Only(OFF, "use --recreate to replace an object, or --force-conflicts to overwrite a field")),
    option("grace-period", Only(&["-1"], NO_GRACE)),
    switch("openapi-patch", Any("the server merges every apply")),
    switch("overwrite", Only(ON, "another manager's value is kept unless you give --force-conflicts; leave this out")),
    option("prune-allowlist", Only(EMPTY, "a set records its own kinds; use --applyset NAME --prune")),
    switch("record", Only(OFF, "declare the annotation kubernetes.io/change-cause in the manifest")),
    switch("server-side", Only(ON, "every apply is server-side, and takes over what a client-side one made; leave this out")),
    switch("show-managed-fields", Only(OFF, "a report names the manager of each changed field; use kubectl get for the rest")),
        switch("show-secrets", Only(OFF, "tfsafe never shows a secret; use kubectl get")),
    option("subresource", Only(EMPTY, "tfsafe applies whole objects; use kubectl apply for a subresource")),
    option("template", Only(EMPTY, "there are no output templates; use -o json or -o name")),
    switch("validate", Any("every manifest is validated, as server-side apply refuses an unknown field in any case")),
];

#[rustfmt::skip]
const DELETE: &[Flag] = &[
    switch("all", Only(OFF, BY_MANIFEST)),
    Flag { short: Some('A'), ..switch("all-namespaces", Only(OFF, BY_MANIFEST)) },
    option("field-selector", Only(EMPTY, BY_MANIFEST)),
    switch("force", Only(OFF, NO_GRACE)),
    option("grace-period", Only(&["-1"], NO_GRACE)),
    switch("ignore-not-found", Only(ON, "an object that is gone is no error; look for the action gone in -o json")),
    Flag { short: Some('i'), ..switch("interactive", Only(OFF, "tfsafe asks whenever there is a terminal, and never reads an answer from a pipe; leave this out")) },
    switch("now", Only(OFF, NO_GRACE)),
    option("raw", Only(EMPTY, BY_MANIFEST)),
];

/// `command` with the flags of kubectl's command of that name, as far as it lacks them.
pub fn add_to(mut command: Command) -> Command {
    let (own, stray) = match command.get_name() {
        "verify" => (APPLY, None),
        "apply" | "diff" => (
            APPLY,
            Some(
                "give manifests with -f or -k; there is no last-applied annotation to view or edit",
            ),
        ),
        "delete" => (DELETE, Some(BY_MANIFEST)),
        _ => return command,
    };
    for flag in own.iter().chain(GLOBAL) {
        if command
            .get_arguments()
            .all(|arg| arg.get_long() != Some(flag.name))
        {
            command = command.arg(flag.arg());
        }
    }
    command.args(stray.map(|reason| {
        Arg::new("NAME")
            .hide(true)
            .value_parser(move |_: &str| Err::<String, _>(reason))
    }))
}

impl Flag {
    fn arg(self) -> Arg {
        let help = match self.rule {
            Any(reason) => format!("Changes nothing: {reason}"),
            Only([""], reason) => format!("Refused: {reason}"),
            Only(values, reason) => format!("Refused unless {}: {reason}", values.join(" or ")),
        };
        let arg = Arg::new(self.name)
            .long(self.name)
            .short(self.short)
            .action(ArgAction::Set)
            .value_name("VALUE")
            .allow_negative_numbers(true)
            .value_parser(move |value: &str| self.check(value))
            .help(help)
            .help_heading("Flags of kubectl")
            .hide_short_help(true);
        match self.is_switch {
            true => arg
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value("true"),
            // clap would quote the value in its refusal.
            false if self.name == "password" => arg.value_parser(Unquoted(self)),
            false => arg,
        }
    }

    fn check(self, value: &str) -> Result<String, &'static str> {
        let value = match parse_bool(value) {
            Some(is_on) if self.is_switch => is_on.to_string(),
            _ => value.into(),
        };
        match self.rule {
            Only(values, reason) if !values.contains(&value.as_str()) => Err(reason),
            _ => Ok(value),
        }
    }
}

/// Checks a value that is a secret.
#[derive(Clone)]
struct Unquoted(Flag);

impl TypedValueParser for Unquoted {
    type Value = String;

    fn parse_ref(
        &self,
        _: &Command,
        _: Option<&Arg>,
        value: &OsStr,
    ) -> Result<String, clap::Error> {
        let refusal = |reason| {
            clap::Error::raw(
                ErrorKind::InvalidValue,
                format!("--{}: {reason}\n", self.0.name),
            )
        };
        self.0.check(&value.to_string_lossy()).map_err(refusal)
    }
}
