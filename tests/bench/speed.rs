//! `cargo bench`: the release binary beside kubectl, on one API server.
//! `docs/performance.md` has the method.

mod contender;
mod distance;
mod objects;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use contender::{Contender, Cost};
use objects::application;
use serde_json::{Value, json};
use tfsafe_harness::Cluster;
use tfsafe_harness::http::Request;

const RUNS: usize = 5;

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

/// The arguments choose among the tables, as in `cargo bench --bench speed -- distance`.
fn main() {
    let chosen = Vec::from_iter(env::args().skip(1).filter(|word| !word.starts_with('-')));
    let tables = [
        ("kubectl", beside_kubectl as fn(&Bench)),
        ("distance", round_trips),
        ("large", large_input),
    ];
    for (name, print) in tables {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            print(&Bench {
                cluster: Cluster::start(),
                folder: tempfile::tempdir().unwrap(),
            });
            println!();
        }
    }
}

fn beside_kubectl(bench: &Bench) {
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

/// Times each run at two distances. What does not depend on the distance cancels out.
fn round_trips(bench: &Bench) {
    let address = &bench.cluster.endpoint.address;
    let servers =
        [5, 205].map(|round_trip| distance::relay(address, Duration::from_millis(round_trip)));
    let row = |work: &str, command: &str, runs: usize, input: &dyn Fn(usize) -> PathBuf| {
        let [near, far] = [0, 1].map(|side| {
            let input = |run| input(side * (runs + 1) + run);
            bench
                .measure(Contender::Tfsafe, &servers[side], command, runs, input)
                .seconds
        });
        println!("| {work} | {:.1} |", (far - near) / 0.2);
    };
    println!("| Work | Round trips |\n| --- | --- |");
    let one = |release| bench.file(application(0, "default", release).into_iter().skip(4));
    row("apply 1, unchanged", "apply", 3, &|_| one(0));
    row("apply 1, changed", "apply", 3, &one);
    let (prune, set) = ("apply --applyset default/set --prune", |release| {
        bench.manifests("set", 200, release)
    });
    row("a set of 200, unchanged", prune, 3, &|_| set(0));
    row("a set of 200, 10 changed", prune, 3, &set);
    row("create 1,000", "apply", 1, &|run| {
        bench.manifests(&format!("new-{run}"), 1000, 0)
    });
}

/// One run of each, on ConfigMaps of 2 kB.
fn large_input(bench: &Bench) {
    let config_maps = |namespace: &str, prefix: &str, count: usize| {
        let namespace =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}});
        let name = namespace["metadata"]["name"].clone();
        let config_map = |number| objects::config_map(&name, &format!("{prefix}-{number}"));
        bench.file(
            [namespace.clone()]
                .into_iter()
                .chain((0..count).map(config_map)),
        )
    };
    let run = |command: &str, input: &Path| {
        bench.measure(
            Contender::Tfsafe,
            &bench.cluster.server(),
            command,
            0,
            |_| input.into(),
        )
    };
    println!("| Work | tfsafe |\n| --- | --- |");
    let prune = "apply --applyset default/set --prune";
    for strangers in [0, 10_000] {
        run("apply", &config_maps("crowded", "stranger", strangers));
        run(prune, &config_maps("crowded", "member", 11));
        let cost = run(prune, &config_maps("crowded", "member", 1));
        println!("| prune 10 beside {strangers} others | {cost} |");
    }
    run("apply", &config_maps("large", "large", 0));
    let input = config_maps("large", "large", 50_000);
    for command in ["apply --dry-run", "apply", "verify"] {
        println!("| {command} 50,000 | {} |", run(command, &input));
    }
}
