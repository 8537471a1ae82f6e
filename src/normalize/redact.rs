//! Keeps secrets out of text that a server wrote. Validators and webhooks like to quote what they refuse.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::conform::decode_bytes;

const MASK: &str = "(hidden)";

/// Shorter secrets are masked only as whole words, or every message would be shredded.
const SHORT: usize = 6;

#[derive(Default)]
pub struct Redactor {
    spellings: Vec<String>,
}

impl Redactor {
    /// Learns the values of a Secret.
    pub fn learn_data(&mut self, secret: &Value) {
        for encoded in
            secret["data"].as_object().into_iter().flat_map(|data| data.values()).filter_map(Value::as_str)
        {
            self.spellings.push(encoded.into());
            self.learn(&decode_bytes(encoded).unwrap_or_default());
        }
    }

    pub fn learn(&mut self, secret: &[u8]) {
        let text = String::from_utf8_lossy(secret);
        let escaped = Value::from(text.as_ref()).to_string().trim_matches('"').to_owned();
        let go_escaped = escaped.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026");
        let go_bytes = secret.iter().map(u8::to_string).collect::<Vec<_>>().join(" ");
        self.spellings.extend([BASE64_STANDARD.encode(secret), escaped, go_escaped, go_bytes]);
        self.spellings.extend(text.lines().map(|line| line.trim().to_owned()));
        self.spellings.retain(|spelling| !spelling.is_empty());
        self.spellings.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
    }

    pub fn redact(&self, message: &mut String) {
        for spelling in &self.spellings {
            let is_word_end = |neighbour: Option<char>| !neighbour.is_some_and(char::is_alphanumeric);
            let starts: Vec<usize> =
                message.match_indices(spelling.as_str()).map(|(start, _)| start).collect();
            for start in starts.into_iter().rev() {
                let end = start + spelling.len();
                let is_word = is_word_end(message[..start].chars().next_back())
                    && is_word_end(message[end..].chars().next());
                if is_word || spelling.len() >= SHORT {
                    message.replace_range(start..end, MASK);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(secret: &str, message: &str) -> String {
        let (mut redactor, mut message) = (Redactor::default(), message.to_owned());
        redactor.learn(secret.as_bytes());
        redactor.redact(&mut message);
        message
    }

    #[test]
    fn a_secret_is_masked_in_the_spellings_that_servers_use() {
        let message = r#"a<b"c d, a<b\"c d, a\u003cb\"c d, YTxiImMgZA==, [97 60 98 34 99 32 100]"#;
        assert_eq!(redacted("a<b\"c d", message), "(hidden), (hidden), (hidden), (hidden), [(hidden)]");
    }

    #[test]
    fn a_short_secret_is_masked_only_as_a_word() {
        assert_eq!(redacted("val", "invalid value: val"), "invalid value: (hidden)");
    }
}
