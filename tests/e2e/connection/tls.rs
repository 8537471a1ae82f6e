//! Which client certificates can be used, and which servers are trusted.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use tfsafe_harness::{Identity, Proxy, Verdict, version_1_client};

use super::{probe, reply_with, use_plugin, use_user};
use crate::support::Lab;
use crate::support::manifests::config_map;

fn use_identity(lab: &Lab, certificate: &str, key: &str) {
    let [certificate, key] = [certificate, key].map(|pem| BASE64_STANDARD.encode(pem));
    use_user(
        lab,
        json!({"client-certificate-data": certificate, "client-key-data": key}),
    );
}

#[test]
fn a_client_certificate_may_lie_beside_the_kubeconfig() {
    let lab = Lab::new();
    let identity = lab.cluster.authority.client("alice", "system:masters");
    lab.write(".kube/alice.crt", identity.certificate);
    lab.write(".kube/alice.key", identity.key);
    use_user(
        &lab,
        json!({"client-certificate": "alice.crt", "client-key": "alice.key"}),
    );
    probe(&lab, "").exits(2);
}

#[test]
fn a_version_1_certificate_connects_from_any_source() {
    let lab = Lab::new();
    let Identity { certificate, key } = version_1_client(&lab.cluster.authority, "genrsa 2048");
    use_identity(&lab, &certificate, &key);
    probe(&lab, "").exits(2);

    use_plugin(
        &lab,
        &reply_with(json!({"clientCertificateData": certificate, "clientKeyData": key})),
    );
    probe(&lab, "").exits(2);

    use_user(&lab, json!({}));
    lab.write("user.crt", certificate);
    lab.write("user.key", key);
    probe(&lab, "--client-certificate user.crt --client-key user.key").exits(2);
}

#[test]
fn a_key_is_read_by_its_content_whatever_its_label() {
    let lab = Lab::new();
    for generate_key in [
        "genrsa 2048",
        "genrsa -traditional 2048",
        "ecparam -genkey -name secp384r1",
    ] {
        let Identity { certificate, key } = version_1_client(&lab.cluster.authority, generate_key);
        let bare = key
            .replace(" RSA PRIVATE", " PRIVATE")
            .replace(" EC PRIVATE", " PRIVATE");
        for label in [" PRIVATE", " RSA PRIVATE", " EC PRIVATE"] {
            use_identity(&lab, &certificate, &bare.replace(" PRIVATE", label));
            probe(&lab, "").exits(2);
        }
    }
}

#[test]
fn a_key_that_cannot_be_used_is_refused_with_the_reason() {
    let lab = Lab::new();
    let authority = &lab.cluster.authority;
    for (generate_key, reason) in [
        ("ecparam -genkey -name secp521r1", "on the curve P-521"),
        ("genrsa 1024", "RSA with 1024 bits"),
    ] {
        let Identity { certificate, key } = version_1_client(authority, generate_key);
        use_identity(&lab, &certificate, &key);
        probe(&lab, "").exits(1).says(reason);
    }
    let [alice, bob] = ["alice", "bob"].map(|name| authority.client(name, "system:masters"));
    use_identity(&lab, &alice.certificate, &bob.key);
    probe(&lab, "")
        .exits(1)
        .says("not that of the client certificate");
}

#[test]
fn a_servers_own_certificate_trusts_that_server_alone_by_name_and_date() {
    let lab = Lab::new();
    let probe_trusting = |trusted: &Identity, shown: &Identity| {
        let front = Proxy::start_as(shown, lab.cluster, |_, _| Verdict::Relay);
        lab.write("trusted.crt", &trusted.certificate);
        probe(
            &lab,
            &format!(
                "--server {} --certificate-authority trusted.crt",
                front.server()
            ),
        )
    };
    let own = Identity::self_signed("127.0.0.1", 2200);
    let issued = lab.cluster.identity();
    probe_trusting(&own, &own).exits(2);
    probe_trusting(&issued, &issued).exits(2);

    let misnamed = Identity::self_signed("elsewhere", 2200);
    let expired = Identity::self_signed("127.0.0.1", 2020);
    for (trusted, shown, cause) in [
        (
            &own,
            &Identity::self_signed("127.0.0.1", 2200),
            "certificate",
        ),
        (&issued, &lab.cluster.identity(), "UnknownIssuer"),
        (&misnamed, &misnamed, "not valid for name"),
        (&expired, &expired, "Expired"),
    ] {
        let ran = probe_trusting(trusted, shown).exits(1).says(cause);
        assert!(ran.calls.is_empty());
    }
}

#[test]
fn skipping_verification_needs_no_system_roots() {
    let lab = Lab::new();
    lab.prepare(
        "verify",
        &config_map("a", "1"),
        "--insecure-skip-tls-verify",
    )
    .env("SSL_CERT_FILE", "/dev/null")
    .env("SSL_CERT_DIR", "absent")
    .run()
    .exits(2);
}
