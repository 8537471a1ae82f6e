//! `microk8s config | tfsafe add-cloud edge`: the cloud commands use a kubeconfig that
//! stdin holds. Any other text stays unread, since it may be that of a `while read` loop.

use std::io::{self, IsTerminal};
use std::time::Duration;

use super::console::Console;
use super::peek::{Waiting, peek};
use crate::change::Error;
use crate::command::{Connection, Frontend};
use crate::kubeconfig::{Source, looks_like_one};

/// How long a kubeconfig may take to begin.
const PATIENCE: Duration = Duration::from_secs(10);

/// Makes stdin the source of the kubeconfig, if it holds one and no flag names another.
pub fn use_piped_kubeconfig(
    connection: &mut Connection,
    console: &mut Console,
) -> Result<(), Error> {
    if matches!(connection.source, Source::Environment) && !io::stdin().is_terminal() {
        if connection.overrides.context.is_some() {
            warn_of_an_unused_kubeconfig(console);
        } else if holds_a_kubeconfig(console)? {
            connection.source = Source::Stdin;
        }
    }
    console.is_stdin_input = matches!(connection.source, Source::Stdin);
    Ok(())
}

fn holds_a_kubeconfig(console: &Console) -> Result<bool, Error> {
    let waiting =
        peek(PATIENCE, |text| looks_like_one(text) || is_plain_text(text)).map_err(|error| {
            Error::input(format!(
                "cannot tell whether stdin holds a kubeconfig: {error}; give --kubeconfig - to \
             read it, or name the cluster with --kubeconfig or --context"
            ))
        })?;
    let finding = match waiting {
        Waiting::Nothing => return Ok(false),
        Waiting::Ended(text) | Waiting::Open(text) if looks_like_one(&text) => return Ok(true),
        Waiting::Open(text) if text.starts_with(b"apiVersion:") => return Ok(true),
        Waiting::Open(text) if text.is_empty() => {
            format!("nothing came on stdin in {} s", PATIENCE.as_secs())
        }
        Waiting::Ended(text) if text.is_empty() => "the pipe on stdin is empty".into(),
        _ => "the text on stdin is no kubeconfig and is left unread".into(),
    };
    console.warn(&format!(
        "{finding}, so the current context is used; name the cluster with --kubeconfig or --context"
    ));
    Ok(false)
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
        console.warn("a flag names the context, so the kubeconfig on stdin is not used; --kubeconfig - reads it");
    }
}
