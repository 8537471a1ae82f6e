//! A destroy provisioner sees only its own resource, whose one updatable attribute
//! Terraform prints in plans even if it is sensitive:
//! <https://github.com/hashicorp/terraform/issues/35609>. So the request that lies
//! there, kubeconfig and all, is sealed with a key that lies in a trigger, which
//! Terraform does hide.
//!
//! The format, which states hold: a nonce, then the request in ChaCha20-Poly1305.

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::hmac;

fn derive(key: &str, purpose: &[u8], message: &[u8]) -> hmac::Tag {
    hmac::sign(
        &hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes()),
        &[purpose, message].concat(),
    )
}

fn cipher(key: &str) -> Option<LessSafeKey> {
    UnboundKey::new(&CHACHA20_POLY1305, derive(key, b"key", b"").as_ref())
        .ok()
        .map(LessSafeKey::new)
}

/// The nonce follows from the request, since a result that differed each time would be
/// a change in every plan.
pub fn seal(key: &str, request: &[u8]) -> Option<Vec<u8>> {
    let nonce: [u8; NONCE_LEN] = *derive(key, b"nonce", request).as_ref().first_chunk()?;
    let mut sealed = request.to_vec();
    cipher(key)?
        .seal_in_place_append_tag(
            Nonce::assume_unique_for_key(nonce),
            Aad::empty(),
            &mut sealed,
        )
        .ok()?;
    Some([&nonce[..], &sealed].concat())
}

/// The request that `seal` was given, if `key` is the same.
pub fn open(key: &str, mut sealed: Vec<u8>) -> Option<Vec<u8>> {
    let (nonce, sealed) = sealed.split_first_chunk_mut()?;
    Some(
        cipher(key)?
            .open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), sealed)
            .ok()?
            .to_vec(),
    )
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use base64::prelude::BASE64_STANDARD;

    use super::*;

    #[test]
    fn what_a_state_holds_opens_with_its_key_and_no_other() {
        let stored = BASE64_STANDARD
            .decode("vM+4S34jWig+2Q5Ob102LiTuxyEr1jWK7EZOkIJx")
            .unwrap();
        assert_eq!(seal("key", b"{}").unwrap(), stored);
        assert_eq!(open("key", stored.clone()).unwrap(), b"{}");
        assert_eq!(open("other", stored), None);
    }
}
