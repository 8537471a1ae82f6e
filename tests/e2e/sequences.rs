//! The promise itself, over random histories of manifest changes and foreign edits.
//! `TFSAFE_SEEDS=100..200 cargo test sequences` tries more of them.

use std::env;

use fastrand::Rng;
use serde_json::{Value, json};
use tfsafe_harness::http::Request;

use crate::support::Lab;

const ROUNDS: usize = 12;

/// A choice that a manifest makes: an object, a JSON pointer, and the values. Null is "not declared".
fn knobs() -> Vec<(usize, &'static str, Value)> {
    let secret_ref = json!({"secretKeyRef": {"name": "db", "key": "url"}});
    let (a, b) = (json!({"name": "A", "value": "1"}), json!({"name": "B", "value": "2"}));
    vec![
        (0, "/metadata/labels", json!([null, {}, {"tier": "web"}, {"tier": "api", "team": "a"}])),
        (0, "/spec/replicas", json!([null, 0, 1, "3"])),
        (0, "/spec/paused", json!([null, false, true])),
        (0, "/spec/strategy", json!([null, {"type": "Recreate"}, {"rollingUpdate": {"maxSurge": 2}}])),
        (0, "/spec/template/spec/serviceAccountName", json!([null, "one", "two"])),
        (0, "/spec/template/spec/nodeSelector", json!([null, {}, {"disk": "ssd"}])),
        (0, "/spec/template/spec/tolerations", json!([null, [], [{"key": "gpu", "operator": "Exists"}]])),
        (
            0,
            "/spec/template/spec/volumes",
            json!([null, [{"name": "v", "emptyDir": {}}], [{"name": "v", "configMap": {"name": "a"}}]]),
        ),
        (0, "/spec/template/spec/containers/0/image", json!(["web:1", "web:2"])),
        (0, "/spec/template/spec/containers/0/args", json!([null, [], ["-v"]])),
        (
            0,
            "/spec/template/spec/containers/0/env",
            json!([null, [a], [a, b], [b, a], [{"name": "A", "valueFrom": secret_ref}]]),
        ),
        (
            0,
            "/spec/template/spec/containers/0/resources",
            json!([null, {}, {"limits": {"cpu": "1000m"}}, {"limits": {"cpu": 1, "memory": "1Gi"}}]),
        ),
        (
            0,
            "/spec/template/spec/containers/0/livenessProbe",
            json!([null, {"httpGet": {"port": 80}}, {"exec": {"command": ["true"]}}]),
        ),
        (1, "/spec/selector", json!([null, {"app": "web"}, {"app": "web", "track": "blue"}])),
        (
            1,
            "/spec/ports",
            json!([[{"name": "http", "port": 80}], [{"name": "http", "port": 81}], [{"name": "http", "port": 80, "targetPort": "web"}, {"name": "tls", "port": 443}]]),
        ),
        (1, "/spec/type", json!([null, "ClusterIP", "NodePort"])),
        (1, "/spec/sessionAffinity", json!([null, "None", "ClientIP"])),
        (2, "/stringData", json!([null, {"a": "1"}, {"a": "2", "b": ""}])),
        (2, "/metadata/annotations", json!([null, {"note": "x"}, {"note": "y", "more": "z"}])),
    ]
}

struct History {
    lab: Lab,
    rng: Rng,
    manifests: [Value; 3],
    log: Vec<String>,
}

impl History {
    fn new(seed: u64) -> Self {
        let pod = json!({"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [{"name": "web", "image": "web:1"}]}});
        let manifests = [
            json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": pod}}),
            json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"ports": [{"name": "http", "port": 80}]}}),
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "web"}}),
        ];
        Self { lab: Lab::new(), rng: Rng::with_seed(seed), manifests, log: vec![format!("seed {seed}")] }
    }

    fn url(&self, object: usize) -> String {
        let (root, plural) =
            [("apis/apps/v1", "deployments"), ("api/v1", "services"), ("api/v1", "secrets")][object];
        format!("/{root}/namespaces/{}/{plural}/web", self.lab.namespace)
    }

    fn turn_a_knob(&mut self) -> (usize, &'static str, Value) {
        let (object, pointer, values) = self.rng.choice(knobs()).unwrap();
        (object, pointer, self.rng.choice(values.as_array().unwrap()).unwrap().clone())
    }

    fn change_a_manifest(&mut self) {
        let (object, pointer, value) = self.turn_a_knob();
        self.log.push(format!("declare {pointer} = {value}"));
        let (parent, name) = pointer.rsplit_once('/').unwrap();
        self.manifests[object].pointer_mut(parent).unwrap()[name] = value;
    }

    /// The server refuses some of these, which leaves the history as it was.
    fn edit_live(&mut self) {
        let (object, pointer, value) = self.turn_a_knob();
        let manager = self.rng.choice(["kubectl-edit", "operator"]).unwrap();
        let request = match self.rng.u8(..12) {
            0 => Request::new("DELETE", &self.url(object)),
            _ => Request::new("PATCH", &format!("{}?fieldManager={manager}", self.url(object))).json(
                "application/json-patch+json",
                &json!([{"op": "add", "path": pointer, "value": value}]),
            ),
        };
        self.log.push(format!(
            "{manager}: {} {pointer} = {value}: {}",
            request.method,
            self.lab.cluster.send(request.clone()).code
        ));
    }

    fn live_values(&self) -> [Value; 3] {
        [0, 1, 2].map(|object| {
            let mut live = self.lab.cluster.get(&self.url(object));
            if let Some(metadata) = live.get_mut("metadata").and_then(Value::as_object_mut) {
                metadata.retain(|name, _| !["managedFields", "resourceVersion"].contains(&name.as_str()));
            }
            live
        })
    }

    fn check(&mut self) {
        let (lab, app) = (&self.lab, json!(self.manifests).to_string());
        let (before, verdict) = (self.live_values(), lab.verify(&app, ""));
        let by_server = lab.verify(&app, "--server-check");
        let applied = lab.apply(&app, "--force-conflicts");
        let (after, settled) = (self.live_values(), lab.apply(&app, "--server-check"));
        self.log.push(format!("verify:\n{}apply:\n{}", verdict.output(), applied.output()));
        let story = self.log.join("\n");
        assert_eq!(applied.status, Some(0), "{story}");
        assert_eq!(
            verdict.status,
            Some(if before == after { 0 } else { 2 }),
            "{story}\n{before:?}\n{after:?}"
        );
        assert_eq!(by_server.status, verdict.status, "{story}\n--server-check:\n{}", by_server.output());
        assert!(
            settled.status == Some(0) && settled.writes().is_empty(),
            "{story}\nagain:\n{}",
            settled.output()
        );
        assert_eq!(lab.verify(&app, "").status, Some(0), "{story}");
    }
}

#[test]
fn verify_is_clean_exactly_when_a_forced_apply_changes_no_value() {
    let seeds = env::var("TFSAFE_SEEDS").unwrap_or("0..4".into());
    let (first, end) = seeds.split_once("..").expect("TFSAFE_SEEDS is FIRST..END");
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let mut history = History::new(seed);
        (0..10).for_each(|_| history.change_a_manifest());
        for _ in 0..ROUNDS {
            for _ in 0..history.rng.usize(1..4) {
                if history.rng.bool() { history.change_a_manifest() } else { history.edit_live() }
            }
            history.check();
        }
    }
}
