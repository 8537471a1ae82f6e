use super::*;

fn read_text(name: &str, text: &str) -> Result<Vec<String>, String> {
    match read(&Input {
        texts: vec![(name.into(), text.into())],
        ..Input::default()
    }) {
        Ok(manifests) => Ok(manifests
            .iter()
            .map(|manifest| format!("{} {}", manifest.subject, manifest.location))
            .collect()),
        Err(errors) => Err(errors[0].to_string()),
    }
}

fn error(text: &str) -> String {
    read_text("f", text).unwrap_err()
}

const A: &str = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}"#;

#[test]
fn every_way_to_hold_two_objects_gives_both_with_their_lines() {
    let b = A.replace("\"a\"", "\"b\"");
    for text in [
        format!("{A}\n{b}"),
        format!("- {A} # one\n- {b}\n# two"),
        format!("[{A},\n\t{b}]"),
        format!("{A}\n--- {b}\n---\n# nothing\n---\n"),
        format!("{{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [{A},\r\n{b}]}}"),
        "{apiVersion: v1, kind: PodList, items: [{metadata: {name: a}},\n {metadata: {name: b}}]}"
            .into(),
    ] {
        assert_eq!(
            read_text("f", &text).unwrap(),
            ["Pod a f:1", "Pod b f:2"],
            "{text}"
        );
    }
}

#[test]
fn mistakes_are_named_with_their_line() {
    for (text, expected) in [
        ("a:\n\tb: 1\n", "f:2: this line is indented with a tab"),
        (
            "a: 1\nb: 2\na: 3\n",
            "f:3: the key \"a\" is repeated from line 1",
        ),
        (
            "a: 1\nb: {{ .Values.b }}\n",
            "f:2: this looks like an unrendered template",
        ),
        (
            "a: 1\n{{- if .Values.b }}\nb: 1\n",
            "f:2: this looks like an unrendered template",
        ),
        (
            "a: 1\nb: [${X}]\n",
            "f:2: this looks like an unrendered template",
        ),
        ("a: 1\nb: *secret\n", "f:2: an alias names no anchor"),
        ("a: !secret\n", "f:1: a value that starts with !"),
        ("a: &a [*a]\n", "f:1: an alias lies inside its own anchor"),
        ("\nkind: Pod\n", "f:2: this object has no apiVersion"),
        (
            "apiVersion: v1\nkind: Pod\n",
            "f:1: Pod has no metadata.name",
        ),
        (
            "a:\u{a0}1\nb: 2\n",
            "f:2: this line or the one before has a no-break space",
        ),
        ("```yaml\na: 1\n```\n", "f:1: this is a Markdown fence"),
        ("# nothing\n", "no objects in"),
    ] {
        assert!(
            error(text).starts_with(expected),
            "{text:?}: {}",
            error(text)
        );
    }
}

#[test]
fn files_of_other_tools_point_to_those_tools() {
    assert!(
        read_text("app/kustomization.yaml", "resources: [a.yaml]")
            .unwrap_err()
            .contains("kubectl kustomize")
    );
    assert!(
        read_text("values-prod.yaml", "replicas: 2")
            .unwrap_err()
            .contains("--chart")
    );
}

#[test]
fn nesting_and_alias_bombs_are_refused() {
    assert!(error(&"[".repeat(100_000)).contains("nested deeper"));
    assert!(error(&"- ".repeat(100_000)).contains("nested deeper"));
    let deep_by_alias: String = (1..200)
        .map(|n| format!("k{n}: &k{n} [*k{}]\n", n - 1))
        .collect();
    assert!(error(&format!("k0: &k0 x\n{deep_by_alias}")).contains("nested deeper"));
    let laughs: String = (1..12)
        .map(|n| format!("k{n}: &k{n} [{}]\n", format!("*k{},", n - 1).repeat(9)))
        .collect();
    assert!(error(&format!("k0: &k0 {}\n{laughs}", "lol".repeat(100))).contains("aliases expand"));
}
