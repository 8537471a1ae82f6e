//! Text from a manifest or a server must not be able to steer the terminal, forge a line
//! of the report, or hide a difference.

/// Controls, any space but the plain one, and the characters that Unicode lets a program
/// draw as nothing: its property `Default_Ignorable_Code_Point`, and the blank of Braille.
fn is_unseen(c: char) -> bool {
    c.is_control()
        || (c.is_whitespace() && c != ' ')
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{2800}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}'
            | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}'
            | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// `text` with an escape in place of each character that a terminal would act on or not show.
pub fn printable(text: impl ToString) -> String {
    replace(&text.to_string(), is_unseen, |c| {
        c.escape_default().to_string()
    })
}

/// JSON's own escaping leaves everything from DEL upwards as it is.
pub fn printable_json(json: &str) -> String {
    replace(
        json,
        |c| c >= '\u{7f}' && is_unseen(c),
        |c| {
            let units = c.encode_utf16(&mut [0; 2]).to_vec();
            units.iter().map(|unit| format!("\\u{unit:04x}")).collect()
        },
    )
}

fn replace(
    text: &str,
    is_replaced: impl Fn(char) -> bool,
    spelling: impl Fn(char) -> String,
) -> String {
    text.chars()
        .fold(String::with_capacity(text.len()), |mut safe, c| {
            if is_replaced(c) {
                safe.push_str(&spelling(c))
            } else {
                safe.push(c)
            }
            safe
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_be_seen_is_spelled_out() {
        assert_eq!(
            printable("a\u{200b}\u{a0}\u{e0041} नमस्ते"),
            r"a\u{200b}\u{a0}\u{e0041} नमस्ते"
        );
        assert_eq!(printable_json("\"\u{e0041}\""), r#""\udb40\udc41""#);
    }

    #[test]
    fn nothing_that_a_terminal_acts_on_is_left() {
        assert_eq!(
            printable("é\x1b[2J\r\n\u{9b}\u{202e}"),
            r"é\u{1b}[2J\r\n\u{9b}\u{202e}"
        );
        assert_eq!(printable_json("[\n\"é\u{9b}\"]"), "[\n\"é\\u009b\"]");
    }
}
