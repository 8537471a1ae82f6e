//! Text from a manifest or a server must not be able to steer the terminal, or forge a
//! line of the report.

/// Controls, noncharacters, line separators, and the marks that reorder what follows them.
fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` with an escape in place of each character that a terminal would act on.
pub fn printable(text: impl ToString) -> String {
    replace(&text.to_string(), is_active, |c| {
        c.escape_default().to_string()
    })
}

/// JSON's own escaping leaves everything from DEL upwards as it is.
pub fn printable_json(json: &str) -> String {
    replace(
        json,
        |c| c >= '\u{7f}' && is_active(c),
        |c| format!("\\u{:04x}", u32::from(c)),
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
    fn nothing_that_a_terminal_acts_on_is_left() {
        assert_eq!(
            printable("é\x1b[2J\r\n\u{9b}\u{202e}"),
            r"é\u{1b}[2J\r\n\u{9b}\u{202e}"
        );
        assert_eq!(printable_json("[\n\"é\u{9b}\"]"), "[\n\"é\\u009b\"]");
    }
}
