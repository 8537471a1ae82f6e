//! What no deletion may lose, also when the cluster changes under the run or the run is
//! killed.

use serde_json::{Value, json};
use tfsafe_harness::http::Request;
use tfsafe_harness::{Proxy, Verdict, eventually};

use crate::support::manifests::{
    CLAIM, DEPLOYMENT, JOB, WIDGET, WIDGET_CRD, config_map, namespace, secret,
};
use crate::support::{Lab, Tripwire, once};

const PRUNE: &str = "--applyset shop --prune";
const KEEP: &str = "helm.sh/resource-policy=keep";

fn kept(name: &str) -> String {
    config_map(
        &format!("{name}, annotations: {{helm.sh/resource-policy: keep}}"),
        "1",
    )
}

fn is_alive(object: &Value) -> bool {
    object.is_object() && object["metadata"]["deletionTimestamp"].is_null()
}

/// Runs `action` just before the first real write that `is_due`.
fn before_write(
    lab: &Lab,
    is_due: fn(&Request) -> bool,
    action: impl FnOnce() + Send + 'static,
) -> Proxy {
    let action = once(action);
    lab.proxy(move |request, _| {
        if request.is_write() && is_due(request) {
            action();
        }
        Verdict::Relay
    })
}

fn is_delete(request: &Request) -> bool {
    request.method == "DELETE"
}

fn database(size: &str) -> String {
    let claim = json!({"metadata": {"name": "data"}, "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}});
    let pod = json!({"metadata": {"labels": {"app": "db"}}, "spec": {"containers": [{"name": "db", "image": "db:1"}]}});
    let spec = json!({
        "selector": {"matchLabels": {"app": "db"}},
        "template": pod,
        "volumeClaimTemplates": [claim],
        "persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"},
    });
    format!(
        "---\n{}\n",
        json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "db"}, "spec": spec})
    )
}

fn start_database(flags: &str) -> Lab {
    let lab = Lab::with_controllers();
    lab.apply(&database("1Gi"), flags).exits(0);
    eventually("the StatefulSet has its Pod and owns its claim", || {
        lab.get("pod/db-0").is_object()
            && lab.get("pvc/data-db-0")["metadata"]["ownerReferences"].is_array()
    });
    lab
}

#[test]
fn the_object_is_judged_as_it_is_just_before_the_delete() {
    let owner = r#"{"metadata":{"ownerReferences":[{"apiVersion":"v1","kind":"Pod","name":"a","uid":"1","controller":true}]}}"#;
    for (meanwhile, reason) in [
        (format!("annotate configmap/old {KEEP}"), "it is marked"),
        (
            "label configmap/old applyset.kubernetes.io/part-of=other --overwrite".into(),
            "it has left the set",
        ),
        (
            format!("patch configmap/old -p {owner}"),
            "is now controlled by Pod a",
        ),
    ] {
        let lab = Lab::new();
        lab.apply(&config_map("old", "1"), PRUNE).exits(0);
        let _proxy = before_write(&lab, is_delete, lab.meanwhile(&meanwhile));
        lab.apply(&config_map("new", "1"), PRUNE)
            .exits(0)
            .says(reason)
            .says("1 kept");
        assert!(is_alive(&lab.get("configmap/old")));
        lab.assert_settled(&config_map("new", "1"), PRUNE);
    }
}

#[test]
fn a_recreation_is_judged_again_just_before_the_delete() {
    let lab = Lab::new();
    lab.apply(JOB, "").exits(0);
    let (uid, next) = (
        lab.uid("job/migrate"),
        JOB.replace("migrate:1", "migrate:2"),
    );
    let _proxy = before_write(
        &lab,
        is_delete,
        lab.meanwhile(&format!("annotate job/migrate {KEEP}")),
    );
    lab.apply(&next, "--recreate")
        .exits(1)
        .says("--allow-data-loss");
    assert_eq!(lab.uid("job/migrate"), uid);
    lab.apply(&next, "--recreate --allow-data-loss")
        .exits(0)
        .says("1 recreated");
}

#[test]
fn a_namespace_or_crd_outlives_its_set_for_a_kept_object_that_left_earlier() {
    let widget = WIDGET.replace(
        "name: one",
        "name: one, annotations: {kapp.k14s.io/delete-strategy: orphan}",
    );
    for (container, inner, name) in [
        (
            namespace("$NS-new"),
            kept("inner, namespace: $NS-new"),
            "namespace/$NS-new",
        ),
        (WIDGET_CRD.into(), widget, "crd/widgets.$NS.example.com"),
    ] {
        let lab = Lab::new();
        lab.apply(&(container.clone() + &inner), PRUNE).exits(0);
        lab.verify(&container, PRUNE)
            .exits(0)
            .says("only leaves the set");
        lab.apply(&container, PRUNE).exits(0).says("1 kept");
        lab.tfsafe("delete --applyset shop")
            .run()
            .exits(0)
            .says("would go with it, and is marked");
        assert!(is_alive(&lab.get(name)));
    }
}

#[test]
fn a_namespace_is_spared_for_another_sets_member_and_says_what_it_would_take() {
    let lab = Lab::new();
    lab.apply(&namespace("$NS-new"), PRUNE).exits(0);
    lab.apply(
        &(CLAIM.to_owned() + &config_map("a", "1") + &config_map("b", "1")),
        "-n $NS-new",
    )
    .exits(0);
    lab.tfsafe("delete --applyset shop --dry-run")
        .run()
        .exits(1)
        .says("with 1 PersistentVolumeClaim, 2 others: ConfigMap")
        .says("--allow-data-loss");
    lab.apply(&config_map("a", "1"), "-n $NS-new --applyset $NS/other")
        .exits(0);
    lab.tfsafe("delete --applyset shop")
        .run()
        .exits(0)
        .says("belongs to another set");
    assert!(is_alive(&lab.get("namespace/$NS-new")));
}

#[test]
fn a_released_kind_must_be_readable_and_any_other_is_named_in_a_warning() {
    let lab = Lab::new();
    lab.apply(&(namespace("$NS-new") + &kept("inner")), PRUNE)
        .exits(0);
    lab.apply(&namespace("$NS-new"), PRUNE).exits(0);
    for (plural, status, message) in [
        ("secrets", 0, "could not be looked at: Secret"),
        ("configmaps", 1, "may have a kept ConfigMap"),
    ] {
        let places = [format!("-new/{plural}"), format!("/api/v1/{plural}")];
        let _proxy = lab.proxy(move |request, _| {
            match places.iter().any(|place| request.target.contains(place)) {
                true => Verdict::Answer(tfsafe_harness::http::Response::status(
                    403,
                    "Forbidden",
                    "no",
                )),
                false => Verdict::Relay,
            }
        });
        lab.tfsafe("delete --applyset shop --dry-run --allow-data-loss")
            .run()
            .exits(status)
            .says(message);
    }
}

#[test]
fn a_set_whose_deletion_is_killed_anywhere_ends_the_same() {
    let app = [
        namespace("$NS-new"),
        kept("inner"),
        config_map("a", "1"),
        DEPLOYMENT.into(),
    ]
    .concat();
    for nth in 1.. {
        let (lab, tripwire) = (Lab::new(), Tripwire::default());
        lab.apply(&app, "-n $NS-new --applyset shop").exits(0);
        let _proxy = lab.proxy(tripwire.for_cluster());
        let was_killed = tripwire.cut(lab.tfsafe("delete --applyset $NS-new/shop"), nth);
        lab.tfsafe("delete --applyset $NS-new/shop").run().exits(0);
        assert_eq!(
            lab.names("configmaps,deployments -n $NS-new"),
            ["configmap/inner"],
            "after write {nth}"
        );
        for object in [
            lab.get("namespace/$NS-new"),
            lab.get("configmap/inner -n $NS-new"),
        ] {
            assert!(
                is_alive(&object) && !object["metadata"]["labels"].to_string().contains("part-of"),
                "after write {nth}: {object}"
            );
        }
        if !was_killed {
            return assert!(nth > 5, "only {nth} writes were seen");
        }
    }
}

#[test]
fn a_member_that_another_run_adds_at_any_moment_is_never_lost() {
    let narrows: fn(&Request) -> bool =
        |request| request.method == "PATCH" && request.target.contains("configmaps/shop");
    let deletes_parent: fn(&Request) -> bool =
        |request| is_delete(request) && request.target.contains("configmaps/shop");
    for (verb, is_due, status) in [
        ("apply", is_delete as fn(&Request) -> bool, 0),
        ("apply", narrows, 0),
        ("delete", is_delete, 1),
        ("delete", deletes_parent, 1),
    ] {
        let (lab, other) = (Lab::new(), Lab::new());
        lab.apply(&(secret("old", "1") + &config_map("a", "1")), PRUNE)
            .exits(0);
        let flags = lab.fill("-n $NS --applyset shop");
        let _proxy = before_write(&lab, is_due, move || {
            drop(other.apply(&secret("new", "1"), &flags).exits(0))
        });
        match verb {
            "apply" => lab.apply(&config_map("a", "1"), PRUNE).exits(status),
            _ => lab
                .tfsafe("delete --applyset shop")
                .run()
                .exits(status)
                .says("has joined the set"),
        };
        assert_eq!(lab.names("secrets"), ["secret/new"]);
        lab.tfsafe("delete --applyset shop").run().exits(0);
        assert_eq!(lab.names("secrets,configmaps"), [""; 0]);
    }
}

#[test]
fn a_stateful_set_that_owns_its_claims_holds_data_and_is_spared_for_a_kept_one() {
    let lab = start_database(PRUNE);
    lab.apply(&config_map("a", "1"), PRUNE)
        .exits(1)
        .says("--allow-data-loss")
        .says("with 1 PersistentVolumeClaim")
        .wrote_nothing();
    lab.apply(&database("2Gi"), &format!("{PRUNE} --recreate"))
        .exits(1)
        .says("--allow-data-loss")
        .wrote_nothing();
    lab.kubectl(&format!("annotate pvc/data-db-0 {KEEP}"));
    lab.tfsafe("delete --applyset shop")
        .run()
        .exits(0)
        .says("data-db-0 would go with it");
    assert!(is_alive(&lab.get("statefulset/db")));
}

#[test]
fn orphaning_recreates_a_stateful_set_and_leaves_its_pods_and_claims() {
    let lab = start_database("");
    let uids = || ["statefulset/db", "pod/db-0", "pvc/data-db-0"].map(|name| lab.uid(name));
    let before = uids();
    lab.apply(&database("2Gi"), "--recreate --cascade=orphan")
        .exits(0)
        .says("the objects that it owns stay");
    let after = uids();
    assert!(before[0] != after[0] && before[1..] == after[1..]);
    eventually("the new StatefulSet adopts the Pod", || {
        lab.get("pod/db-0")["metadata"]["ownerReferences"][0]["uid"] == after[0]
    });
    lab.prepare(
        "delete",
        &database("2Gi"),
        "--cascade foreground --allow-data-loss",
    )
    .run()
    .exits(0);
    assert!(lab.get("pod/db-0").is_null());
}

#[test]
fn a_replacement_must_fit_every_quota_once_the_old_object_is_gone() {
    let lab = Lab::with_controllers();
    let claim = |size: &str, mode: &str| CLAIM.replace("1Gi", size).replace("ReadWriteOnce", mode);
    lab.apply(&claim("3Gi", "ReadWriteOnce"), "").exits(0);
    for (name, hard) in [
        ("a-count", "persistentvolumeclaims=1"),
        ("b-size", "requests.storage=5Gi"),
    ] {
        lab.kubectl(&format!("create quota {name} --hard={hard}"));
        eventually("the quota is in force", || {
            lab.get(&format!("quota/{name}"))["status"]["used"].is_object()
        });
    }
    let flags = "--recreate --allow-data-loss";
    lab.apply(&claim("50Gi", "ReadWriteMany"), flags)
        .exits(1)
        .says("b-size")
        .wrote_nothing();
    lab.apply(&claim("4Gi", "ReadWriteMany"), flags)
        .exits(0)
        .says("1 recreated");
}

#[test]
fn what_a_deletion_takes_along_is_named_and_put_back() {
    let lab = Lab::with_controllers();
    let app = JOB.to_owned() + &config_map("owned", "1");
    lab.apply(&app, "").exits(0);
    let owner = json!({"apiVersion": "batch/v1", "kind": "Job", "name": "migrate", "uid": lab.uid("job/migrate")});
    lab.patch(
        "operator",
        "configmap/owned",
        json!({"metadata": {"ownerReferences": [owner]}}),
    );
    let next = app.replace("migrate:1", "migrate:2");
    lab.verify(&next, "")
        .exits(2)
        .says(&lab.fill("it goes with Job $NS/migrate, and is put back"));
    lab.write(
        "plan.json",
        lab.apply(&next, "--recreate --dry-run -o json")
            .exits(0)
            .stdout,
    );
    lab.apply(&next, "--recreate --expect plan.json")
        .exits(0)
        .says("1 created, 1 recreated");
    lab.assert_settled(&next, "");
}

#[test]
fn a_crd_whose_objects_have_finalizers_goes_before_their_operator() {
    let lab = Lab::new();
    let app = [WIDGET_CRD, DEPLOYMENT].concat();
    lab.apply(
        &(app.clone() + &WIDGET.replace("name: one", "name: one, finalizers: [example.com/hold]")),
        "",
    )
    .exits(0);
    lab.prepare("delete", &app, "--timeout 2s --allow-data-loss")
        .run()
        .exits(1)
        .says("with 1 Widget");
    assert!(is_alive(&lab.get("deployment/web")));
}

#[test]
fn nothing_is_pruned_that_would_take_a_kept_object_or_a_claim_along() {
    let lab = Lab::new();
    let service =
        "---\n{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {ports: [{port: 1}]}}\n";
    let endpoints = "---\n{apiVersion: v1, kind: Endpoints, metadata: {name: db}}\n";
    lab.apply(&[DEPLOYMENT, service].concat(), PRUNE).exits(0);
    lab.apply(&[CLAIM, endpoints].concat(), "").exits(0);
    let owner = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": lab.uid("deployment/web")});
    lab.patch(
        "operator",
        "pvc/data",
        json!({"metadata": {"ownerReferences": [owner]}}),
    );
    lab.apply(service, PRUNE)
        .exits(1)
        .says("--allow-data-loss")
        .wrote_nothing();
    lab.kubectl(&format!("annotate pvc/data endpoints/db {KEEP}"));
    lab.apply(&config_map("a", "1"), &format!("{PRUNE} --allow-data-loss"))
        .exits(0)
        .says("2 kept");
}

#[test]
fn a_crd_that_serves_no_version_is_not_taken_for_empty() {
    let lab = Lab::new();
    lab.apply(&[WIDGET_CRD, WIDGET].concat(), PRUNE).exits(0);
    lab.apply(&WIDGET_CRD.replace("served: true", "served: false"), "")
        .exits(0);
    eventually("the kind is not served", || {
        lab.cluster
            .get(&lab.fill("/apis/$NS.example.com"))
            .is_null()
    });
    lab.tfsafe("delete --applyset shop")
        .run()
        .exits(1)
        .says("cannot be listed")
        .wrote_nothing();
}

#[test]
fn a_create_never_lands_on_an_object_that_appeared_meanwhile() {
    for object in [config_map("a", "1"), WIDGET.into()] {
        let (lab, other) = (Lab::new(), Lab::new());
        lab.apply(WIDGET_CRD, "").exits(0);
        let (theirs, flags) = (lab.fill(&object), lab.fill("-n $NS --applyset other"));
        let is_create: fn(&Request) -> bool = |request| request.method == "PATCH";
        let _proxy = before_write(&lab, is_create, move || {
            drop(other.apply(&theirs, &flags).exits(0))
        });
        lab.apply(&object, PRUNE)
            .exits(1)
            .says("belongs to another set");
    }
}

#[test]
fn a_recreation_shows_what_others_lose_and_keeps_the_object_in_its_set() {
    let (lab, frozen) = (Lab::new(), |value| {
        config_map("a", &format!("{value}, other: declared"))
    });
    lab.apply(&frozen("1"), PRUNE).exits(0);
    lab.patch(
        "operator",
        "configmap/a",
        json!({"data": {"other": "tuned", "added": "x"}, "immutable": true}),
    );
    let ran = lab
        .apply(&frozen("2"), "--recreate --ignore data.other")
        .exits(0);
    ran.says("data.added   x → (absent)")
        .says("data.other   tuned → declared");
    lab.apply(&config_map("b", "1"), PRUNE)
        .exits(0)
        .says("1 deleted");
}

#[test]
fn a_binding_is_not_recreated_by_the_user_who_needs_it_to_create_one() {
    let lab = Lab::as_guest();
    let binding = |role: &str| {
        let role = json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": role});
        let subjects = json!([{"kind": "User", "name": lab.user.name}]);
        let binding = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "ci"}, "roleRef": role, "subjects": subjects});
        binding.to_string()
    };
    for role in ["first", "second"] {
        lab.kubectl(&format!(
            "create role {role} --verb=* --resource=rolebindings,roles"
        ));
    }
    lab.kubectl_with(
        "apply --server-side --field-manager=tfsafe -f -",
        &binding("first"),
    );
    eventually("the binding is in force", || {
        lab.verify(&binding("first"), "").status == Some(0)
    });
    lab.apply(&binding("second"), "--recreate")
        .exits(1)
        .says("allows this user")
        .wrote_nothing();
}

#[test]
fn fewer_replicas_need_consent_for_the_claims_that_go() {
    let lab = Lab::with_controllers();
    let scaled = |replicas: u8| {
        database("1Gi").replace(
            r#""whenDeleted":"Delete"}"#,
            &format!(
                r#""whenScaled":"Delete"}},"podManagementPolicy":"Parallel","replicas":{replicas}"#
            ),
        )
    };
    lab.apply(&scaled(2), "").exits(0);
    eventually("the claims are there", || lab.names("pvc").len() == 2);
    lab.apply(&scaled(1), "")
        .exits(1)
        .says("data-db-1; --allow-data-loss")
        .never_says("data-db-0")
        .wrote_nothing();
    lab.apply(
        &scaled(1).replace("1Gi", "2Gi"),
        "--recreate --cascade=orphan",
    )
    .exits(1)
    .says("data-db-1; --allow-data-loss")
    .wrote_nothing();
    lab.apply(&scaled(1), "--allow-data-loss").exits(0);
    eventually("the claim is gone", || {
        lab.names("pvc") == ["persistentvolumeclaim/data-db-0"]
    });
}

#[test]
fn a_manifest_needs_one_live_owner_if_it_names_any() {
    let lab = Lab::new();
    lab.apply(&(config_map("owner", "1") + &config_map("old", "1")), "")
        .exits(0);
    for name in ["old", "new"] {
        let owned = |uid: &str| {
            config_map(
                &format!(
                    "{name}, ownerReferences: [{{apiVersion: v1, kind: ConfigMap, name: owner, uid: '{uid}'}}]"
                ),
                "1",
            )
        };
        lab.apply(&owned("gone"), "")
            .exits(1)
            .says("name no live object (ConfigMap owner)")
            .wrote_nothing();
        lab.apply(&owned(&lab.uid("configmap/owner")), "").exits(0);
    }
}

#[test]
fn an_object_is_put_back_if_its_replacement_fails_after_all() {
    let lab = Lab::new();
    let service = |spec: &str| {
        format!("{{apiVersion: v1, kind: Service, metadata: {{name: web}}, spec: {spec}}}")
    };
    let old = service("{clusterIP: None, ports: [{port: 80}]}");
    lab.apply(&old, "").exits(0);
    // A dry run does not notice that this port is out of range.
    lab.apply(
        &service("{type: NodePort, ports: [{port: 80, nodePort: 8080}]}"),
        "--recreate",
    )
    .exits(1)
    .says("has been put back");
    lab.assert_settled(&old, "");
}

#[test]
fn a_member_that_a_later_run_has_written_is_not_pruned() {
    let (lab, later) = (Lab::new(), Lab::new());
    lab.apply(&config_map("old", "1"), PRUNE).exits(0);
    let flags = lab.fill("-n $NS --applyset shop");
    let _proxy = before_write(&lab, is_delete, move || {
        drop(later.apply(&config_map("old", "2"), &flags).exits(0))
    });
    lab.apply(&config_map("new", "1"), PRUNE)
        .exits(0)
        .says("a later run has written it");
    assert!(is_alive(&lab.get("configmap/old")));
}

#[test]
fn doubtful_input_prunes_nothing() {
    let (lab, other) = (Lab::new(), Lab::new());
    let flags = format!("--applyset {}/shop --prune", other.namespace);
    lab.apply(
        &config_map("a", "1"),
        &format!("{flags} -n {}", other.namespace),
    )
    .exits(0);
    lab.apply(&config_map("a", "1"), &flags)
        .exits(1)
        .says("whose namespace is only the default")
        .wrote_nothing();
    lab.write("empty/notes.txt", "");
    for path in ["-", "empty"] {
        lab.apply(&config_map("b", "1"), &format!("{flags} -f {path}"))
            .exits(1)
            .says("no objects in")
            .wrote_nothing();
    }
    lab.apply(&config_map("a", "1"), &format!("{flags} -n $NS"))
        .exits(0)
        .says("1 deleted");
}

#[test]
fn a_token_secret_needs_its_account() {
    let lab = Lab::new();
    let account = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: ci}}\n";
    let token = |name: &str| {
        format!(
            "---\n{{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, metadata: {{name: t, annotations: {{kubernetes.io/service-account.name: {name}}}}}}}\n"
        )
    };
    lab.apply(&(token("ci") + account), PRUNE).exits(0);
    lab.apply(&token("cj"), "")
        .exits(1)
        .says("does not exist")
        .wrote_nothing();
    lab.apply(&token("ci"), PRUNE)
        .exits(0)
        .says("cannot outlive its account")
        .wrote_nothing();
}

#[test]
fn no_object_is_given_an_owner_that_the_same_run_recreates() {
    let lab = Lab::new();
    lab.apply(&(JOB.to_owned() + CLAIM), "").exits(0);
    let owner = format!(
        "name: data, ownerReferences: [{{apiVersion: batch/v1, kind: Job, name: migrate, uid: {}}}]",
        lab.uid("job/migrate")
    );
    let next = JOB.replace("migrate:1", "migrate:2") + &CLAIM.replace("name: data", &owner);
    lab.apply(&next, "--recreate")
        .exits(1)
        .says("no live object")
        .wrote_nothing();
}

#[test]
fn a_released_volume_is_not_reclaimed_without_consent() {
    let lab = Lab::new();
    let volume = |policy: &str| {
        format!(
            "{{apiVersion: v1, kind: PersistentVolume, metadata: {{name: $NS}}, spec: {{accessModes: [ReadWriteOnce], capacity: {{storage: 1Gi}}, csi: {{driver: a.example.com, volumeHandle: a}}, persistentVolumeReclaimPolicy: {policy}}}}}"
        )
    };
    lab.apply(&volume("Retain"), "").exits(0);
    lab.patch(
        "controller",
        "pv/$NS --subresource=status",
        json!({"status": {"phase": "Released"}}),
    );
    lab.apply(&volume("Delete"), "")
        .exits(1)
        .says("--allow-data-loss")
        .wrote_nothing();
}
