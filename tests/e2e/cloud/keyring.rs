//! `login` and `logout`, against a real Secret Service.

use super::Site;
use super::login::PROBE;
use crate::support::Invocation;

/// Each call has a bus and a daemon of its own, and the keyring's file in the lab's
/// home lasts between them.
const IN_SESSION: &str = r#"
printf test | gnome-keyring-daemon --unlock --components=secrets >/dev/null
exec tfsafe "$@""#;

#[test]
#[ignore = "needs dbus-run-session and gnome-keyring-daemon; .ci/run installs them and runs it"]
fn a_password_is_kept_by_controller_and_user_until_logout() {
    let site = Site::without_cluster();
    let password = site.take_password();
    let tfsafe = |args: &str| {
        let session = Invocation::new(&site.lab, "dbus-run-session", "-- sh -c")
            .arg(IN_SESSION)
            .arg("sh");
        args.split_whitespace().fold(session, Invocation::arg)
    };
    tfsafe("login --password-stdin")
        .stdin("wrong")
        .run()
        .exits(1)
        .says("does not accept");
    tfsafe(PROBE).run().exits(1).says("no password is stored");
    tfsafe("login --password-stdin")
        .stdin(format!("{password}\r\n"))
        .run()
        .exits(0)
        .never_says(&password);
    tfsafe(PROBE).run().exits(2);
    tfsafe(&format!("{PROBE} --username bob"))
        .run()
        .exits(1)
        .says("no password is stored for bob");
    Invocation::new(&site.lab, "grep", &format!("-rl {password} ."))
        .run()
        .exits(1);

    site.change_entry(|entry| entry["uuid"] = "another".into());
    tfsafe(PROBE).run().exits(1).says("no password is stored");
    site.change_entry(|_| {});
    tfsafe("logout").run().exits(0).says("no longer has");
    tfsafe(PROBE).run().exits(1).says("no password is stored");
    tfsafe("logout").run().exits(0).says("has no password");

    let by_address = |args| {
        let located = tfsafe(args).env("JUJU_CONTROLLER_ADDRESSES", site.juju.address());
        located
            .env("JUJU_CA_CERT", &site.juju.ca)
            .env("JUJU_USERNAME", "admin")
    };
    by_address("login")
        .env("JUJU_PASSWORD", &password)
        .run()
        .exits(0);
    by_address(PROBE).run().exits(2);
    tfsafe(PROBE).run().exits(2);
}

#[test]
fn a_keyring_that_never_answers_is_given_up_on() {
    let site = Site::without_cluster();
    site.juju
        .write_macaroon(&site.lab.home().join(super::STORE), "2999-01-01T00:00:00Z");
    let path = site.lab.home().join("bus");
    let _silent = std::os::unix::net::UnixListener::bind(&path).unwrap();
    site.lab
        .tfsafe(PROBE)
        .env(
            "DBUS_SESSION_BUS_ADDRESS",
            format!("unix:path={}", path.display()),
        )
        .run()
        .exits(2);
}
