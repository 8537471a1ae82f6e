//! `microk8s config | tfsafe add-cloud edge`: the cloud commands use a kubeconfig that
//! stdin holds. Any other text stays unread, since it may be that of a `while read` loop.

use std::io::{self, IsTerminal};
use std::time::Duration;

use super::console::Console;
use super::peek::{Waiting, peek};
use crate::change::Error;
use crate::command::{CloudCommand, Frontend};
use crate::kubeconfig::{Source, looks_like_one};

/// How long a kubeconfig may take to begin.
const PATIENCE: Duration = Duration::from_secs(10);

/// What the cloud commands find on stdin.
enum Stdin {
    /// A terminal, or a device such as `/dev/null`.
    Unused,
    Kubeconfig,
    /// A pipe or a file that holds no kubeconfig, and a clause that says so.
    Other(String),
}

/// Makes stdin the source of the kubeconfig, if it holds one and no flag names another.
pub fn use_piped_kubeconfig(
    command: &mut CloudCommand,
    console: &mut Console,
) -> Result<(), Error> {
    let connection = &mut command.connection;
    if matches!(connection.source, Source::Environment) && !io::stdin().is_terminal() {
        if connection.overrides.context.is_some() {
            warn_of_an_unused_kubeconfig(console);
        } else {
            match look_at_stdin()? {
                Stdin::Kubeconfig => connection.source = Source::Stdin,
                Stdin::Other(finding) if !connection.names_its_cluster() => {
                    command.doubt = Some(finding)
                }
                Stdin::Other(_) | Stdin::Unused => {}
            }
        }
    }
    console.is_stdin_input = matches!(connection.source, Source::Stdin);
    Ok(())
}

fn look_at_stdin() -> Result<Stdin, Error> {
    let waiting =
        peek(PATIENCE, |text| looks_like_one(text) || is_plain_text(text)).map_err(|error| {
            Error::input(format!(
                "cannot tell whether stdin holds a kubeconfig: {error}; give --kubeconfig - to \
                 read it, or name the cluster with --kubeconfig or --context"
            ))
        })?;
    let finding = match waiting {
        Waiting::Nothing => return Ok(Stdin::Unused),
        Waiting::Ended(text) | Waiting::Open(text) if looks_like_one(&text) => {
            return Ok(Stdin::Kubeconfig);
        }
        Waiting::Open(text) if text.starts_with(b"apiVersion:") => return Ok(Stdin::Kubeconfig),
        Waiting::Open(text) if text.is_empty() => {
            format!("nothing came on stdin in {} s", PATIENCE.as_secs())
        }
        Waiting::Ended(text) if text.is_empty() => "stdin is empty".into(),
        _ => "the text on stdin is no kubeconfig and is left unread".into(),
    };
    Ok(Stdin::Other(finding))
}

/// Whether a whole line has come, and nothing with which YAML or JSON could begin.
fn is_plain_text(text: &[u8]) -> bool {
    let is_markup = |byte: &u8| b":{#%".contains(byte);
    text.trim_ascii_start().contains(&b'\n')
        && !text.starts_with(b"---")
        && !text.iter().any(is_markup)
}

fn warn_of_an_unused_kubeconfig(console: &Console) {
    if let Ok(Waiting::Ended(text) | Waiting::Open(text)) = peek(Duration::ZERO, looks_like_one)
        && looks_like_one(&text)
    {
        console.warn(
            "a flag names the context, so the kubeconfig on stdin is not used; --kubeconfig - \
             reads it",
        );
    }
}
