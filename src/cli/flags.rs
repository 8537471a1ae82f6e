//! The flags that several subcommands share.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::time::Duration;

use clap::builder::{NonEmptyStringValueParser, PossibleValue, TypedValueParser};
use clap::{Arg, Command, ValueEnum, ValueHint};
use secrecy::{ExposeSecret, SecretString};

use super::console::{Console, Format};
use super::spelling::require_bool;
use crate::change::Mode;
use crate::command::Connection;
use crate::environment::Environment;
use crate::juju::Choice;
use crate::kubeconfig::{Kuberc, Overrides, Source};
use crate::manifest::is_stdin;
use crate::retry::{Limits, parse_timeout};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum DryRun {
    #[value(aliases = ["client", "true"])]
    Server,
    #[value(alias = "false")]
    None,
}

/// The flags that say whether to write, whether to ask, and how to report.
#[derive(clap::Args)]
pub struct OutputFlags {
    /// Print the plan and write nothing; exit 0 if it could be carried out. --dry-run=client asks the server too
    #[arg(long, value_name = "server", num_args = 0..=1, require_equals = true, default_missing_value = "server", hide_possible_values = true)]
    dry_run: Option<DryRun>,

    /// Do not ask before deleting or recreating objects, or moving or removing a cloud
    #[arg(short, long)]
    yes: bool,

    /// The format of the report
    #[arg(short, long, value_name = "FORMAT", default_value = "text", value_parser = FormatParser)]
    output: Format,

    /// Cut nothing from the report, and show the content of new objects
    #[arg(long)]
    full: bool,
}

/// Reads a format, and tells those who know kubectl's why it has no others.
#[derive(Clone)]
struct FormatParser;

impl TypedValueParser for FormatParser {
    type Value = Format;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        value: &OsStr,
    ) -> Result<Format, clap::Error> {
        let reason = "tfsafe reports changes and prints no objects; use text, markdown, json or \
                      name, or pipe the names to kubectl get";
        let parse = move |text: &str| Format::from_str(text, false).map_err(|_| reason);
        parse.parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(
            Format::value_variants()
                .iter()
                .filter_map(Format::to_possible_value),
        ))
    }
}

impl OutputFlags {
    /// Whether the run writes.
    pub fn mode(&self) -> Mode {
        if self.dry_run == Some(DryRun::Server) {
            Mode::DryRun
        } else {
            Mode::Write
        }
    }

    /// The console that these flags describe. `is_stdin_input` if manifests or a
    /// kubeconfig come from there.
    pub fn console(&self, is_stdin_input: bool) -> Console {
        Console {
            format: self.output,
            is_full: self.full,
            has_consent: self.yes,
            is_stdin_input,
            ..Console::default()
        }
    }
}

/// The flags that limit how long and how hard the server is asked.
#[derive(clap::Args)]
#[command(next_help_heading = "Timeouts")]
pub struct TimeoutFlags {
    /// How long to wait for an object, and to go on retrying one request; 0 is no limit
    #[arg(long, value_name = "DURATION", default_value = spelled(Limits::default().timeout), value_parser = parse_timeout)]
    timeout: Duration,

    /// How long to wait for one reply; 0 is no limit
    #[arg(long, value_name = "DURATION", default_value = spelled(Limits::default().request_timeout), value_parser = parse_request_timeout)]
    request_timeout: Duration,

    /// How many requests may be under way at once [default: 32, or 96 if the server is far away]
    #[arg(long, value_name = "N",  value_parser = clap::value_parser!(u16).range(1..=512))]
    concurrency: Option<u16>,
}

impl TimeoutFlags {
    /// The limits that these flags set.
    pub fn limits(&self) -> Limits {
        Limits {
            concurrency: self.concurrency.map(usize::from),
            request_timeout: self.request_timeout,
            timeout: self.timeout,
        }
    }
}

/// Like kubectl's other connection flags, this one may be empty.
fn parse_request_timeout(text: &str) -> Result<Duration, String> {
    match text {
        "" => Ok(Limits::default().request_timeout),
        text => parse_timeout(text),
    }
}

fn spelled(duration: Duration) -> String {
    humantime::format_duration(duration).to_string()
}

/// kubectl's flags, with its precedence.
#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct ClusterFlags {
    /// The kubeconfig, plain or base64; - reads stdin [default: KUBECONFIG, then
    /// ~/.kube/config]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    kubeconfig: Option<OsString>,

    /// The kubeconfig's context to use
    #[arg(long, visible_alias = "context-name", value_name = "NAME")]
    context: Option<String>,

    /// The kubeconfig's cluster to use
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,

    /// The kubeconfig's user to use
    #[arg(long, value_name = "NAME")]
    user: Option<String>,

    /// The API server's address
    #[arg(short, long, value_name = "URL")]
    server: Option<String>,

    /// A bearer token; other users of this machine can see it, as they can every argument
    #[arg(long, value_parser = |token: &str| Ok::<_, String>(SecretString::from(token)), allow_hyphen_values = true)]
    token: Option<SecretString>,

    /// The CA to verify the server against
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    certificate_authority: Option<String>,

    /// A client certificate
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    client_certificate: Option<String>,

    /// The client certificate's key
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    client_key: Option<String>,

    /// Do not verify the server's certificate
    #[arg(long, value_name = "BOOL", value_parser = require_bool)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    insecure_skip_tls_verify: Option<bool>,

    /// The name to verify the server's certificate for
    #[arg(long, value_name = "NAME")]
    tls_server_name: Option<String>,

    /// A user to impersonate
    #[arg(long = "as", value_name = "USER")]
    impersonate: Option<String>,

    /// A group to impersonate; repeats
    #[arg(long, value_name = "GROUP")]
    as_group: Vec<String>,

    /// A UID to impersonate
    #[arg(long, value_name = "UID")]
    as_uid: Option<String>,

    /// An extra field of the user to impersonate; repeats
    #[arg(long, value_name = "KEY=VALUE", hide_short_help = true, value_parser = key_and_value)]
    as_user_extra: Vec<(String, String)>,

    /// The proxy through which to reach the server
    #[arg(long, value_name = "URL", hide_short_help = true)]
    proxy_url: Option<String>,

    /// Cache discovery and schemas in DIR/tfsafe; empty for no cache [default: ~/.cache]
    #[arg(long, value_name = "DIR", hide_short_help = true, value_hint = ValueHint::DirPath)]
    cache_dir: Option<OsString>,

    /// kubectl's preferences, read for their credential plugin policy [default: KUBERC, then ~/.kube/kuberc]
    #[arg(long, value_name = "FILE", hide_short_help = true, value_hint = ValueHint::FilePath)]
    kuberc: Option<OsString>,
    /// Ask the server for replies that are not compressed
    #[arg(long, hide_short_help = true)]
    disable_compression: bool,
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write KEY=VALUE")?;
    Ok((key.into(), value.into()))
}

impl ClusterFlags {
    /// The connection that these flags and `timeouts` describe.
    pub fn connection(self, timeouts: &TimeoutFlags) -> Connection {
        let mut environment = Environment::of_process();
        if let Some(folder) = &self.cache_dir {
            environment.cache = (!folder.is_empty()).then(|| folder.into());
        }
        Connection {
            source: self.source(),
            overrides: self.overrides(&environment),
            environment,
            limits: timeouts.limits(),
        }
    }

    fn source(&self) -> Source {
        match self
            .kubeconfig
            .as_ref()
            .filter(|path| !path.is_empty())
            .map(Path::new)
        {
            Some(path) if is_stdin(path) => Source::Stdin,
            Some(path) => Source::File(path.into()),
            None => Source::Environment,
        }
    }

    fn overrides(self, environment: &Environment) -> Overrides {
        // An empty flag, as an unset variable in a script leaves it, is not given.
        let given = |text: Option<String>| text.filter(|text| !text.is_empty());
        Overrides {
            context: given(self.context),
            context_of_cluster: None,
            kuberc: Kuberc::find(
                self.kuberc.filter(|path| !path.is_empty()).map(Into::into),
                environment,
            ),
            cluster: given(self.cluster),
            user: given(self.user),
            server: given(self.server),
            certificate_authority: given(self.certificate_authority),
            disable_compression: self.disable_compression,
            insecure: self.insecure_skip_tls_verify,
            tls_server_name: given(self.tls_server_name),
            token: self.token.filter(|token| !token.expose_secret().is_empty()),
            client_certificate: given(self.client_certificate),
            client_key: given(self.client_key),
            impersonate: given(self.impersonate),
            impersonate_uid: given(self.as_uid),
            impersonate_extra: self.as_user_extra,
            proxy: given(self.proxy_url),
            impersonate_groups: self
                .as_group
                .into_iter()
                .filter(|group| !group.is_empty())
                .collect(),
            ..Overrides::default()
        }
    }
}

/// Juju's flags, with their meaning: `juju` reads them too before it runs a plugin.
#[derive(clap::Args)]
#[command(next_help_heading = "Controller")]
pub struct ControllerFlags {
    /// A controller in Juju's client store [default: JUJU_CONTROLLER_ADDRESSES, then
    /// Juju's current one]
    #[arg(short, long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    controller: Option<String>,

    /// Chooses the controller by a model of it
    #[arg(short, long, value_name = "CONTROLLER:MODEL")]
    model: Option<String>,

    /// The Juju user [default: JUJU_USERNAME, then the one logged in]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    username: Option<String>,
}

impl ControllerFlags {
    /// The controller and user that these flags name.
    pub fn choice(self) -> Choice {
        Choice {
            controller: self.controller,
            model: self.model,
            user: self.username,
        }
    }
}
