//! Each row is an object with its neighbours, and the verdicts of a prune, a set's deletion,
//! `delete -f` and a recreation.

use std::collections::HashMap;

use serde_json::json;

use super::*;
use crate::apply::applyset::Membership;
use crate::apply::deletion::found::Owner;
use crate::apply::options::Cascade;

/// An object that is written `Kind namespace/name`. Its name is its UID too.
fn object(text: &str) -> Found {
    let (kind, name) = text.split_once(' ').unwrap();
    let (namespace, name) = name
        .split_once('/')
        .map_or((None, name), |(namespace, name)| (Some(namespace), name));
    let (group, kind) = match kind {
        "Claim" => CLAIM,
        "Volume" => VOLUME,
        "Crd" => crate::normalize::facts::CRD,
        kind => ("", kind),
    };
    let live = json!({"metadata": {"uid": name}, "spec": {"group": "", "names": {"kind": "Db"}}});
    Found::of(
        Subject::new(group, kind, namespace, name),
        &live,
        &Membership::default(),
    )
}

impl Found {
    fn member(self) -> Self {
        Self {
            is_member: true,
            ..self.in_set("ours")
        }
    }

    fn in_set(self, id: &str) -> Self {
        Self {
            set: Some(id.into()),
            ..self
        }
    }

    fn kept(self) -> Self {
        Self {
            keep_mark: Some("keep".into()),
            ..self
        }
    }

    fn owned_by(mut self, name: &str) -> Self {
        self.owners.push(Owner {
            group: String::new(),
            kind: "Db".into(),
            name: name.into(),
            uid: name.into(),
            is_controller: false,
        });
        self
    }

    fn controlled(mut self) -> Self {
        self = self.owned_by("operator");
        self.owners[0].is_controller = true;
        self
    }

    fn bound_to(self, claim: &str) -> Self {
        Self {
            claim_uid: Some(claim.into()),
            ..self
        }
    }
}

/// The verdicts on the first of `objects`, when the first `count` of them are removed.
fn verdicts(objects: &[Found], count: usize, unlisted: &[Place], options: &Options) -> String {
    let mut graph = Graph::default();
    objects
        .iter()
        .cloned()
        .for_each(|found| graph.insert(found));
    graph.unlisted.extend(unlisted.iter().cloned());
    let deleted: HashMap<_, _> = objects[..count]
        .iter()
        .map(|found| (found.subject.clone(), found.uid.clone()))
        .collect();
    let set = Membership {
        ids: vec!["ours".into()],
        scope: Scope {
            released_kinds: ["Heirloom".into()].into(),
            ..Scope::default()
        },
        ..Membership::default()
    };
    let subjects = objects.iter().map(|found| found.subject.clone());
    let left_out: HashSet<_> = subjects
        .filter(|subject| subject.name == "unselected")
        .collect();
    let lasting = Membership {
        lasting_id: Some("ours".into()),
        declared: [object("Pod needed/a").subject]
            .into_iter()
            .chain(left_out.clone())
            .collect(),
        ..set.clone()
    };
    let none = Membership::default();
    let runs = [
        (Purpose::Orphan, &lasting),
        (Purpose::Orphan, &set),
        (Purpose::Named, &none),
        (Purpose::Recreate, &set),
    ];
    let words = runs.map(|(purpose, membership)| {
        let intent = Intent {
            applied: &[],
            left_out: &left_out,
            kinds: &[],
            membership,
            deleted: &deleted,
        };
        let removal = |object: &Found| Removal {
            purpose,
            object: object.clone(),
            claims: None,
        };
        let removals = Vec::from_iter(objects[..count].iter().map(removal));
        match judge(&graph, intent, &Vec::from_iter(&removals), options)
            .remove(0)
            .verdict
        {
            Verdict::Delete => "delete".into(),
            Verdict::Spare(_) => "spare".into(),
            Verdict::Release(_) => "release".into(),
            Verdict::Refuse(refusal) => format!("{:?}", refusal.code()),
        }
    });
    words.join(" ")
}

#[track_caller]
fn assert_verdicts(objects: &[Found], count: usize, unlisted: &[Place], expected: &str) {
    assert_eq!(
        verdicts(objects, count, unlisted, &Options::default()),
        expected
    );
    // The flag lifts the refusals that name it, and nothing else.
    let allowed = Options {
        allow_data_loss: true,
        ..Options::default()
    };
    assert_eq!(
        verdicts(objects, count, unlisted, &allowed),
        expected.replace("DataLoss", "delete")
    );
}

#[track_caller]
fn assert_row(objects: &[Found], expected: &str) {
    assert_verdicts(objects, 1, &[], expected);
}

fn db() -> Found {
    object("Db shop/db").member()
}

fn shop() -> Found {
    object("Namespace shop").member()
}

#[test]
fn an_object_is_judged_by_what_it_is() {
    assert_row(&[db()], "delete delete delete delete");
    assert_row(&[db().kept()], "release release delete DataLoss");
    assert_row(&[db().controlled()], "release release delete delete");
    assert_row(
        &[object("Db shop/db").in_set("ours")],
        "spare spare delete delete",
    );
    assert_row(
        &[object("Claim shop/data").member()],
        "DataLoss DataLoss delete DataLoss",
    );
    assert_row(&[shop()], "DataLoss delete delete DataLoss");
    assert_row(
        &[object("Namespace needed").member()],
        "spare delete delete DataLoss",
    );
    assert_row(
        &[object("Namespace kube-system").member()],
        "release release delete DataLoss",
    );
}

#[test]
fn an_object_is_judged_by_what_it_owns_at_any_remove() {
    let row = |owned: Found, expected| {
        assert_row(
            &[
                db(),
                object("Shard shop/shard").owned_by("db"),
                owned.owned_by("shard"),
            ],
            expected,
        )
    };
    row(object("Secret shop/a"), "delete delete delete delete");
    row(
        object("Claim shop/a"),
        "DataLoss DataLoss DataLoss DataLoss",
    );
    row(
        object("Secret shop/a").kept(),
        "release release HoldsKept DataLoss",
    );
    row(
        object("Secret shop/a").in_set("theirs"),
        "release release DataLoss DataLoss",
    );
    row(
        object("Secret shop/unselected"),
        "spare DataLoss DataLoss HoldsKept",
    );
    row(object("Claim elsewhere/a"), "delete delete delete delete");
}

#[test]
fn a_namespace_or_crd_is_judged_by_its_contents() {
    assert_row(
        &[shop(), object("Secret shop/a")],
        "DataLoss DataLoss DataLoss DataLoss",
    );
    assert_row(
        &[shop(), object("ServiceAccount shop/default")],
        "DataLoss delete delete DataLoss",
    );
    assert_row(
        &[shop(), object("Secret shop/a").kept()],
        "release release HoldsKept HoldsKept",
    );
    assert_row(&[shop(), db()], "spare spare DataLoss DataLoss");
    assert_verdicts(
        &[shop(), db(), object("Pod shop/a").owned_by("db")],
        2,
        &[],
        "DataLoss delete delete DataLoss",
    );
    let crd = || object("Crd dbs").member();
    assert_row(
        &[crd(), object("Db other/a")],
        "DataLoss DataLoss DataLoss DataLoss",
    );
    assert_verdicts(
        &[crd(), db(), object("Claim shop/a").kept().owned_by("db")],
        2,
        &[],
        "release release HoldsKept DataLoss",
    );
    let tenant = [
        object("Tenant blue").member(),
        object("Namespace shop").owned_by("blue"),
    ];
    assert_row(&tenant, "DataLoss delete delete DataLoss");
    assert_row(
        &[&tenant[..], &[object("Claim shop/a").kept()]].concat(),
        "release release HoldsKept HoldsKept",
    );
}

#[test]
fn a_claim_takes_its_volume() {
    let claim = || object("Claim shop/data").member();
    assert_row(
        &[claim(), object("Volume disk").bound_to("data")],
        "DataLoss DataLoss delete DataLoss",
    );
    assert_row(
        &[claim(), object("Volume disk").bound_to("data").kept()],
        "release release HoldsKept DataLoss",
    );
    assert_row(
        &[claim(), object("Volume disk").kept()],
        "DataLoss DataLoss delete DataLoss",
    );
}

#[test]
fn an_object_goes_only_with_its_last_owner() {
    let other = || object("Db shop/other").member();
    let claim = || object("Claim shop/a").owned_by("db").owned_by("other");
    assert_verdicts(
        &[db(), other(), claim()],
        1,
        &[],
        "delete delete delete delete",
    );
    assert_verdicts(
        &[db(), other(), claim()],
        2,
        &[],
        "DataLoss DataLoss DataLoss DataLoss",
    );
    assert_verdicts(
        &[db(), other().kept(), claim()],
        2,
        &[],
        "delete delete DataLoss DataLoss",
    );
    let orphaning = Options {
        cascade: Cascade::Orphan,
        ..Options::default()
    };
    assert_eq!(
        verdicts(&[db(), other(), claim()], 2, &[], &orphaning),
        "delete delete delete delete"
    );
}

#[test]
fn contents_that_cannot_be_listed_need_consent_and_dependents_do_not() {
    let unlisted = |kind| [Place::new(("", kind), Some("shop"))];
    assert_verdicts(
        &[db()],
        1,
        &unlisted(CLAIM.1),
        "delete delete delete delete",
    );
    assert_verdicts(
        &[shop()],
        1,
        &unlisted(CLAIM.1),
        "DataLoss DataLoss DataLoss DataLoss",
    );
    assert_verdicts(
        &[shop()],
        1,
        &unlisted("Heirloom"),
        "Unreadable Unreadable DataLoss DataLoss",
    );
}

#[test]
fn fewer_replicas_give_up_just_their_own_claims() {
    let subject = Subject::new("apps", "StatefulSet", Some("shop"), "db");
    let spec = |start: u8, replicas: u8, policy: &str| {
        json!({"spec": {
            "replicas": replicas, "ordinals": {"start": start}, "volumeClaimTemplates": [{"metadata": {"name": "data"}}],
            "persistentVolumeClaimRetentionPolicy": {"whenScaled": policy},
        }})
    };
    let lost = |after| {
        let claims = Removal::by_scaling(&subject, &spec(0, 3, "Retain"), &after)?.claims?;
        Some(Vec::from_iter((0..5).filter(|ordinal| {
            claims.has(&object(&format!("Claim shop/data-db-{ordinal}")).subject)
        })))
    };
    assert_eq!(lost(spec(0, 1, "Delete")), Some(vec![1, 2]));
    assert_eq!(lost(spec(1, 3, "Delete")), Some(vec![0]));
    assert_eq!(lost(spec(0, 4, "Delete")), None);
    assert_eq!(lost(spec(0, 1, "Retain")), None);
}
