use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::*;
use crate::normalize::Finder;
use crate::secrets::is_secret_at;

fn secret() -> Value {
    json!({"kind": "Secret", "metadata": {"name": "db", "annotations": {"a/b": "x"}}, "stringData": {"key": "a-long-password"}})
}

#[test]
fn content_keeps_names_and_hides_secrets_their_copies_and_checksums() {
    let mut secrets = Secrets::default();
    secrets.learn(&secret());
    secrets.learn(&json!({"kind": "Secret", "stringData": {"host": "orders-production"}}));
    secrets.exempt_names_of(&Subject::new("", "Service", None, "orders-production"));
    let object = json!({
        "embedded": [secret()],
        "reference": {"kind": "Secret", "name": "db"},
        "annotations": {"checksum/db": "0123", "other": "0123"},
        "url": "postgres://web:a-long-password@db",
        "encoded": BASE64_STANDARD.encode("a-long-password"),
        "yaml": "a: b\n---\n{kind: 'Secret', data: {a: Yg==}}",
        "name": "orders-production",
    });
    let content = secrets.content(&object.into());
    let expected = [
        "/annotations/checksum~1db",
        "/embedded/0/metadata/annotations/a~1b",
        "/embedded/0/stringData/key",
        "/encoded",
        "/url",
        "/yaml",
    ];
    assert_eq!(content.hidden, expected);
    assert!(
        content
            .hidden
            .iter()
            .all(|pointer| content.object.pointer(pointer) == Some(&Value::Null))
    );
}

#[test]
fn a_path_is_secret_by_the_object_that_it_leads_through() {
    let object = json!({"spec": {"manifest": secret(), "data": {"key": 1}}});
    let is_secret = |path: &str| is_secret_at(&Finder::default(), &object, &path.parse().unwrap());
    assert!(is_secret("spec.manifest.stringData.key") && is_secret("spec.manifest.data.new"));
    assert!(!is_secret("spec.manifest.metadata.name") && !is_secret("spec.data.key"));
}

#[test]
fn a_long_copy_is_found_whole() {
    let (mut secrets, long) = (Secrets::default(), "é".repeat(200) + "end");
    secrets.learn(&json!({"kind": "Secret", "stringData": {"long": long, "short": "postgres"}}));
    assert_eq!(secrets.find(&format!("{long} postgres"))[0], 0..long.len());
    assert!(secrets.find("the user postgres").is_empty());
}

fn knowing(values: Value) -> Secrets {
    let mut secrets = Secrets::default();
    secrets.learn(&json!({"kind": "Secret", "stringData": values}));
    secrets
}

#[test]
fn a_path_keeps_all_but_its_copies() {
    let secrets = knowing(json!({"a": "a-long-password", "b": "password-and-more"}));
    assert_eq!(
        secrets.hide_copies("env[name=a-long-password-and-more].a[b=a-long-password].value"),
        "env[name=(hidden)].a[b=(hidden)].value"
    );
}

#[test]
fn a_list_is_shown_around_its_secrets_unless_that_could_show_a_former_one() {
    let secrets = knowing(json!({"old": "the-old-password", "new": "the-new-password"}));
    let shown = |from: Side, to: Value| {
        let mut changes = [Change::new("args", from, Side::Shown(to))];
        secrets.hide_changes(&mut changes);
        let [change] = changes;
        (change.from, change.to)
    };
    let new = json!(["-v", "the-new-password"]);
    let masked = Side::Shown(json!(["-v", "(hidden, new)"]));
    assert_eq!(
        shown(Side::Absent, new.clone()),
        (Side::Absent, masked.clone())
    );
    assert_eq!(
        shown(Side::Shown(json!(["-q", "the-old-password"])), new.clone()),
        (Side::Shown(json!(["-q", "(hidden)"])), masked)
    );
    assert_eq!(
        shown(Side::Shown(json!(["-v", "one-never-met"])), new),
        (Side::Hidden, Side::Hidden)
    );
}

#[test]
fn a_copy_is_hidden_from_eight_characters_on_unless_it_is_a_plain_word() {
    for (value, is_hidden) in [
        ("r7Kq2xV", false),
        ("r7Kq2xV9", true),
        ("éééé", false),
        ("abcdefghijk", false),
        ("abcdefghijkl", true),
    ] {
        assert_eq!(
            knowing(json!({"a": value})).is_in(&format!("a {value} b")),
            is_hidden,
            "{value}"
        );
    }
}

#[test]
fn a_copy_is_hidden_as_a_number_and_as_a_key() {
    let secrets = knowing(json!({"pin": "48151623", "token": "otter-flint"}));
    let object = json!({"pin": 48151623, "port": 80, "roles": {"otter-flint": "admin"}});
    assert_eq!(secrets.content(&object.into()).hidden, ["/pin", "/roles"]);
}
