//! Digests that stand in for values, where a plan has to be stored and no value may be.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::content::Content;
use super::field::Side;
use super::record::Record;

/// A short digest, which tells whether `bytes` have changed.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(&Sha256::digest(bytes)[..9])
}

impl Record {
    /// The same record, with a digest in place of each value and of its content. Secrets
    /// are already gone from both, so none can be guessed from a digest.
    pub fn digested(&self) -> Self {
        let digest_of = |value: &Value| Value::from(digest(value.to_string()));
        let mut record = self.clone();
        for change in &mut record.changes {
            for side in [&mut change.from, &mut change.to] {
                if let Side::Shown(value) = side {
                    *value = digest_of(value);
                }
            }
        }
        record.content = self.content.as_ref().map(|content| Content {
            object: digest_of(&content.object.unpacked()).into(),
            hidden: Vec::new(),
        });
        record
    }
}
