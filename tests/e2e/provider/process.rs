//! Installing the provider, and who may talk to it.

use std::io::{self, BufRead, BufReader};
use std::process::Stdio;

use tfsafe_harness::{Identity, Package, eventually, program};

use super::Project;
use crate::support::{Invocation, Lab};

#[test]
fn the_example_runs_after_install_provider_with_no_registry() {
    let lab = Lab::new();
    lab.tfsafe("install-provider")
        .run()
        .exits(0)
        .says(".terraform.d/plugins/tfsafe.local");
    lab.tfsafe("install-provider")
        .run()
        .exits(0)
        .says("already installed");
    lab.write(".terraformrc", "disable_checkpoint = true");
    lab.write(
        "main.tf",
        include_str!("../../../examples/terraform/main.tf"),
    );
    lab.write(
        "terraform.tfvars",
        lab.fill("namespace = \"$NS-shop\"\npassword = \"hunter2-hunter2\""),
    );
    let project = Project(&lab);
    project.run("init").exits(0);
    let applied = project
        .run("apply -auto-approve")
        .exits(0)
        .hides("hunter2-hunter2");
    let service = lab.get(&lab.fill("-n $NS-shop service/web"));
    applied.says(&format!("address = {}", service["spec"]["clusterIP"]));
    project.run("plan -detailed-exitcode").exits(0);
    assert!(!project.state().to_string().contains("hunter2"));
}

#[test]
fn only_the_client_with_terraforms_certificate_is_served() {
    let lab = Lab::new();
    let [terraform, stranger] = [(); 2].map(|()| Identity::self_signed("localhost", 2100));
    let (handshake, stdout) = io::pipe().unwrap();
    let mut provider = lab
        .tfsafe("")
        .env(
            "TF_PLUGIN_MAGIC_COOKIE",
            "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
        )
        .env("PLUGIN_CLIENT_CERT", &terraform.certificate)
        .env("TMPDIR", lab.home())
        .stdout_to(stdout)
        .spawn();
    let line = BufReader::new(handshake).lines().next().unwrap().unwrap();
    let socket = line.split('|').nth(3).unwrap();
    let is_served = |client: &Identity| {
        lab.write(
            "client.pem",
            format!("{}{}", client.certificate, client.key),
        );
        let args = format!("s_client -ign_eof -unix {socket} -cert client.pem -alpn h2");
        // The server hangs up on this text, since it is not HTTP/2.
        let client = Invocation::new(&lab, program(Package::OpenSsl, "openssl"), &args);
        let ran = client.stdin("x".repeat(64)).stdout_to(Stdio::null()).run();
        !ran.stderr.contains("alert unknown ca")
    };
    let serves_a_stranger = is_served(&stranger);
    // Ctrl-C is for Terraform to handle.
    provider.signal("INT");
    let serves_terraform = is_served(&terraform);

    let is_alive = !provider.has_ended();
    provider.signal("KILL");
    eventually("the provider ends", || provider.has_ended());
    assert_eq!(
        (serves_a_stranger, serves_terraform, is_alive),
        (false, true, true)
    );
}
