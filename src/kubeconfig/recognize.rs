//! Tells a kubeconfig from other text, of which only the beginning may have come.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use encoding_rs_io::DecodeReaderBytes;

/// Whether text that begins with `bytes` is meant to be a kubeconfig, be it broken or
/// base64. `clusters` must stand where a key would, since a list of paths may have it.
pub fn looks_like_one(bytes: &[u8]) -> bool {
    let has_clusters = |text: &str| {
        let mut first_words = text
            .lines()
            .filter_map(|line| line.split_whitespace().next());
        let mut rests = text.split("clusters").skip(1);
        first_words.any(|word| word == "clusters")
            || text.lines().any(|line| line.trim_end() == "kind: Config")
            || rests.any(|rest| {
                rest.trim_start_matches(['"', '\'', '\\', ' '])
                    .starts_with(':')
                    || text.contains("apiVersion")
            })
    };
    let text = beginning_as_text(bytes);
    let mut digits = text.replace(
        |c: char| !c.is_ascii_alphanumeric() && c != '+' && c != '/',
        "",
    );
    digits.truncate(digits.len() / 4 * 4);
    let decoded = BASE64_STANDARD.decode(digits).unwrap_or_default();
    has_clusters(&text) || has_clusters(&beginning_as_text(&decoded))
}

/// The bytes may end in the middle of a character.
fn beginning_as_text(bytes: &[u8]) -> String {
    let mut text = Vec::new();
    let _ = DecodeReaderBytes::new(bytes).read_to_end(&mut text);
    String::from_utf8_lossy(&text).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kubeconfig_is_told_from_other_text_by_its_beginning() {
        let encoded = BASE64_STANDARD.encode("clusters:\n- name: a");
        for (text, expected) in [
            ("apiVersion: v1\nclusters:", true),
            ("\u{feff}{\"clusters\" : [", true),
            (&encoded[..19], true),
            ("edge clusters/edge.yaml\n", false),
            ("clusters [ {broken", true),
            ("apiVersion: v1\nkind: Config\n", true),
            ("apiVersion: v1\nkind: ConfigMap\n", false),
            ("", false),
        ] {
            assert_eq!(looks_like_one(text.as_bytes()), expected, "{text}");
        }
    }
}
