//! `install-provider`

use std::env::{self, consts};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::console::{self, Console};
use crate::change::{Error, Mode, Outcome, Status};
use crate::report::printable;

const SOURCE: &str = "tfsafe.local/tfsafe/tfsafe";

/// Install this program as a provider for Terraform and OpenTofu
#[derive(clap::Args)]
#[command(after_help = "Examples:
  {tfsafe} install-provider
  {tfsafe} install-provider --dir /opt/terraform/mirror")]
pub struct Args {
    /// The folder of providers [default: ~/.terraform.d/plugins]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
}

impl Args {
    /// Copies the program to where `terraform init` finds it.
    pub fn run(self) -> Status {
        match self.install() {
            Ok(message) => console::print(&message, Status::Ok),
            Err(error) => Console::default().report(Outcome::failed(Mode::Write, error)),
        }
    }

    fn install(self) -> Result<String, Error> {
        let plugins = self
            .dir
            .or_else(default_folder)
            .ok_or_else(|| Error::input("there is no home folder; give --dir"))?;
        let folder = plugins
            .join(SOURCE)
            .join(env!("CARGO_PKG_VERSION"))
            .join(platform());
        let path = folder.join(format!("terraform-provider-tfsafe{}", consts::EXE_SUFFIX));
        let shown = printable(path.display().to_string());
        let failed =
            |error| Error::from(error).context(format_args!("cannot install {}", path.display()));

        let program = env::current_exe().map_err(failed)?;
        let installed = fs::read(&path).ok();
        if installed == Some(fs::read(&program).map_err(failed)?) {
            return Ok(format!("{shown} is already installed.\n"));
        }
        copy(&program, &folder, &path).map_err(failed)?;
        let advice = match installed {
            Some(_) => "It replaces another build of this version, so delete its entry from each \
                        .terraform.lock.hcl, and run `terraform init`."
                .into(),
            None => format!("Require the provider as \"{SOURCE}\", and run `terraform init`."),
        };
        Ok(format!("Installed {shown}.\n{advice}\n"))
    }
}

/// The old file may be running, so the new one is moved over it.
fn copy(program: &Path, folder: &Path, path: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let temporary = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(program, &temporary)?;
    Ok(temporary.persist(path)?)
}

fn default_folder() -> Option<PathBuf> {
    if cfg!(windows) {
        Some(dirs::config_dir()?.join("terraform.d/plugins"))
    } else {
        Some(env::home_dir()?.join(".terraform.d/plugins"))
    }
}

/// The system and the processor, by Go's names.
fn platform() -> String {
    let system = match consts::OS {
        "macos" => "darwin",
        other => other,
    };
    let processor = match consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    format!("{system}_{processor}")
}
