//! The kubernetes provider's block, and installing from a network mirror.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{fs, thread};

use k8s_openapi::jiff::Timestamp;
use serde_json::json;
use tfsafe_harness::http::{Request, Response};
use tfsafe_harness::{Identity, Server, Tunnel, Verdict, free_port};

use super::{Project, config_map, resource};
use crate::support::{Invocation, Lab};

fn configure(project: &Project<'_>, arguments: &str) {
    let object = config_map("a", "1").replace(r#"name = "a""#, r#"name = "a", namespace = "$NS""#);
    project.configure(&format!(
        "provider \"tfsafe\" {{\n{}\n}}\n{}",
        arguments.replace(';', "\n"),
        resource("manifest", &format!("manifest = {object}"))
    ));
}

fn with_plugin(server: &str) -> String {
    format!(
        r#"host = "{server}"; insecure = true; exec {{; api_version = "client.authentication.k8s.io/v1beta1"; command = "sh"; args = ["plugin"]; }}"#
    )
}

#[test]
fn proxy_url_carries_every_request() {
    let lab = Lab::new();
    let (project, front) = (Project::new(&lab), lab.proxy(|_, _| Verdict::Relay));
    let tunnel = Tunnel::start(front.server().trim_start_matches("https://"));
    configure(
        &project,
        &format!(
            r#"host = "cluster.invalid"; insecure = true; token = "{}"; proxy_url = "{}""#,
            lab.user.token,
            tunnel.url()
        ),
    );
    project.apply();
    assert!(tunnel.take_count() > 0);
    assert_eq!(lab.names("configmaps"), ["configmap/a"]);
}

#[test]
fn a_plugins_token_that_expires_during_an_apply_is_renewed() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    let reply = |token: &str, expiry: Timestamp| {
        json!({"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential", "status": {"token": token, "expirationTimestamp": expiry.to_string()}}).to_string()
    };
    let later = Timestamp::now() + Duration::from_secs(3600);
    let (path, renewed) = (
        lab.write("reply", reply("first", later)),
        reply(&lab.user.token, later),
    );
    lab.write("plugin", "cat reply");
    // The first token works until the first real write, as one that the issuer has cut short.
    let token = lab.user.token.clone();
    let front = lab.proxy(move |request, _| {
        if request.get_header("authorization") != Some("Bearer first") {
            return Verdict::Relay;
        }
        if request.is_write() {
            fs::write(&path, &renewed).unwrap();
            thread::sleep(Duration::from_millis(50));
            return Verdict::Answer(Response::status(401, "Unauthorized", "Unauthorized"));
        }
        let mut request = request.clone();
        request
            .headers
            .retain(|(name, _)| !name.eq_ignore_ascii_case("authorization"));
        Verdict::Rewrite(request.bearer(&token))
    });
    configure(&project, &with_plugin(&front.server()));
    project.apply().hides(&lab.user.token);
    assert!(
        !fs::read_to_string(lab.home().join("reply"))
            .unwrap()
            .contains("first")
    );
}

#[test]
fn a_plugin_that_fails_is_heard() {
    let lab = Lab::new();
    let (project, front) = (Project::new(&lab), lab.proxy(|_, _| Verdict::Relay));
    lab.write("plugin", "echo 'your session has ended' >&2; exit 3");
    configure(&project, &with_plugin(&front.server()));
    project.plan().exits(1).says("your session has ended");
}

#[test]
fn arguments_that_contradict_or_mean_nothing_here_are_refused() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    for (arguments, complaint) in [
        (
            r#"config_path = "a"; kubeconfig_path = "b""#,
            "contradicts config_path",
        ),
        (
            r#"context = "a"; config_context = "b""#,
            "contradicts config_context",
        ),
        (r#"ignore_labels = ["a"]"#, "the resource's `ignore`"),
        (r#"username = "a""#, "use token, exec"),
        (r#"token = "a""#, "no cluster"),
    ] {
        configure(&project, arguments);
        project.plan().exits(1).says(complaint);
    }
}

#[test]
fn terraform_installs_the_release_files_from_a_network_mirror() {
    let lab = Lab::new();
    let program = lab.home().join("stripped");
    Invocation::new(&lab, "strip", "-o")
        .arg(&program)
        .arg(env!("CARGO_BIN_EXE_tfsafe"))
        .run()
        .exits(0);
    let platform = format!(
        "linux_{}",
        std::env::consts::ARCH
            .replace("x86_64", "amd64")
            .replace("aarch64", "arm64")
    );
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/.ci/provider-files");
    Invocation::new(&lab, script, &format!("stripped {platform} dist"))
        .run()
        .exits(0);
    Invocation::new(&lab, "sh", "-c")
        .arg("cd dist && sha256sum --check *SHA256SUMS")
        .run()
        .exits(0)
        .says("manifest.json: OK");

    let (identity, folder) = (
        Identity::self_signed("localhost", 2100),
        lab.home().join("dist"),
    );
    let mirror = Server::start(free_port(), &identity, move |stream| {
        let request = Request::read(&mut *stream)?;
        let name = request
            .target
            .strip_prefix("/tfsafe.local/tfsafe/tfsafe/")
            .unwrap_or("none");
        Response {
            body: fs::read(folder.join(name))?,
            ..Response::json(200, &json!({}))
        }
        .write(stream)
    });
    let project = Project(&lab);
    lab.write(".terraformrc", format!("disable_checkpoint = true\nprovider_installation {{\n network_mirror {{ url = \"https://localhost:{}/\" }}\n}}", mirror.port));
    configure(&project, "");
    let authority = lab.write("mirror.pem", &identity.certificate);
    project
        .command("init")
        .env("SSL_CERT_FILE", authority)
        .run()
        .exits(0)
        .says("verified checksum");
    project.apply();
}

#[test]
fn a_plan_gives_up_on_discovery_within_the_resources_timeout() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    let (sender, tries) = mpsc::channel();
    let is_down = Arc::new(AtomicBool::new(false));
    let flag = is_down.clone();
    let _proxy = lab.proxy(move |request, _| {
        if request.target == "/openapi/v3" && flag.load(SeqCst) {
            let _ = sender.send(());
            return Verdict::Hang;
        }
        Verdict::Relay
    });
    let manifest = r#"{ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "a" } }"#;
    project.configure(&resource(
        "manifest",
        &format!("timeout = 3; manifest = {manifest}"),
    ));
    project.apply();
    is_down.store(true, SeqCst);
    project.plan().exits(1).says("no answer in time");
    // One is the head start's, one the refresh's and one the plan's.
    assert!(tries.try_iter().count() <= 3);
}
