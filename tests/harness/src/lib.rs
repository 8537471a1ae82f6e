//! A real etcd and kube-apiserver on loopback, and the peers that tests put around them.
//! Everything here panics on failure, with the cause.

mod audit;
mod cluster;
mod daemon;
pub mod http;
pub mod juju;
mod kubelet;
mod openssl;
mod pki;
mod programs;
mod proxy;
mod server;
mod tunnel;
mod webhook;

use std::time::{Duration, Instant};

pub use audit::{Audit, Call};
pub use cluster::{Cluster, User};
pub use kubelet::Kubelet;
pub use openssl::version_1_client;
pub use pki::{Authority, Identity};
pub use programs::{Package, program, terraform_mirror};
pub use proxy::{Proxy, Verdict};
pub use server::{Server, free_port};
pub use tunnel::Tunnel;
pub use webhook::{Admission, Webhook};

/// Polls until `holds`. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn eventually(what: &str, holds: impl FnMut() -> bool) {
    assert!(within_limit(holds), "gave up waiting until {what}");
}

fn within_limit(mut holds: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    true
}
