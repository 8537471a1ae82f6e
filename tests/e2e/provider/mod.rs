//! The provider under real Terraform.

mod applyset;
mod bad_input;
mod connection;
mod examples;
mod histories;
mod juju_cloud;
mod manifest;
mod others;
mod process;
mod real_controller;
mod release;
mod released;
mod replacement;

use std::fs;
use std::path::PathBuf;
use std::sync::OnceLock;

use serde_json::Value;
use tfsafe_harness::{Package, program, terraform_mirror};

use crate::support::{Invocation, Lab, Ran};

const REQUIREMENTS: &str = r#"terraform {
  required_providers {
    tfsafe = { source = "tfsafe.local/tfsafe/tfsafe" }
  }
}"#;

struct Project<'l>(&'l Lab);

impl<'l> Project<'l> {
    /// Terraform hashes an installed provider for each command, which takes long for a
    /// debug build. So the tests name the program directly, but for that of the example.
    fn new(lab: &'l Lab) -> Self {
        static FOLDER: OnceLock<PathBuf> = OnceLock::new();
        let folder = FOLDER.get_or_init(|| {
            let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("provider");
            fs::create_dir_all(&folder).unwrap();
            let link = folder.join("terraform-provider-tfsafe");
            let _ = fs::remove_file(&link);
            std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_tfsafe"), link).unwrap();
            folder
        });
        let settings = format!(
            r#"disable_checkpoint = true
            provider_installation {{
              dev_overrides {{
                "tfsafe.local/tfsafe/tfsafe" = {folder:?}
              }}
              filesystem_mirror {{ path = {:?} }}
            }}"#,
            terraform_mirror()
        );
        lab.write(".terraformrc", settings);
        Self(lab)
    }

    fn configure(&self, blocks: &str) {
        self.0
            .write("main.tf", self.0.fill(&format!("{REQUIREMENTS}\n{blocks}")));
    }

    fn command(&self, args: &str) -> Invocation<'l> {
        Invocation::new(self.0, program(Package::Terraform, "terraform"), args)
            .env("TF_CLI_ARGS", "-no-color")
    }

    /// Terraform wraps its messages, so the output comes back as one line.
    #[track_caller]
    fn run(&self, args: &str) -> Ran {
        let ran = self.command(args).run();
        let unwrapped = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
        Ran {
            stdout: unwrapped(&ran.stdout),
            stderr: unwrapped(&ran.stderr),
            ..ran
        }
        .never_says("Provider produced")
    }

    #[track_caller]
    fn plan(&self) -> Ran {
        self.run("plan -detailed-exitcode -out=saved")
            .wrote_nothing()
    }

    /// Applies, and sees that the next plan is empty.
    #[track_caller]
    fn apply(&self) -> Ran {
        let applied = self.run("apply -auto-approve").exits(0);
        self.plan().exits(0);
        applied
    }

    fn state(&self) -> Value {
        serde_json::from_slice(&fs::read(self.0.home().join("terraform.tfstate")).unwrap()).unwrap()
    }

    /// An attribute of the first resource in the state.
    fn attribute(&self, name: &str) -> Value {
        self.state()["resources"][0]["instances"][0]["attributes"][name].clone()
    }
}

/// A resource named `it`. Its arguments are separated by `;`.
fn resource(r#type: &str, arguments: &str) -> String {
    format!(
        "resource \"tfsafe_{type}\" \"it\" {{\n{}\n}}\n",
        arguments.replace(';', "\n")
    )
}

fn config_map(name: &str, value: &str) -> String {
    format!(
        r#"{{ apiVersion = "v1", kind = "ConfigMap", metadata = {{ name = "{name}" }}, data = {{ key = "{value}" }} }}"#
    )
}
