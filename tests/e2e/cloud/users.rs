//! Users who have no credential yet, or two of one name.

use tfsafe_harness::juju::Line;

use super::{LINES, Site};

#[test]
fn a_user_who_has_no_credential_can_verify_add_and_remove() {
    for line in LINES {
        let site = Site::new(line);
        site.run("add-cloud edge").exits(0);
        site.juju.state().credentials.clear();
        site.read_only("verify edge")
            .exits(2)
            .says("+ Credential edge");
        site.run("add-cloud edge").exits(0);
        site.assert_settled("");
        site.juju.state().credentials.clear();
        site.run("remove-cloud edge").exits(0);
    }
}

#[test]
fn juju_4_cannot_pass_off_another_clouds_credential_of_the_same_name() {
    let site = Site::in_use(Line::Juju4);
    site.copy_credential(["aaa", "admin", "edge"]);
    site.juju
        .state()
        .credentials
        .retain(|[cloud, ..], _| cloud != "edge");
    site.read_only("verify edge")
        .exits(2)
        .says("+ Credential edge");
}
