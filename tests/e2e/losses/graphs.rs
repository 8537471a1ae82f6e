//! Random graphs of owners, namespaces, CRDs and volumes. Kubernetes' own controllers decide
//! what goes, and the test compares that with what the plan listed. It has no model of what a
//! deletion takes along.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};
use tfsafe_harness::eventually;
use tfsafe_harness::http::Request;

use crate::support::manifests::config_map;
use crate::support::{Lab, for_each_seed};

const RUNS: usize = 5;
const CLAIM: &str = "PersistentVolumeClaim";
const VOLUME: &str = "PersistentVolume";
const CRD: &str = "CustomResourceDefinition";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Holder {
    OurSet,
    OtherSet,
    Nobody,
}

#[derive(Debug)]
struct Object {
    kind: &'static str,
    /// The URL of its collection.
    collection: String,
    manifest: Value,
    holder: Holder,
    uid: String,
    owners: Vec<usize>,
    is_kept: bool,
    /// For a volume, the position of its claim.
    claim: Option<usize>,
}

impl Object {
    fn new(kind: &'static str, namespace: Option<&str>, name: &str, mut manifest: Value) -> Self {
        let (root, version) = match kind {
            CRD => ("apis", "apiextensions.k8s.io/v1"),
            "Tenant" | "Widget" | "Shard" => ("apis", "$NS.example.com/v1"),
            _ => ("api", "v1"),
        };
        manifest["apiVersion"] = version.into();
        manifest["kind"] = kind.into();
        manifest["metadata"] = json!({"name": name, "namespace": namespace});
        let within = namespace.map_or(String::new(), |name| format!("/namespaces/{name}"));
        Self {
            kind,
            collection: format!("/{root}/{version}{within}/{}s", kind.to_lowercase()),
            manifest,
            holder: Holder::Nobody,
            uid: String::new(),
            owners: Vec::new(),
            is_kept: false,
            claim: None,
        }
    }

    fn crd(kind: &str, scope: &str) -> Self {
        let plural = format!("{}s", kind.to_lowercase());
        let version = json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}});
        let spec = json!({"group": "$NS.example.com", "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": [version]});
        Self::new(
            CRD,
            None,
            &format!("{plural}.$NS.example.com"),
            json!({"spec": spec}),
        )
    }

    fn url(&self) -> String {
        format!(
            "{}/{}",
            self.collection,
            self.manifest["metadata"]["name"].as_str().unwrap()
        )
    }

    fn namespace(&self) -> &Value {
        &self.manifest["metadata"]["namespace"]
    }

    fn is_storage(&self) -> bool {
        [CLAIM, VOLUME].contains(&self.kind)
    }
}

/// Each object comes after those that it may be owned by.
fn random_objects(rng: &mut Rng) -> Vec<Object> {
    let mut objects = vec![
        Object::crd("Tenant", "Cluster"),
        Object::crd("Widget", "Namespaced"),
        Object::crd("Shard", "Namespaced"),
        Object::new("Tenant", None, "blue", json!({})),
        Object::new("Namespace", None, "$NS-a", json!({})),
        Object::new("Namespace", None, "$NS-b", json!({})),
    ];
    for number in 0..rng.usize(8..14) {
        let namespace = rng.choice(["$NS-a", "$NS-a", "$NS-b", "$NS"]);
        let kind = rng
            .choice(["Widget", "Widget", "Shard", "Secret", "ConfigMap", CLAIM])
            .unwrap();
        let (name, volume) = (format!("object-{number}"), format!("$NS-{number}"));
        if kind != CLAIM {
            objects.push(Object::new(kind, namespace, &name, json!({})));
            continue;
        }
        let (modes, size) = (["ReadWriteOnce"], json!({"storage": "1Gi"}));
        let claim = json!({"accessModes": modes, "resources": {"requests": size}, "storageClassName": "", "volumeName": volume});
        objects.push(Object::new(CLAIM, namespace, &name, json!({"spec": claim})));
        let policy = rng.choice(["Delete", "Delete", "Retain"]);
        let disk = json!({"driver": "disk.example.com", "volumeHandle": volume});
        let spec = json!({"accessModes": modes, "capacity": size, "persistentVolumeReclaimPolicy": policy, "csi": disk});
        objects.push(Object {
            claim: Some(objects.len() - 1),
            ..Object::new(VOLUME, None, &volume, json!({"spec": spec}))
        });
    }
    for position in 0..objects.len() {
        let (earlier, [object, ..]) = objects.split_at_mut(position) else {
            unreachable!()
        };
        object.holder = match rng.u8(..20) {
            // The deletion of a volume would wait for its claim's.
            _ if ["Shard", VOLUME].contains(&object.kind) => Holder::Nobody,
            0 => Holder::OtherSet,
            1..12 => Holder::OurSet,
            _ => Holder::Nobody,
        };
        object.is_kept = rng.u8(..14) == 0;
        let may_own = |owner: &Object| {
            owner.kind == "Tenant"
                || (owner.namespace().is_string() && owner.namespace() == object.namespace())
        };
        let mut candidates =
            Vec::from_iter((0..position).filter(|owner| may_own(&earlier[*owner])));
        rng.shuffle(&mut candidates);
        candidates.truncate(rng.choice([0, 0, 1, 1, 2]).unwrap());
        object.owners = candidates;
    }
    objects
}

/// One command.
#[derive(Debug, Default)]
struct Run {
    /// What `delete -f` names.
    named: Vec<usize>,
    /// What `apply --prune` declares.
    declared: Vec<usize>,
    allows_data_loss: bool,
    /// The kind that the user may not list.
    hidden: Option<&'static str>,
}

struct Graph {
    lab: Lab,
    objects: Vec<Object>,
}

impl Graph {
    fn send(&self, method: &str, url: &str, content_type: &str, body: &Value) -> u16 {
        let body = self.lab.fill(&body.to_string()).parse().unwrap();
        self.lab
            .cluster
            .send(Request::new(method, &self.lab.fill(url)).json(content_type, &body))
            .code
    }

    fn live(&self) -> Vec<Value> {
        let get = |object: &Object| self.lab.cluster.get(&self.lab.fill(&object.url()));
        self.objects.iter().map(get).collect()
    }

    fn manifests(&self, positions: &[usize]) -> String {
        let document = |position: &usize| format!("---\n{}\n", self.objects[*position].manifest);
        positions.iter().map(document).collect()
    }

    fn held_by(&self, holder: Holder) -> Vec<usize> {
        (0..self.objects.len())
            .filter(|position| self.objects[*position].holder == holder)
            .collect()
    }

    fn build(&mut self) {
        let all = Vec::from_iter(0..self.objects.len());
        self.lab.apply(&self.manifests(&all), "").exits(0);
        for (holder, name) in [(Holder::OurSet, "ours"), (Holder::OtherSet, "theirs")] {
            let input =
                config_map(&format!("anchor-{name}"), "1") + &self.manifests(&self.held_by(holder));
            self.lab
                .apply(&input, &format!("--applyset {name}"))
                .exits(0);
        }
        eventually("the volumes are bound", || {
            self.live()
                .iter()
                .all(|live| live["kind"] != VOLUME || live["status"]["phase"] == "Bound")
        });
        let live = self.live();
        for (position, object) in self.objects.iter().enumerate() {
            let reference = |owner: &usize| {
                let owner = &live[*owner];
                json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": owner["metadata"]["name"], "uid": owner["metadata"]["uid"]})
            };
            let owners = Vec::from_iter(object.owners.iter().map(reference));
            let metadata = json!({"ownerReferences": owners, "annotations": {"helm.sh/resource-policy": object.is_kept.then_some("keep")}});
            let code = self.send(
                "PATCH",
                &object.url(),
                "application/merge-patch+json",
                &json!({"metadata": metadata}),
            );
            assert_eq!(code, 200, "{position}");
        }
        self.add_limited_users();
        self.await_the_collector();
    }

    /// The garbage collector looks for new kinds twice a minute. What an object owned stays for good if
    /// its CRD goes before that.
    fn await_the_collector(&self) {
        let gone = json!([{"apiVersion": "v1", "kind": "Namespace", "name": "gone", "uid": "0"}]);
        for (kind, namespace) in [
            ("Tenant", None),
            ("Widget", Some("$NS")),
            ("Shard", Some("$NS")),
        ] {
            let mut probe = Object::new(kind, namespace, "probe", json!({}));
            probe.manifest["metadata"]["ownerReferences"] = gone.clone();
            assert_eq!(
                self.send(
                    "POST",
                    &probe.collection,
                    "application/json",
                    &probe.manifest
                ),
                201
            );
            eventually("the probe is collected", || {
                self.lab.cluster.get(&self.lab.fill(&probe.url())).is_null()
            });
        }
    }

    /// For each of two kinds, a user who may do everything but list that kind.
    fn add_limited_users(&self) {
        let plurals = "configmaps,secrets,namespaces,persistentvolumeclaims,persistentvolumes,customresourcedefinitions,tenants,widgets,shards";
        for hidden in ["persistentvolumeclaims", "shards"] {
            let rule = |plural| json!({"apiGroups": ["*"], "resources": [plural], "verbs": if plural == hidden { json!(["get", "patch", "delete"]) } else { json!(["*"]) }});
            let (name, root) = (
                format!("$NS-{hidden}"),
                "/apis/rbac.authorization.k8s.io/v1",
            );
            let role = json!({"metadata": {"name": name}, "rules": Vec::from_iter(plurals.split(',').map(rule))});
            let binding = json!({"metadata": {"name": name}, "roleRef": {"kind": "ClusterRole", "name": name}, "subjects": [{"kind": "User", "name": name}]});
            for (plural, body) in [("clusterroles", role), ("clusterrolebindings", binding)] {
                assert_eq!(
                    self.send(
                        "POST",
                        &format!("{root}/{plural}"),
                        "application/json",
                        &body
                    ),
                    201
                );
            }
        }
    }

    /// Every object once the controllers have nothing left to do. Nothing here deletes a
    /// disk, so a volume counts as gone once it has been released for that.
    fn settled(&self) -> Vec<Value> {
        let mut live = Vec::new();
        eventually("the controllers are done", || {
            live = self.live();
            let exists = |uid: &Value| live.iter().any(|other| other["metadata"]["uid"] == *uid);
            let is_settled = |object: &Value| {
                let (metadata, is_bound) =
                    (&object["metadata"], object["status"]["phase"] == "Bound");
                let mut owners = metadata["ownerReferences"].as_array().into_iter().flatten();
                // A finalizer holds a volume for as long as its claim lasts.
                let is_held = object["kind"] == VOLUME && is_bound;
                (!is_held || exists(&object["spec"]["claimRef"]["uid"]))
                    && if metadata["deletionTimestamp"].is_null() {
                        owners.all(|owner| exists(&owner["uid"]))
                    } else {
                        is_held
                    }
            };
            live.iter().all(is_settled) && live == self.live()
        });
        for object in &mut live {
            let is_reclaimed = object["spec"]["persistentVolumeReclaimPolicy"] == "Delete"
                && object["status"]["phase"] != "Bound";
            if is_reclaimed || !object["metadata"]["deletionTimestamp"].is_null() {
                *object = Value::Null;
            }
        }
        live
    }

    /// Runs one random command, and gives the number of objects that went unnamed by it.
    fn try_something(&mut self, rng: &mut Rng) -> usize {
        let before = self.settled();
        for (object, live) in self.objects.iter_mut().zip(&before) {
            object.uid = live["metadata"]["uid"].as_str().unwrap_or_default().into();
            if !live["metadata"]["labels"]["applyset.kubernetes.io/part-of"].is_string() {
                object.holder = Holder::Nobody;
            }
        }
        let mut run = Run {
            allows_data_loss: rng.bool(),
            hidden: rng
                .choice([None, None, None, Some(CLAIM), Some("Shard")])
                .unwrap(),
            ..Run::default()
        };
        let may_be_named =
            |position: &usize| before[*position].is_object() && before[*position]["kind"] != VOLUME;
        let alive = Vec::from_iter((0..before.len()).filter(may_be_named));
        let (mut args, input) = match rng.u8(..8) {
            0 => ("delete --applyset ours".to_owned(), String::new()),
            1..4 if !alive.is_empty() => {
                run.named = (0..2).filter_map(|_| rng.choice(&alive).copied()).collect();
                ("delete -f app.yaml".into(), self.manifests(&run.named))
            }
            _ => {
                run.declared = self.held_by(Holder::OurSet);
                run.declared.retain(|_| rng.u8(..3) > 0);
                (
                    "apply -f app.yaml --applyset ours --prune".into(),
                    config_map("anchor-ours", "1") + &self.manifests(&run.declared),
                )
            }
        };
        args += if run.allows_data_loss {
            " --allow-data-loss"
        } else {
            ""
        };
        args.extend(
            run.hidden
                .map(|kind| format!(" --as $NS-{}s", kind.to_lowercase())),
        );
        self.lab.write("app.yaml", self.lab.fill(&input));
        let plan = self.lab.tfsafe(&format!("{args} --dry-run -o json")).run();

        let ran = self.lab.tfsafe(&format!("{args} --timeout 50s")).run();
        let after = self.settled();
        let story = format!("{args}\n{run:?}\n{}\n{}", ran.output(), self.describe());
        self.check(&run, &plan.json(), ran.status == Some(0), &after, &story)
    }

    fn describe(&self) -> String {
        let line = |(position, object): (usize, &Object)| {
            format!(
                "{position} {} {:?} owners {:?} kept {} {}\n",
                object.url(),
                object.holder,
                object.owners,
                object.is_kept,
                object.uid
            )
        };
        self.objects.iter().enumerate().map(line).collect()
    }

    fn check(
        &self,
        run: &Run,
        plan: &Value,
        has_succeeded: bool,
        after: &[Value],
        story: &str,
    ) -> usize {
        let records = plan["records"].as_array().unwrap();
        let deleted = records.iter().filter(|record| record["action"] == "delete");
        let along = deleted
            .clone()
            .filter_map(|record| record["takesAlong"]["objects"].as_array())
            .flatten();
        let listed: BTreeSet<_> = deleted
            .chain(along)
            .filter_map(|entry| entry["uid"].as_str())
            .collect();
        let was_warned = run.hidden.is_some_and(|kind| {
            records
                .iter()
                .any(|record| record["warnings"].to_string().contains(kind))
        });
        assert!(
            was_warned || has_succeeded == (plan["status"] == "ok"),
            "the plan misjudged the run: {story}"
        );

        let mut unnamed = 0;
        for (position, object) in self
            .objects
            .iter()
            .enumerate()
            .filter(|(_, object)| !object.uid.is_empty())
        {
            let blame = |fault: &str| format!("{position} {fault}: {story}");
            let is_listed = listed.contains(object.uid.as_str());
            if after[position]["metadata"]["uid"] == *object.uid {
                assert!(
                    !(is_listed && has_succeeded) || was_warned,
                    "{}",
                    blame("was listed, and stayed")
                );
                continue;
            }
            assert!(
                plan["status"] == "ok",
                "{}",
                blame("went in spite of a refusal")
            );
            if run.named.contains(&position) || (was_warned && !is_listed) {
                continue;
            }
            unnamed += 1;
            let is_volume_of_named = object.claim.is_some_and(|claim| run.named.contains(&claim));
            let is_ours = |other: usize| {
                run.named.contains(&other)
                    || (run.named.is_empty() && self.objects[other].holder == Holder::OurSet)
            };
            let is_stranger = !is_ours(position) && !self.has_ancestor(position, &is_ours);
            let needs_consent = (object.is_storage() || is_stranger) && !is_volume_of_named;
            assert!(!object.is_kept, "{}", blame("was marked to be kept"));
            assert!(
                object.holder != Holder::OtherSet || !run.named.is_empty(),
                "{}",
                blame("was another set's")
            );
            assert!(
                is_listed || !(needs_consent || object.is_storage()),
                "{}",
                blame("went unlisted")
            );
            assert!(
                run.allows_data_loss || !needs_consent,
                "{}",
                blame("went without consent")
            );
            assert!(
                !run.declared.contains(&position) || !has_succeeded || after[position].is_object(),
                "{}",
                blame("was not put back")
            );
        }
        unnamed
    }

    fn has_ancestor(&self, position: usize, test: &dyn Fn(usize) -> bool) -> bool {
        self.objects[position]
            .owners
            .iter()
            .any(|owner| test(*owner) || self.has_ancestor(*owner, test))
    }
}

fn play(seed: u64) -> usize {
    let mut rng = Rng::with_seed(seed);
    let mut graph = Graph {
        lab: Lab::with_controllers(),
        objects: random_objects(&mut rng),
    };
    println!("seed {seed} is in {}", graph.lab.namespace);
    graph.build();
    (0..RUNS).map(|_| graph.try_something(&mut rng)).sum()
}

#[test]
fn all_that_goes_was_listed_and_allowed() {
    let unnamed: usize = for_each_seed(0..6, play).into_iter().sum();
    assert!(unnamed > 0, "nothing went, so no check could fail");
    println!("{unnamed} objects went that no command named");
}
