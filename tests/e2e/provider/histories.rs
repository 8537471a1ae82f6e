//! Random histories of one configuration under real Terraform. After each step the state names what
//! exists, nothing has gone that the plan did not name, and no secret was printed.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Project, resource};
use crate::support::{Lab, Ran, for_each_seed, manifests};

const STEPS: usize = 6;
const SECRET: &str = "hunter2-of-the-history";
const ADDRESSES: [&str; 3] = [
    "tfsafe_manifest.it",
    "tfsafe_applyset.it",
    "tfsafe_patch.it",
];

/// When Terraform learns a value.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Known {
    AtOnce,
    InTheApply,
    NewInEveryRun,
}

#[derive(Clone, Debug)]
struct Configuration {
    value: u8,
    known: Known,
    members: BTreeSet<&'static str>,
    ignores_a_key: bool,
    creates_first: bool,
    /// The timeout of a wait that never ends, if there is one.
    waits: Option<&'static str>,
}

impl Configuration {
    fn text(&self) -> String {
        let value = match self.known {
            Known::AtOnce => self.value.to_string(),
            Known::InTheApply => "${terraform_data.late.output}".into(),
            Known::NewInEveryRun => "${uuid()}".into(),
        };
        let object = |name: &str| {
            let is_immutable = name == "fixed";
            format!(
                r#"{{ apiVersion = "v1", kind = "ConfigMap", metadata = {{ name = "{name}" }}, immutable = {is_immutable}, data = {{ key = "{value}", frozen = "{}", dsn = var.secret }} }}"#,
                self.value
            )
        };
        let wait = self
            .waits
            .map(|timeout| format!(r#"wait_for = ["data.gate"]; timeout = "{timeout}""#))
            .unwrap_or_default();
        let common = |ignored: &str| {
            format!(
                "force_conflicts = true; {wait}; lifecycle {{; create_before_destroy = {}; ignore_changes = [{ignored}]; }}",
                self.creates_first
            )
        };
        let members = Vec::from_iter(self.members.iter().map(|name| object(name))).join(", ");
        let patch = format!(
            r#"{{ apiVersion = "v1", kind = "ConfigMap", metadata = {{ name = "theirs" }}, data = {{ key = "{value}" }} }}"#
        );
        [
            format!("variable \"secret\" {{\n sensitive = true\n default = \"{SECRET}\"\n}}\nresource \"terraform_data\" \"late\" {{ input = \"{}\" }}\n", self.value),
            resource("manifest", &format!("manifest = {}; {}", object("one"), common(if self.ignores_a_key { "manifest.data.frozen" } else { "" }))),
            resource("applyset", &format!(r#"name = "shop"; recreate = true; manifests = [{}, {members}]; {}"#, object("anchor"), common(""))),
            resource("patch", &format!("manifest = {patch}; force_conflicts = true; {wait}")),
        ].concat()
    }
}

struct History<'l> {
    project: Project<'l>,
    configuration: Configuration,
    story: Vec<String>,
}

impl History<'_> {
    fn live(&self) -> BTreeMap<String, Value> {
        let list = self.project.0.get("configmaps");
        list["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|object| {
                (
                    object["metadata"]["name"].as_str().unwrap().into(),
                    object.clone(),
                )
            })
            .collect()
    }

    fn note(&mut self, ran: Ran) -> Ran {
        self.story
            .push(format!("-> {:?} {:.600}", ran.status, ran.stderr));
        ran.hides(SECRET)
    }

    fn edit_by_hand(&mut self, rng: &mut Rng) {
        let name = rng.choice(["one", "anchor", "a", "theirs"]).unwrap();
        if !self.live().contains_key(name) {
            return;
        }
        self.story.push(format!("a hand touches {name}"));
        if rng.u8(..4) == 0 && name != "theirs" {
            self.project.0.kubectl(&format!("delete configmap/{name}"));
        } else {
            // A patch puts back the last value that it overwrote.
            let value = if name == "theirs" {
                "original".into()
            } else {
                format!("edit-{}", self.story.len())
            };
            self.project.0.patch(
                "kubectl-edit",
                &format!("configmap/{name}"),
                json!({"data": {"key": value}}),
            );
        }
    }

    fn step(&mut self, rng: &mut Rng, is_first: bool) {
        let configuration = &mut self.configuration;
        configuration.value += rng.u8(..2);
        configuration.known = rng
            .choice([
                Known::AtOnce,
                Known::AtOnce,
                Known::InTheApply,
                Known::NewInEveryRun,
            ])
            .unwrap();
        configuration.members = ["a", "b", "fixed"]
            .into_iter()
            .filter(|_| rng.u8(..3) > 0)
            .collect();
        configuration.waits = rng
            .choice([Some("1s"), Some("90s"), None, None, None, None])
            .unwrap()
            .or((is_first && rng.bool()).then_some("1s"));
        let is_signalled = configuration.waits == Some("90s");
        // Two objects cannot have one name, so a real replacement cannot create first.
        let replaced = rng
            .choice(ADDRESSES)
            .filter(|_| !configuration.creates_first && rng.u8(..4) == 0);
        self.story
            .push(format!("{:?}, replacing {replaced:?}", self.configuration));
        self.project.configure(&self.configuration.text());
        if rng.u8(..3) == 0 {
            self.edit_by_hand(rng);
        }
        self.note(self.project.run(&format!(
                "plan -out=saved {}",
                replaced
                    .map(|address| format!("-replace={address}"))
                    .unwrap_or_default()
            )))
        .exits(0)
        .wrote_nothing();
        let plan = self.project.command("show -json saved").run().json();
        let is_stale = !is_signalled && rng.u8(..5) == 0;
        if is_stale {
            self.edit_by_hand(rng);
        }
        let before = self.live();
        let ran = if is_signalled {
            let running = self
                .project
                .command("apply saved")
                .spawn()
                .until_it_watches();
            running.signal(rng.choice(["INT", "TERM"]).unwrap());
            running.finish().never_says("Provider produced")
        } else {
            self.project.run("apply saved")
        };
        let has_succeeded = self.note(ran).status == Some(0);
        assert!(
            has_succeeded || is_stale || self.configuration.waits.is_some(),
            "the apply failed"
        );
        self.check(&plan, &before, has_succeeded && !is_stale);
    }

    fn check(&self, plan: &Value, before: &BTreeMap<String, Value>, is_settled: bool) {
        let (live, state) = (self.live(), self.project.state());
        let uid = |objects: &BTreeMap<String, Value>, name: &str| {
            objects
                .get(name)
                .map(|object| object["metadata"]["uid"].clone())
        };
        for name in before
            .keys()
            .filter(|name| uid(before, name) != uid(&live, name))
        {
            let address = ADDRESSES[usize::from(name != "one")];
            let mut changes = plan["resource_changes"].as_array().unwrap().iter();
            let planned = changes
                .find(|change| change["address"] == address && change["deposed"].is_null())
                .unwrap();
            let (change, key) = (
                &planned["change"],
                format!("ConfigMap {}/{name}", self.project.0.namespace),
            );
            // The retry of a failed create deletes only what `recreate` lets it.
            let is_replaced = change["actions"].to_string().contains("delete")
                && (planned["action_reason"] != "replace_because_tainted" || name == "fixed");
            let is_named = change["after"]["member_actions"][&key]
                .as_str()
                .is_some_and(|action| action != "remains")
                || change["after_unknown"]["member_actions"][&key] == true;
            assert!(
                name != "theirs" && (is_replaced || is_named),
                "{name} went, and the plan did not say so"
            );
        }
        let held = |r#type: &str| {
            let resource = state["resources"]
                .as_array()
                .unwrap()
                .iter()
                .find(|resource| resource["type"] == r#type)?;
            let current = resource["instances"]
                .as_array()?
                .iter()
                .find(|instance| instance["deposed"].is_null())?;
            Some(&current["attributes"])
        };
        if live.contains_key("one") {
            assert_eq!(
                held("tfsafe_manifest").map(|attributes| attributes["uid"].clone()),
                uid(&live, "one"),
                "the state lacks the object"
            );
        }
        assert!(
            !live.contains_key("shop") || held("tfsafe_applyset").is_some(),
            "the state lacks the set"
        );
        if is_settled {
            let members = held("tfsafe_applyset").unwrap()["manifests"]["value"]
                .as_array()
                .unwrap();
            for declared in ["tfsafe_manifest", "tfsafe_patch"]
                .map(|r#type| &held(r#type).unwrap()["manifest"]["value"])
                .into_iter()
                .chain(members)
            {
                assert_eq!(
                    live[declared["metadata"]["name"].as_str().unwrap()]["data"],
                    declared["data"],
                    "the state holds what was not written"
                );
            }
        }
    }

    /// Whatever has happened, two more applies settle it, and a destroy undoes it.
    fn finish(&mut self) {
        self.configuration = Configuration {
            known: Known::AtOnce,
            waits: None,
            ..self.configuration.clone()
        };
        self.project.configure(&self.configuration.text());
        self.note(self.project.run("apply -auto-approve")).exits(0);
        self.note(self.project.apply());
        assert_eq!(self.live().len(), self.configuration.members.len() + 4);
        self.note(self.project.run("destroy -auto-approve"))
            .exits(0);
        assert_eq!(
            Vec::from_iter(
                self.live()
                    .into_values()
                    .map(|object| object["data"].clone())
            ),
            [json!({"key": "original"})]
        );
    }
}

impl Drop for History<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("{}", self.story.join("\n"));
        }
    }
}

fn play(seed: u64) {
    let (mut rng, lab) = (Rng::with_seed(seed), Lab::new());
    lab.apply(&manifests::config_map("theirs", "original"), "")
        .exits(0);
    let configuration = Configuration {
        value: 0,
        known: Known::AtOnce,
        members: BTreeSet::new(),
        ignores_a_key: rng.bool(),
        creates_first: rng.u8(..3) == 0,
        waits: None,
    };
    let mut history = History {
        project: Project::new(&lab),
        configuration,
        story: vec![format!("seed {seed}")],
    };
    (0..STEPS).for_each(|step| history.step(&mut rng, step == 0));
    history.finish();
}

#[test]
fn terraform_does_what_it_planned() {
    for_each_seed(0..4, play);
}
