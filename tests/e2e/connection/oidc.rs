//! The `oidc` auth provider, against an issuer that takes each refresh token only once.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::sync::Arc;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use parking_lot::Mutex;
use serde_json::json;
use tfsafe_harness::http::{Request, Response};
use tfsafe_harness::{Proxy, Server, Verdict, free_port};

use super::probe;
use crate::support::Lab;
use crate::support::manifests::config_map;

const LONG_AGO: u64 = 1;
const FAR_AHEAD: u64 = 9_000_000_000;

fn id_token(expiry: u64) -> String {
    let claims = BASE64_URL_SAFE_NO_PAD.encode(json!({"exp": expiry}).to_string());
    format!("e30.{claims}.c2lnbmF0dXJl")
}

/// A user whose ID token has expired, with the issuer and a front that takes its tokens.
struct SignedIn {
    lab: Lab,
    kubeconfig: String,
    refreshes: Arc<Mutex<usize>>,
    _servers: (Server, Proxy),
}

impl SignedIn {
    fn new() -> Self {
        let lab = Lab::new();
        let refreshes = Arc::default();
        let issuer = start_issuer(&lab, Arc::clone(&refreshes));
        let token = lab.user.token.clone();
        let front = lab.proxy(move |request, _| {
            if request.get_header("authorization")
                == Some(&format!("Bearer {}", id_token(FAR_AHEAD)))
            {
                Verdict::Rewrite(request.clone().bearer(&token))
            } else {
                Verdict::Answer(Response::status(401, "Unauthorized", "Unauthorized"))
            }
        });
        let ca = BASE64_STANDARD.encode(&lab.cluster.endpoint.ca);
        let kubeconfig = format!(
            "# Written by hand.
current-context: lab
clusters: [{{name: lab, cluster: {{server: '{}', certificate-authority-data: {ca}}}}}]
contexts: [{{name: lab, context: {{cluster: lab, user: lab, namespace: {}}}}}]
users:
- name: lab
  user:
    auth-provider:
      name: oidc
      config:
        client-id: kubernetes
        idp-issuer-url: https://{}
        idp-certificate-authority-data: {ca}
        id-token: {}
        refresh-token: single-use-0 # from the portal
",
            front.server(),
            lab.namespace,
            issuer.address(),
            id_token(LONG_AGO),
        );
        lab.write(".kube/config", &kubeconfig);
        Self {
            lab,
            kubeconfig,
            refreshes,
            _servers: (issuer, front),
        }
    }

    fn saved(&self) -> String {
        fs::read_to_string(self.lab.home().join(".kube/config")).unwrap()
    }
}

fn start_issuer(lab: &Lab, refreshes: Arc<Mutex<usize>>) -> Server {
    let port = free_port();
    Server::start(port, &lab.cluster.identity(), move |stream| {
        let request = Request::read(&mut *stream)?;
        let mut refreshes = refreshes.lock();
        let valid = format!("refresh_token=single-use-{refreshes}");
        let response = if request.method == "GET" {
            Response::json(
                200,
                &json!({"token_endpoint": format!("https://127.0.0.1:{port}/token")}),
            )
        } else if String::from_utf8_lossy(&request.body).contains(&valid) {
            *refreshes += 1;
            let next = format!("single-use-{refreshes}");
            Response::json(
                200,
                &json!({"id_token": id_token(FAR_AHEAD), "refresh_token": next}),
            )
        } else {
            let echo = String::from_utf8_lossy(&request.body);
            Response::json(
                400,
                &json!({"error": "invalid_grant", "error_description": echo}),
            )
        };
        response.write(stream)
    })
}

#[test]
fn new_tokens_are_saved_with_all_else_kept() {
    let user = SignedIn::new();
    let link = user.lab.home().join(".kube/config");
    let file = user.lab.write("dotfiles/kubeconfig", &user.kubeconfig);
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    fs::remove_file(&link)
        .and_then(|()| symlink(&file, &link))
        .unwrap();

    for _ in 0..2 {
        probe(&user.lab, "-vv").exits(2).never_says("single-use");
    }
    let expected = user
        .kubeconfig
        .replace("single-use-0", "single-use-1")
        .replace(&id_token(LONG_AGO), &id_token(FAR_AHEAD));
    assert_eq!(user.saved().replace('"', ""), expected);
    assert_eq!(*user.refreshes.lock(), 1);
    assert!(link.is_symlink());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn runs_that_start_together_spend_the_refresh_token_once() {
    let user = SignedIn::new();
    user.lab.write("app.yaml", config_map("a", "1"));
    let runs = [(); 4].map(|()| user.lab.tfsafe("verify -f app.yaml").spawn());
    for run in runs {
        run.finish().exits(2);
    }
    assert_eq!(*user.refreshes.lock(), 1);
}

#[test]
fn a_refresh_token_is_not_spent_if_the_next_one_could_not_be_saved() {
    let user = SignedIn::new();
    user.lab
        .prepare("verify", &config_map("a", "1"), "--kubeconfig -")
        .stdin(&user.kubeconfig)
        .run()
        .exits(1)
        .says("the new refresh-token would be lost");
    assert_eq!(*user.refreshes.lock(), 0);
}

#[test]
fn a_refused_refresh_changes_nothing_and_shows_no_token() {
    let user = SignedIn::new();
    *user.refreshes.lock() = 7;
    probe(&user.lab, "")
        .exits(1)
        .says("(invalid_grant); sign in again")
        .never_says("single-use");
    assert_eq!(user.saved(), user.kubeconfig);
}
