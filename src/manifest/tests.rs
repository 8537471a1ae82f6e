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

/// A comment at the end makes the text YAML, and moves no line.
fn as_json_and_as_yaml(text: &str) -> [Result<String, u32>; 2] {
    assert!(json::JsonEvents::of(text).is_some(), "{text}");
    [text.to_owned(), format!("{text}\n# end")].map(|text| {
        let nodes = yaml::parse(&text, &Budget::default());
        nodes
            .map(|nodes| format!("{nodes:?}"))
            .map_err(|error| error.line)
    })
}

#[test]
fn json_gives_the_nodes_and_the_errors_that_it_gives_as_yaml() {
    for text in [
        r#"{"a": [1.10, -0, 1E3, true, null, "1", "", {}, []], "<<": {"b": "-"}}"#,
        "---\n{\"a\":\r\n\t[-1,\n\"---\"]}\n---\n\n[{\"b\": \"x: y, z\"}]\n",
        r#"{"a\"\\": "\n\/\u00e9\ud83d\ude00 é"}"#,
        "{\"a\": 1,\n\"a\": 2}",
        "[\n\"\\ud83d\"]",
        "[1,\r2,\r\n3]",
        &format!(
            "\n{}{}",
            "[".repeat(MAX_DEPTH + 2),
            "]".repeat(MAX_DEPTH + 2)
        ),
    ] {
        let [json, yaml] = as_json_and_as_yaml(text);
        assert_eq!(json, yaml, "{text}");
    }
}

#[test]
fn json_may_hold_the_characters_that_yaml_takes_only_as_escapes() {
    let text = "\u{7f}\u{85}\u{9f}\u{2028}\u{feff}\u{ffff}";
    let nodes = yaml::parse(&format!(r#"{{"a": "{text}"}}"#), &Budget::default());
    assert_eq!(nodes.ok().unwrap()[0].get("a").unwrap().text(), Some(text));
}
