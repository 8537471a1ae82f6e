//! PEM text by what it holds, whatever its line ends, line width and comments.

use sha2::{Digest, Sha256};

use super::conform::decode_bytes;

/// The SHA-256 of each block, in order. Of a certificate, that is its usual fingerprint.
pub fn fingerprints(text: &str) -> Vec<String> {
    let fingerprint = |block: &str| {
        let body = block
            .split("-----")
            .nth(1)
            .unwrap_or_default()
            .replace(char::is_whitespace, "");
        let digest = Sha256::digest(decode_bytes(&body).unwrap_or_else(|| body.into_bytes()));
        digest
            .iter()
            .fold("sha256:".to_owned(), |hex, byte| format!("{hex}{byte:02x}"))
    };
    text.split("-----BEGIN").skip(1).map(fingerprint).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_bytes_count() {
        let plain = fingerprints("-----BEGIN CERTIFICATE-----\nYWJj\n-----END CERTIFICATE-----\n");
        assert_eq!(
            plain,
            ["sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"]
        );
        assert_eq!(
            fingerprints(
                "subject=a\r\n-----BEGIN CERTIFICATE-----\r\nYW\r\nJj\r\n-----END CERTIFICATE-----"
            ),
            plain
        );
        assert_ne!(
            fingerprints("-----BEGIN CERTIFICATE-----\nYWJk\n-----END CERTIFICATE-----\n"),
            plain
        );
    }
}
