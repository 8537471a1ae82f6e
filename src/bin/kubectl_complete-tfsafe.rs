//! What kubectl runs to complete `kubectl tfsafe`.

mod plugin;

fn main() -> std::process::ExitCode {
    plugin::run()
}
