//! Bad input gets a diagnostic on its attribute, and no value is printed.

use super::{Project, config_map, resource};
use crate::support::Lab;

#[test]
fn a_bad_argument_is_named_and_the_state_stays() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    let good = format!("manifest = {}", config_map("a", "one"));
    project.configure(&resource("manifest", &good));
    project.apply();
    let state = project.state();
    lab.write("two.yaml", crate::support::manifests::config_maps(2, "x"));
    for (arguments, line, cause) in [
        (
            r#"manifest = file("two.yaml")"#.into(),
            ": manifest = file",
            "It holds 2 objects",
        ),
        (
            format!(r#"{good};timeout = "soon""#),
            ": timeout =",
            "write a duration such as",
        ),
        (
            format!(r#"{good};ignore = ["a["]"#),
            ": ignore =",
            "a path looks like",
        ),
        (
            format!(r#"{good};secret_data = {{ a = "b" }}"#),
            ": secret_data =",
            "Only a Secret",
        ),
    ] {
        project.configure(&resource("manifest", &arguments));
        project
            .run("apply -auto-approve")
            .exits(1)
            .says(line)
            .says(cause)
            .wrote_nothing();
    }
    assert_eq!(project.state()["resources"], state["resources"]);
}

#[test]
fn a_wrong_import_id_gets_the_right_form() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    project.configure(&resource(
        "manifest",
        &format!("manifest = {}", config_map("a", "one")),
    ));
    project
        .run("import tfsafe_manifest.it shop/a")
        .exits(1)
        .says("apiVersion=v1,kind=ConfigMap");
}

#[test]
fn an_unreachable_cluster_fails_the_refresh_and_the_state_stays() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    project.configure(&resource(
        "manifest",
        &format!(r#"manifest = {};timeout = "2s""#, config_map("a", "one")),
    ));
    project.apply();
    let nowhere = format!("https://127.0.0.1:{}", tfsafe_harness::free_port());
    lab.connect_to(&nowhere);
    project
        .run("apply -auto-approve")
        .exits(1)
        .says("Cannot connect")
        .says(&nowhere);
    assert_eq!(project.attribute("uid"), lab.uid("configmap/a"));
}

#[test]
fn a_value_that_the_server_quotes_is_masked() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.write("object.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {owner: 'not valid: hunter2'}}}");
    project.configure(&resource("manifest", r#"manifest = file("object.yaml")"#));
    project
        .plan()
        .exits(1)
        .says("metadata.labels")
        .says("(hidden)")
        .never_says("hunter2");
}

#[test]
fn a_variable_of_the_kubernetes_provider_never_leads_to_the_default_cluster() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    let manifest = format!("manifest = {}", config_map("a", "one"));
    project.configure(&resource("manifest", &manifest));
    lab.write(".kube/config", lab.kubeconfig().to_string());
    let plan = || project.command("plan").env("KUBECONFIG", "");
    plan().run().exits(0);
    for (variable, value, complaint) in [
        ("KUBE_HOST", "ftp://127.0.0.1", "not usable"),
        ("KUBE_CONFIG_PATHS", "elsewhere", "elsewhere"),
        ("KUBE_TOKEN", "a", "no cluster"),
    ] {
        plan().env(variable, value).run().exits(1).says(complaint);
    }
}
