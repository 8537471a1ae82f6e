//! `--chart` on a release that Helm has installed, and whose history is not clean.

use serde_json::json;
use tfsafe_harness::http::Response;
use tfsafe_harness::{Package, Verdict, program};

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

/// A chart with a generated password, and a hook at `event` that a namesake makes fail.
fn with_password(event: &str) -> Chart {
    let password = r#"{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: "{{ randAlphaNum 24 }}"}}"#;
    let annotations = json!({"helm.sh/hook": event, "helm.sh/hook-delete-policy": "hook-failed"});
    let metadata = json!({"name": "hook", "annotations": annotations});
    let hook = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata});
    let chart = Chart::new(&format!("{password}\n---\n{hook}\n"));
    chart.helm("install shop chart").exits(0);
    chart
}

#[test]
fn after_a_failed_upgrade_the_password_in_use_stays() {
    for (event, values, is_finished) in [
        ("post-upgrade", "", true),
        ("pre-upgrade", "", false),
        ("pre-upgrade", "--set tag=2", false),
    ] {
        let chart = with_password(event);
        let lab = &chart.lab;
        lab.kubectl("create configmap hook");
        chart
            .helm(&format!("upgrade shop chart --server-side=false {values}"))
            .exits(1);
        lab.kubectl("delete configmap hook --ignore-not-found");
        let password = lab.get("secret/db")["data"].clone();

        chart.tfsafe("apply", "").exits(0);
        assert_eq!(lab.get("secret/db")["data"], password, "{event} {values}");
        assert_eq!(
            lab.get("configmap/hook").is_object(),
            is_finished,
            "{event} {values}"
        );
        chart.tfsafe("apply", "").exits(0).wrote_nothing();
    }
}

fn fail_to_end_helms_history(chart: &Chart, values: &str) {
    let lab = &chart.lab;
    let proxy = lab.proxy(|request, _| match request.method.as_str() {
        "DELETE" => Verdict::Answer(Response::status(403, "Forbidden", "not now")),
        _ => Verdict::Relay,
    });
    chart.tfsafe("apply", values).exits(1).says("not now");
    drop(proxy);
    lab.write(".kube/config", lab.kubeconfig().to_string());
}

#[test]
fn a_takeover_that_cannot_end_helms_history_is_finished_with_no_hook_and_no_new_password() {
    for values in ["", "--set tag=2"] {
        let chart = with_password("pre-upgrade");
        let lab = &chart.lab;
        fail_to_end_helms_history(&chart, values);
        lab.kubectl("delete configmap hook --ignore-not-found");
        let password = lab.get("secret/db")["data"].clone();

        chart.tfsafe("apply", values).exits(0);
        assert_eq!(lab.get("secret/db")["data"], password, "{values}");
        assert!(!lab.get("configmap/hook").is_object(), "{values}");
        chart.tfsafe("verify", values).exits(0);
    }
}

#[test]
fn a_revision_that_helm_made_after_an_unfinished_takeover_is_the_one_taken_over() {
    let chart = with_password("post-install");
    fail_to_end_helms_history(&chart, "");
    chart.helm("upgrade shop chart --force-conflicts").exits(0);
    let password = chart.lab.get("secret/db")["data"].clone();
    chart.tfsafe("apply", "").exits(0);
    assert_eq!(chart.lab.get("secret/db")["data"], password);
}
