//! The promise itself, over random histories of manifest changes and foreign edits.
//! What an object must be after an apply is judged by what kubectl makes of the same
//! manifest in an empty namespace. `TFSAFE_SEEDS=100..200 cargo test sequences` tries
//! more of them.

use fastrand::Rng;
use serde_json::{Value, json};
use tfsafe_harness::http::Request;

use crate::support::{Lab, for_each_seed};

const ROUNDS: usize = 12;

/// A choice that a manifest makes: an object, a JSON pointer, and the values. Null is
/// "not declared".
fn knobs() -> Vec<(usize, &'static str, Value)> {
    let secret_ref = json!({"secretKeyRef": {"name": "db", "key": "url"}});
    let (a, b) = (
        json!({"name": "A", "value": "1"}),
        json!({"name": "B", "value": "2"}),
    );
    vec![
        (
            0,
            "/metadata/labels",
            json!([null, {}, {"tier": "web"}, {"tier": "api", "team": "a"}]),
        ),
        (0, "/spec/replicas", json!([null, 0, 1, "3"])),
        (0, "/spec/paused", json!([null, false, true])),
        (
            0,
            "/spec/strategy",
            json!([null, {"type": "Recreate"}, {"rollingUpdate": {"maxSurge": 2}}]),
        ),
        (
            0,
            "/spec/template/spec/serviceAccountName",
            json!([null, "one", "two"]),
        ),
        (
            0,
            "/spec/template/spec/nodeSelector",
            json!([null, {}, {"disk": "ssd"}]),
        ),
        (
            0,
            "/spec/template/spec/tolerations",
            json!([null, [], [{"key": "gpu", "operator": "Exists"}]]),
        ),
        (
            0,
            "/spec/template/spec/volumes",
            json!([null, [{"name": "v", "emptyDir": {}}], [{"name": "v", "configMap": {"name": "a"}}]]),
        ),
        (
            0,
            "/spec/template/spec/containers/0/image",
            json!(["web:1", "web:2"]),
        ),
        (
            0,
            "/spec/template/spec/containers/0/args",
            json!([null, [], ["-v"]]),
        ),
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
        (
            1,
            "/spec/selector",
            json!([null, {"app": "web"}, {"app": "web", "track": "blue"}]),
        ),
        (
            1,
            "/spec/ports",
            json!([[{"name": "http", "port": 80}], [{"name": "http", "port": 81}], [{"name": "http", "port": 80, "targetPort": "web"}, {"name": "tls", "port": 443}]]),
        ),
        (1, "/spec/type", json!([null, "ClusterIP", "NodePort"])),
        (
            1,
            "/spec/sessionAffinity",
            json!([null, "None", "ClientIP"]),
        ),
        (
            2,
            "/stringData",
            json!([null, {"a": "1"}, {"a": "2", "b": ""}]),
        ),
        (
            2,
            "/metadata/annotations",
            json!([null, {"note": "x"}, {"note": "y", "more": "z"}]),
        ),
    ]
}

struct History {
    lab: Lab,
    /// A namespace that stays empty, for kubectl's dry runs.
    oracle: Lab,
    /// The knobs that someone else has turned on each live object, whose additions may
    /// rightly stay.
    edited: [Vec<&'static str>; 3],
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
        Self {
            lab: Lab::new(),
            oracle: Lab::new(),
            edited: Default::default(),
            rng: Rng::with_seed(seed),
            manifests,
            log: vec![format!("seed {seed}")],
        }
    }

    fn url(&self, object: usize) -> String {
        let (root, plural) = [
            ("apis/apps/v1", "deployments"),
            ("api/v1", "services"),
            ("api/v1", "secrets"),
        ][object];
        format!("/{root}/namespaces/{}/{plural}/web", self.lab.namespace)
    }

    fn turn_a_knob(&mut self) -> (usize, &'static str, Value) {
        let (object, pointer, values) = self.rng.choice(knobs()).unwrap();
        (
            object,
            pointer,
            self.rng.choice(values.as_array().unwrap()).unwrap().clone(),
        )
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
            _ => Request::new(
                "PATCH",
                &format!("{}?fieldManager={manager}", self.url(object)),
            )
            .json(
                "application/json-patch+json",
                &json!([{"op": "add", "path": pointer, "value": value}]),
            ),
        };
        let code = self.lab.cluster.send(request.clone()).code;
        self.log.push(format!(
            "{manager}: {} {pointer} = {value}: {code}",
            request.method
        ));
        match (request.method.as_str(), code) {
            ("DELETE", _) => self.edited[object].clear(),
            (_, 200) => self.edited[object].push(pointer),
            _ => {}
        }
    }

    fn live_values(&self) -> [Value; 3] {
        [0, 1, 2].map(|object| {
            let mut live = self.lab.cluster.get(&self.url(object));
            if let Some(metadata) = live.get_mut("metadata").and_then(Value::as_object_mut) {
                metadata.retain(|name, _| {
                    !["managedFields", "resourceVersion"].contains(&name.as_str())
                });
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
        self.log.push(format!(
            "verify:\n{}apply:\n{}",
            verdict.output(),
            applied.output()
        ));
        let story = self.log.join("\n");
        assert_eq!(applied.status, Some(0), "{story}");
        assert_eq!(
            verdict.status,
            Some(if before == after { 0 } else { 2 }),
            "{story}\n{before:?}\n{after:?}"
        );
        assert_eq!(
            by_server.status,
            verdict.status,
            "{story}\n--server-check:\n{}",
            by_server.output()
        );
        assert!(
            settled.status == Some(0) && settled.writes().is_empty(),
            "{story}\nagain:\n{}",
            settled.output()
        );
        assert_eq!(lab.verify(&app, "").status, Some(0), "{story}");
        self.compare_with_a_fresh_create(after, &story);
    }

    fn compare_with_a_fresh_create(&self, live: [Value; 3], story: &str) {
        let manifests = self.manifests.clone().map(for_kubectl);
        let list = json!({"apiVersion": "v1", "kind": "List", "items": manifests}).to_string();
        let answers = self
            .oracle
            .kubectl_with("create --dry-run=server -o json -f -", &list);
        let fresh: Vec<Value> = serde_json::Deserializer::from_str(&answers)
            .into_iter()
            .map(Result::unwrap)
            .collect();
        assert_eq!(fresh.len(), 3);
        for (object, (live, fresh)) in live.into_iter().zip(fresh).enumerate() {
            let [mut live, mut fresh] = [live, fresh].map(content);
            let mut declared = manifests[object].clone();
            declared["data"] = declared["stringData"].take();
            assert!(
                has_declared_values(&content(declared), &fresh, &live),
                "{story}\n{live}\n{fresh}"
            );
            for pointer in self.edited[object]
                .iter()
                .flat_map(|knob| fields_behind(knob))
            {
                remove(&mut live, pointer);
                remove(&mut fresh, pointer);
            }
            assert_eq!(live, fresh, "{story}");
        }
    }
}

/// A manifest as kubectl needs it: with nothing in place of null, and a number as a
/// number.
fn for_kubectl(mut value: Value) -> Value {
    match &mut value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            for (name, field) in fields {
                *field = if name == "replicas" && *field == "3" {
                    3.into()
                } else {
                    for_kubectl(field.take())
                };
            }
        }
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| *item = for_kubectl(item.take())),
        _ => {}
    }
    value
}

/// An object less what the server draws anew for each.
fn content(object: Value) -> Value {
    let metadata = json!({"labels": object["metadata"]["labels"], "annotations": object["metadata"]["annotations"]});
    let mut content = json!({"metadata": metadata, "spec": object["spec"], "data": object["data"]});
    for pointer in [
        "clusterIP",
        "clusterIPs",
        "ports/0/nodePort",
        "ports/1/nodePort",
        "ports/2/nodePort",
    ] {
        remove(&mut content, &format!("/spec/{pointer}"));
    }
    content
}

/// Whether `live` has, wherever `declared` has a value, the one that `fresh` has. It
/// may have more.
fn has_declared_values(declared: &Value, fresh: &Value, live: &Value) -> bool {
    match declared {
        Value::Null => true,
        Value::Object(fields) => fields
            .iter()
            .all(|(name, field)| has_declared_values(field, &fresh[name], &live[name])),
        Value::Array(items) => {
            // Each search goes on from the last match, so the declared order must hold
            // too.
            let mut entries = live.as_array().into_iter().flatten();
            items.iter().enumerate().all(|(index, item)| {
                entries.any(|entry| has_declared_values(item, &fresh[index], entry))
            })
        }
        _ => fresh == live,
    }
}

/// The fields that turning a knob sets.
fn fields_behind(knob: &str) -> Vec<&str> {
    match knob {
        "/stringData" => vec!["/data"],
        "/spec/type" => vec![knob, "/spec/externalTrafficPolicy"],
        "/spec/sessionAffinity" => vec![knob, "/spec/sessionAffinityConfig"],
        "/spec/template/spec/serviceAccountName" => {
            vec![knob, "/spec/template/spec/serviceAccount"]
        }
        _ => vec![knob],
    }
}

fn remove(object: &mut Value, pointer: &str) {
    let (parent, name) = pointer.rsplit_once('/').unwrap();
    if let Some(Value::Object(fields)) = object.pointer_mut(parent) {
        fields.remove(name);
    }
}

#[test]
fn an_apply_ends_as_a_fresh_create_would_and_verify_is_clean_exactly_when_it_changes_no_value() {
    for_each_seed(0..4, |seed| {
        let mut history = History::new(seed);
        (0..10).for_each(|_| history.change_a_manifest());
        for _ in 0..ROUNDS {
            for _ in 0..history.rng.usize(1..4) {
                if history.rng.bool() {
                    history.change_a_manifest()
                } else {
                    history.edit_live()
                }
            }
            history.check();
        }
    });
}
