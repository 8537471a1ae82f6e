//! Each row is an object and what would go with it, and the verdicts of a prune, a
//! set's deletion and a recreation.

use std::sync::Arc;

use serde_json::json;

use super::*;
use crate::apply::applyset::label::{ID, PART_OF};

fn member(mut object: Value) -> Value {
    object["metadata"]["labels"][PART_OF] = "ours".into();
    let fields = json!({"f:metadata": {"f:labels": {format!("f:{PART_OF}"): {}}}});
    object["metadata"]["managedFields"] = json!([{"manager": "tfsafe", "fieldsV1": fields}]);
    object
}

fn with(metadata: Value) -> Value {
    json!({"metadata": metadata})
}

fn kept() -> Value {
    with(json!({"annotations": {"argocd.argoproj.io/sync-options": "Replace=true, Delete=false"}}))
}

fn controlled() -> Value {
    with(json!({"ownerReferences": [{"kind": "SealedSecret", "name": "a", "controller": true}]}))
}

fn holding(objects: &[(&str, Value)]) -> Dependents {
    let dependent = |(kind, object): &(&str, Value)| Dependent {
        subject: Subject::new("", kind, Some("shop"), "inner"),
        object: Arc::new(object.clone()),
    };
    Dependents {
        objects: objects.iter().map(dependent).collect(),
        ..Dependents::default()
    }
}

fn membership(lasts: bool) -> Membership {
    Membership {
        ids: vec!["ours".into()],
        lasting_id: lasts.then(|| "ours".into()),
        scope: Scope {
            managers: ["tfsafe".into()].into(),
            released_kinds: ["Db.example.com".into()].into(),
            ..Scope::default()
        },
        declared: lasts
            .then(|| Subject::new("", "Pod", Some("needed"), "a"))
            .into_iter()
            .collect(),
        declared_uids: lasts.then(|| "declared".into()).into_iter().collect(),
        ..Membership::default()
    }
}

fn verdicts(subject: &Subject, live: &Value, dependents: &Dependents, options: &Options) -> String {
    let (pruned, deleted) = (membership(true), membership(false));
    let word = |purpose| match judge(purpose, subject, live, dependents, options).verdict {
        Verdict::Delete => "delete".into(),
        Verdict::Spare(_) => "spare".into(),
        Verdict::Release(_) => "release".into(),
        Verdict::Refuse(refusal) => format!("{:?}", refusal.code()),
    };
    assert_eq!(word(Purpose::Named), "delete");
    [
        Purpose::Orphan(&pruned),
        Purpose::Orphan(&deleted),
        Purpose::Recreate,
    ]
    .map(word)
    .join(" ")
}

#[test]
fn every_row_of_the_table_holds() {
    let map = Subject::new("", "ConfigMap", Some("shop"), "a");
    let claim = Subject::new(CLAIM.0, CLAIM.1, Some("shop"), "a");
    let set = Subject::new(STATEFUL_SET.0, STATEFUL_SET.1, Some("shop"), "a");
    let crd = Subject::new(CRD.0, CRD.1, None, "dbs.example.com");
    let namespace = |name| Subject::new("", "Namespace", None, name);
    let plain = || member(json!({}));
    let database = |policy| {
        member(
            json!({"spec": {"volumeClaimTemplates": [{}], "persistentVolumeClaimRetentionPolicy": {"whenDeleted": policy}}}),
        )
    };
    let inherited = with(json!({"labels": {PART_OF: "ours"}}));
    let unsearched = |kind: &str| Dependents {
        unsearched: [kind.into()].into(),
        ..Dependents::default()
    };
    let none = Dependents::default;
    let shop = namespace("shop");
    // The verdicts without --allow-data-loss, and with it.
    for (row, (subject, live, dependents, without, allowed)) in [
        (
            &map,
            plain(),
            none(),
            "delete delete delete",
            "delete delete delete",
        ),
        (
            &map,
            member(kept()),
            none(),
            "release release DataLoss",
            "release release delete",
        ),
        (
            &map,
            with(json!({"labels": {PART_OF: "theirs"}})),
            none(),
            "spare spare delete",
            "spare spare delete",
        ),
        (
            &map,
            inherited,
            none(),
            "spare spare delete",
            "spare spare delete",
        ),
        (
            &map,
            member(controlled()),
            none(),
            "release release delete",
            "release release delete",
        ),
        (
            &map,
            member(with(json!({"uid": "declared"}))),
            none(),
            "spare delete delete",
            "spare delete delete",
        ),
        (
            &map,
            plain(),
            holding(&[("Secret", kept())]),
            "release release DataLoss",
            "release release delete",
        ),
        (
            &claim,
            plain(),
            none(),
            "DataLoss delete DataLoss",
            "delete delete delete",
        ),
        (
            &set,
            database("Retain"),
            none(),
            "delete delete delete",
            "delete delete delete",
        ),
        (
            &set,
            database("Delete"),
            none(),
            "DataLoss delete DataLoss",
            "delete delete delete",
        ),
        (
            &set,
            database("Retain"),
            holding(&[(CLAIM.1, json!({}))]),
            "DataLoss delete DataLoss",
            "delete delete delete",
        ),
        (
            &shop,
            plain(),
            holding(&[("Pod", controlled())]),
            "DataLoss delete DataLoss",
            "delete delete delete",
        ),
        (
            &shop,
            plain(),
            holding(&[("Secret", kept())]),
            "release release HoldsKept",
            "release release HoldsKept",
        ),
        (
            &crd,
            plain(),
            holding(&[("Db", kept())]),
            "release release HoldsKept",
            "release release HoldsKept",
        ),
        (
            &shop,
            plain(),
            holding(&[("Secret", member(controlled()))]),
            "release release DataLoss",
            "release release delete",
        ),
        (
            &shop,
            plain(),
            holding(&[("ConfigMap", with(json!({"labels": {ID: "theirs"}})))]),
            "release release DataLoss",
            "release release delete",
        ),
        (
            &shop,
            plain(),
            unsearched("*.example.com"),
            "Unreadable Unreadable DataLoss",
            "Unreadable Unreadable delete",
        ),
        (
            &shop,
            plain(),
            unsearched("Secret"),
            "DataLoss delete DataLoss",
            "delete delete delete",
        ),
        (
            &namespace("needed"),
            plain(),
            none(),
            "spare delete DataLoss",
            "spare delete delete",
        ),
        (
            &namespace("kube-system"),
            plain(),
            none(),
            "release release DataLoss",
            "release release delete",
        ),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(
            verdicts(subject, &live, &dependents, &Options::default()),
            without,
            "row {row}"
        );
        let options = Options {
            allow_data_loss: true,
            ..Options::default()
        };
        assert_eq!(
            verdicts(subject, &live, &dependents, &options),
            allowed,
            "row {row}, with --allow-data-loss"
        );
    }
    let orphaning = Options {
        cascade: Cascade::Orphan,
        ..Options::default()
    };
    assert_eq!(
        verdicts(&set, &database("Delete"), &none(), &orphaning),
        "delete delete delete"
    );
}
