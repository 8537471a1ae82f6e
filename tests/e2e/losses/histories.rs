//! Random histories of two sets, in which objects are marked, moved and adopted, and runs are
//! killed.
//!
//! The model knows only what the test itself did and what the server holds. It never
//! reads tfsafe's report.

use std::sync::Arc;

use fastrand::Rng;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tfsafe_harness::http::Request;
use tfsafe_harness::{Cluster, Verdict, eventually};

use crate::support::manifests::{CLAIM, WIDGET, WIDGET_CRD, config_map, namespace};
use crate::support::{Lab, for_each_seed};

const STEPS: usize = 14;
const PART_OF: &str = "applyset.kubernetes.io/part-of";

/// The objects of a history, by their positions in `URLS`.
const NAMESPACE: usize = 0;
const CRD: usize = 1;
const DATABASE: usize = 7;
/// The test makes this claim for the StatefulSet, as its controller would. No input
/// declares it.
const DATABASE_CLAIM: usize = 8;
const URLS: [&str; 9] = [
    "/api/v1/namespaces/$NS-x",
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$NS.example.com",
    "/apis/$NS.example.com/v1/namespaces/$NS/widgets/one",
    "/api/v1/namespaces/$NS/configmaps/outer",
    "/api/v1/namespaces/$NS-x/configmaps/inner",
    "/api/v1/namespaces/$NS/persistentvolumeclaims/data",
    "/api/v1/namespaces/$NS-x/persistentvolumeclaims/data",
    "/apis/apps/v1/namespaces/$NS/statefulsets/db",
    "/api/v1/namespaces/$NS/persistentvolumeclaims/data-db-0",
];
const HOLDERS_OF_DATA: [usize; 6] = [NAMESPACE, CRD, 5, 6, DATABASE, DATABASE_CLAIM];

/// The object whose deletion takes this one along.
fn container_of(object: usize) -> Option<usize> {
    match object {
        2 => Some(CRD),
        4 | 6 => Some(NAMESPACE),
        DATABASE_CLAIM => Some(DATABASE),
        _ => None,
    }
}

/// Each revision differs from the others in an immutable field, if the kind has one.
fn manifest(object: usize, revision: usize) -> String {
    let frozen = |name: &str| config_map(name, &revision.to_string()) + "immutable: true\n";
    let claim = CLAIM.replace(
        "storageClassName: $NS",
        &format!("storageClassName: class-{revision}"),
    );
    match object {
        NAMESPACE => namespace("$NS-x"),
        CRD => WIDGET_CRD.into(),
        2 => WIDGET.into(),
        3 => frozen("outer"),
        4 => frozen("inner, namespace: $NS-x"),
        5 => claim,
        6 => claim.replace("name: data", "name: data, namespace: $NS-x"),
        _ => {
            let spec = json!({
                "replicas": 0,
                "serviceName": format!("db-{revision}"),
                "selector": {"matchLabels": {"app": "db"}},
                "template": {"metadata": {"labels": {"app": "db"}}, "spec": {"containers": [{"name": "db", "image": "db:1"}]}},
                "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim_spec()}],
                "persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"},
            });
            format!(
                "---\n{}\n",
                json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "db"}, "spec": spec})
            )
        }
    }
}

fn claim_spec() -> Value {
    json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}})
}

fn patch(cluster: &Cluster, url: &str, metadata: Value) -> bool {
    let request = Request::new("PATCH", &format!("{url}?fieldManager=someone"));
    cluster
        .send(request.json(
            "application/merge-patch+json",
            &json!({"metadata": metadata}),
        ))
        .code
        == 200
}

fn keep_mark() -> Value {
    json!({"annotations": {"helm.sh/resource-policy": "keep"}})
}

/// What the user asked of one run.
#[derive(Debug, Default)]
struct Consent {
    set: usize,
    deletes_the_set: bool,
    declared: Vec<usize>,
    /// What `delete -f` names.
    named: Option<usize>,
    prune: bool,
    recreate: bool,
    allow_data_loss: bool,
}

/// What befalls a run on its way to the server.
#[derive(Default)]
struct Mishaps {
    /// After how many more writes the run is killed.
    writes_left: Option<usize>,
    /// Whether someone marks the next object that is deleted to be kept, just before
    /// the DELETE arrives.
    marks_next_deleted: bool,
    marked: Option<String>,
}

struct History {
    lab: Lab,
    rng: Rng,
    mishaps: Arc<Mutex<Mishaps>>,
    /// For each object, the set whose input it belongs in, and its manifest's revision.
    sets: [usize; 8],
    revisions: [usize; 8],
    log: Vec<String>,
    /// How many objects were deleted with consent.
    deletions: usize,
}

impl History {
    fn url(&self, object: usize) -> String {
        self.lab.fill(URLS[object])
    }

    /// Each object's `metadata`. It is null if the object is gone, going, or sure to go
    /// with another.
    fn snapshot(&self) -> Vec<Value> {
        let mut objects: Vec<Value> = Vec::new();
        for object in 0..URLS.len() {
            let container = container_of(object).map(|container| &objects[container]);
            let metadata = if container.is_some_and(Value::is_null) {
                Value::Null
            } else {
                self.lab.cluster.get(&self.url(object))["metadata"].clone()
            };
            let has_lost_its_owner = object == DATABASE_CLAIM
                && metadata["ownerReferences"][0]["uid"] != objects[DATABASE]["uid"];
            objects.push(
                if has_lost_its_owner || !metadata["deletionTimestamp"].is_null() {
                    Value::Null
                } else {
                    metadata
                },
            );
        }
        objects
    }

    /// Waits until the controllers have finished every deletion, and gives the
    /// StatefulSet its claim.
    fn settle(&self) {
        let alive = self.snapshot();
        for object in (0..URLS.len()).filter(|object| alive[*object].is_null()) {
            eventually("a deletion is finished", || {
                self.lab
                    .cluster
                    .send(Request::new("GET", &self.url(object)))
                    .code
                    == 404
            });
        }
        if alive[DATABASE].is_object() && alive[DATABASE_CLAIM].is_null() {
            let owner = json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db", "uid": alive[DATABASE]["uid"], "controller": true});
            let claim = json!({"metadata": {"name": "data-db-0", "ownerReferences": [owner]}, "spec": claim_spec()});
            let url = self
                .lab
                .fill("/api/v1/namespaces/$NS/persistentvolumeclaims");
            assert_eq!(
                self.lab
                    .cluster
                    .send(Request::new("POST", &url).json("application/json", &claim))
                    .code,
                201
            );
        }
    }

    fn meddle(&mut self) {
        let object = self.rng.usize(..URLS.len());
        let owner = json!({"apiVersion": "v1", "kind": "Namespace", "name": self.lab.namespace, "uid": self.lab.uid("namespace/$NS"), "controller": true});
        let metadata = match self.rng.u8(..8) {
            0..3 => keep_mark(),
            _ if object == DATABASE_CLAIM => return,
            3 | 4 => json!({"ownerReferences": [owner]}),
            5 => {
                self.sets[object] ^= 1;
                json!({"labels": {PART_OF: null}})
            }
            _ => return self.revisions[object] += 1,
        };
        if patch(self.lab.cluster, &self.url(object), metadata.clone()) {
            self.log
                .push(format!("someone patches {}: {metadata}", URLS[object]));
        }
    }

    /// Some of the set's objects. One that has nowhere to live would only stop the run.
    fn choose_input(&mut self, set: usize, share: f32, alive: &[Value]) -> Vec<usize> {
        let mut declared = Vec::new();
        for object in 0..self.sets.len() {
            let can_live = container_of(object).is_none_or(|container| {
                alive[container].is_object() || declared.contains(&container)
            });
            if self.sets[object] == set && can_live && self.rng.f32() < share {
                declared.push(object);
            }
        }
        declared
    }

    fn run_something(&mut self, fills: bool) {
        let before = self.snapshot();
        let mut consent = Consent {
            set: usize::from(self.rng.u8(..4) == 0),
            ..Consent::default()
        };
        let mut args = format!("--applyset set-{}", consent.set);
        let mut input = config_map(&format!("anchor-{}", consent.set), "1");
        match self.rng.u8(..10) {
            0 | 1 if !fills => {
                consent.deletes_the_set = true;
                consent.allow_data_loss = self.rng.bool();
                args = format!("delete {args}");
            }
            2 if !fills => {
                let named = self.rng.usize(..DATABASE_CLAIM);
                consent.named = Some(named);
                input = manifest(named, 0);
                consent.allow_data_loss = self.rng.bool();
                args = "delete -f app.yaml".into();
            }
            _ => {
                consent.declared =
                    self.choose_input(consent.set, if fills { 1.0 } else { 0.5 }, &before);
                input.extend(
                    consent
                        .declared
                        .iter()
                        .map(|object| manifest(*object, self.revisions[*object])),
                );
                consent.prune = self.rng.u8(..5) > 0;
                consent.recreate = self.rng.u8(..5) > 0;
                consent.allow_data_loss = self.rng.bool();
                let flags = [
                    (consent.prune, " --prune"),
                    (consent.recreate, " --recreate"),
                ];
                args = format!("apply -f app.yaml {args}");
                args.extend(
                    flags
                        .iter()
                        .filter(|(is_given, _)| *is_given)
                        .map(|(_, flag)| *flag),
                );
            }
        }
        if consent.allow_data_loss {
            args += " --allow-data-loss";
        }
        let set_id = self.lab.get(&format!("configmap/set-{}", consent.set))["metadata"]["labels"]
            ["applyset.kubernetes.io/id"]
            .clone();
        let marked = self.run(&args, &input, fills);
        self.log.push(format!(
            "which was {consent:?}, and someone marked {marked:?}"
        ));
        self.check(&consent, &set_id, before, marked);
    }

    /// Gives the URL of the object that was marked during the run, if one was.
    fn run(&mut self, args: &str, input: &str, is_undisturbed: bool) -> Option<String> {
        let writes_left = (!is_undisturbed && self.rng.u8(..3) == 0).then(|| self.rng.usize(1..5));
        *self.mishaps.lock() = Mishaps {
            writes_left,
            marks_next_deleted: self.rng.u8(..4) == 0,
            marked: None,
        };
        self.lab.write("app.yaml", self.lab.fill(input));
        let mut running = self.lab.tfsafe(&format!("{args} --concurrency 4")).spawn();
        eventually("the run is cut off or ends", || {
            self.mishaps.lock().writes_left == Some(0) || running.has_ended()
        });
        let _ = running.child.kill();
        self.log.push(format!(
            "{args}, killed after {writes_left:?} writes:\n{}",
            running.finish().output()
        ));
        self.mishaps.lock().marked.take()
    }

    fn check(
        &mut self,
        consent: &Consent,
        set_id: &Value,
        before: Vec<Value>,
        marked: Option<String>,
    ) {
        let after = self.snapshot();
        let is_lost = |object: usize| {
            before[object].is_object() && before[object]["uid"] != after[object]["uid"]
        };
        for object in (0..URLS.len()).filter(|object| is_lost(*object)) {
            let metadata = &before[object];
            let container = container_of(object).filter(|container| is_lost(*container));
            let cause = container.unwrap_or(object);
            let is_kept = metadata["annotations"]["helm.sh/resource-policy"] == "keep"
                || marked == Some(self.url(object));
            let is_foreign = metadata["ownerReferences"][0]["kind"] == "Namespace";
            let label = &metadata["labels"][PART_OF];
            let is_member = label.is_string() && label == set_id;
            let risks_data = HOLDERS_OF_DATA.contains(&object) || container.is_some();
            let is_allowed = if consent.named.is_some() {
                consent.named == Some(object)
                    || (consent.named == Some(cause) && !is_kept && consent.allow_data_loss)
            } else if consent.declared.contains(&cause) {
                consent.recreate && (consent.allow_data_loss || !(is_kept || risks_data))
            } else {
                // An object of no set goes with its namespace, CRD or owner, as the
                // plan says.
                let may_go = if is_member {
                    !is_foreign
                } else {
                    label.is_null() && container.is_some()
                };
                let is_claim = URLS[object].contains("persistentvolumeclaims");
                let is_asked_for = (consent.deletes_the_set
                    && (consent.allow_data_loss || (is_member && !is_claim)))
                    || (consent.prune && (consent.allow_data_loss || !risks_data));
                may_go && is_asked_for && !is_kept && !consent.declared.contains(&object)
            };
            assert!(
                is_allowed,
                "{} was lost; it was {metadata}\n{}",
                URLS[object],
                self.log.join("\n")
            );
            self.deletions += 1;
        }
    }
}

/// Gives the number of objects that were deleted.
fn play(seed: u64) -> usize {
    let mishaps = Arc::new(Mutex::new(Mishaps::default()));
    let mut rng = Rng::with_seed(seed);
    let sets = [(); 8].map(|()| usize::from(rng.u8(..6) == 0));
    let lab = Lab::with_controllers();
    let (cluster, befalling) = (lab.cluster, mishaps.clone());
    let _proxy = lab.proxy(move |request, server| {
        let mut mishaps = befalling.lock();
        if mishaps.writes_left == Some(0) {
            return Verdict::Hang;
        }
        if !request.is_write() {
            return Verdict::Relay;
        }
        if request.method == "DELETE" && std::mem::take(&mut mishaps.marks_next_deleted) {
            let url = request.target.trim_end_matches('?');
            mishaps.marked = patch(cluster, url, keep_mark()).then(|| url.into());
        }
        let response = server.send(request).unwrap();
        mishaps.writes_left = mishaps.writes_left.map(|left| left - 1);
        if mishaps.writes_left == Some(0) {
            Verdict::Hang
        } else {
            Verdict::Answer(response)
        }
    });
    let mut history = History {
        lab,
        rng,
        mishaps,
        sets,
        revisions: [0; 8],
        log: vec![format!("seed {seed}")],
        deletions: 0,
    };
    for step in 0..STEPS {
        history.run_something(step % 5 < 2 && step % 10 != 6);
        history.settle();
        for _ in 0..history.rng.usize(..3) {
            history.meddle();
        }
    }
    history.deletions
}

#[test]
fn nothing_is_lost_without_consent() {
    let deletions: usize = for_each_seed(0..6, play).into_iter().sum();
    assert!(
        deletions > 0,
        "no history deleted anything, so none could fail"
    );
    println!("{deletions} objects were deleted, all with consent");
}
