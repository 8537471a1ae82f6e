//! Kubernetes quantities by exact value, so that `1000m` equals `1` and no rounding
//! hides a difference.
//!
//! Grammar:
//! <https://kubernetes.io/docs/reference/kubernetes-api/common-definitions/quantity/>

use serde_json::Value;

/// `digits × 10^exponent`, with no zero at either end of the digits, so equal values
/// are equal structs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Quantity {
    negative: bool,
    /// Least significant first.
    digits: Vec<u8>,
    exponent: i64,
}

impl Quantity {
    /// Reads a quantity from a JSON string or number.
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) => Self::parse(text),
            Value::Number(number) => Self::parse(&number.to_string()),
            _ => None,
        }
    }

    /// Reads a quantity from its text.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let suffix = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let number = unsigned.strip_suffix(suffix)?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if fraction.contains('.') || whole.len() + fraction.len() == 0 {
            return None;
        }
        let (kibis, tens) = scale(suffix)?;
        let mut digits: Vec<u8> = whole
            .bytes()
            .chain(fraction.bytes())
            .rev()
            .map(|digit| digit - b'0')
            .collect();
        for _ in 0..kibis {
            multiply_by_1024(&mut digits);
        }
        while digits.pop_if(|digit| *digit == 0).is_some() {}
        let Some(zeros) = digits.iter().position(|&digit| digit != 0) else {
            return Some(Self::default());
        };
        digits.drain(..zeros);
        let exponent =
            i64::from(tens) + i64::try_from(zeros).ok()? - i64::try_from(fraction.len()).ok()?;
        Some(Self {
            negative: text.starts_with('-'),
            digits,
            exponent,
        })
    }

    /// The value in billionths, if it is a whole number of them that fits.
    pub fn nanos(&self) -> Option<i128> {
        let add_digit =
            |sum: i128, digit: &u8| sum.checked_mul(10)?.checked_add(i128::from(*digit));
        let digits = self.digits.iter().rev().try_fold(0, add_digit)?;
        let scale = 10_i128.checked_pow(u32::try_from(self.exponent.checked_add(9)?).ok()?)?;
        Some(digits.checked_mul(scale)? * if self.negative { -1 } else { 1 })
    }
}

/// A suffix as powers of 1024 and of 10.
fn scale(suffix: &str) -> Option<(usize, i32)> {
    const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    if let Some(power) = BINARY.iter().position(|known| *known == suffix) {
        return Some((power, 0));
    }
    match DECIMAL
        .into_iter()
        .zip((-9..).step_by(3))
        .find(|(known, _)| *known == suffix)
    {
        Some((_, tens)) => Some((0, tens)),
        None => Some((0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?)),
    }
}

fn multiply_by_1024(digits: &mut Vec<u8>) {
    digits.extend([0; 4]);
    let mut carry = 0;
    for digit in digits {
        carry += u32::from(*digit) * 1024;
        *digit = (carry % 10) as u8;
        carry /= 10;
    }
}

#[cfg(test)]
mod tests {
    use super::Quantity;

    #[test]
    fn spellings_of_one_value_are_equal() {
        for (a, b) in [
            ("1000m", "1"),
            ("0.5Gi", "512Mi"),
            ("1Ki", "1024"),
            ("1E", "1e18"),
            ("-0", "0.0m"),
            (".5", "5E-1"),
        ] {
            assert_eq!(
                Quantity::parse(a).unwrap(),
                Quantity::parse(b).unwrap(),
                "{a} {b}"
            );
        }
    }

    #[test]
    fn a_quantity_counts_in_billionths_unless_it_is_too_large_or_too_fine() {
        let nanos = |text| Quantity::parse(text).unwrap().nanos();
        assert_eq!(
            ["0", "250m", "-1Ki"].map(nanos),
            [Some(0), Some(250_000_000), Some(-1_024_000_000_000)]
        );
        assert_eq!(["1e40", "0.1n"].map(nanos), [None, None]);
    }

    #[test]
    fn near_values_differ() {
        for (a, b) in [
            ("1G", "1Gi"),
            ("1m", "1M"),
            ("9007199254740993", "9007199254740992"),
            ("-1", "1"),
        ] {
            assert_ne!(
                Quantity::parse(a).unwrap(),
                Quantity::parse(b).unwrap(),
                "{a} {b}"
            );
        }
    }

    #[test]
    fn other_text_is_no_quantity() {
        for text in [
            "",
            "Gi",
            "1GB",
            "1.2.3",
            "1e",
            "1 Gi",
            "1K",
            "1e99999999999",
        ] {
            assert_eq!(Quantity::parse(text), None, "{text}");
        }
    }
}
