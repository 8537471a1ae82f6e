//! Both modules under real Terraform.  The `.tfstate` files are states as version 0.1 wrote them.

mod juju_cloud;
mod manifests;

use serde_json::{Value, json};
use tfsafe_harness::{Package, program, terraform_mirror};

use crate::support::{Invocation, Lab, Ran};

struct Terraform<'l>(&'l Lab);

impl<'l> Terraform<'l> {
    fn new(lab: &'l Lab) -> Self {
        let mirror = terraform_mirror();
        lab.write(".terraformrc", format!("disable_checkpoint = true\nprovider_installation {{\n filesystem_mirror {{ path = {mirror:?} }}\n}}"));
        Self(lab)
    }

    /// Makes the configuration one module, named `it`, and whatever else `rest` holds.
    fn configure(&self, module: &str, mut inputs: Value, mut rest: Value) {
        inputs["source"] = source(module).into();
        rest["module"] = json!({"it": inputs});
        self.0.write("main.tf.json", self.0.fill(&rest.to_string()));
        self.run("init").exits(0);
    }

    fn manifests(&self, inputs: &Value) {
        self.configure("manifests", inputs.clone(), json!({}));
    }

    fn command(&self, args: &str) -> Invocation<'l> {
        Invocation::new(self.0, program(Package::Terraform, "terraform"), args)
            .env("TF_CLI_ARGS", "-no-color -input=false")
    }

    fn run(&self, args: &str) -> Ran {
        self.command(args).run()
    }

    fn plan(&self) -> Ran {
        self.run("plan -detailed-exitcode").wrote_nothing()
    }

    /// Applies, and sees that the next plan is empty.
    #[track_caller]
    fn apply(&self) -> Ran {
        let applied = self.run("apply -auto-approve").exits(0);
        self.plan().exits(0).says("No changes");
        applied
    }
}

fn source(module: &str) -> String {
    format!("{}/terraform/{module}", env!("CARGO_MANIFEST_DIR"))
}
