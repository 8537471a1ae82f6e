//! `cargo bench --bench provider`: what `terraform plan` costs for 200 objects with no
//! change. `docs/performance.md` has the method.

mod distance;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use tfsafe_harness::{Cluster, Package, program, terraform_mirror};

const RUNS: usize = 7;
const CONFIG_MAP: &str = r#"{
  apiVersion = "v1", kind = "ConfigMap", metadata = { name = "NAME-${NUMBER}", namespace = "default" }
  data = { for key in range(10) : "key${key}" => "value-${NUMBER}-${key}" }
}"#;

/// Runs Terraform, and gives the CPU seconds of it and its providers, as the shell's
/// `times` reports them.
fn terraform(home: &Path, args: &str) -> f64 {
    let run = Command::new("sh")
        .args(["-c", &format!(r#""$0" {args} >/dev/null && times"#)])
        .arg(program(Package::Terraform, "terraform"))
        .current_dir(home)
        // A variable such as TF_CLI_CONFIG_FILE would lead Terraform past the mirrors.
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", home)
        .env("KUBE_CONFIG_PATH", home.join("kubeconfig"))
        .output()
        .unwrap();
    assert!(
        run.status.success(),
        "{}",
        String::from_utf8_lossy(&run.stderr)
    );
    let seconds = |time: &str| {
        let (minutes, seconds) = time.trim_end_matches('s').split_once('m').unwrap();
        minutes.parse::<f64>().unwrap() * 60.0 + seconds.parse::<f64>().unwrap()
    };
    String::from_utf8(run.stdout)
        .unwrap()
        .split_whitespace()
        .map(seconds)
        .sum()
}

fn measure(
    cluster: &Cluster,
    (provider, source): (&str, &str),
    r#type: &str,
    body: &str,
    runs: usize,
) {
    let folder = tempfile::tempdir().unwrap();
    let (home, user) = (folder.path(), cluster.new_admin());
    let mut install = Command::new(env!("CARGO_BIN_EXE_tfsafe"));
    assert!(
        install
            .args(["install-provider", "--dir"])
            .arg(home.join("mirror"))
            .output()
            .unwrap()
            .status
            .success()
    );
    let mirrors = [home.join("mirror"), terraform_mirror()]
        .map(|path| format!("filesystem_mirror {{ path = {path:?} }}"));
    let settings = format!(
        "disable_checkpoint = true\nprovider_installation {{\n{}\n}}",
        mirrors.join("\n")
    );
    let requirement = format!(
        "terraform {{\nrequired_providers {{\n{provider} = {{ source = {source:?} }}\n}}\n}}"
    );
    let body = body.replace("NAME", &r#type.replace('_', "-"));
    fs::write(home.join(".terraformrc"), settings).unwrap();
    fs::write(
        home.join("kubeconfig"),
        cluster.kubeconfig(&user).to_string(),
    )
    .unwrap();
    fs::write(
        home.join("main.tf"),
        format!("{requirement}\nresource {type:?} \"it\" {{\n{body}\n}}"),
    )
    .unwrap();
    terraform(home, "init");
    terraform(home, "apply -auto-approve");

    let audit = cluster.audit(&user);
    let seconds = terraform(home, "plan -detailed-exitcode");
    let requests = audit.calls().len();

    let mut kubeconfig = cluster.kubeconfig(&user);
    kubeconfig["clusters"][0]["cluster"]["server"] =
        distance::relay(&cluster.endpoint.address, Duration::from_millis(50)).into();
    fs::write(home.join("kubeconfig"), kubeconfig.to_string()).unwrap();
    let time_a_plan = |_| {
        let started = Instant::now();
        terraform(home, "plan");
        started.elapsed()
    };
    let mut times = Vec::from_iter((0..runs).map(time_a_plan));
    times.sort();
    let from_afar = times[runs / 2].as_secs_f64();
    println!("| `{type}` | {seconds:.2} s | {requests} | {from_afar:.2} s |");
}

fn main() {
    let cluster = Cluster::start();
    let ours = ("tfsafe", "tfsafe.local/tfsafe/tfsafe");
    let theirs = ("kubernetes", "hashicorp/kubernetes");
    let counted = CONFIG_MAP.replace("NUMBER", "count.index");
    println!(
        "| 200 ConfigMaps as | CPU | Requests | Time, 50 ms away |\n| --- | --- | --- | --- |"
    );
    // This is Terraform's own share: the same values, with no cluster behind them.
    let bare = format!("count = 200\ninput = {counted}");
    measure(&cluster, ours, "terraform_data", &bare, RUNS);
    let each = format!("count = 200\nmanifest = {counted}");
    measure(&cluster, ours, "tfsafe_manifest", &each, RUNS);
    let object = CONFIG_MAP.replace("NUMBER", "n");
    let all = format!("name = \"all\"\nmanifests = [for n in range(200) : {object}]");
    measure(&cluster, ours, "tfsafe_applyset", &all, RUNS);
    let text = format!("count = 200\nyaml_body = yamlencode({counted})");
    measure(
        &cluster,
        ("kubectl", "hashicorp/kubectl"),
        "kubectl_manifest",
        &text,
        RUNS,
    );
    // One of its plans takes most of a minute.
    measure(&cluster, theirs, "kubernetes_manifest", &each, 1);
}
