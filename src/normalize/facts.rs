//! Everything that tfsafe knows about single kinds and that no schema says. Each fact
//! names its source; paths are in <https://github.com/kubernetes/kubernetes>.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::{Finder, Path, Schema, Step};
use crate::change::Subject;

/// An API group and a kind.
pub type GroupKind = (&'static str, &'static str);

/// The kind of a namespace.
pub const NAMESPACE: GroupKind = ("", "Namespace");
/// The kind of a CRD.
pub const CRD: GroupKind = ("apiextensions.k8s.io", "CustomResourceDefinition");
/// The kind of a Secret.
pub const SECRET: GroupKind = ("", "Secret");
/// The kind of a Service.
pub const SERVICE: GroupKind = ("", "Service");
/// The kind of a Service's addresses.
pub const ENDPOINTS: GroupKind = ("", "Endpoints");
/// The kind of a claim.
pub const CLAIM: GroupKind = ("", "PersistentVolumeClaim");
/// The kind of a volume.
pub const VOLUME: GroupKind = ("", "PersistentVolume");
/// The kind of a Pod.
pub const POD: GroupKind = ("", "Pod");
/// The kind of a quota.
pub const QUOTA: GroupKind = ("", "ResourceQuota");
/// The kind of a StatefulSet.
pub const STATEFUL_SET: GroupKind = ("apps", "StatefulSet");
/// The kind of a Job.
pub const JOB: GroupKind = ("batch", "Job");

/// Rewrites a manifest into what the server makes of it on a create, where an update
/// would not.
pub fn complete(subject: &Subject, object: &mut Value) {
    match subject.group_kind() {
        // `stringData` is write-only, so a key removed from it would stay:
        // pkg/apis/core/v1/conversion.go
        SECRET => {
            let texts = object
                .as_object_mut()
                .and_then(|fields| fields.remove("stringData"))
                .unwrap_or_default();
            for (key, text) in texts.as_object().into_iter().flatten() {
                let encoded = BASE64_STANDARD.encode(text.as_str().unwrap_or_default());
                Path::fields(&["data", key]).set(object, Some(encoded.into()));
            }
        }
        // A controller overwrites `rules`: pkg/controller/clusterroleaggregation
        ("rbac.authorization.k8s.io", "ClusterRole") if object.get("aggregationRule").is_some() => {
            Path::fields(&["rules"]).remove(object);
        }
        // Defaulted once, so egress rules added later would not be enforced:
        // pkg/apis/networking/v1/defaults.go
        ("networking.k8s.io", "NetworkPolicy") => {
            let has = |list: &str| object["spec"][list].get(0).is_some();
            if object["spec"].is_object() && !has("policyTypes") {
                let types = if has("egress") {
                    json!(["Ingress", "Egress"])
                } else {
                    json!(["Ingress"])
                };
                Path::fields(&["spec", "policyTypes"]).set(object, Some(types));
            }
        }
        // Blank asks the binder to choose, which it does once:
        // pkg/controller/volume/persistentvolume
        ("", "PersistentVolumeClaim") if object["spec"]["volumeName"] == "" => {
            Path::fields(&["spec", "volumeName"]).remove(object);
        }
        // The same for the scheduler: pkg/registry/core/pod/storage
        ("", "Pod") if object["spec"]["nodeName"] == "" => {
            Path::fields(&["spec", "nodeName"]).remove(object)
        }
        _ => {}
    }
    for path in allocations(subject, object) {
        if path
            .get(object)
            .is_some_and(|value| *value == "" || *value == 0 || *value == json!([]))
        {
            path.remove(object);
        }
    }
}

/// Where `complete` moves what is declared at `path`, if it moves it.
pub fn folded(subject: &Subject, path: &Path) -> Option<Path> {
    if subject.group_kind() != SECRET {
        return None;
    }
    let rest = path.0.strip_prefix(&[Step::field("stringData")])?;
    Some(Path([&[Step::field("data")], rest].concat()))
}

/// Whether a key is one that no Secret may have, and so probably a value that a typo
/// moved, as in `{a:b}`: `IsConfigMapKey` in apimachinery/pkg/util/validation
pub(super) fn is_stray_secret(subject: &Subject, parent: &Path, key: &str) -> bool {
    subject.group_kind() == SECRET
        && matches!(&parent.0[..], [Step::Field(name)] if name == "data" || name == "stringData")
        && !key
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'))
}

/// The fields of `object` that hold an address or port which the server hands out. It
/// keeps one for as long as a manifest asks for none, and gives none out twice:
/// pkg/registry/core/service/storage/alloc.go
pub fn allocations(subject: &Subject, object: &Value) -> Vec<Path> {
    if subject.group_kind() != SERVICE {
        return Vec::new();
    }
    let ports = 0..object["spec"]["ports"].as_array().map_or(0, Vec::len);
    let node_ports = ports.map(|index| {
        Path::fields(&["spec", "ports"])
            .join(Step::Index(index))
            .join(Step::field("nodePort"))
    });
    let others = ["clusterIP", "clusterIPs", "healthCheckNodePort"]
        .map(|name| Path::fields(&["spec", name]));
    let is_allocated = |path: &Path| {
        path.get(object)
            .is_some_and(|value| value != "None" && value[0] != "None")
    };
    node_ports.chain(others).filter(is_allocated).collect()
}

/// Takes from the `answer` to a dry run the node ports and addresses that are in none of `known`.
/// The server has made those up, and the real write will be given others.
pub fn remove_new_allocations(subject: &Subject, answer: &mut Value, known: [&Value; 2]) {
    let values_in = |object| {
        let paths = allocations(subject, object).into_iter();
        paths.filter_map(move |path| path.get(object))
    };
    let known: Vec<&Value> = known.into_iter().flat_map(values_in).collect();
    for path in allocations(subject, answer) {
        if path
            .get(answer)
            .is_some_and(|value| !known.contains(&value))
        {
            path.remove(answer);
        }
    }
}

/// Whether the server handed out, or would, the value at `path`.
pub fn is_allocated(subject: &Subject, object: &Value, path: &Path) -> bool {
    allocations(subject, object)
        .iter()
        .any(|allocation| allocation.0.last() == path.0.last())
}

/// Undeclared live fields that void what is declared, although the server accepts the
/// two together.
pub fn contradictions(
    subject: &Subject,
    declared: &Value,
    live: &Value,
    schema: Schema<'_>,
) -> Vec<Path> {
    let mut found = Vec::new();
    // No address was asked for, so any will do, but `None` is not one:
    // https://issues.k8s.io/129890
    let (wanted, spec) = (&declared["spec"], &live["spec"]);
    let says_nothing =
        wanted.is_object() && wanted["clusterIP"].is_null() && wanted["clusterIPs"].is_null();
    if subject.group_kind() == SERVICE && spec["clusterIP"] == "None" && says_nothing {
        found.push(Path::fields(&["spec", "clusterIP"]));
    }
    if schema.is_built_in() {
        overridden_blank_variables(
            wanted,
            spec,
            schema.field("spec"),
            &mut Path::fields(&["spec"]),
            &mut found,
        );
    }
    found
}

/// `valueFrom` is refused beside any `value` but "": `validateEnvVarValueFrom` in
/// pkg/apis/core/validation
fn overridden_blank_variables(
    declared: &Value,
    live: &Value,
    schema: Schema<'_>,
    path: &mut Path,
    found: &mut Vec<Path>,
) {
    if declared["value"] == "" && declared["valueFrom"].is_null() && live["valueFrom"].is_object() {
        found.push(path.join(Step::field("valueFrom")));
    }
    let finder = Finder::default();
    for (step, schema, child) in schema
        .children(declared)
        .filter(|(_, schema, child)| !schema.is_atomic(child))
    {
        if let Some(live) = finder.child(&step, live) {
            path.0.push(step);
            overridden_blank_variables(child, live, schema, path, found);
            path.0.pop();
        }
    }
}

/// Whether a declared 0 at `path` asks for the default. These numbers are no pointers
/// in Go, so the server cannot tell 0 from nothing: the `defaults.go` of
/// pkg/apis/{core,flowcontrol,resource}
pub(super) fn defaults_zero(path: &Path) -> bool {
    let in_probe = [
        "timeoutSeconds",
        "periodSeconds",
        "successThreshold",
        "failureThreshold",
    ];
    let others = [
        "targetPort",
        "hostPort",
        "matchingPrecedence",
        "handSize",
        "queues",
        "queueLengthLimit",
        "count",
    ];
    let is_probe = |step: &Step| matches!(step, Step::Field(name) if name.ends_with("Probe"));
    let is_one_of = |names: &[&str]| names.iter().any(|name| path.ends_with_field(name));
    is_one_of(&others) || (is_one_of(&in_probe) && path.0.iter().any(is_probe))
}

/// The API server's own groups that end in `.k8s.io`: those of
/// <https://github.com/kubernetes/api>, and the two extension servers'.
const UNDER_K8S_IO: [&str; 20] = [
    "admissionregistration",
    "apiextensions",
    "apiregistration",
    "authentication",
    "authorization",
    "certificates",
    "coordination",
    "discovery",
    "events",
    "flowcontrol.apiserver",
    "imagepolicy",
    "internal.apiserver",
    "lifecycle",
    "networking",
    "node",
    "rbac.authorization",
    "resource",
    "scheduling",
    "storage",
    "storagemigration",
];

/// The names of the built-in groups that have a dot.
pub fn built_in_groups() -> impl Iterator<Item = String> {
    UNDER_K8S_IO.iter().map(|name| format!("{name}.k8s.io"))
}

/// Whether the API server itself serves this group, so that no CRD defines its kinds.
pub fn is_built_in_group(group: &str) -> bool {
    // The group of a CRD must have a dot.
    !group.contains('.')
        || group
            .strip_suffix(".k8s.io")
            .is_some_and(|name| UNDER_K8S_IO.contains(&name))
}

/// How the names of the Secret and the ConfigMap begin in which tfsafe records a Helm release.
pub const RELEASE_PREFIX: &str = "tfsafe.release.";
