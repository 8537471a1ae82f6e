//! A normalized manifest, in as little memory as the size of the input calls for.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

/// What one manifest declares. A `Value` takes ten times the room of its JSON, and most
/// objects are only compared once. So those of a large input are packed as JSON, and each
/// is parsed again when it is first used.
#[derive(Clone)]
pub struct Declared {
    json: Option<Box<str>>,
    value: OnceLock<Arc<Value>>,
}

impl Declared {
    /// Keeps `value` as it is.
    pub fn new(value: Value) -> Self {
        Self {
            json: None,
            value: Arc::new(value).into(),
        }
    }

    /// Keeps only the JSON of `value`.
    pub fn packed(value: &Value) -> Self {
        Self {
            json: Some(value.to_string().into()),
            value: OnceLock::new(),
        }
    }

    /// False if `word` is sure to be in no key or value. This unpacks nothing.
    pub fn may_contain(&self, word: &str) -> bool {
        self.json.as_ref().is_none_or(|json| json.contains(word))
    }
}

impl Deref for Declared {
    type Target = Arc<Value>;

    fn deref(&self) -> &Arc<Value> {
        // The JSON was printed from a value that is within the parser's limit of depth.
        let unpack = || {
            Arc::new(
                self.json
                    .as_deref()
                    .unwrap_or_default()
                    .parse()
                    .unwrap_or_default(),
            )
        };
        self.value.get_or_init(unpack)
    }
}
