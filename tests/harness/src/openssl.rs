//! Client certificates of the kinds that only OpenSSL still makes.

use std::fs;
use std::process::Command;

use crate::{Authority, Identity, Package, program};

/// An X.509 version 1 certificate of a cluster administrator, as MicroK8s issues.
/// `generate_key` is the arguments with which `openssl` prints a key.
pub fn version_1_client(authority: &Authority, generate_key: &str) -> Identity {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let openssl = |args: &str| {
        let mut command = Command::new(program(Package::OpenSsl, "openssl"));
        command.current_dir(&folder).args(args.split_whitespace());
        let output = command.output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "openssl {args}: {stderr}");
        String::from_utf8(output.stdout).unwrap()
    };
    let key = openssl(generate_key);
    write("user.key", &key);
    write("ca.crt", &authority.pem());
    write("ca.key", &authority.key_pem());
    write("empty.cnf", "");
    let certificate = openssl(
        "req -new -x509v1 -config empty.cnf -key user.key -CA ca.crt -CAkey ca.key
         -subj /CN=admin/O=system:masters",
    );
    write("user.crt", &certificate);
    assert!(openssl("x509 -in user.crt -text").contains("Version: 1 "));
    Identity { certificate, key }
}
