//! `juju tfsafe`

mod plugin;

fn main() -> std::process::ExitCode {
    plugin::run()
}
