//! The life of a cloud on a controller of your own. It adds one cloud with a random
//! name, and removes it.

use std::env;

use super::Site;
use tfsafe_harness::juju::Line;

const VARIABLES: [&str; 4] = [
    "JUJU_CONTROLLER_ADDRESSES",
    "JUJU_CA_CERT",
    "JUJU_USERNAME",
    "JUJU_PASSWORD",
];

#[test]
#[ignore = "needs a Juju controller, and a superuser of it, in the JUJU_* variables of Terraform's provider"]
fn a_cloud_is_added_verified_rotated_and_removed() {
    // A controller contacts a cluster only for models, so the throwaway one will do
    // wherever the controller is.
    let (lab, name) = (
        Site::new(Line::Juju3).lab,
        format!("tfsafe-test-{:08x}", fastrand::u32(..)),
    );
    let run = |verb: &str, flags: &str| {
        let variable =
            |name| env::var(name).unwrap_or_else(|_| panic!("set {}", VARIABLES.join(", ")));
        let invocation = lab.tfsafe(&format!("{verb} {name} {flags}"));
        VARIABLES
            .into_iter()
            .fold(invocation, |it, name| it.env(name, variable(name)))
            .run()
    };
    let [first, second] = [
        "--config juju-no-proxy=one",
        "--config juju-no-proxy=two --config automatically-retry-hooks=False",
    ];
    run("verify", first).exits(2).says("+ Cloud");
    println!("{}", run("add-cloud", first).exits(0).output());
    run("verify", first).exits(0);
    run("add-cloud", first)
        .exits(0)
        .never_says("updated")
        .wrote_nothing();
    run("verify", second).exits(2).says("one → two");
    run("add-cloud", &format!("{second} --rotate"))
        .exits(0)
        .says("Token   (hidden)");
    run("verify", second).exits(0);

    let _proxy = lab.proxy(|_, _| tfsafe_harness::Verdict::Relay);
    run("add-cloud", "").exits(0).says("~ Cloud");
    run("verify", second).exits(0);
    run("remove-cloud", "").exits(0).says("5 deleted");
    run("remove-cloud", "").exits(0).says("already gone");
}
