//! `--chart` on a release that Helm has installed, and whose history is not clean.

use tfsafe_harness::{Package, program};

use crate::charts::prepare;
use crate::support::{Invocation, Lab, Ran};

/// A ConfigMap for each of `maps`, a Secret that they copy, and a hook that can be made invalid.
const TEMPLATES: &str = r#"{{- range .Values.maps }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ . }} }, data: {url: "pg://u:{{ $.Values.password }}@db"}}
{{- end }}
{{- if .Values.password }}
---
{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: {{ .Values.password }} }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-hook, annotations: {helm.sh/hook: pre-upgrade}}
data: { {{- if .Values.fails }} "not a key": "" {{- end }} }
"#;

struct Chart {
    lab: Lab,
    path: String,
}

impl Chart {
    fn new(templates: &str) -> Self {
        let lab = Lab::new();
        let path = prepare(&lab, Package::Helm4);
        lab.write("chart/templates/all.yaml", templates);
        Self { lab, path }
    }

    fn helm(&self, args: &str) -> Ran {
        Invocation::new(&self.lab, program(Package::Helm4, "helm"), args).run()
    }

    fn tfsafe(&self, verb: &str, flags: &str) -> Ran {
        let args = format!("{verb} --chart chart --applyset shop {flags}");
        self.lab.tfsafe(&args).env("PATH", &self.path).run()
    }
}

#[test]
fn only_the_releases_own_objects_are_pruned() {
    let chart = Chart::new(TEMPLATES);
    chart
        .helm("install shop chart --set maps={a,b,c,d}")
        .exits(0);
    chart
        .helm("upgrade shop chart --set maps={a,theirs,by-hand},fails=1")
        .exits(1);
    chart
        .helm("install other chart --set maps={theirs}")
        .exits(0);
    chart.lab.kubectl("create configmap by-hand");

    let ran = chart
        .tfsafe("apply", "--set maps={a} --prune -o name")
        .exits(0);
    let at = |name| ran.stdout.find(name).unwrap();
    assert!(at("configmap/b\n") < at("configmap/c\n") && at("configmap/c\n") < at("configmap/d\n"));
    let left = ["a", "by-hand", "shop-hook", "tfsafe.release.shop", "theirs"];
    assert_eq!(
        chart.lab.names("configmaps"),
        left.map(|name| format!("configmap/{name}"))
    );
}

#[test]
fn an_object_of_another_release_is_a_conflict() {
    let chart = Chart::new(TEMPLATES);
    chart
        .helm("install other chart --set maps={theirs}")
        .exits(0);
    chart
        .tfsafe("apply", "--set maps={theirs}")
        .exits(1)
        .says("conflict: helm owns")
        .wrote_nothing();
}

#[test]
fn a_dropped_object_is_not_lost_with_helms_history() {
    let chart = Chart::new(TEMPLATES);
    chart.helm("install shop chart --set maps={a,b}").exits(0);
    chart
        .tfsafe("apply", "--set maps={a}")
        .exits(1)
        .says("/b, and no later run")
        .wrote_nothing();
    chart
        .lab
        .kubectl("annotate configmap b helm.sh/resource-policy=keep");
    chart
        .tfsafe("apply", "--set maps={a}")
        .exits(0)
        .never_says("Helm's release:1");
    assert!(chart.lab.get("configmap/b").is_object());
}

#[test]
fn a_copy_of_a_dropped_secret_is_hidden() {
    let chart = Chart::new(TEMPLATES);
    chart
        .helm("install shop chart --set maps={a},password=Hunter2-Secret")
        .exits(0);
    for flags in ["", "-o json"] {
        chart
            .tfsafe("verify", &format!("--set maps={{a}} --prune {flags}"))
            .exits(2)
            .says("data.url")
            .hides("Hunter2-Secret");
    }
}

#[test]
fn a_failed_upgrade_is_finished_with_the_passwords_that_it_wrote() {
    let chart = Chart::new(
        r#"{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: "{{ randAlphaNum 24 }}"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: done, annotations: {helm.sh/hook: post-upgrade, helm.sh/hook-delete-policy: hook-failed}}}
"#,
    );
    let lab = &chart.lab;
    chart.helm("install shop chart").exits(0);
    // Helm cannot create its hook while this is in the way.
    lab.kubectl("create configmap done");
    chart
        .helm("upgrade shop chart --server-side=false")
        .exits(1);
    lab.kubectl("delete configmap done --ignore-not-found");
    let password = lab.get("secret/db")["data"].clone();

    chart.tfsafe("apply", "").exits(0);
    assert_eq!(lab.get("secret/db")["data"], password);
    assert!(lab.get("configmap/done").is_object());
    chart.tfsafe("apply", "").exits(0).wrote_nothing();
}
