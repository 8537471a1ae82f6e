//! Which servers are trusted. Go trusts a server that shows the very certificate in
//! `certificate-authority`. rustls takes each one there for an issuer, and only for that.

use std::sync::Arc;

use rustls_platform_verifier::Verifier as SystemVerifier;
use tokio_rustls::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use tokio_rustls::rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use tokio_rustls::rustls::crypto::ring::kx_group::{SECP256R1, SECP384R1, X25519};
use tokio_rustls::rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::server::ParsedCertificate;
use tokio_rustls::rustls::sign::SingleCertAndKey;
use tokio_rustls::rustls::{
    self, CertificateError, ClientConfig, DigitallySignedStruct, OtherError, RootCertStore,
    SignatureScheme,
};
use x509_parser::parse_x509_certificate;
use x509_parser::x509::X509Version;

use super::error::Error;
use super::identity::Identity;

/// Whose word is taken for a server's certificate.
pub enum Trust {
    /// `insecure-skip-tls-verify`. It loads no system roots, since there may be none.
    Anyone,
    System,
    Bundle(Vec<CertificateDer<'static>>),
}

impl Trust {
    /// Trusts the certificates in `pem`, which is called `field` in a message.
    pub fn bundle(pem: &str, field: &str) -> Result<Self, Error> {
        let certificates: Vec<_> = CertificateDer::pem_slice_iter(pem.as_bytes())
            .flatten()
            .filter(|certificate| parse_x509_certificate(certificate).is_ok())
            .collect();
        if certificates.is_empty() {
            return Err(Error::new(format!(
                "{field} is not the PEM text of a CA certificate"
            )));
        }
        Ok(Self::Bundle(certificates))
    }
}

/// The TLS settings of a client that has this trust, and shows `identity` if asked.
pub fn client_config(trust: Trust, identity: Option<&Identity>) -> Result<ClientConfig, Error> {
    let provider = Arc::new(provider());
    let verifier: Arc<dyn ServerCertVerifier> = match trust {
        Trust::System => Arc::new(SystemVerifier::new(provider.clone())?),
        Trust::Anyone => Arc::new(Verifier::new(None, &provider)),
        Trust::Bundle(pinned) => Arc::new(Verifier::new(Some(pinned), &provider)),
    };
    let builder = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(verifier);
    Ok(match identity {
        Some(identity) => {
            let certified = SingleCertAndKey::from(identity.load(&provider)?);
            builder.with_client_cert_resolver(Arc::new(certified))
        }
        None => builder.with_no_client_auth(),
    })
}

/// The algorithms of `ring`, with the key exchanges in Go's order. rustls would begin
/// with P-384, which costs each end a millisecond for every connection.
fn provider() -> CryptoProvider {
    #[expect(
        deprecated,
        reason = "kube links this provider, and a second one is not worth its build"
    )]
    let defaults = crypto::ring::default_provider();
    CryptoProvider {
        kx_groups: vec![X25519, SECP256R1, SECP384R1],
        ..defaults
    }
}

/// Those of `bundle` that may vouch for another certificate.
fn issuers<'b>(bundle: impl Iterator<Item = &'b CertificateDer<'static>>) -> RootCertStore {
    // A server's own certificate vouches for no other. Version 1 cannot say which it is,
    // and Go lets it issue.
    let may_issue = |der: &&CertificateDer<'_>| {
        parse_x509_certificate(der)
            .is_ok_and(|(_, parsed)| parsed.is_ca() || parsed.version() == X509Version::V1)
    };
    let mut issuers = RootCertStore::empty();
    issuers.add_parsable_certificates(bundle.filter(may_issue).cloned());
    issuers
}

/// With no bundle, it accepts every server.
#[derive(Debug)]
struct Verifier {
    bundle: Option<Vec<CertificateDer<'static>>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    fn new(bundle: Option<Vec<CertificateDer<'static>>>, provider: &CryptoProvider) -> Self {
        let algorithms = provider.signature_verification_algorithms;
        Self { bundle, algorithms }
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(bundle) = &self.bundle else {
            return Ok(ServerCertVerified::assertion());
        };
        let parsed = ParsedCertificate::try_from(shown)?;
        let verify = |issuers: RootCertStore| {
            let all = self.algorithms.all;
            verify_server_cert_signed_by_trust_anchor(&parsed, &issuers, intermediates, now, all)
        };
        // Go checks the dates of a CA too, and rustls does not.
        let current = bundle.iter().filter(|der| check_dates(der, now).is_ok());
        if bundle.contains(shown) {
            check_dates(shown, now)?;
            check_purpose(shown)?;
        } else if let Err(error) = verify(issuers(current)) {
            verify(issuers(bundle.iter())).map_err(|_| error)?;
            let cause = Error::new(
                "the CA certificate that vouches for the server has expired or is not valid yet; \
                 renew it, or check this machine's clock",
            );
            return Err(OtherError(Arc::new(cause)).into());
        }
        verify_server_name(&parsed, name)?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self.bundle {
            Some(_) => crypto::verify_tls12_signature(message, shown, signature, &self.algorithms),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self.bundle {
            Some(_) => crypto::verify_tls13_signature(message, shown, signature, &self.algorithms),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn check_dates(der: &[u8], now: UnixTime) -> Result<(), CertificateError> {
    let (_, certificate) =
        parse_x509_certificate(der).map_err(|_| CertificateError::BadEncoding)?;
    let now = i64::try_from(now.as_secs()).unwrap_or(i64::MAX);
    if now < certificate.validity().not_before.timestamp() {
        return Err(CertificateError::NotValidYet);
    }
    if now > certificate.validity().not_after.timestamp() {
        return Err(CertificateError::Expired);
    }
    Ok(())
}

fn check_purpose(der: &[u8]) -> Result<(), CertificateError> {
    let (_, certificate) =
        parse_x509_certificate(der).map_err(|_| CertificateError::BadEncoding)?;
    match certificate.extended_key_usage() {
        Ok(None) => Ok(()),
        Ok(Some(usage)) if usage.value.server_auth || usage.value.any => Ok(()),
        _ => Err(CertificateError::InvalidPurpose),
    }
}
