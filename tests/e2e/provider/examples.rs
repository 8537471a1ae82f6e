//! The configurations under `examples/`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;
use tfsafe_harness::juju::Line;

use super::Project;
use crate::cloud::{Site, moving};
use crate::manual::{blocks, pages};
use crate::support::Lab;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");

fn example<'l>(lab: &'l Lab, name: &str) -> Project<'l> {
    lab.write(
        "main.tf",
        fs::read(format!("{EXAMPLES}/{name}/main.tf")).unwrap(),
    );
    Project::new(lab)
}

#[test]
fn a_changed_kubeconfig() {
    let site = Site::new(Line::Juju4);
    let project = example(&site.lab, "changed-kubeconfig");
    site.lab
        .write("edge.kubeconfig", site.lab.kubeconfig().to_string());
    project.apply();
    site.lab.write("edge.kubeconfig", moving::new_kubeconfig());
    project.apply().says("1 changed, 0 destroyed");
}

#[test]
fn an_inherited_storage_class() {
    let site = Site::new(Line::Juju3);
    example(&site.lab, "inherited-storage")
        .apply()
        .says(r#"storage_class = "fast""#);
    site.juju.state().add_model("web", "edge");
    assert_eq!(
        site.juju.state().setting("web", "workload-storage")["value"],
        "fast"
    );
}

#[test]
fn an_empty_list() {
    let lab = Lab::new();
    example(&lab, "empty-list").apply();
    assert!(lab.get("serviceaccount/web")["imagePullSecrets"].is_null());
}

#[test]
fn an_operators_annotation() {
    let lab = Lab::new();
    let project = example(&lab, "operator-annotation");
    project.apply();
    lab.kubectl("annotate configmap/rules validated=true");
    project.plan().exits(0);
    project
        .run("apply -auto-approve -var=expression=max(up)")
        .exits(0);
    assert_eq!(
        lab.get("configmap/rules")["metadata"]["annotations"]["validated"],
        "true"
    );
}

#[test]
fn an_edited_autoscaler() {
    let lab = Lab::new();
    let project = example(&lab, "edited-autoscaler");
    project.apply();
    let metric = json!({"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}}});
    lab.patch(
        "kubectl-edit",
        "hpa/web",
        json!({"spec": {"metrics": [metric]}}),
    );
    project.apply().says("spec.metrics").says("Utilization");
    assert_eq!(
        lab.get("hpa/web")["spec"]["metrics"][0]["resource"]["target"],
        json!({"type": "AverageValue", "averageValue": "1"})
    );
}

#[test]
fn the_examples_of_the_reference_pages_are_valid() {
    let lab = Lab::new();
    for entry in fs::read_dir(format!("{EXAMPLES}/reference"))
        .unwrap()
        .flatten()
    {
        lab.write(entry.file_name(), fs::read(entry.path()).unwrap());
    }
    for file in ["ca.pem", "ingress.yaml", "edge.kubeconfig"] {
        lab.write(file, "");
    }
    Project::new(&lab).run("validate").exits(0);
}

#[test]
fn every_configuration_in_the_manual_is_valid() {
    let (lab, pages) = (Lab::new(), pages());
    let project = Project::new(&lab);
    let configurations = Vec::from_iter(pages.iter().flat_map(|page| blocks(page, "hcl")));
    assert!(configurations.len() >= 15);
    for text in configurations {
        project
            .command("fmt -check -diff -")
            .stdin(text)
            .run()
            .exits(0);
        // The rest is for other providers, or for the modules.
        if !text.contains("\"tfsafe") || text.contains("module \"") {
            continue;
        }
        for rest in text.split("file(\"").skip(1) {
            lab.write(rest.split('"').next().unwrap(), "");
        }
        let names: BTreeSet<_> = text
            .split("var.")
            .skip(1)
            .filter_map(|rest| {
                rest.split(|c: char| !c.is_alphanumeric() && c != '_')
                    .next()
            })
            .collect();
        let variables = String::from_iter(
            names
                .iter()
                .map(|name| format!("variable \"{name}\" {{}}\n")),
        );
        if text.contains("required_providers") {
            lab.write("main.tf", variables + text);
        } else {
            project.configure(&(variables + text));
        }
        project.run("validate").exits(0);
    }
}
