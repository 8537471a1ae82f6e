//! The module `terraform/manifests`.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use tfsafe_harness::Verdict;
use tfsafe_harness::http::Response;

use super::{Terraform, source};
use crate::support::Lab;
use crate::support::manifests::{CLAIM, DEPLOYMENT, JOB, WIDGET, WIDGET_CRD, config_map};

#[test]
fn a_set_is_created_repaired_pruned_and_destroyed() {
    let lab = Lab::new();
    let (terraform, text) = (Terraform::new(&lab), "it's $(id) `id` %s é");
    let settings = config_map(
        "settings",
        &format!("{text:?}, large: {}", "x".repeat(300_000)),
    );
    let mut inputs = json!({"name": "shop", "manifests": [DEPLOYMENT, settings, WIDGET, WIDGET_CRD], "force_conflicts": true, "allow_data_loss": true});
    terraform.manifests(&inputs);
    terraform.apply().says("5 created");
    assert_eq!(lab.get("configmap/settings")["data"]["key"], text);

    lab.kubectl("delete deployments,configmaps --all");
    terraform.plan().exits(2);
    terraform.apply();
    let uid = lab.uid("deploy/web");
    lab.kubectl("annotate deploy/web --field-manager=operator seen=true");
    terraform.plan().exits(0);
    lab.kubectl("set image deploy/web web=web:hotfix");
    terraform.plan().exits(2).says(
        &lab.fill(
            "Deployment $NS/web will be updated: spec.template.spec.containers[name=web].image",
        ),
    );
    terraform
        .apply()
        .says("containers[name=web].image")
        .never_says("web:hotfix")
        .never_says("web:1");

    inputs["manifests"] = json!([DEPLOYMENT]);
    terraform.manifests(&inputs);
    terraform.apply().says("3 deleted");
    assert_eq!(lab.uid("deploy/web"), uid);
    inputs["name"] = "renamed".into();
    terraform.manifests(&inputs);
    terraform.plan().exits(2);
    terraform.apply();
    assert_eq!(
        lab.names("deployments,configmaps"),
        ["deployment.apps/web", "configmap/renamed"]
    );
    assert_eq!(lab.uid("deploy/web"), uid);
    terraform.run("destroy -auto-approve").exits(0);
    assert!(lab.names("deployments,configmaps").is_empty());
}

#[test]
fn a_kubeconfig_may_be_unknown_at_plan_time_and_is_rotated_in_place_and_never_shown() {
    let (lab, secret) = (Lab::new(), "hunter2marker");
    let terraform = Terraform::new(&lab);
    fs::remove_dir_all(lab.home().join(".kube")).unwrap();
    let manifest = format!(
        "{{apiVersion: v1, kind: Secret, metadata: {{name: db}}, stringData: {{a: {secret}}}}}"
    );
    let connect = |server: &str| {
        let kubeconfig = lab
            .kubeconfig()
            .to_string()
            .replace(&lab.cluster.server(), server);
        lab.write("kubeconfig", BASE64_STANDARD.encode(kubeconfig));
        // The id is unknown until the resource is made, as a new cluster's kubeconfig is.
        let late = r#"${terraform_data.cluster.id == "" ? "" : file("kubeconfig")}"#;
        let inputs = json!({"name": "shop", "manifests": [manifest], "kubeconfig": late});
        terraform.configure(
            "manifests",
            inputs,
            json!({"resource": {"terraform_data": {"cluster": {}}}}),
        );
    };
    let old = tfsafe_harness::Proxy::start(lab.cluster, |_, _| Verdict::Relay);
    connect(&old.server());
    assert!(terraform.plan().exits(2).calls.is_empty());
    terraform.apply().hides(secret);
    let uid = lab.uid("secret/db");

    drop(old);
    connect(&lab.cluster.server());
    let rotation = terraform.apply().wrote_nothing();
    assert_eq!(lab.uid("secret/db"), uid);
    let kubeconfig = fs::read_to_string(lab.home().join("kubeconfig")).unwrap();
    for ran in [
        rotation,
        terraform
            .run("destroy -auto-approve")
            .exits(0)
            .says("2 deleted"),
    ] {
        ran.hides(&kubeconfig[..60]);
    }
}

#[test]
fn a_set_that_moves_keeps_its_data_and_destroy_finds_it_and_no_other() {
    let (lab, other) = (Lab::new(), Lab::new());
    let terraform = Terraform::new(&lab);
    let mut inputs = json!({"name": "shop", "manifests": [CLAIM, config_map("a", "1")]});
    terraform.manifests(&inputs);
    terraform.apply();
    inputs["namespace"] = "$NS".into();
    terraform.manifests(&inputs);
    terraform.apply().wrote_nothing();
    inputs["namespace"] = other.namespace.as_str().into();
    terraform.manifests(&inputs);
    terraform
        .run("apply -auto-approve")
        .exits(1)
        .says("allow_data_loss")
        .wrote_nothing();

    // No controller here would let the claim go.
    lab.patch(
        "controller",
        "pvc/data",
        json!({"metadata": {"finalizers": null}}),
    );
    other
        .apply(&config_map("theirs", "1"), "--applyset shop")
        .exits(0);
    terraform
        .run("destroy -auto-approve")
        .exits(1)
        .says("allow_data_loss");
    inputs["namespace"] = "$NS".into();
    inputs["allow_data_loss"] = true.into();
    terraform.manifests(&inputs);
    terraform.apply();
    terraform.run("destroy -auto-approve").exits(0);
    assert!(lab.names("configmaps,pvc").is_empty());
    assert_eq!(
        other.names("configmaps"),
        ["configmap/shop", "configmap/theirs"]
    );
}

#[test]
fn what_is_too_large_to_be_inline_goes_by_paths() {
    let (lab, other) = (Lab::new(), Lab::new());
    let terraform = Terraform::new(&lab);
    let large: String = (0..3)
        .map(|number| config_map(&format!("large-{number}"), &"x".repeat(600_000)))
        .collect();
    terraform.manifests(&json!({"name": "shop", "manifests": [large]}));
    terraform.plan().exits(1).says("paths");

    lab.write("app/deep/large.yaml", large);
    lab.write(
        "app/elsewhere.yaml",
        config_map(&format!("a, namespace: {}", other.namespace), "1"),
    );
    terraform.manifests(&json!({"name": "shop", "namespace": "$NS", "paths": ["app"]}));
    terraform.apply().says("5 created");
    assert!(
        fs::metadata(lab.home().join("terraform.tfstate"))
            .unwrap()
            .len()
            < 50_000
    );
    lab.write("app/bad.yaml", "kind: [");
    terraform.plan().exits(1).says("app/bad.yaml:1");
}

#[test]
fn only_this_entry_point_honours_the_providers_variables() {
    let lab = Lab::new();
    lab.write(
        "provider",
        lab.kubeconfig()
            .to_string()
            .replace("\"current-context\":\"lab\"", "\"current-context\":\"\""),
    );
    let request = json!({"set": {"name": "shop", "manifests": [DEPLOYMENT]}}).to_string();
    let plan = lab
        .tfsafe("terraform review")
        .stdin(json!({"request": request}).to_string())
        .env("KUBECONFIG", "absent");
    let answer = plan
        .env("KUBE_CONFIG_PATH", "~/provider")
        .env("KUBE_CTX", "lab")
        .run()
        .exits(0)
        .json();
    assert_eq!(answer["failure"], "");
    assert!(answer.as_object().unwrap().values().all(Value::is_string));
}

#[test]
fn moving_from_kubernetes_manifest_recreates_nothing() {
    let lab = Lab::new();
    let terraform = Terraform::new(&lab);
    let app = DEPLOYMENT.replace(
        "{name: web}",
        "{name: web, namespace: $NS, labels: {dropped: later}}",
    );
    let resource = json!({"kubernetes_manifest": {"web": {"manifest": serde_yaml::from_str::<Value>(&app).unwrap()}}});
    let provider = json!({"kubernetes": {"config_path": ".kube/config"}});
    lab.write(
        "main.tf.json",
        lab.fill(&json!({"provider": provider, "resource": resource}).to_string()),
    );
    terraform.run("init").exits(0);
    terraform.run("apply -auto-approve").exits(0);
    let before = lab.get("deploy/web");

    let removed = json!({"removed": {"from": "kubernetes_manifest.web", "lifecycle": {"destroy": false}}, "provider": provider});
    terraform.configure(
        "manifests",
        json!({"name": "shop", "manifests": [app]}),
        removed,
    );
    terraform.apply();
    terraform.manifests(&json!({"name": "shop", "manifests": [app.replace("dropped: later", "")]}));
    terraform.apply();
    let after = lab.get("deploy/web");
    assert_eq!(
        (&after["metadata"]["uid"], &after["spec"]),
        (&before["metadata"]["uid"], &before["spec"])
    );
    assert!(after["metadata"]["labels"]["dropped"].is_null());
}

#[test]
fn a_set_that_changes_its_address_is_refused_until_it_is_moved() {
    let lab = Lab::new();
    let terraform = Terraform::new(&lab);
    let inputs =
        json!({"name": "shop", "manifests": [config_map("a", "1")], "source": source("manifests")});
    terraform.manifests(&inputs);
    terraform.apply();
    let mut late = inputs.clone();
    late["manifests"][0] =
        format!("# ${{terraform_data.late.id}}\n{}", config_map("a", "1")).into();
    let rename = |mut rest: Value, inputs: &Value| {
        rest["module"] = json!({"renamed": inputs});
        lab.write("main.tf.json", rest.to_string());
        terraform.run("init").exits(0);
        terraform.run("apply -auto-approve").wrote_nothing()
    };
    rename(json!({}), &inputs).exits(1).says("`moved`");
    rename(json!({"resource": {"terraform_data": {"late": {}}}}), &late)
        .exits(1)
        .says("`moved`");
    rename(
        json!({"moved": {"from": "module.it", "to": "module.renamed"}}),
        &inputs,
    )
    .exits(0);
}

#[test]
fn a_saved_plan_names_its_deletions_each_time_and_binds_the_apply() {
    let lab = Lab::new();
    let terraform = Terraform::new(&lab);
    let [a, b] = ["a", "b"].map(|name| config_map(name, "planned-value"));
    lab.write("app.yaml", &a);
    terraform.manifests(&json!({"name": "shop", "paths": ["app.yaml"], "force_conflicts": true}));
    terraform.apply();
    assert!(
        !fs::read_to_string(lab.home().join("terraform.tfstate"))
            .unwrap()
            .contains("planned-value")
    );
    for _ in 0..2 {
        lab.apply(&b, "--applyset shop").exits(0);
        lab.write("app.yaml", &a);
        terraform
            .apply()
            .says(&lab.fill("ConfigMap $NS/b will be deleted"));
    }

    lab.write("app.yaml", format!("{a}{b}"));
    terraform.run("plan -out=saved").exits(0);
    lab.write("app.yaml", format!("{a}{}", config_map("b", "other")));
    terraform
        .run("apply saved")
        .exits(1)
        .says("plan again")
        .wrote_nothing();
    terraform.apply();

    lab.kubectl("delete configmap/b");
    terraform.run("plan -out=saved").exits(0);
    lab.write(
        ".kube/config",
        Lab::with_controllers().kubeconfig().to_string(),
    );
    terraform
        .run("apply saved")
        .exits(1)
        .says("the plan is for the cluster");
}

#[test]
fn a_refusal_or_a_broken_file_fails_the_plan_but_not_the_destroy_and_shows_no_value() {
    let lab = Lab::new();
    let terraform = Terraform::new(&lab);
    lab.write("app.yaml", config_map("a", "1"));
    terraform.manifests(&json!({"name": "shop", "paths": ["app.yaml"]}));
    terraform.apply();
    lab.patch(
        "hotfix",
        "configmap/a",
        json!({"data": {"key": "hand-made"}}),
    );
    terraform
        .plan()
        .exits(1)
        .says("data.key")
        .says("force_conflicts")
        .never_says("hand-made");
    lab.write(
        "app.yaml",
        DEPLOYMENT.replace("{name: web}", "{name: web, labels: {a: 'hunter2 hunter2'}}"),
    );
    terraform
        .plan()
        .exits(1)
        .says("metadata.labels")
        .never_says("hunter2");
    terraform.run("destroy -auto-approve").exits(0);
    assert!(lab.names("configmaps").is_empty());
}

#[test]
fn a_namespace_or_a_file_may_come_from_another_resource_of_the_run() {
    let lab = Lab::new();
    let terraform = Terraform::new(&lab);
    lab.write("template.yaml", config_map("a", "1"));
    let generator = json!({"input": "app.yaml", "provisioner": {"local-exec": {"command": "cp template.yaml app.yaml"}}});
    let inputs = json!({"name": "shop", "paths": ["${terraform_data.generator.input}"]});
    terraform.configure(
        "manifests",
        inputs,
        json!({"resource": {"terraform_data": {"generator": generator}}}),
    );
    terraform.apply().says("2 created");

    terraform.manifests(&json!({"name": "shop", "namespace": "$NS-new", "paths": ["app.yaml"]}));
    terraform
        .run("plan -out=saved")
        .exits(0)
        .says("depend on that one");
    lab.kubectl("create namespace $NS-new");
    terraform.run("apply saved").exits(0).says("2 created");
}

#[test]
fn destroy_keeps_to_its_cluster_and_outlives_the_credential_of_the_last_apply() {
    let (lab, elsewhere) = (Lab::new(), Lab::with_controllers());
    let terraform = Terraform::new(&lab);
    let has_expired = Arc::new(AtomicBool::new(false));
    let is_rejected = has_expired.clone();
    let proxy = tfsafe_harness::Proxy::start(lab.cluster, move |_, _| {
        if is_rejected.load(Ordering::SeqCst) {
            Verdict::Answer(Response::status(401, "Unauthorized", "Unauthorized"))
        } else {
            Verdict::Relay
        }
    });
    let expiring = lab
        .kubeconfig()
        .to_string()
        .replace(&lab.cluster.server(), &proxy.server());
    lab.write("prod", &expiring);
    terraform.manifests(
        &json!({"name": "shop", "manifests": [config_map("a", "1")], "kubeconfig_path": "prod"}),
    );
    terraform.apply();
    let destroy = || terraform.run("destroy -auto-approve");

    lab.write("prod", elsewhere.kubeconfig().to_string());
    destroy()
        .exits(1)
        .says("the set is on the cluster")
        .wrote_nothing();

    lab.write("prod", &expiring);
    has_expired.store(true, Ordering::SeqCst);
    lab.write(".kube/config", elsewhere.kubeconfig().to_string());
    destroy().exits(1).says("KUBECONFIG").wrote_nothing();

    // This context has no namespace, so the set's must come from the state.
    lab.write(
        ".kube/config",
        lab.cluster.kubeconfig(&lab.user).to_string(),
    );
    destroy().exits(0).says("2 deleted");
    assert!(lab.names("configmaps").is_empty());
}

#[test]
fn a_state_of_the_first_release_is_upgraded_with_no_write() {
    let lab = Lab::new();
    let terraform = Terraform::new(&lab);
    let inputs = json!({"name": "shop", "manifests": [config_map("a", "1")]});
    lab.apply(&config_map("a", "1"), "--applyset shop").exits(0);
    let marks = json!({"labels": {"tfsafe/holder": "7c0ec5e0-f524-066f-37df-a64c0ae2d28f"}, "annotations": {"tfsafe/token": "e696eedce4f2b7c1b43862eac5b77e6b"}});
    lab.patch(
        "tfsafe-applyset",
        "configmap/shop",
        json!({"metadata": marks}),
    );
    lab.write("terraform.tfstate", include_str!("manifests-0.1.tfstate"));
    terraform.manifests(&inputs);
    terraform.apply().says("0 destroyed").wrote_nothing();
    terraform
        .run("destroy -auto-approve")
        .exits(0)
        .says("2 deleted");
}

#[test]
fn a_job_that_runs_once_plans_no_change_when_it_is_gone() {
    let lab = Lab::new();
    let terraform = Terraform::new(&lab);
    let job = JOB.replacen("spec: {", "spec: {ttlSecondsAfterFinished: 0, ", 1);
    terraform.manifests(&json!({"name": "shop", "manifests": [job], "run_once": true}));
    terraform.apply();
    lab.kubectl("delete job/migrate");
    terraform.plan().exits(0);
}
