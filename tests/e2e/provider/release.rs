//! `tfsafe_release`

use std::fs;

use tfsafe_harness::Package;

use super::{Project, resource};
use crate::charts::{prepare, repository};
use crate::support::Lab;

#[test]
fn a_chart_comes_from_a_private_repository_and_no_secret_is_an_argument() {
    for helm in [Package::Helm3, Package::Helm4] {
        let lab = Lab::new();
        let (project, path) = (Project::new(&lab), prepare(&lab, helm));
        let server = repository(&lab, &path);
        let run = |args: &str| {
            project
                .command(args)
                .env("PATH", &path)
                .env("SSL_CERT_FILE", lab.home().join("repo.pem"))
                .run()
                .never_says("Provider produced")
                .hides("hunter2-hunter2")
        };
        let configure = |tag: u8| {
            let source = format!(
                r#"chart = "tiny"; version = "1.0.0"; repository = "https://localhost:{}"; repository_username = "ci"; repository_password = "hunter2-hunter2""#,
                server.port
            );
            let values = format!(
                r#"set = [{{ name = "tag", value = {tag} }}]; set_sensitive = [{{ name = "given", value = "hunter2-hunter2" }}]"#
            );
            project.configure(&resource("release", &format!(r#"name = "shop"; namespace = "$NS-new"; create_namespace = true; timeout = 60; {source}; {values}"#)));
        };
        configure(1);
        run("apply -auto-approve").exits(0);
        run("plan -detailed-exitcode").exits(0);
        configure(2);
        run("apply -auto-approve")
            .exits(0)
            .says(r#"/dropped" = "will be deleted""#)
            .says("data.tag");
        assert_eq!(
            lab.get("-n $NS-new secret/login")["data"]["given"],
            "aHVudGVyMi1odW50ZXIy"
        );
        run("destroy -auto-approve").exits(0);
        assert_eq!(
            lab.names("configmaps,secrets -n $NS-new"),
            ["configmap/farewell"]
        );
        assert!(
            !fs::read_to_string(lab.home().join("arguments"))
                .unwrap()
                .contains("hunter2")
        );
    }
}

#[test]
fn a_replaced_release_names_its_delete_hooks_and_takes_back_what_it_kept() {
    let lab = Lab::new();
    let (project, path) = (Project::new(&lab), prepare(&lab, Package::Helm4));
    let kept = "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}, data: {token: '{{ .Values.given }}'}}";
    lab.write("chart/templates/kept.yaml", kept);
    let run = |args: &str| {
        project
            .command(args)
            .env("PATH", &path)
            .run()
            .hides("hunter2")
    };
    let configure = |token: &str| {
        let (chart, values) = (
            lab.home().join("chart"),
            format!(r#"[{{ name = "given", value = "{token}" }}]"#),
        );
        project.configure(&resource("release", &format!(r#"name = "shop"; namespace = "$NS"; chart = {chart:?}; show_values = true; set_sensitive = {values}"#)));
    };
    configure("old-hunter2");
    run("apply -auto-approve").exits(0);
    let uid = lab.uid("configmap/kept");
    configure("new-hunter2");
    run("apply -auto-approve")
        .exits(0)
        .says("data.token")
        .never_says("~ objects");
    run("apply -auto-approve -replace=tfsafe_release.it")
        .exits(0)
        .says("Hooks run")
        .says("/farewell");
    assert_eq!(lab.uid("configmap/kept"), uid);
    run("plan -detailed-exitcode").exits(0);
    run("plan -destroy").exits(0).says("Hooks run");
}

#[test]
fn a_saved_plan_binds_every_file_of_a_chart_that_shares_terraforms_folder() {
    let lab = Lab::new();
    let (project, path) = (Project::new(&lab), prepare(&lab, Package::Helm4));
    let run = |args: &str| {
        project
            .command(&format!("-chdir=here {args}"))
            .env("PATH", &path)
            .run()
    };
    let write = |name: &str, text: &str| lab.write(format!("here/{name}"), text);
    write("Chart.yaml", "{apiVersion: v2, name: here, version: 1.0.0}");
    write(
        "templates/map.yaml",
        r#"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {setting: {{ .Files.Get "config/app.conf" }} }}"#,
    );
    let ignored = write(".helmignore", "editor.sock\n*.log\n.terraform/\n");
    std::os::unix::net::UnixListener::bind(ignored.with_file_name("editor.sock")).unwrap();
    project.configure(&resource(
        "release",
        r#"name = "shop"; namespace = "$NS"; chart = ".""#,
    ));
    fs::rename(lab.home().join("main.tf"), lab.home().join("here/main.tf")).unwrap();
    write("config/app.conf", "first");
    run("apply -auto-approve").exits(0);

    write("config/app.conf", "planned");
    run("plan -out=saved").exits(0).says("data.setting");
    write("config/app.conf", "unseen");
    run("apply saved").exits(1).says("The plan is out of date");
    assert_eq!(lab.get("configmap/a")["data"]["setting"], "first");

    run("plan -out=saved").exits(0);
    write("plan.log", "what the plan showed");
    run("apply saved").exits(0);
    assert_eq!(lab.get("configmap/a")["data"]["setting"], "unseen");
}
