//! Runs the commands that the manual gives.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::json;
use tfsafe_harness::juju::Line;

use crate::cloud::Site;
use crate::support::manifests::{DEPLOYMENT, config_map, secret};
use crate::support::{Invocation, Lab};

/// The text of each block of `page` that is fenced as `language`.
pub fn blocks<'p>(page: &'p str, language: &str) -> Vec<&'p str> {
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

#[test]
fn the_walkthrough_prints_what_it_shows() {
    let lab = Lab::new();
    let mut compared = 0;
    for block in include_str!("../../docs/walkthrough.md")
        .split("```")
        .skip(1)
        .step_by(2)
    {
        let (language, text) = block.split_once('\n').unwrap();
        if language == "sh" {
            shell(&lab, text).run().exits(0);
            continue;
        }
        let (commands, shown): (Vec<_>, Vec<_>) =
            text.lines().partition(|line| line.starts_with("$ "));
        let commands = Vec::from_iter(commands.iter().map(|line| &line[2..])).join("\n");
        let printed = shell(&lab, &format!("set +e; exec 2>&1\n{commands}"))
            .run()
            .stdout;
        assert_eq!(Vec::from_iter(printed.lines()), shown, "after {commands}");
        compared += 1;
    }
    assert_eq!(compared, 7);
}

#[test]
fn the_rights_that_the_manual_lists_are_enough() {
    let lab = Lab::as_guest();
    let fixed = |name: &str, value: &str| secret(name, value) + "immutable: true\n";
    lab.grant("get", "secrets");
    lab.verify(&fixed("a", "1"), "").exits(2);
    lab.grant("create,patch", "secrets");
    lab.apply(&(fixed("a", "1") + &secret("b", "1")), "--wait")
        .exits(0);
    lab.apply(&secret("b", "2"), "").exits(0).says("1 updated");
    lab.grant("get,create,patch", "configmaps");
    lab.apply(&(fixed("a", "1") + &secret("b", "2")), "--applyset shop")
        .exits(0);
    lab.grant("delete", "secrets");
    lab.apply(&fixed("a", "2"), "--recreate")
        .exits(0)
        .says("1 recreated");
    lab.apply(&secret("c", "1"), "").exits(0);
    lab.tfsafe("delete -f app.yaml")
        .run()
        .exits(0)
        .says("1 deleted");
    lab.grant("list", "secrets");
    lab.apply(&fixed("a", "2"), "--applyset shop --prune")
        .exits(0)
        .says("1 deleted");
    lab.grant("delete", "configmaps");
    lab.tfsafe("delete --applyset shop")
        .run()
        .exits(0)
        .says("2 deleted");
}

#[test]
fn the_rights_that_the_manual_lists_are_enough_for_a_cloud() {
    let site = Site::new(Line::Juju3);
    let (lab, guest) = (&site.lab, site.lab.cluster.new_guest());
    site.run("add-cloud edge").exits(0);
    let grant = |verb: &str, resources: &str| {
        let role = format!("{}-{verb}-{}", guest.name, resources.len());
        lab.kubectl(&format!(
            "create clusterrole {role} --verb={verb} --resource={resources}"
        ));
        let binding = if resources == "secrets" {
            "rolebinding -n kube-system"
        } else {
            "clusterrolebinding"
        };
        lab.kubectl(&format!(
            "create {binding} {role} --clusterrole={role} --user={}",
            guest.name
        ));
    };
    let as_guest = |args: &str| site.run(&format!("{args} --token {}", guest.token));
    grant("get", "clusterroles,clusterrolebindings,serviceaccounts");
    grant("list", "storageclasses");
    grant("list", "secrets");
    tfsafe_harness::eventually("the roles are in force", || {
        as_guest("verify edge").status == Some(0)
    });
    grant("delete", "clusterroles,clusterrolebindings,serviceaccounts");
    grant("delete", "secrets");
    tfsafe_harness::eventually("the roles are in force", || {
        as_guest("remove-cloud edge --dry-run").status == Some(0)
    });
    as_guest("remove-cloud edge").exits(0).says("5 deleted");
}

#[test]
fn every_command_in_the_manual_has_flags_that_exist() {
    let (lab, mut count) = (Lab::new(), 0);
    for page in pages() {
        for line in blocks(&page, "sh").concat().replace("\\\n", " ").lines() {
            let code = line.split(" #").next().unwrap();
            let Some((_, command)) = code.split_once("tfsafe ") else {
                continue;
            };
            let words = command
                .split_whitespace()
                .take_while(|word| !["|", "||", ">", "&&"].contains(word));
            let command = Vec::from_iter(words).join(" ").replace('\'', "");
            lab.tfsafe(&format!("{command} --help")).run().exits(0);
            count += 1;
        }
    }
    assert!(count > 25, "{count}");
}

#[test]
fn the_role_for_a_deploy_job_is_enough_to_apply_and_prune() {
    let (lab, page) = (Lab::new(), include_str!("../../docs/rbac.md"));
    let deployer = lab.cluster.new_guest();
    let grant = shell(&lab, blocks(page, "sh")[0]);
    grant.env("DEPLOY_USER", &deployer.name).run().exits(0);
    let flags = format!("--applyset shop --prune --token {}", deployer.token);
    let both = format!("{DEPLOYMENT}{}", config_map("old", "1"));
    tfsafe_harness::eventually("the role is in force", || {
        lab.apply(&both, &flags).status == Some(0)
    });
    lab.apply(DEPLOYMENT, &flags).exits(0).says("1 deleted");
}

#[test]
fn every_link_in_the_manual_leads_to_a_page_and_a_heading() {
    let anchor = |line: &str| {
        let heading = line.strip_prefix('#')?.trim_start_matches(['#', ' ']);
        let is_kept = |c: &char| c.is_alphanumeric() || "-_ ".contains(*c);
        let kept = String::from_iter(heading.chars().filter(is_kept));
        Some(kept.to_lowercase().replace(' ', "-"))
    };
    let mut count = 0;
    for path in paths() {
        let page = fs::read_to_string(&path).unwrap();
        let links = page
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.with_file_name(file)
            };
            assert!(target.exists(), "{path:?} links to {link}");
            let text = fs::read_to_string(target).unwrap_or_default();
            let is_there = text.lines().filter_map(anchor).any(|one| one == heading);
            assert!(heading.is_empty() || is_there, "{path:?} links to {link}");
            count += 1;
        }
    }
    assert!(count > 100, "{count}");
}

/// The text of each page of the manual.
pub fn pages() -> Vec<String> {
    paths()
        .map(|path| fs::read_to_string(path).unwrap())
        .collect()
}

fn paths() -> impl Iterator<Item = PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries = fs::read_dir(root.join("docs")).unwrap();
    entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .chain([root.join("README.md")])
}
