//! An admission webhook that the real API server calls.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::http::{Request, Response};
use crate::{Cluster, Server, eventually, free_port};

/// A ConfigMap of this name is always refused, which shows that the server has loaded
/// the configuration.
const CANARY: &str = "webhook-canary";

pub enum Admission {
    Allow,
    Warn(String),
    Patch(Value),
    Deny(String),
}

/// Is called for every write in one namespace, and fails it while nothing serves.
pub struct Webhook<'c> {
    cluster: &'c Cluster,
    port: u16,
}

impl<'c> Webhook<'c> {
    pub fn register(cluster: &'c Cluster, namespace: &str) -> Self {
        let port = free_port();
        let configuration = json!({"metadata": {"name": namespace}, "webhooks": [{
            "name": "hook.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"],
            "clientConfig": {"url": format!("https://127.0.0.1:{port}"), "caBundle": BASE64_STANDARD.encode(&cluster.endpoint.ca)},
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
            "rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"], "operations": ["CREATE", "UPDATE"], "scope": "Namespaced"}],
        }]});
        let post = |path: &str, body| {
            cluster
                .send(Request::new("POST", path).json("application/json", &body))
                .code
        };
        assert_eq!(
            post(
                "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations",
                configuration
            ),
            201
        );
        let canary = format!("/api/v1/namespaces/{namespace}/configmaps?dryRun=All");
        eventually("the webhook is called", || {
            post(&canary, json!({"metadata": {"name": CANARY}})) == 500
        });
        Self { cluster, port }
    }

    /// `judge` is given each `AdmissionRequest`.
    pub fn serve(&self, judge: impl Fn(&Value) -> Admission + Send + Sync + 'static) -> Server {
        Server::start(self.port, &self.cluster.identity(), move |stream| {
            let mut review: Value = serde_json::from_slice(&Request::read(&mut *stream)?.body)?;
            let mut response = match judge(&review["request"]) {
                Admission::Allow => json!({"allowed": true}),
                Admission::Warn(warning) => json!({"allowed": true, "warnings": [warning]}),
                Admission::Patch(patch) => {
                    json!({"allowed": true, "patchType": "JSONPatch", "patch": BASE64_STANDARD.encode(patch.to_string())})
                }
                Admission::Deny(message) => {
                    json!({"allowed": false, "status": {"message": message}})
                }
            };
            response["uid"] = review["request"].take()["uid"].take();
            review["response"] = response;
            Response::json(200, &review).write(stream)
        })
    }
}
