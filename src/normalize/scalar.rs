//! What an unquoted YAML scalar means to kubectl, which follows neither YAML 1.1 nor
//! 1.2 exactly.
//!
//! Reference: `resolve.go` of <https://github.com/go-yaml/yaml/tree/v2>, as used by
//! `sigs.k8s.io/yaml`.

use serde_json::{Number, Value};
use smol_str::SmolStr;

/// The type that YAML gives a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarKind {
    Null,
    Boolean,
    Number,
    Text,
}

/// A scalar as it was written.
#[derive(Clone, Debug)]
pub struct Scalar {
    pub text: SmolStr,
    pub kind: ScalarKind,
}

impl Scalar {
    /// A scalar that was written in quotes, and so is text.
    pub fn quoted(text: &str) -> Self {
        Self {
            text: text.into(),
            kind: ScalarKind::Text,
        }
    }

    /// A scalar that was written without quotes.
    pub fn plain(text: &str) -> Self {
        let kind = match text {
            "" | "~" | "null" | "Null" | "NULL" => ScalarKind::Null,
            _ if boolean(text).is_some() => ScalarKind::Boolean,
            _ if number(text).is_some() || is_not_finite(text) => ScalarKind::Number,
            _ => ScalarKind::Text,
        };
        Self {
            text: text.into(),
            kind,
        }
    }

    /// `None` for `.inf` and `.nan`, which JSON cannot hold.
    pub fn value(&self) -> Option<Value> {
        match self.kind {
            ScalarKind::Null => Some(Value::Null),
            ScalarKind::Boolean => boolean(&self.text).map(Value::Bool),
            ScalarKind::Number => number(&self.text).map(Value::Number),
            ScalarKind::Text => Some(self.text.as_str().into()),
        }
    }

    /// Whether printing the value gives back the text: true of `42`, not of `1.10`,
    /// `0644` or `yes`.
    pub fn is_canonical(&self) -> bool {
        self.kind == ScalarKind::Text || self.printed() == self.text
    }

    /// The value as text, which is what it becomes as a key: `on` is "true", `0x10` is
    /// "16".
    pub fn printed(&self) -> SmolStr {
        match (self.kind, self.value()) {
            (ScalarKind::Text, _) | (_, None) => self.text.clone(),
            (_, Some(value)) => value.to_string().into(),
        }
    }
}

fn boolean(text: &str) -> Option<bool> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Some(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Some(false)
        }
        _ => None,
    }
}

fn is_not_finite(text: &str) -> bool {
    matches!(text, ".nan" | ".NaN" | ".NAN")
        || matches!(
            text.strip_prefix(['+', '-']).unwrap_or(text),
            ".inf" | ".Inf" | ".INF"
        )
}

fn number(text: &str) -> Option<Number> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '+' | '-' | '.')) {
        return None;
    }
    let digits = text.replace('_', "");
    integer(&digits).or_else(|| float(&digits))
}

fn integer(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ if unsigned.starts_with('0') => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with(['+', '-']) {
        return None;
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    Number::from_i128(if text.starts_with('-') {
        -magnitude
    } else {
        magnitude
    })
}

fn float(text: &str) -> Option<Number> {
    // Rust also reads "-inf" and "+nan"; they are not finite, so they stay text, as in
    // Go.
    let value: f64 = text.parse().ok()?;
    // Go prints a whole float without a point, so the server takes it for an integer.
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    if value.fract() == 0.0 && value.abs() <= EXACT {
        Some((value as i64).into())
    } else {
        Number::from_f64(value)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn odd_scalars_mean_what_they_mean_to_kubectl() {
        let meanings = json!({
            "0644": 420, "08": 8, "089": 89, "0o17": 15, "0x1F": 31, "-0b101": -5, "1_000": 1000, "1e3": 1000,
            "+7": 7, ".5": 0.5, "1.10": 1.1, "1.": 1, "y": true, "NO": false, "~": null, "yEs": "yEs",
            "12:30:45": "12:30:45", "2001-01-01": "2001-01-01", "1.2.3": "1.2.3", "-": "-", "0x": "0x",
            "+-1": "+-1", "-inf": "-inf", "1e999": "1e999", "_1": "_1", "18446744073709551615": u64::MAX,
        });
        for (text, meaning) in meanings.as_object().unwrap() {
            assert_eq!(
                Scalar::plain(text).value().as_ref(),
                Some(meaning),
                "{text}"
            );
        }
        assert_eq!(Scalar::plain("-.inf").value(), None);
    }

    #[test]
    fn text_survives_only_in_its_canonical_spelling() {
        for text in ["42", "-1", "1.5", "true"] {
            assert!(Scalar::plain(text).is_canonical(), "{text}");
        }
        for text in [
            "1.10",
            "1.0",
            "0644",
            "yes",
            "True",
            "1e3",
            "123456789012345678901234567890",
        ] {
            assert!(!Scalar::plain(text).is_canonical(), "{text}");
        }
    }
}
