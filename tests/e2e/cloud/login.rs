//! Finding a controller, and logging in to it.

use std::fs;

use serde_json::json;
use tfsafe_harness::juju::{Controller, Line, Mishap};
use tfsafe_harness::{Authority, Kubelet, free_port};

use super::{STORE, Site};
use crate::support::Lab;
use crate::terminal::assert_exits;

/// Exits 2 if it gets to look at the controller.
pub const PROBE: &str = "verify edge --skip-service-account --skip-storage";

impl Site {
    pub fn without_cluster() -> Self {
        Self::at(Lab::new(), Line::Juju3)
    }

    /// Takes the password out of the client store.
    pub fn take_password(&self) -> String {
        self.lab.write(
            format!("{STORE}/accounts.yaml"),
            "controllers: {prod: {user: admin@local}}",
        );
        self.juju.state().passwords["admin"].clone()
    }

    /// Adds `staging` to the store, and makes `current` the current controller.
    pub fn with_staging(&self, current: &str) -> Controller {
        let staging = Controller::start(Line::Juju4);
        let controllers = json!({"prod": self.juju.entry(), "staging": staging.entry()});
        let account =
            |it: &Controller| json!({"user": "admin", "password": it.state().passwords["admin"]});
        let accounts =
            json!({"controllers": {"prod": account(&self.juju), "staging": account(&staging)}});
        self.lab.write(
            format!("{STORE}/controllers.yaml"),
            json!({"controllers": controllers, "current-controller": current}).to_string(),
        );
        self.lab
            .write(format!("{STORE}/accounts.yaml"), accounts.to_string());
        staging
    }
}

#[test]
fn the_controller_is_chosen_in_jujus_order() {
    let site = Site::without_cluster();
    let _staging = site.with_staging("prod");
    let probe = |flags: &str| site.lab.tfsafe(&format!("{PROBE} {flags}"));
    probe("").run().exits(2).says("prod (Juju 3.6");
    probe("")
        .env("JUJU_CONTROLLER", "staging")
        .run()
        .exits(2)
        .says("staging (Juju 4.0");
    probe("")
        .env("JUJU_MODEL", "staging:web")
        .run()
        .exits(2)
        .says("staging (");
    probe("")
        .env("JUJU_MODEL", "staging:web")
        .env("JUJU_CONTROLLER", "prod")
        .run()
        .exits(1)
        .says("unset one");
    probe("-c staging")
        .env("JUJU_CONTROLLER", "prod")
        .env("JUJU_CONTROLLER_ADDRESSES", "127.0.0.1:1")
        .run()
        .exits(2)
        .says("staging (");
    probe("-c absent")
        .run()
        .exits(1)
        .says("choose one of prod, staging");
    probe("")
        .env("JUJU_DATA", "elsewhere")
        .run()
        .exits(1)
        .says("elsewhere/controllers.yaml");
}

#[test]
fn the_providers_variables_need_no_store_and_dead_endpoints_do_not_matter() {
    let site = Site::without_cluster();
    let password = site.take_password();
    fs::remove_dir_all(site.lab.home().join(STORE)).unwrap();
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let addresses = format!(
        "127.0.0.1:{}, {},{}",
        free_port(),
        silent.local_addr().unwrap(),
        site.juju.address()
    );
    let probe = site
        .lab
        .tfsafe(PROBE)
        .env("JUJU_CONTROLLER_ADDRESSES", addresses)
        .env("JUJU_CA_CERT", &site.juju.ca);
    probe
        .env("JUJU_USERNAME", "admin")
        .env("JUJU_PASSWORD", password)
        .run()
        .exits(2);
}

#[test]
fn a_wrong_password_and_a_wrong_ca_each_say_where_they_came_from() {
    let site = Site::without_cluster();
    site.lab
        .tfsafe(PROBE)
        .env("JUJU_PASSWORD", "wrong")
        .run()
        .exits(1)
        .says("does not accept the user admin with the password from JUJU_PASSWORD");
    site.change_entry(|entry| entry["ca-cert"] = Authority::new("juju-ca").pem().into());
    site.juju.state().frames.clear();
    site.run(PROBE)
        .exits(1)
        .says("does not verify against the CA from ca-cert in");
    assert!(site.juju.state().frames.is_empty());
}

#[test]
fn a_macaroon_logs_in_until_either_side_finds_it_expired() {
    let (site, expired) = (
        Site::without_cluster(),
        "the stored login (macaroon) has expired",
    );
    let store = site.lab.home().join(STORE);
    site.juju
        .write_macaroon(&store, "2999-01-01T00:00:00.123456789+01:00");
    site.run(PROBE).exits(2);
    site.juju.state().macaroons.clear();
    site.run(PROBE).exits(1).says(expired).says("JUJU_PASSWORD");
    site.juju.write_macaroon(&store, "2020-01-01T00:00:00Z");
    site.run(PROBE).exits(1).says(expired);
}

#[test]
fn jaas_is_not_supported() {
    let site = Site::without_cluster();
    site.juju.sabotage(|_| {
        Some(Mishap::Refuse(
            "JIMM does not support login from old clients".into(),
            "not supported",
        ))
    });
    site.run(PROBE)
        .exits(1)
        .says("is JAAS, which is not supported");
    site.juju.sabotage(|_| None);
    site.change_entry(|entry| entry["oidc-login"] = true.into());
    site.run(PROBE)
        .exits(1)
        .says("is JAAS, which is not supported");
}

#[test]
fn a_controller_on_kubernetes_is_reached_by_port_forward() {
    let site = Site::without_cluster();
    let Lab {
        cluster,
        namespace,
        user,
        ..
    } = &site.lab;
    let _kubelet = Kubelet::host(
        cluster,
        namespace,
        "controller-service",
        17070,
        site.juju.address(),
    );
    let hosted_at = |api_host: &str| {
        let config = json!({
            "api-host": api_host, "ca-cert": cluster.endpoint.ca, "namespace": namespace,
            "remote-port": "17070", "service": "controller-service", "service-account-token": user.token,
        });
        site.change_entry(|entry| {
            entry["api-endpoints"] = json!([format!("127.0.0.1:{}", free_port())]);
            entry["proxy-config"] = json!({"type": "kubernetes-port-forward", "config": config});
        });
    };
    hosted_at(&cluster.endpoint.address);
    site.run("add-cloud edge --skip-service-account --skip-storage")
        .exits(0);
    let stale = format!("https://127.0.0.1:{}", free_port());
    hosted_at(&stale);
    site.run(&format!("{PROBE} --timeout 2s"))
        .exits(1)
        .says(&format!("{stale} (api-host in controllers.yaml)"));
}

#[test]
fn only_a_terminal_is_asked_for_a_password() {
    let site = Site::without_cluster();
    let password = site.take_password();
    site.run(PROBE).exits(1).says("set JUJU_PASSWORD");
    site.run("login")
        .exits(1)
        .says("--password-stdin, or set JUJU_PASSWORD");
    site.lab
        .tfsafe("login --password-stdin")
        .stdin(&password)
        .run()
        .exits(1)
        .says("keyring is not available")
        .says("JUJU_PASSWORD");

    let mut terminal = site.lab.tfsafe(PROBE).on_terminal();
    terminal.exp_string("Password for admin on prod").unwrap();
    // Input that comes before echo is turned off is thrown away, so it is typed until
    // it is taken.
    tfsafe_harness::eventually("the password is taken", || {
        terminal.send_line(&password).unwrap();
        site.juju
            .state()
            .frames
            .iter()
            .filter(|frame| frame.method() == "Login")
            .count()
            > 1
    });
    assert_exits(terminal, 2);
}

#[test]
fn only_a_terminal_is_asked_which_controller() {
    let site = Site::without_cluster();
    let _staging = site.with_staging("");
    site.run(PROBE)
        .exits(1)
        .says("choose one of prod, staging with -c or JUJU_CONTROLLER");
    let mut terminal = site.lab.tfsafe(PROBE).on_terminal();
    terminal.exp_string("staging").unwrap();
    terminal.send_line("j").unwrap();
    assert!(assert_exits(terminal, 2).contains("staging (Juju 4.0"));
}

#[test]
fn a_controller_is_reached_through_the_proxy_that_juju_would_use() {
    for line in super::LINES {
        let site = Site::new(line);
        let tunnel = tfsafe_harness::Tunnel::start(&site.juju.address());
        site.change_entry(|entry| entry["api-endpoints"] = json!(["juju.invalid:17070"]));
        // Unlike kubectl, juju falls back on the proxy for plain HTTP.
        for variable in ["HTTPS_PROXY", "http_proxy"] {
            site.lab
                .tfsafe("add-cloud edge")
                .env(variable, tunnel.url())
                .run()
                .exits(0);
            assert!(tunnel.take_count() > 0);
        }
    }
}
