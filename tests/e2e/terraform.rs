//! Both modules under real Terraform.

use std::fs;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use tfsafe_harness::juju::Line;
use tfsafe_harness::{Package, Verdict, program, terraform_mirror};

use crate::cloud::Site;
use crate::support::manifests::{CLAIM, DEPLOYMENT, WIDGET, WIDGET_CRD, config_map};
use crate::support::{Invocation, Lab, Ran};

struct Terraform<'l>(&'l Lab);

impl<'l> Terraform<'l> {
    fn new(lab: &'l Lab) -> Self {
        let mirror = terraform_mirror();
        lab.write(".terraformrc", format!("disable_checkpoint = true\nprovider_installation {{\n filesystem_mirror {{ path = {mirror:?} }}\n}}"));
        Self(lab)
    }

    /// Makes the configuration one module, named `it`, and whatever else `rest` holds.
    fn configure(&self, module: &str, mut inputs: Value, mut rest: Value) {
        inputs["source"] = format!("{}/terraform/{module}", env!("CARGO_MANIFEST_DIR")).into();
        rest["module"] = json!({"it": inputs});
        self.0.write("main.tf.json", self.0.fill(&rest.to_string()));
        self.run("init").exits(0);
    }

    fn manifests(&self, inputs: &Value) {
        self.configure("manifests", inputs.clone(), json!({}));
    }

    fn command(&self, args: &str) -> Invocation<'l> {
        Invocation::new(self.0, program(Package::Terraform, "terraform"), args)
            .env("TF_CLI_ARGS", "-no-color -input=false")
    }

    fn run(&self, args: &str) -> Ran {
        self.command(args).run()
    }

    fn plan(&self) -> Ran {
        self.run("plan -detailed-exitcode").wrote_nothing()
    }

    /// Applies, and sees that the next plan is empty.
    #[track_caller]
    fn apply(&self) -> Ran {
        let applied = self.run("apply -auto-approve").exits(0);
        self.plan().exits(0).says("No changes");
        applied
    }
}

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
    terraform
        .plan()
        .exits(2)
        .says(&lab.fill("-> \"Deployment $NS/web\""));
    terraform.apply().says("web:hotfix → web:1");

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
        .tfsafe("terraform plan")
        .stdin(json!({"request": request}).to_string())
        .env("KUBECONFIG", "absent");
    let answer = plan
        .env("KUBE_CONFIG_PATH", "~/provider")
        .env("KUBE_CTX", "lab")
        .run()
        .exits(0)
        .json();
    assert_eq!(answer["in_sync"], "false");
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
fn a_cloud_is_updated_in_place_warns_of_drift_and_is_removed() {
    let site = Site::new(Line::Juju3);
    let (lab, terraform) = (&site.lab, Terraform::new(&site.lab));
    let configure = |server: &str, proxy: &str| {
        lab.write(
            "kubeconfig",
            lab.kubeconfig()
                .to_string()
                .replace(&lab.cluster.server(), server),
        );
        let inputs = json!({"name": "edge", "kubeconfig": r#"${file("kubeconfig")}"#, "config": {"juju-no-proxy": proxy}});
        terraform.configure(
            "juju-cloud",
            inputs,
            json!({"output": {"names": {"value": "${module.it.cloud}/${module.it.credential}"}}}),
        );
    };
    let old = tfsafe_harness::Proxy::start(lab.cluster, |_, _| Verdict::Relay);
    configure(&old.server(), "a");
    terraform.apply().says("names = \"edge/edge\"");
    site.juju.state().add_model("web", "edge");
    site.juju.take_writes();

    drop(old);
    configure(&lab.cluster.server(), "b");
    terraform.apply().hides(&lab.user.token);
    assert_eq!(site.juju.take_writes(), ["UpdateCloud", "SetModelDefaults"]);

    site.juju.state().defaults.get_mut("edge").unwrap()["juju-no-proxy"] = "edited".into();
    terraform
        .plan()
        .says("Warning: Check block assertion failed")
        .says("edge is not in sync");
    terraform
        .run("apply -auto-approve -replace=module.it.terraform_data.registration")
        .exits(0);
    terraform.plan().exits(0).never_says("Warning");

    site.juju.state().models.pop();
    let staging = site.with_staging("staging");
    site.run("add-cloud edge").exits(0);
    terraform
        .run("destroy -auto-approve")
        .exits(0)
        .says("5 deleted")
        .hides(&lab.user.token);
    assert!(
        staging.state().clouds.contains_key("edge")
            && !site.juju.state().clouds.contains_key("edge")
    );
}
