use super::*;

fn block(config: &str) -> String {
    let user = |name: &str, config: &str| {
        let config = config.replace('\n', "\n        ");
        format!("- name: {name}\n  user:\n    auth-provider:\n      config:\n        {config}\n")
    };
    let copy = user("copy", "id-token: old\nrefresh-token: r");
    format!("# An old note.\nusers:\n{copy}{}", user("me", config))
}

#[test]
fn only_the_token_changes_in_the_text() {
    let json = |config| {
        format!(
            r#"{{"users":[{{"name":"me","user":{{"auth-provider":{{"config":{{{config}}}}}}}}}]}}"#
        )
    };
    for (before, after) in [
        (block("id-token: old # mine"), block("id-token: new # mine")),
        (block("id-token: 'old'"), block("id-token: 'new'")),
        (
            block("id-token: ''\na: b"),
            block("id-token: \"new\"\na: b"),
        ),
        (block("id-token:\na: b"), block("id-token: \"new\"\na: b")),
        (
            block("refresh-token: r").replace('\n', "\r\n"),
            block("id-token: \"new\"\nrefresh-token: r").replace('\n', "\r\n"),
        ),
        (
            json(r#""refresh-token":"r""#),
            json(r#""id-token": "new", "refresh-token":"r""#),
        ),
    ] {
        assert_eq!(with_token(&before, "me", ID_TOKEN, "new").unwrap(), after);
    }
}

#[test]
fn a_token_that_cannot_be_edited_in_place_is_saved_all_the_same() {
    let edited = with_token(&block("id-token: old"), "me", ID_TOKEN, "a: #b").unwrap();
    let wanted = parse::<Value>(&block("id-token: 'a: #b'"), "").unwrap();
    assert_eq!(parse::<Value>(&edited, "").unwrap(), wanted);
}

#[test]
fn a_file_that_is_written_in_place_holds_just_the_new_text() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for text in ["a: one", "a: a longer one", "a: b"] {
        overwrite(file.path(), text).unwrap();
        assert_eq!(fs::read_to_string(file.path()).unwrap(), text);
    }
}
