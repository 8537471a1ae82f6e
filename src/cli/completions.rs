//! `completions`

use clap_complete::Shell;

use super::console;
use crate::change::Status;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Examples:
  {tfsafe} completions bash > ~/.local/share/bash-completion/completions/tfsafe
  {tfsafe} completions fish > ~/.config/fish/completions/tfsafe.fish")]
pub struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    /// Prints the script for the command line in `definition`.
    pub fn run(self, definition: &clap::Command) -> Status {
        console::print(&script(self.shell, definition), Status::Ok)
    }
}

/// The completion script of `shell`.
pub fn script(shell: Shell, whole: &clap::Command) -> String {
    // clap_complete would offer hidden subcommands too.
    let mut shown = clap::Command::new("tfsafe")
        .version(env!("CARGO_PKG_VERSION"))
        .args(whole.get_arguments())
        .subcommands(
            whole
                .get_subcommands()
                .filter(|command| !command.is_hide_set()),
        );
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut shown, "tfsafe", &mut script);
    String::from_utf8_lossy(&script).into()
}
