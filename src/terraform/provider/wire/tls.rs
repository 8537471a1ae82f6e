//! Mutual TLS as Terraform's plugins have it: each side makes a certificate for this one
//! process, and hands it to the other outside the connection.

use std::io;
use std::sync::Arc;

use p521::ecdsa::signature::Verifier;
use p521::ecdsa::{Signature, VerifyingKey};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::client::danger::HandshakeSignatureValid;
use tokio_rustls::rustls::crypto::{self, WebPkiSupportedAlgorithms};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, UnixTime};
use tokio_rustls::rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use tokio_rustls::rustls::{
    CertificateError, DigitallySignedStruct, DistinguishedName, Error, PeerIncompatible,
    ServerConfig, SignatureScheme, version,
};

/// Accepts only the client whose certificate is `client_pem`. Also gives the certificate
/// that this client must trust.
pub fn acceptor(client_pem: &str) -> io::Result<(TlsAcceptor, CertificateDer<'static>)> {
    #[expect(
        deprecated,
        reason = "kube links this provider, and a second one is not worth its build"
    )]
    let provider = crypto::ring::default_provider();
    let client = OneClient {
        certificate: CertificateDer::from_pem_slice(client_pem.as_bytes())
            .map_err(io::Error::other)?,
        algorithms: provider.signature_verification_algorithms,
    };
    let own = rcgen::generate_simple_self_signed(["localhost".into()]).map_err(io::Error::other)?;
    let certificate = own.cert.der().clone();
    let key = PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
    let mut config = ServerConfig::builder_with_provider(Arc::new(provider))
        .with_protocol_versions(&[&version::TLS13])
        .map_err(io::Error::other)?
        .with_client_cert_verifier(Arc::new(client))
        .with_single_cert(vec![certificate.clone()], key.into())
        .map_err(io::Error::other)?;
    config.alpn_protocols = vec![b"h2".into()];
    Ok((Arc::new(config).into(), certificate))
}

/// Terraform's certificate is a CA, which webpki refuses for a client, so it is known by
/// its bytes.
#[derive(Debug)]
struct OneClient {
    certificate: CertificateDer<'static>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ClientCertVerifier for OneClient {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        shown: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        if *shown == self.certificate {
            Ok(ClientCertVerified::assertion())
        } else {
            Err(CertificateError::UnknownIssuer.into())
        }
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Err(PeerIncompatible::Tls12NotOffered.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if signed.scheme != SignatureScheme::ECDSA_NISTP521_SHA512 {
            return crypto::verify_tls13_signature(message, certificate, signed, &self.algorithms);
        }
        verify_p521(message, certificate, signed.signature())
            .ok_or(CertificateError::BadSignature.into())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        let mut schemes = self.algorithms.supported_schemes();
        schemes.push(SignatureScheme::ECDSA_NISTP521_SHA512);
        schemes
    }
}

/// Terraform's key is on the curve P-521, which `ring` lacks.
fn verify_p521(
    message: &[u8],
    certificate: &[u8],
    signature: &[u8],
) -> Option<HandshakeSignatureValid> {
    let (_, certificate) = x509_parser::parse_x509_certificate(certificate).ok()?;
    let key =
        VerifyingKey::from_sec1_bytes(&certificate.public_key().subject_public_key.data).ok()?;
    key.verify(message, &Signature::from_der(signature).ok()?)
        .ok()?;
    Some(HandshakeSignatureValid::assertion())
}
