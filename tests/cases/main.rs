//! Runs each file under `tests/cases` as a test of its own. Most of them retell a
//! public bug report.
//!
//! A case is a list of steps in a namespace of its own, `$NS`. `true` in place of a
//! manifest is the one that was last applied. A key that is misspelt, or that belongs
//! to another kind of step, fails the case.

#[path = "../e2e/support/mod.rs"]
#[allow(
    dead_code,
    unused_imports,
    reason = "the cases use only some of what the other tests share"
)]
mod support;

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;
use std::{fs, thread};

use libtest_mimic::{Arguments, Trial};
use serde::Deserialize;
use serde_json::Value;
use support::{Lab, Ran};
use walkdir::WalkDir;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    about: String,
    /// The report that the case retells.
    source: Option<String>,
    /// Texts that no output may show.
    #[serde(default)]
    never_says: Vec<String>,
    steps: Vec<Step>,
}

#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "a step with a misspelt key, or with the keys of two kinds of step"
)]
enum Step {
    Run(Run),
    Settled(Settled),
    Kubectl(Kubectl),
    Pause(Pause),
    Get(Get),
}

/// Runs tfsafe with the one verb that is given.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Run {
    apply: Option<Value>,
    verify: Option<Value>,
    delete: Option<Value>,
    #[serde(default)]
    flags: Vec<String>,
    #[serde(default)]
    exit: i32,
    #[serde(default)]
    says: Vec<String>,
}

/// `verify` finds nothing, and the last `apply` again writes nothing.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Settled {
    settled: bool,
}

/// Another actor.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Kubectl {
    kubectl: Vec<String>,
    #[serde(default)]
    stdin: String,
}

/// Seconds in which the server loads what that actor made.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pause {
    pause: f64,
}

/// Checks the value at `path` in a live object.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Get {
    get: String,
    #[serde(default)]
    path: Vec<Value>,
    equals: Option<Value>,
    equals_json: Option<String>,
    #[serde(default)]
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
        match step {
            Step::Run(run) => self.check(run),
            Step::Settled(Settled { settled }) => {
                assert!(settled, "settled can only be true");
                for verb in ["verify", "apply"] {
                    self.run(verb, self.manifest, self.flags)
                        .exits(0)
                        .wrote_nothing();
                }
            }
            Step::Kubectl(Kubectl { kubectl, stdin }) => {
                let args = ["-n", &self.lab.namespace]
                    .into_iter()
                    .chain(kubectl.iter().map(String::as_str));
                self.lab.cluster.kubectl(&args.collect::<Vec<_>>(), stdin);
            }
            Step::Pause(Pause { pause }) => thread::sleep(Duration::from_secs_f64(*pause)),
            Step::Get(get) => self.inspect(get),
        }
    }

    fn check(&mut self, run: &'c Run) {
        let (verb, manifest) = match (&run.apply, &run.verify, &run.delete) {
            (Some(manifest), None, None) => ("apply", manifest),
            (None, Some(manifest), None) => ("verify", manifest),
            (None, None, Some(manifest)) => ("delete", manifest),
            _ => panic!("a step needs one of apply, verify and delete: {run:?}"),
        };
        let manifest = manifest.as_str().unwrap_or(self.manifest);
        if verb == "apply" {
            self.manifest = manifest;
            self.flags = &run.flags;
        }
        let ran = self.run(verb, manifest, &run.flags).exits(run.exit);
        let ran = run.says.iter().fold(ran, |ran, text| ran.says(text));
        if verb == "verify" {
            ran.wrote_nothing();
        }
    }

    fn run(&self, verb: &str, manifest: &str, flags: &[String]) -> Ran {
        let invocation = self.lab.prepare(verb, manifest, "-n $NS");
        let ran = flags
            .iter()
            .fold(invocation, |invocation, flag| invocation.arg(flag))
            .run();
        self.secrets
            .iter()
            .fold(ran, |ran, secret| ran.never_says(secret))
    }

    fn inspect(&self, step: &Get) {
        let object = &step.get;
        let live = Some(self.lab.get(object)).filter(|live| !live.is_null());
        assert!(
            live.is_some() || step.path.is_empty(),
            "{object} does not exist"
        );
        let found = step
            .path
            .iter()
            .fold(live.as_ref(), |value, key| match key.as_str() {
                Some(name) => value?.get(name),
                None => value?.get(key.as_u64()? as usize),
            });
        let wanted = step
            .equals_json
            .as_ref()
            .map(|json| json.parse().unwrap())
            .or(step.equals.clone());
        assert_eq!(
            wanted.is_none(),
            step.absent,
            "a get step needs one of equals, equals_json and absent"
        );
        assert_eq!(found, wanted.as_ref(), "{object} at {:?}", step.path);
    }
}

fn run_case(file: &Path) {
    let lab = Lab::new();
    let case: Case = toml::from_str(&lab.fill(&fs::read_to_string(file).unwrap())).unwrap();
    assert!(!case.steps.is_empty(), "the case has no steps");
    let mut player = Player {
        lab,
        secrets: &case.never_says,
        manifest: "",
        flags: &[],
    };
    for (index, step) in case.steps.iter().enumerate() {
        let _position = Position {
            case: &case,
            step: index + 1,
        };
        player.play(step);
    }
}

/// Says which step was under way when an assertion failed.
struct Position<'c> {
    case: &'c Case,
    step: usize,
}

impl Drop for Position<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!(
                "in step {} of: {} {}",
                self.step,
                self.case.about,
                self.case.source.as_deref().unwrap_or_default()
            );
        }
    }
}

fn misspelt_keys_are_errors() {
    let parses = |top: &str, step: &str| {
        toml::from_str::<Case>(&format!("about = 'a'\n{top}\n[[steps]]\n{step}")).is_ok()
    };
    assert!(parses("never_says = []", "apply = true\nexit = 1"));
    assert!(!parses("never_say = []", "apply = true"));
    assert!(!parses("", "apply = true\nexits = 1"));
    assert!(!parses("", "settled = true\nsays = ['a']"));
}

fn main() -> ExitCode {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut trials = vec![Trial::test("misspelt_keys_are_errors", || {
        misspelt_keys_are_errors();
        Ok(())
    })];
    for entry in WalkDir::new(&folder).min_depth(2).sort_by_file_name() {
        let file = entry.unwrap().into_path();
        let name = file
            .strip_prefix(&folder)
            .unwrap()
            .with_extension("")
            .display()
            .to_string();
        trials.push(Trial::test(name, move || {
            run_case(&file);
            Ok(())
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
