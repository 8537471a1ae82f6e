//! `cargo bench`: the release binary beside kubectl, on one API server.
//! `docs/performance.md` has the method.

mod contender;
mod distance;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use contender::{Contender, Cost};
use serde_json::{Value, json};
use tfsafe_harness::Cluster;
use tfsafe_harness::http::Request;

const RUNS: usize = 5;

/// Five objects, the last of them a Deployment.
fn application(number: usize, namespace: &str, release: usize) -> [Value; 5] {
    let labels = json!({"app": format!("app-{number}")});
    let container = json!({
        "name": "app", "image": format!("example/app:{release}"), "ports": [{"containerPort": 8080}],
        "env": (0..5).map(|key| json!({"name": format!("SETTING_{key}"), "value": key.to_string()})).collect::<Value>(),
        "resources": {"limits": {"cpu": "1000m", "memory": "1024Mi"}},
    });
    let pod = json!({"metadata": {"labels": labels}, "spec": {"containers": [container]}});
    let data: Value = (0..10)
        .map(|key| {
            (
                format!("key{key}"),
                format!("value-{number}-{key}").repeat(4),
            )
        })
        .collect();
    [
        (
            "v1",
            "ServiceAccount",
            "automountServiceAccountToken",
            json!(false),
        ),
        ("v1", "ConfigMap", "data", data),
        (
            "v1",
            "Secret",
            "stringData",
            json!({"password": format!("password-{number}")}),
        ),
        (
            "v1",
            "Service",
            "spec",
            json!({"selector": labels, "ports": [{"port": 80, "targetPort": 8080}]}),
        ),
        (
            "apps/v1",
            "Deployment",
            "spec",
            json!({"selector": {"matchLabels": labels}, "template": pod}),
        ),
    ]
    .map(|(version, kind, field, content)| {
        let metadata = json!({"name": labels["app"], "namespace": namespace, "labels": labels});
        json!({"apiVersion": version, "kind": kind, "metadata": metadata, field: content})
    })
}

struct Bench {
    cluster: Cluster,
    folder: tempfile::TempDir,
}

impl Bench {
    fn file(&self, objects: impl IntoIterator<Item = Value>) -> PathBuf {
        let text: String = objects
            .into_iter()
            .map(|object| format!("---\n{}", serde_yaml::to_string(&object).unwrap()))
            .collect();
        let path = self.folder.path().join("manifests.yaml");
        fs::write(&path, text).unwrap();
        path
    }

    /// A namespace and `count` objects in it, with the first ten Deployments at
    /// `release`.
    fn manifests(&self, namespace: &str, count: usize, release: usize) -> PathBuf {
        let objects = (0..count / 5).flat_map(|number| {
            application(number, namespace, if number < 10 { release } else { 0 })
        });
        self.file(
            [json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})]
                .into_iter()
                .chain(objects),
        )
    }

    /// The least that any check must do: download a namespace's objects, and parse nothing.
    fn bare_download(&self, namespace: &str) -> Duration {
        let core = ["serviceaccounts", "configmaps", "secrets", "services"]
            .map(|plural| ("api/v1", plural));
        let download = |_| {
            let started = Instant::now();
            thread::scope(|scope| {
                for (root, plural) in core.into_iter().chain([("apis/apps/v1", "deployments")]) {
                    let request =
                        Request::new("GET", &format!("/{root}/namespaces/{namespace}/{plural}"));
                    scope.spawn(|| assert_eq!(self.cluster.send(request).code, 200));
                }
            });
            started.elapsed()
        };
        let mut times: Vec<_> = (0..RUNS).map(download).collect();
        times.sort();
        times[RUNS / 2]
    }

    /// `input` is given the name of the tool, so that each can have objects of its own,
    /// and the number of the run.
    fn compare(
        &self,
        work: &str,
        server: &str,
        verb: &str,
        runs: usize,
        input: impl Fn(&str, usize) -> PathBuf,
    ) {
        let [ours, theirs] = [Contender::Tfsafe, Contender::Kubectl].map(|contender| {
            self.measure(contender, server, verb, runs, |run| {
                input(contender.name(), run)
            })
        });
        println!(
            "| {work} | {ours} | {theirs} | {:.1}× |",
            theirs.seconds / ours.seconds
        );
    }

    fn measure(
        &self,
        contender: Contender,
        server: &str,
        verb: &str,
        runs: usize,
        input: impl Fn(usize) -> PathBuf,
    ) -> Cost {
        contender.measure(&self.cluster, server, self.folder.path(), verb, runs, input)
    }
}

fn main() {
    let bench = Bench {
        cluster: Cluster::start(),
        folder: tempfile::tempdir().unwrap(),
    };
    let (near, far) = (
        bench.cluster.server(),
        distance::relay(&bench.cluster.endpoint.address, Duration::from_millis(20)),
    );
    println!("| Work | tfsafe | kubectl | Ratio |\n| --- | --- | --- | --- |");
    bench.compare("create 1,000", &near, "apply", 1, |tool, run| {
        bench.manifests(&format!("{tool}-{run}"), 1000, 0)
    });
    let same = |tool: &str, _| bench.manifests(&format!("{tool}-0"), 1000, 0);
    bench.compare("verify 1,000 in sync", &near, "verify", RUNS, same);
    println!(
        "| their bare download | {:.3} s, 5 requests | | |",
        bench.bare_download("tfsafe-0").as_secs_f64()
    );
    bench.compare("apply 1,000, none changed", &near, "apply", RUNS, same);
    bench.compare(
        "apply 1,000, 10 changed",
        &near,
        "apply",
        RUNS,
        |tool, run| bench.manifests(&format!("{tool}-0"), 1000, run + 1),
    );
    bench.compare("apply 1, unchanged", &near, "apply", RUNS, |tool, _| {
        bench.file(application(99, &format!("{tool}-0"), 0).into_iter().skip(4))
    });
    bench.compare("create 1,000, 20 ms away", &far, "apply", 1, |tool, run| {
        bench.manifests(&format!("{tool}-far-{run}"), 1000, 0)
    });

    let large = bench.manifests("large", 10_000, 0);
    bench.measure(Contender::Tfsafe, &near, "apply", 1, |_| large.clone());
    println!(
        "| verify 10,000 in sync | {} | | |",
        bench.measure(Contender::Tfsafe, &near, "verify", RUNS, |_| large.clone())
    );

    if let Some(folder) = env::var_os("TFSAFE_BENCH_MANIFESTS") {
        let input = Path::new(&folder).canonicalize().unwrap();
        bench.measure(Contender::Tfsafe, &near, "apply", 1, |_| input.clone());
        bench.compare(
            "verify TFSAFE_BENCH_MANIFESTS",
            &near,
            "verify",
            RUNS,
            |_, _| input.clone(),
        );
    }
}
