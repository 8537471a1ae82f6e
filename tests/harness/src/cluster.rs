//! A control plane with no nodes.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::daemon::Daemon;
use crate::http::{Endpoint, Request, Response};
use crate::{Audit, Authority, Identity, Package, audit, free_port, program, within_limit};

/// The server reads its tokens once, so this many users of each kind are made beforehand.
const USERS: usize = 1000;

pub struct Cluster {
    /// In the order in which they are stopped.
    daemons: Vec<Daemon>,
    folder: PathBuf,
    secret: String,
    users_taken: AtomicUsize,
    pub authority: Authority,
    pub endpoint: Endpoint,
}

#[derive(Clone)]
pub struct User {
    pub name: String,
    pub token: String,
}

impl Cluster {
    /// etcd and kube-apiserver. Nothing acts on what they store.
    pub fn start() -> Self {
        let authority = Authority::new("lab-ca");
        let mut cluster = Self {
            daemons: Vec::new(),
            folder: tempfile::Builder::new()
                .prefix("tfsafe-cluster-")
                .tempdir()
                .unwrap()
                .keep(),
            secret: format!("{:032x}", fastrand::u128(..)),
            users_taken: AtomicUsize::new(0),
            endpoint: Endpoint {
                address: format!("127.0.0.1:{}", free_port()),
                ca: authority.pem(),
                client: None,
            },
            authority,
        };
        cluster.write_files();
        let [clients, peers] = [(); 2].map(|()| format!("http://127.0.0.1:{}", free_port()));
        cluster.run(
            "etcd",
            &format!(
                "--data-dir=etcd --unsafe-no-fsync --listen-client-urls={clients} --advertise-client-urls={clients}
                 --listen-peer-urls={peers} --initial-advertise-peer-urls={peers} --initial-cluster=default={peers}"
            ),
        );
        let port = cluster
            .endpoint
            .address
            .rsplit(':')
            .next()
            .unwrap()
            .to_owned();
        cluster.run(
            "kube-apiserver",
            &format!(
                "--etcd-servers={clients} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={port}
                 --endpoint-reconciler-type=none --service-cluster-ip-range=127.64.0.0/16 --allow-privileged
                 --tls-cert-file=server.crt --tls-private-key-file=server.key --client-ca-file=ca.crt
                 --token-auth-file=tokens.csv --authorization-mode=RBAC --disable-admission-plugins=ServiceAccount
                 --service-account-issuer=https://localhost --service-account-key-file=signing.pub
                 --service-account-signing-key-file=signing.key
                 --audit-policy-file=audit.json --audit-log-path=audit.log --audit-log-maxsize=0"
            ),
        );
        cluster.await_paths(
            "kube-apiserver",
            &[
                "/readyz",
                "/api/v1/namespaces/default",
                "/api/v1/namespaces/kube-system",
            ],
        );
        cluster
    }

    /// Adds kube-controller-manager, which issues tokens, collects garbage and empties
    /// namespaces.
    pub fn with_controllers(mut self) -> Self {
        self.run(
            "kube-controller-manager",
            "--kubeconfig=operator.json --secure-port=0 --leader-elect=false --kube-api-qps=500 --kube-api-burst=500
             --service-account-private-key-file=signing.key --root-ca-file=ca.crt",
        );
        self.await_paths(
            "kube-controller-manager",
            &["/api/v1/namespaces/default/serviceaccounts/default"],
        );
        self
    }

    fn write_files(&self) {
        let (Identity { certificate, key }, signing) =
            (self.identity(), rcgen::KeyPair::generate().unwrap());
        let line =
            |name: &str, groups| format!("{},{name},{name},\"{groups}\"\n", self.user(name).token);
        let users = (0..USERS).flat_map(|number| {
            [
                line(&format!("admin-{number}"), "system:masters,audited"),
                line(&format!("guest-{number}"), "audited"),
            ]
        });
        for (name, content) in [
            ("ca.crt", self.authority.pem()),
            ("server.crt", certificate),
            ("server.key", key),
            ("signing.key", signing.serialize_pem()),
            ("signing.pub", signing.public_key_pem()),
            (
                "tokens.csv",
                users.chain([line("operator", "system:masters")]).collect(),
            ),
            (
                "operator.json",
                self.kubeconfig(&self.operator()).to_string(),
            ),
            ("audit.json", audit::policy().to_string()),
        ] {
            fs::write(self.folder.join(name), content).unwrap();
        }
        File::create(self.folder.join("audit.log")).unwrap();
    }

    fn run(&mut self, name: &str, flags: &str) {
        let flags: Vec<_> = flags.split_whitespace().map(String::from).collect();
        self.daemons
            .insert(0, Daemon::start(&self.folder, name, &flags));
    }

    fn await_paths(&self, daemon: &str, paths: &[&str]) {
        let token = self.operator().token;
        let is_served = |path: &&str| {
            self.endpoint
                .send(&Request::new("GET", path).bearer(&token))
                .is_ok_and(|response| response.code == 200)
        };
        if !within_limit(|| paths.iter().all(is_served)) {
            let log =
                fs::read_to_string(self.folder.join(format!("{daemon}.log"))).unwrap_or_default();
            panic!(
                "{daemon} did not start:\n{}",
                &log[log.floor_char_boundary(log.len().saturating_sub(3000))..]
            );
        }
    }

    /// A certificate for any server on loopback, which whoever trusts the cluster
    /// trusts too.
    pub fn identity(&self) -> Identity {
        self.authority.server(&["127.0.0.1", "localhost"])
    }

    pub fn server(&self) -> String {
        format!("https://{}", self.endpoint.address)
    }

    /// An administrator who is not audited.
    pub fn operator(&self) -> User {
        self.user("operator")
    }

    /// A user of one's own, whose requests can be counted, and who may do anything.
    pub fn new_admin(&self) -> User {
        self.new_user("admin")
    }

    /// The same, but who may do nothing until given a role.
    pub fn new_guest(&self) -> User {
        self.new_user("guest")
    }

    fn new_user(&self, kind: &str) -> User {
        let number = self.users_taken.fetch_add(1, Ordering::Relaxed);
        assert!(number < USERS, "the cluster has run out of users");
        self.user(&format!("{kind}-{number}"))
    }

    fn user(&self, name: &str) -> User {
        User {
            name: name.into(),
            token: format!("{name}-{}", self.secret),
        }
    }

    pub fn kubeconfig(&self, user: &User) -> Value {
        let ca = BASE64_STANDARD.encode(&self.endpoint.ca);
        json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "lab",
            "clusters": [{"name": "lab", "cluster": {"server": self.server(), "certificate-authority-data": ca}}],
            "users": [{"name": "lab", "user": {"token": user.token}}],
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
        })
    }

    pub fn audit(&self, user: &User) -> Audit {
        Audit::from_now(&self.folder.join("audit.log"), user)
    }

    /// Sends `request` as the operator.
    pub fn send(&self, request: Request) -> Response {
        self.endpoint
            .send(&request.bearer(&self.operator().token))
            .unwrap()
    }

    /// Null if there is nothing at `path`.
    pub fn get(&self, path: &str) -> Value {
        let response = self.send(Request::new("GET", path));
        assert!(
            matches!(response.code, 200 | 404),
            "{path}: {}",
            response.value()
        );
        if response.code == 200 {
            response.value()
        } else {
            Value::Null
        }
    }

    /// Runs kubectl as the operator, and gives its output.
    #[track_caller]
    pub fn kubectl(&self, args: &[&str], stdin: &str) -> String {
        let mut kubectl = Command::new(program(Package::Kubernetes, "kubectl"));
        kubectl
            .current_dir(&self.folder)
            .args(["--kubeconfig=operator.json", "--cache-dir=kubectl"])
            .args(args);
        let mut child = kubectl
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(stdin.as_bytes())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success(),
            "kubectl {args:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }
}
