//! `--chart`, with both major versions of Helm.

use std::os::unix::fs::PermissionsExt;
use std::{env, fs};

use serde_json::json;
use tfsafe_harness::http::{Request, Response};
use tfsafe_harness::{Identity, Package, Server, free_port, program};

use crate::support::manifests::{JOB, WIDGET_CRD};
use crate::support::{Invocation, Lab, Ran};

const HELMS: [Package; 2] = [Package::Helm3, Package::Helm4];
const TEMPLATES: &str = r#"{{- $password := randAlphaNum 24 }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data: {password: "{{ b64enc $password }}", given: "{{ .Values.given | toString | b64enc }}"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data:
  tag: "{{ .Values.tag }}"
  revision: "{{ .Release.Revision }}"
  server: "{{ .Capabilities.KubeVersion.Version }}"
  nonce: "{{ uuidv4 }}"
---
apiVersion: v1
kind: ConfigMap
metadata: {name: farewell, annotations: {helm.sh/hook: post-delete}}
{{- if eq (int .Values.tag) 1 }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: dropped}
{{- end }}
"#;

/// Writes the folder `chart`, and gives a `PATH` whose `helm` notes its arguments in `arguments`.
pub fn prepare(lab: &Lab, helm: Package) -> String {
    lab.write(
        "chart/Chart.yaml",
        "{apiVersion: v2, name: tiny, version: 1.0.0}",
    );
    lab.write("chart/values.yaml", "{tag: 1, given: none}");
    lab.write("chart/templates/all.yaml", TEMPLATES);
    let script = format!(
        "#!/bin/sh\necho \"$@\" >> {:?}\nexec {:?} \"$@\"\n",
        lab.home().join("arguments"),
        program(helm, "helm")
    );
    fs::set_permissions(
        lab.write("bin/helm", script),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    format!("{}/bin:{}", lab.home().display(), env::var("PATH").unwrap())
}

/// Serves the folder `chart` as a repository, to the user `ci` alone.
pub fn repository(lab: &Lab, path: &str) -> Server {
    Invocation::new(lab, "sh", "-c")
        .arg("helm package chart -d repo && helm repo index repo")
        .env("PATH", path)
        .run()
        .exits(0);
    let (identity, folder) = (
        Identity::self_signed("localhost", 2100),
        lab.home().join("repo"),
    );
    lab.write("repo.pem", &identity.certificate);
    Server::start(free_port(), &identity, move |stream| {
        let request = Request::read(&mut *stream)?;
        // ci:hunter2-hunter2
        let is_known =
            request.get_header("authorization") == Some("Basic Y2k6aHVudGVyMi1odW50ZXIy");
        Response {
            body: fs::read(folder.join(&request.target[1..]))?,
            ..Response::json(if is_known { 200 } else { 401 }, &json!({}))
        }
        .write(stream)
    })
}

fn run(lab: &Lab, path: &str, verb: &str, flags: &str) -> Ran {
    lab.tfsafe(&format!(
        "{verb} --chart chart --applyset shop --prune {flags}"
    ))
    .env("PATH", path)
    .run()
}

#[test]
fn a_release_is_installed_mended_upgraded_and_uninstalled() {
    for helm in HELMS {
        let lab = Lab::new();
        let path = prepare(&lab, helm);
        let run = |verb, flags| run(&lab, &path, verb, flags);
        lab.write("chart/crds/widget.yaml", lab.fill(WIDGET_CRD));
        run("apply", "").exits(0);
        let (login, data) = (
            lab.get("secret/login")["data"].clone(),
            lab.get("configmap/shop")["data"].clone(),
        );
        assert_eq!(data["server"], lab.cluster.get("/version")["gitVersion"]);
        run("apply", "").exits(0).wrote_nothing();

        lab.kubectl("delete secret/login");
        lab.patch(
            "kubectl-edit",
            "configmap/shop",
            json!({"data": {"nonce": "by hand"}}),
        );
        run("verify", "").exits(2).says("changed by kubectl-edit");
        run("apply", "--force-conflicts").exits(0);
        assert_eq!(
            (
                &lab.get("secret/login")["data"],
                &lab.get("configmap/shop")["data"]
            ),
            (&login, &data)
        );

        lab.write(
            "plan.json",
            run("apply", "--set tag=2 --dry-run -o json")
                .exits(0)
                .says("generates these anew: data.nonce")
                .stdout,
        );
        run("apply", "--set tag=2 --expect plan.json")
            .exits(0)
            .says("1 deleted");
        assert_eq!(lab.get("configmap/shop")["data"]["revision"], "2");
        assert_ne!(lab.get("secret/login")["data"], login);
        run("verify", "--set tag=2").exits(0);

        lab.tfsafe("delete --applyset shop").run().exits(0);
        assert_eq!(lab.names("configmaps,secrets"), ["configmap/farewell"]);
        assert!(lab.get("crd/widgets.$NS.example.com").is_object());
        assert!(
            !fs::read_to_string(lab.home().join("arguments"))
                .unwrap()
                .contains(&lab.user.token)
        );
    }
}

#[test]
fn a_release_passes_from_helm_and_back() {
    for helm in HELMS {
        let lab = Lab::new();
        let path = prepare(&lab, helm);
        let helm = |args: &str| {
            Invocation::new(&lab, program(helm, "helm"), args)
                .run()
                .exits(0)
        };
        helm("install shop chart");
        let before = (
            lab.uid("configmap/shop"),
            lab.get("secret/login")["data"].clone(),
        );
        run(&lab, &path, "apply", "")
            .exits(0)
            .says("ends its history");
        run(&lab, &path, "apply", "").exits(0).wrote_nothing();
        assert_eq!(
            (
                lab.uid("configmap/shop"),
                lab.get("secret/login")["data"].clone()
            ),
            before
        );
        helm("list").never_says("shop");

        lab.kubectl("delete configmap,secret tfsafe.release.shop");
        let force = if helm("version").stdout.contains("\"v4") {
            "--force-conflicts"
        } else {
            ""
        };
        helm(&format!("upgrade --install shop chart {force}"));
        assert_eq!(lab.uid("configmap/shop"), before.0);
    }
}

#[test]
fn values_may_come_from_a_pipe() {
    let lab = Lab::new();
    let path = prepare(&lab, Package::Helm4);
    lab.tfsafe("apply --chart chart --applyset shop --values -")
        .env("PATH", &path)
        .stdin("\u{feff}tag: 7\r\n")
        .run()
        .exits(0);
    assert_eq!(lab.get("configmap/shop")["data"]["tag"], "7");
    run(&lab, &path, "verify", "--set tag=7").exits(0);
}

#[test]
fn a_helm_that_will_not_do_is_named() {
    let lab = Lab::new();
    let path = prepare(&lab, Package::Helm4);
    run(&lab, "/nowhere", "apply", "")
        .exits(1)
        .says("there is none on PATH");
    for (script, complaint) in [
        (
            "[ $1 = show ] || { [ $1 = version ] && echo v3.9.4; }",
            "the helm on PATH is v3.9.4",
        ),
        (
            "[ $1 = show ] || echo '{}'",
            "does not read HELM_MEMORY_DRIVER_DATA",
        ),
    ] {
        lab.write("bin/helm", format!("#!/bin/sh\n{script}"));
        run(&lab, &path, "apply", "")
            .exits(1)
            .says(complaint)
            .wrote_nothing();
    }
}

#[test]
fn a_run_that_failed_is_taken_up_with_the_passwords_that_it_wrote() {
    let lab = Lab::new();
    let path = prepare(&lab, Package::Helm4);
    // No node runs it, so it never ends.
    let job = JOB.replacen(
        "metadata: {",
        "metadata: {annotations: {helm.sh/hook: post-install}, ",
        1,
    );
    lab.write("chart/templates/job.yaml", job);
    run(&lab, &path, "apply", "--timeout 2s").exits(1);
    let login = lab.get("secret/login")["data"].clone();
    run(&lab, &path, "apply", "--timeout 2s")
        .exits(1)
        .says("the last run did not finish");
    assert_eq!(lab.get("secret/login")["data"], login);
}

#[test]
fn a_delete_hook_is_reviewed_when_it_is_stored() {
    let lab = Lab::new();
    let path = prepare(&lab, Package::Helm4);
    let run = |verb, flags| run(&lab, &path, verb, flags);
    run("apply", "")
        .exits(0)
        .says("a later deletion runs the hook ConfigMap farewell");
    lab.write(
        "plan.json",
        run("apply", "--set tag=2 --dry-run -o json")
            .exits(0)
            .stdout,
    );
    lab.write("chart/templates/wipe.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: wipe, annotations: {helm.sh/hook: pre-delete}}}");
    run("apply", "--set tag=2 --expect plan.json")
        .exits(1)
        .says("ConfigMap wipe")
        .wrote_nothing();
    lab.write(
        "plan.json",
        run("apply", "--set tag=2 --dry-run -o json")
            .exits(0)
            .stdout,
    );
    run("apply", "--set tag=2 --expect plan.json").exits(0);
}

#[test]
fn a_dry_run_fails_if_nothing_brings_the_namespace() {
    let lab = Lab::new();
    let path = prepare(&lab, Package::Helm4);
    lab.write("chart/templates/seed.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: seed, annotations: {helm.sh/hook: pre-install}}}");
    run(&lab, &path, "apply", "-n $NS-new --dry-run")
        .exits(1)
        .says("namespace");
    run(
        &lab,
        &path,
        "apply",
        "-n $NS-new --dry-run --create-namespace",
    )
    .exits(0);
    run(
        &lab,
        &path,
        "apply",
        "-n $NS-new --dry-run --create-namespace --strict",
    )
    .exits(1)
    .says("--strict");
}
