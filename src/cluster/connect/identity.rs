//! A client certificate and its key. rustls would refuse an X.509 version 1 certificate,
//! as MicroK8s issues, and a key whose PEM label names another encoding.

use secrecy::{ExposeSecret, SecretString};
use tokio_rustls::rustls::crypto::CryptoProvider;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::sign::CertifiedKey;
use x509_parser::der_parser::Oid;
use x509_parser::oid_registry::{OID_EC_P256, OID_NIST_EC_P384, OID_NIST_EC_P521};
use x509_parser::parse_x509_certificate;
use x509_parser::public_key::PublicKey;
use x509_parser::x509::SubjectPublicKeyInfo;

use super::error::Error;

/// A certificate, any intermediates after it, and its key, all in PEM.
pub struct Identity {
    pub certificate: String,
    pub key: SecretString,
}

impl Identity {
    /// Decodes both, and checks that they belong together.
    pub fn load(&self, provider: &CryptoProvider) -> Result<CertifiedKey, Error> {
        let chain: Vec<_> = CertificateDer::pem_slice_iter(self.certificate.as_bytes())
            .flatten()
            .collect();
        let (_, certificate) = chain
            .first()
            .and_then(|der| parse_x509_certificate(der).ok())
            .ok_or_else(|| Error::new("the client certificate is not PEM text of a certificate"))?;
        let public_key = certificate.public_key();
        let key = provider
            .key_provider
            .load_private_key(self.key_by_content()?)
            .map_err(|_| why_unusable(public_key))?;
        if key
            .public_key()
            .is_some_and(|own| own.as_ref() != public_key.raw)
        {
            return Err(Error::new(
                "the client key is not that of the client certificate",
            ));
        }
        Ok(CertifiedKey::new(chain.clone(), key))
    }

    fn key_by_content(&self) -> Result<PrivateKeyDer<'static>, Error> {
        let text = self.key.expose_secret();
        if text.contains("ENCRYPTED") {
            return Err(Error::new(
                "the client key is encrypted with a passphrase; decrypt it with `openssl pkey`",
            ));
        }
        x509_parser::pem::Pem::iter_from_buffer(text.as_bytes())
            .map_while(Result::ok)
            .find(|block| block.label.ends_with("PRIVATE KEY"))
            .and_then(|block| PrivateKeyDer::try_from(block.contents).ok())
            .ok_or_else(|| Error::new("the client key is not PEM text of a private key"))
    }
}

/// rustls does not say why it cannot use a key, but the certificate tells.
fn why_unusable(public_key: &SubjectPublicKeyInfo<'_>) -> Error {
    let parameters = public_key.algorithm.parameters.as_ref();
    let curve = parameters.and_then(|parameters| Oid::try_from(parameters).ok());
    let kind = match (public_key.parsed(), curve) {
        (Ok(PublicKey::RSA(rsa)), _) => format!("RSA with {} bits", bits(rsa.modulus)),
        (_, Some(curve)) if curve == OID_NIST_EC_P521 => "on the curve P-521".into(),
        (_, Some(curve)) if curve != OID_EC_P256 && curve != OID_NIST_EC_P384 => {
            format!("on the curve {curve}")
        }
        _ => "damaged, or of another type than its certificate".into(),
    };
    Error::new(format!(
        "the client key is {kind}; tfsafe can use RSA with 2048 to 4096 bits, P-256, P-384 and \
         Ed25519"
    ))
}

fn bits(modulus: &[u8]) -> usize {
    modulus.iter().skip_while(|byte| **byte == 0).count() * 8
}
