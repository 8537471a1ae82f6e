//! Replacements, and values that a plan cannot know.

use serde_json::json;

use super::{Project, config_map, resource};
use crate::support::Lab;
use crate::support::manifests::{CLAIM, WIDGET, WIDGET_CRD};

fn immutable(name: &str, value: &str) -> String {
    config_map(name, value).replace(" data =", " immutable = true, data =")
}

fn late(value: &str) -> String {
    format!("resource \"terraform_data\" \"late\" {{ input = \"{value}\" }}\n")
}

#[test]
fn a_tainted_resource_is_replaced() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    project.configure(
        &(resource("manifest", &format!("manifest = {}", config_map("a", "1")))
            + &resource(
                "applyset",
                &format!(r#"name = "shop"; manifests = [{}]"#, config_map("b", "1")),
            )),
    );
    project.apply();
    let uids = || ["a", "b"].map(|name| lab.uid(&format!("configmap/{name}")));
    let before = uids();
    for address in ["tfsafe_manifest.it", "tfsafe_applyset.it"] {
        project.run(&format!("taint {address}")).exits(0);
    }
    project.apply().says("2 destroyed");
    assert!(uids().iter().all(|uid| !before.contains(uid)));
}

#[test]
fn replacing_a_claim_needs_consent() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.write("claim.yaml", lab.fill(CLAIM));
    project.configure(&resource("manifest", r#"manifest = file("claim.yaml")"#));
    project.apply();
    project
        .run("apply -auto-approve -replace=tfsafe_manifest.it")
        .exits(1)
        .says("allow_data_loss")
        .wrote_nothing();
    lab.write(
        "claim.yaml",
        lab.fill(CLAIM).replace("name: data", "name: other"),
    );
    project.plan().exits(1).says("allow_data_loss");
}

#[test]
fn an_unknown_value_may_turn_out_to_force_a_recreation() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    let configure = |value: &str, more: &str| {
        let [one, member] =
            ["one", "member"].map(|name| immutable(name, "${terraform_data.late.output}"));
        project.configure(
            &(late(value)
                + &resource("manifest", &format!("manifest = {one}; recreate = true"))
                + &resource(
                    "applyset",
                    &format!(r#"name = "shop"; recreate = true; manifests = [{member}, {more}]"#),
                )),
        );
    };
    configure("1", &config_map("leaves", "1"));
    project.apply();
    configure("2", "");
    project
        .plan()
        .exits(2)
        .says("may be deleted and created again");
    project
        .run("show saved")
        .says(r#"/leaves" = "remains" -> "will be deleted""#);
    project.run("apply saved").exits(0);
    for name in ["one", "member"] {
        assert_eq!(lab.get(&format!("configmap/{name}"))["data"]["key"], "2");
    }
    assert!(!lab.names("configmaps").contains(&"configmap/leaves".into()));
}

#[test]
fn a_name_that_is_new_in_every_run_needs_recreate() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    let configure = |more| {
        project.configure(&resource(
            "manifest",
            &format!("manifest = {}; {more}", config_map("run-${uuid()}", "1")),
        ))
    };
    configure("");
    project.run("apply -auto-approve").exits(0);
    let first = lab.names("configmaps");
    project
        .run("apply -auto-approve")
        .exits(1)
        .says("set `recreate`")
        .wrote_nothing();
    configure("recreate = true");
    project.run("apply -auto-approve").exits(0);
    let name = project.attribute("manifest")["value"]["metadata"]["name"].clone();
    assert_eq!(
        lab.names("configmaps"),
        [format!("configmap/{}", name.as_str().unwrap())]
    );
    assert_ne!(lab.names("configmaps"), first);
}

#[test]
fn a_crd_may_gain_a_field_that_the_same_run_uses() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    project.configure(&(resource("manifest", r#"manifest = file("crd.yaml")"#) + &resource("applyset", r#"name = "shop"; manifests = [file("widget.yaml")]; depends_on = [tfsafe_manifest.it]"#)));
    for (crd, widget) in [
        (WIDGET_CRD.to_owned(), WIDGET.to_owned()),
        (
            WIDGET_CRD.replace("size:", "colour: {type: string}, size:"),
            WIDGET.replace("size:", "colour: red, size:"),
        ),
    ] {
        lab.write("crd.yaml", lab.fill(&crd));
        lab.write("widget.yaml", lab.fill(&widget));
        project.apply();
    }
    assert_eq!(
        lab.get("widgets.$NS.example.com/one")["spec"]["colour"],
        "red"
    );
}

#[test]
fn a_destroy_takes_along_no_more_than_its_plan_showed() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    lab.write("crd.yaml", lab.fill(WIDGET_CRD));
    project.configure(&resource(
        "manifest",
        r#"manifest = file("crd.yaml"); allow_data_loss = true"#,
    ));
    project.apply();
    project.run("plan -destroy -out=saved").exits(0);
    lab.apply(WIDGET, "").exits(0);
    project
        .run("apply saved")
        .exits(1)
        .says("plan again")
        .wrote_nothing();
    project
        .run("destroy -auto-approve")
        .exits(0)
        .says("deleted with it: Widget");
}

#[test]
fn a_null_write_only_argument_keeps_its_values_and_an_empty_one_removes_them() {
    let lab = Lab::new();
    let project = Project::new(&lab);
    let secret = |name| {
        format!(r#"{{ apiVersion = "v1", kind = "Secret", metadata = {{ name = "{name}" }} }}"#)
    };
    let configure = |timeout: &str, values: &str, secrets: &str| {
        let set = format!(
            r#"name = "shop"; manifests = [{}]; secret_manifests_wo = {secrets}; timeout = "{timeout}""#,
            config_map("a", timeout)
        );
        project.configure(
            &(resource(
                "manifest",
                &format!(
                    r#"manifest = {}; secret_data_wo = {values}; timeout = "{timeout}""#,
                    secret("one")
                ),
            ) + &resource("applyset", &set)),
        );
        project.apply();
        (
            lab.get("secret/one")["data"].clone(),
            lab.names("secrets").len(),
        )
    };
    let given = configure("1m", r#"{ key = "v" }"#, &format!("[{}]", secret("member")));
    assert_eq!(given, (json!({"key": "dg=="}), 2));
    assert_eq!(configure("2m", "null", "null"), given);
    assert_eq!(configure("2m", "{}", "[]"), (json!(null), 1));
}
