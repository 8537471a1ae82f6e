//! The way to the server: proxies, gateways and plain HTTP.

use std::net::TcpListener;
use std::sync::mpsc;
use std::thread;

use tfsafe_harness::http::{Request, Response};
use tfsafe_harness::{Tunnel, Verdict};

use super::probe;
use crate::support::Lab;
use crate::support::manifests::config_map;

/// Only a proxy can lead to this server.
const FAR_SERVER: &str = "--server https://cluster.invalid --tls-server-name localhost";

#[test]
fn a_proxy_is_used_where_kubectl_would_use_it() {
    let lab = Lab::new();
    let tunnel = Tunnel::start(&lab.cluster.endpoint.address);
    let is_proxied = |flags, no_proxy| {
        let verify = lab.prepare("verify", &config_map("a", "1"), flags);
        verify
            .env("HTTPS_PROXY", tunnel.url())
            .env("NO_PROXY", no_proxy)
            .run()
            .exits(2);
        tunnel.take_count() > 0
    };
    assert!(is_proxied(FAR_SERVER, " ,ster.invalid,10.0.0.0/8"));
    assert!(!is_proxied("", ""), "HTTPS_PROXY spares loopback");

    let mut kubeconfig = lab.kubeconfig();
    kubeconfig["clusters"][0]["cluster"]["proxy-url"] = tunnel.url().into();
    lab.write(".kube/config", kubeconfig.to_string());
    assert!(is_proxied("", "*"), "proxy-url beats NO_PROXY");
}

#[test]
fn a_server_on_another_machine_is_asked_for_gzip() {
    let lab = Lab::new();
    let (sender, encodings) = mpsc::channel();
    let front = lab.proxy(move |request, _| {
        let _ = sender.send(request.get_header("accept-encoding") == Some("gzip"));
        Verdict::Relay
    });
    probe(&lab, "").exits(2);
    assert!(encodings.try_iter().all(|is_gzip| !is_gzip));

    // The server compresses only replies of 128 KiB and more.
    let large = config_map("large", &"x".repeat(200_000));
    let tunnel = Tunnel::start(front.server().trim_start_matches("https://"));
    for verb in ["apply", "verify"] {
        let without_scheme = tunnel.url().replace("http://", "");
        lab.prepare(verb, &large, FAR_SERVER)
            .env("https_proxy", without_scheme)
            .run()
            .exits(0);
    }
    let asked: Vec<_> = encodings.try_iter().collect();
    assert!(!asked.is_empty() && !asked.contains(&false));
}

#[test]
fn schemas_are_found_behind_a_gateway_whose_path_has_an_at_sign() {
    const PREFIX: &str = "/clusters/me@example";
    let lab = Lab::new();
    let gateway = lab.proxy(|request, server| {
        let Some(target) = request.target.strip_prefix(PREFIX) else {
            return Verdict::Answer(Response::status(404, "NotFound", "no such cluster"));
        };
        let request = Request {
            target: target.into(),
            ..request.clone()
        };
        if target != "/openapi/v3" {
            return Verdict::Rewrite(request);
        }
        // Some gateways put their prefix into the index, and some do not.
        let index = server.send(&request).unwrap().value().to_string();
        let index = index.replace("\"/openapi/", &format!("\"{PREFIX}/openapi/"));
        Verdict::Answer(Response::json(200, &index.parse().unwrap()))
    });
    let server = gateway.server() + PREFIX;
    lab.connect_to(&server);
    // Only the schema tells that this number must be sent as text.
    let manifest = "{apiVersion: v1, kind: PodTemplate, metadata: {name: web}, template: {spec:
        {containers: [{name: main, image: app, env: [{name: PORT, value: 80}]}]}}}";
    lab.apply(manifest, "--strict").exits(0);
    let report = lab.verify(manifest, "--strict -o json").exits(0).json();
    assert_eq!(report["facts"]["server"], server);
}

#[test]
fn a_token_is_never_sent_in_clear() {
    let lab = Lab::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    lab.connect_to(&format!("http://{}", listener.local_addr().unwrap()));
    let (sender, authorizations) = mpsc::channel();
    let (server, token) = (lab.cluster.endpoint.clone(), lab.user.token.clone());
    // As `kubectl proxy` does, this signs in for its clients.
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            if let Ok(request) = Request::read(&client) {
                let _ = sender.send(request.get_header("authorization").map(String::from));
                let _ = server.send(&request.bearer(&token)).unwrap().write(client);
            }
        }
    });
    probe(&lab, "").exits(2);
    let sent: Vec<_> = authorizations.try_iter().collect();
    assert!(!sent.is_empty() && sent.iter().all(Option::is_none));
}

#[test]
fn kubectls_flags_for_a_proxy_and_for_a_users_extra_fields_work() {
    let lab = Lab::new();
    let (sender, extras) = mpsc::channel();
    let front = lab.proxy(move |request, _| {
        let _ = sender.send(
            request
                .get_header("impersonate-extra-team")
                .map(String::from),
        );
        Verdict::Relay
    });
    let tunnel = Tunnel::start(front.server().trim_start_matches("https://"));
    probe(
        &lab,
        &format!(
            "--proxy-url {} --as someone --as-group system:masters --as-user-extra team=blue",
            tunnel.url()
        ),
    )
    .exits(2);
    assert!(tunnel.take_count() > 0);
    assert_eq!(extras.try_recv(), Ok(Some("blue".into())));
}
