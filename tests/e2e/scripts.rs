//! Scripts that were written for kubectl.

use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use serde_json::json;
use tfsafe_harness::http::Request;

use crate::support::Lab;
use crate::support::manifests::{DEPLOYMENT, config_map};

#[test]
fn no_flag_of_kubectl_is_unknown() {
    let lab = Lab::new();
    let mut tried = 0;
    for verb in ["apply", "diff", "delete"] {
        let help = lab.kubectl(&format!("{verb} --help")) + &lab.kubectl("options");
        let flags = help.lines().filter_map(|line| {
            line[line.find(" --")?..]
                .trim()
                .strip_suffix(':')?
                .split_once('=')
        });
        for (flag, default) in flags {
            // With a file that is missing, no run gets further than its flags.
            let ran = lab
                .tfsafe(&format!(
                    "{verb} -f missing {flag}={}",
                    default.trim_matches(['\'', '[', ']'])
                ))
                .run();
            ran.never_says("unexpected").wrote_nothing();
            tried += 1;
        }
    }
    assert!(tried > 120, "{tried}");
}

#[test]
fn a_flag_that_cannot_be_honoured_is_refused_with_what_to_use() {
    let lab = Lab::new();
    for (verb, flags, advice) in [
        ("apply", "--force", "--recreate"),
        ("apply", "--server-side=false", "every apply is server-side"),
        ("apply", "--prune -l app=web", "--applyset"),
        ("apply", "--password hunter2", "--token"),
        ("apply", "-l app:web", "a selector is"),
        ("delete", "--grace-period 0", "use kubectl delete"),
        ("apply", "--record", "change-cause"),
        ("apply", "-o yaml", "prints no objects"),
        ("delete", "-A", "only what -f"),
        ("delete", "--ignore-not-found=false", "is no error"),
    ] {
        let ran = lab.prepare(verb, &config_map("a", "1"), flags).run();
        assert!(
            ran.exits(1)
                .says(advice)
                .never_says("hunter2")
                .calls
                .is_empty()
        );
    }
    lab.tfsafe("delete configmap/a")
        .run()
        .exits(1)
        .says("use kubectl delete");
}

#[test]
fn booleans_and_verbosity_are_spelled_as_go_spells_them_and_the_last_one_counts() {
    let lab = Lab::new();
    let app = config_map("a", "1");
    lab.apply(
        &app,
        "--dry-run=client --validate=False -R=true --grace-period -1",
    )
    .exits(0)
    .wrote_nothing();
    lab.apply(&app, "-v=5").exits(0).never_says("GET");
    lab.kubectl("patch configmap/a -p {\"data\":{\"key\":\"2\"}}");
    lab.apply(&app, "--force-conflicts --force-conflicts=false -v 6")
        .exits(1)
        .says("GET");
    lab.apply(
        &app,
        "--force-conflicts=0 --force-conflicts=T --cache-dir=elsewhere",
    )
    .exits(0);
    assert!(lab.home().join("elsewhere/tfsafe").is_dir());
    lab.tfsafe("--field-manager diff verify -f app.yaml")
        .run()
        .exits(0);
    lab.tfsafe("apply -h")
        .run()
        .exits(0)
        .never_says("--openapi-patch");
    lab.tfsafe("apply --help")
        .run()
        .exits(0)
        .says("--openapi-patch");
}

#[test]
fn diff_has_kubectls_exit_status() {
    let lab = Lab::new();
    let diff =
        |manifest: &str, flags: &str| lab.prepare("diff", manifest, flags).run().wrote_nothing();
    diff(&config_map("a", "teal"), "")
        .exits(1)
        .says("key: teal");
    lab.apply(&config_map("a", "teal"), "").exits(0);
    diff(&config_map("a", "teal"), "").exits(0);
    diff("kind: [", "").exits(2);
    diff(&config_map("a", "teal"), "--no-such-flag").exits(2);
    lab.tfsafe("--context nowhere diff -f app.yaml")
        .run()
        .exits(2);
}

#[test]
fn names_are_printed_as_kubectl_prints_them() {
    let lab = Lab::new();
    let app = format!("{DEPLOYMENT}{}", config_map("a", "1"));
    let names = "deployment.apps/web\nconfigmap/a\n";
    for _ in 0..2 {
        assert_eq!(
            lab.apply(&app, "-o name --applyset shop").exits(0).stdout,
            names
        );
    }
    assert_eq!(lab.kubectl_with("get -f - -o name", &app), names);
    assert_eq!(
        lab.prepare("delete", &app, "-o name").run().exits(0).stdout,
        names
    );
}

#[test]
fn delete_need_not_wait() {
    let lab = Lab::new();
    lab.apply(&config_map("a, finalizers: [example.com/hold]", "1"), "")
        .exits(0);
    lab.tfsafe("delete -f app.yaml --wait=false").run().exits(0);
    assert!(lab.get("configmap/a")["metadata"]["deletionTimestamp"].is_string());
    lab.tfsafe("delete -f app.yaml --wait=true --timeout 1s")
        .run()
        .exits(1);
}

#[test]
fn a_kustomization_is_built_with_no_shell_by_whichever_program_there_is() {
    let lab = Lab::new();
    lab.write(
        "-$(id)/kustomization.yaml",
        "{namePrefix: prod-, resources: [a.yaml]}",
    );
    lab.write("-$(id)/a.yaml", config_map("a", "1"));
    lab.tfsafe("apply -k=-$(id)")
        .with_kubectl()
        .run()
        .exits(0)
        .says("/prod-a");
    lab.tfsafe("apply -k missing")
        .with_kubectl()
        .run()
        .exits(1)
        .says("the build failed");
    lab.tfsafe("apply -k .")
        .env("PATH", "bin")
        .run()
        .exits(1)
        .says("neither is on PATH");

    // What a build prints before it fails must not prune the rest.
    let script = format!("#!/bin/sh\necho '{}'; exit 3", config_map("half", "1"));
    fs::set_permissions(
        lab.write("bin/kustomize", script),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    lab.tfsafe("apply -k .")
        .env("PATH", "bin")
        .run()
        .exits(1)
        .wrote_nothing();
}

/// Starts a web site, and gives its address and each `Authorization` that it is sent.
fn site() -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, logins) = (
        listener.local_addr().unwrap().to_string(),
        Arc::new(Mutex::new(Vec::new())),
    );
    let (seen, elsewhere) = (
        logins.clone(),
        format!("302 Found\r\nLocation: http://{address}/all.yaml"),
    );
    thread::spawn(move || {
        let mut unanswered = Vec::new();
        for mut socket in listener.incoming().flatten() {
            let request = Request::read(&socket).unwrap();
            seen.lock()
                .unwrap()
                .extend(request.get_header("authorization").map(String::from));
            let status = match request.target.split('?').next().unwrap() {
                "/all.yaml" => "200 OK",
                "/latest" => &elsewhere,
                "/loop" => "302 Found\r\nLocation: loop",
                "/slow" => {
                    unanswered.push(socket);
                    continue;
                }
                _ => "404 Not Found",
            };
            let _ = write!(
                socket,
                "HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{}",
                config_map("remote", "1")
            );
        }
    });
    (address, logins)
}

#[test]
fn a_url_gets_none_of_the_clusters_credentials_and_an_error_page_is_no_manifest() {
    let lab = Lab::new();
    let (address, logins) = site();
    let apply = |url: &str| {
        lab.tfsafe(&format!("apply --request-timeout 3s -f http://{url}"))
            .run()
    };
    for (path, cause) in [
        ("missing?token=hunter2", "404"),
        ("loop", "redirects"),
        ("slow", "no answer in time"),
    ] {
        apply(&format!("{address}/{path}"))
            .exits(1)
            .says(cause)
            .never_says("hunter2")
            .wrote_nothing();
    }
    assert!(logins.lock().unwrap().is_empty());
    apply(&format!("me:hunter2@{address}/latest"))
        .exits(0)
        .says("/remote")
        .never_says("hunter2");
    assert_eq!(*logins.lock().unwrap(), ["Basic bWU6aHVudGVyMg=="]);
}

#[test]
fn commas_join_names_unless_a_file_has_the_whole_name() {
    let lab = Lab::new();
    for name in ["a", "b"] {
        lab.write(name, config_map(name, "1"));
    }
    lab.tfsafe("verify -f a,b").run().says("2 to create");
    lab.write("a,b", config_map("whole", "1"));
    lab.tfsafe("verify -f a,b").run().says("1 to create");
}

#[test]
fn a_selector_prunes_only_what_it_matches_and_the_set_forgets_none_of_the_rest() {
    let lab = Lab::new();
    let in_tier =
        |name: &str, tier: &str| config_map(&format!("{name}, labels: {{tier: {tier}}}"), "1");
    let flags = "--applyset shop --prune";
    let all = [
        DEPLOYMENT,
        &in_tier("a", "web"),
        &in_tier("b", "web"),
        &in_tier("c", "db"),
        &in_tier("moved", "web"),
    ]
    .concat();
    lab.apply(&all, flags).exits(0);
    let fewer = [DEPLOYMENT, &in_tier("a", "web"), &in_tier("moved", "db")].concat();
    lab.apply(&fewer, &format!("{flags} -l tier=none"))
        .exits(1)
        .wrote_nothing();
    lab.apply(&fewer, &format!("{flags} -l tier=web"))
        .exits(0)
        .says("1 deleted, 1 in sync");
    lab.prepare("delete", &fewer, "-l tier=web")
        .run()
        .exits(0)
        .says("1 deleted");
    assert_eq!(
        lab.names("configmaps"),
        ["configmap/c", "configmap/moved", "configmap/shop"]
    );
    lab.tfsafe("delete --applyset shop").run().exits(0);
    assert!(lab.names("configmaps,deployments").is_empty());
}

#[test]
fn a_set_may_be_named_as_kubectl_names_it_even_beside_a_namespace_of_that_name() {
    let lab = Lab::new();
    lab.kubectl("create namespace configmaps");
    lab.apply(&config_map("a", "1"), "--applyset configmaps/$NS")
        .exits(0);
    assert_eq!(
        lab.get("configmap/$NS")["metadata"]["namespace"],
        json!(lab.namespace)
    );

    lab.apply(&config_map("b", "1"), "--applyset old -n configmaps")
        .exits(0);
    lab.tfsafe("delete --applyset configmaps/old -n configmaps")
        .run()
        .exits(0)
        .says("ConfigMap configmaps/b");
}
