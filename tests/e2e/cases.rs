//! Runs the files under `tests/cases`, most of which retell a public bug report.
//!
//! A case is a list of steps in a namespace of its own, `$NS`. `true` in place of a manifest is the one last applied.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Lab, Ran};

#[derive(Deserialize)]
struct Case {
    /// Texts that no output may show.
    #[serde(default)]
    never_says: Vec<String>,
    steps: Vec<Step>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Step {
    apply: Option<Value>,
    verify: Option<Value>,
    delete: Option<Value>,
    flags: Vec<String>,
    exit: i32,
    says: Vec<String>,
    /// `verify` finds nothing, and the last `apply` again writes nothing.
    settled: bool,
    /// Another actor.
    kubectl: Vec<String>,
    stdin: String,
    /// Seconds in which the server loads what that actor made.
    pause: f64,
    /// A live object, whose value at `path` is checked.
    get: Option<String>,
    path: Vec<Value>,
    equals: Option<Value>,
    equals_json: Option<String>,
    absent: bool,
}

struct Player<'c> {
    lab: Lab,
    secrets: &'c [String],
    manifest: &'c str,
    flags: &'c [String],
}

impl<'c> Player<'c> {
    fn play(&mut self, step: &'c Step) {
        if let Some(manifest) = &step.apply {
            (self.manifest, self.flags) = (manifest.as_str().unwrap_or(self.manifest), &step.flags);
            self.check("apply", manifest, step);
        } else if let Some(manifest) = &step.verify {
            self.check("verify", manifest, step).wrote_nothing();
        } else if let Some(manifest) = &step.delete {
            self.check("delete", manifest, step);
        } else if step.settled {
            for verb in ["verify", "apply"] {
                self.run(verb, self.manifest, self.flags).exits(0).wrote_nothing();
            }
        } else if let Some(object) = &step.get {
            self.inspect(object, step);
        } else if step.kubectl.is_empty() {
            thread::sleep(Duration::from_secs_f64(step.pause));
        } else {
            let args = ["-n", &self.lab.namespace].into_iter().chain(step.kubectl.iter().map(String::as_str));
            self.lab.cluster.kubectl(&args.collect::<Vec<_>>(), &step.stdin);
        }
    }

    fn check(&self, verb: &str, manifest: &Value, step: &Step) -> Ran {
        let ran = self.run(verb, manifest.as_str().unwrap_or(self.manifest), &step.flags).exits(step.exit);
        step.says.iter().fold(ran, |ran, text| ran.says(text))
    }

    fn run(&self, verb: &str, manifest: &str, flags: &[String]) -> Ran {
        let ran =
            flags.iter().fold(self.lab.prepare(verb, manifest, "-n $NS"), |it, flag| it.arg(flag)).run();
        self.secrets.iter().fold(ran, |ran, secret| ran.never_says(secret))
    }

    fn inspect(&self, object: &str, step: &Step) {
        let live = Some(self.lab.get(object)).filter(|live| !live.is_null());
        assert!(live.is_some() || step.path.is_empty(), "{object} does not exist");
        let found = step.path.iter().fold(live.as_ref(), |value, key| match key.as_str() {
            Some(name) => value?.get(name),
            None => value?.get(key.as_u64()? as usize),
        });
        let wanted = step.equals_json.as_ref().map(|json| json.parse().unwrap()).or(step.equals.clone());
        assert_eq!(wanted.is_none(), step.absent, "a get step needs one of equals, equals_json and absent");
        assert_eq!(found, wanted.as_ref(), "{object} at {:?}", step.path);
    }
}

fn run_folder(name: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name);
    let files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    let failure = |file: &Path| {
        let lab = Lab::new();
        let case: Case = toml::from_str(&lab.fill(&fs::read_to_string(file).unwrap())).unwrap();
        let mut player = Player { lab, secrets: &case.never_says, manifest: "", flags: &[] };
        let failed =
            case.steps.iter().position(|step| catch_unwind(AssertUnwindSafe(|| player.play(step))).is_err());
        failed.map(|index| format!("{}, step {}", file.display(), index + 1))
    };
    let failures: Vec<_> = files.iter().filter_map(|file| failure(file)).collect();
    assert!(!files.is_empty() && failures.is_empty(), "{failures:#?}");
}

#[test]
fn core() {
    run_folder("core");
}

#[test]
fn ownership() {
    run_folder("ownership");
}

#[test]
fn lifecycle() {
    run_folder("lifecycle");
}
