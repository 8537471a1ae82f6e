//! A normalized manifest, in as little memory as the size of the input calls for.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What one manifest declares. A `Value` takes ten times the room of its JSON, and most
/// objects are only compared once. So those of a large input are packed as JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Value", into = "Value")]
pub enum Declared {
    Parsed(Arc<Value>),
    Packed {
        json: Arc<str>,
        /// Filled when the value is first read in place.
        parsed: OnceLock<Arc<Value>>,
    },
}

impl Declared {
    /// Keeps `value` as it is.
    pub fn new(value: Value) -> Self {
        Self::Parsed(value.into())
    }

    /// Keeps only the JSON of `value`.
    pub fn packed(value: &Value) -> Self {
        Self::Packed {
            json: value.to_string().into(),
            parsed: OnceLock::new(),
        }
    }

    /// The value, for a use that soon ends. What is packed stays packed.
    pub fn unpacked(&self) -> Arc<Value> {
        match self {
            Self::Parsed(value) => value.clone(),
            Self::Packed { json, .. } => parse(json),
        }
    }

    /// False if `word` is sure to be in no key or value. This unpacks nothing.
    pub fn may_contain(&self, word: &str) -> bool {
        match self {
            Self::Parsed(_) => true,
            Self::Packed { json, .. } => json.contains(word),
        }
    }
}

impl From<Value> for Declared {
    fn from(value: Value) -> Self {
        Self::new(value)
    }
}

impl From<Declared> for Value {
    fn from(declared: Declared) -> Self {
        Arc::unwrap_or_clone(declared.unpacked())
    }
}

impl PartialEq for Declared {
    fn eq(&self, other: &Self) -> bool {
        self.unpacked() == other.unpacked()
    }
}

impl Deref for Declared {
    type Target = Arc<Value>;

    fn deref(&self) -> &Arc<Value> {
        match self {
            Self::Parsed(value) => value,
            Self::Packed { json, parsed } => parsed.get_or_init(|| parse(json)),
        }
    }
}

/// This cannot fail: the JSON was printed from a value that is within the parser's limit
/// of depth.
fn parse(json: &str) -> Arc<Value> {
    Arc::new(json.parse().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::manifest::MAX_DEPTH;

    #[test]
    fn packing_loses_nothing() {
        let scalars = json!([
            1.0,
            0.1 + 0.2,
            1e300,
            u64::MAX,
            i64::MIN,
            "\0\u{2028}é",
            null
        ]);
        let deepest = (0..MAX_DEPTH).fold(scalars, |inner, _| json!({"a": inner}));
        let packed = Declared::packed(&deepest);
        assert_eq!(*packed.unpacked(), deepest);
        assert_eq!(**packed, deepest);
    }
}
