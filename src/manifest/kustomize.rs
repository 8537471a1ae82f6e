//! Builds a kustomization, with whichever program the user has for that.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::files::decode;
use super::limits::Budget;
use crate::change::Error;

const PROGRAMS: [[&str; 2]; 2] = [["kustomize", "build"], ["kubectl", "kustomize"]];
/// How much of a failed build's message is quoted.
const MAX_MESSAGE: u64 = 4096;

/// The manifests that the kustomization in `folder` stands for.
pub fn build(folder: &Path, budget: &Budget) -> Result<String, Error> {
    let name = format!("-k {}", folder.display());
    let failed = |error: io::Error| Error::from(error).context(&name);
    // With a file for its messages, the program cannot stall on a pipe that nobody reads.
    let mut messages = tempfile::tempfile().map_err(failed)?;
    let Some(mut child) = start(folder, &messages).map_err(failed)? else {
        return Err(Error::input(
            "-k needs kustomize or kubectl, and neither is on PATH",
        ));
    };
    // The pipe closes here, which stops a program that has passed the limit.
    let text = child
        .stdout
        .take()
        .map(|output| decode(output, &name, budget))
        .transpose();
    let status = child.wait().map_err(failed)?;
    let text = text?.unwrap_or_default();
    if status.success() {
        return Ok(text);
    }
    let mut message = Vec::new();
    messages
        .rewind()
        .and_then(|()| messages.take(MAX_MESSAGE).read_to_end(&mut message))
        .map_err(failed)?;
    let message = String::from_utf8_lossy(&message).trim().replace('\n', " ");
    Err(Error::input(format!(
        "{name}: the build failed ({status}): {message}"
    )))
}

fn start(folder: &Path, messages: &File) -> io::Result<Option<Child>> {
    for [program, verb] in PROGRAMS {
        let mut command = Command::new(program);
        command.args([verb, "--"]).arg(folder);
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(messages.try_clone()?);
        match command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            started => return started.map(Some),
        }
    }
    Ok(None)
}
