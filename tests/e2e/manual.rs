//! Runs the commands that the manual gives.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::manifests::{DEPLOYMENT, config_map};
use crate::support::{Invocation, Lab};

/// The text of each block of `page` that is fenced as `language`.
fn blocks<'p>(page: &'p str, language: &str) -> Vec<&'p str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

fn shell<'l>(lab: &'l Lab, script: &str) -> Invocation<'l> {
    Invocation::new(lab, "sh", "-ec").arg(script).with_kubectl()
}

#[test]
fn the_pipeline_plans_with_a_credential_that_only_reads_and_applies_that_plan() {
    let page = include_str!("../../docs/pipeline.md");
    let [grant, plan, apply, check] = blocks(page, "sh")[..] else {
        panic!("the page has other steps");
    };
    let lab = Lab::new();
    let reader = lab.cluster.new_guest();
    let reading = lab
        .kubeconfig()
        .to_string()
        .replace(&lab.user.token, &reader.token);
    let reading = lab.write("reading", reading);
    let gh = lab.write("bin/gh", "#!/bin/sh\ncat \"$5\"\n");
    fs::set_permissions(gh, fs::Permissions::from_mode(0o755)).unwrap();
    let as_reader = |script: &str| {
        shell(&lab, &format!("PATH=bin:$PATH\n{script}"))
            .env("KUBECONFIG", &reading)
            .env("PULL_REQUEST", "7")
            .run()
    };
    lab.apply(
        &format!("{DEPLOYMENT}{}", config_map("old", "1")),
        "--applyset shop",
    )
    .exits(0);
    shell(&lab, grant)
        .env("PLAN_USER", &reader.name)
        .run()
        .exits(0);
    tfsafe_harness::eventually("the role is in force", || {
        as_reader("kubectl get configmaps").status == Some(0)
    });

    lab.write(
        "app/all.yaml",
        DEPLOYMENT.replace("web:1", "web:2") + &config_map("new", "1"),
    );
    as_reader(plan)
        .exits(0)
        .says("web:1 → web:2")
        .says(&lab.fill("- ConfigMap $NS/old"))
        .says("unconfirmed")
        .never_says("Refusals");
    as_reader(check).exits(2);
    lab.apply(&config_map("latecomer", "1"), "--applyset shop")
        .exits(0);
    shell(&lab, apply)
        .run()
        .exits(1)
        .says("latecomer")
        .wrote_nothing();
    lab.kubectl("delete configmap/latecomer");
    shell(&lab, apply)
        .run()
        .exits(0)
        .says("1 created, 1 updated, 1 deleted");
    as_reader(check).exits(0);
    lab.patch(
        "kubectl-edit",
        "configmap/new",
        json!({"data": {"key": "2"}}),
    );
    as_reader(check).exits(2).says("changed by kubectl-edit");
}
