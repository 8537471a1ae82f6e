//! What works, but may not be what the user meant.

use super::{LINES, Site};

#[test]
fn a_name_that_add_k8s_refuses_gets_a_warning() {
    for line in LINES {
        let site = Site::new(line);
        for name in ["microk8s", "aws", "localhost"] {
            site.run(&format!("add-cloud {name} --dry-run"))
                .exits(0)
                .says(&format!("refuses the name {name}"));
        }
        site.run("add-cloud edge --dry-run")
            .exits(0)
            .never_says("refuses the name");
    }
}

#[test]
fn a_region_that_is_new_to_the_cloud_gets_a_warning() {
    for line in LINES {
        let site = Site::new(line);
        site.run("add-cloud edge --region ec2/us-east-1")
            .exits(0)
            .never_says("is new to this cloud");
        site.run("add-cloud edge --region ec2/us-east-2")
            .exits(0)
            .says("us-east-2 is new to this cloud, which has us-east-1");
    }
}

#[test]
fn an_uploaded_token_that_expires_gets_a_warning() {
    for line in LINES {
        let site = Site::new(line);
        site.lab.kubectl("create serviceaccount brief");
        let token = site.lab.kubectl("create token brief");
        let command =
            format!("add-cloud edge --skip-service-account --skip-storage --token {token}");
        site.run(&command)
            .exits(0)
            .says("its token expires at 20")
            .hides(token.trim());
        site.run("add-cloud edge").exits(0).never_says("expires");
    }
}
