//! A state that version 1 of the schemas and the private data wrote must open for good.

use std::fs;

use tfsafe_harness::juju::Line;

use super::{Project, config_map, resource};
use crate::cloud::Site;

const STATE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/e2e/provider/version-1.tfstate"
);

#[test]
fn a_state_of_version_1_is_read_whole() {
    let site = Site::new(Line::Juju3);
    let project = Project::new(&site.lab);
    let blocks = [
        resource(
            "manifest",
            &format!("manifest = {}", config_map("a", "one")),
        ),
        resource(
            "applyset",
            &format!(r#"name = "shop"; manifests = [{}]"#, config_map("b", "one")),
        ),
        resource(
            "juju_cloud",
            r#"name = "edge"; config_wo = { juju-no-proxy = "a" }"#,
        ),
    ];
    project.configure(&blocks.concat());
    site.lab
        .write("terraform.tfstate", fs::read(STATE).unwrap());
    let stored = project.state()["resources"].clone();

    // Its cluster and controller are others than these, so a refresh may forget nothing.
    project
        .run("plan")
        .exits(1)
        .says("on another controller")
        .never_says("cannot be read");
    let targets = "-target=tfsafe_manifest.it -target=tfsafe_applyset.it";
    project
        .run(&format!("apply -refresh-only -auto-approve {targets}"))
        .exits(0);
    for position in 0..3 {
        let attributes = |resources: &serde_json::Value| {
            resources[position]["instances"][0]["attributes"].clone()
        };
        let now = attributes(&project.state()["resources"]);
        for (name, value) in attributes(&stored).as_object().unwrap() {
            assert_eq!(now[name], *value, "{name}");
        }
    }
    project
        .run(&format!("apply -auto-approve {targets}"))
        .exits(0)
        .says("2 changed");
    let holder = &site.lab.get("configmap/shop")["metadata"]["labels"]["tfsafe/holder"];
    assert_eq!(holder, "63b5f00cb79e7f18b3723cf10ddd108b");
}
