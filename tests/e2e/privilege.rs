//! Identities that may do little.

use serde_json::json;

use crate::support::Lab;
use crate::support::manifests::{DEPLOYMENT, config_map, config_maps, secret};

/// An admin in the same namespace.
fn apply_as_admin(lab: &Lab, manifest: &str) {
    lab.apply(
        manifest,
        &format!("--token {}", lab.cluster.new_admin().token),
    )
    .exits(0);
}

#[test]
fn get_and_list_are_enough_for_a_verdict() {
    let (lab, app) = (Lab::as_guest(), config_maps(5, "1") + DEPLOYMENT);
    apply_as_admin(&lab, &app);
    lab.grant("get,list", "configmaps,deployments");
    lab.verify(&app, "").exits(0).says("6 in sync");
    lab.verify(&config_map("absent", "1"), "")
        .exits(2)
        .says("1 to create");
    lab.patch(
        "kubectl-edit",
        "configmap/map-3",
        json!({"data": {"key": "2"}}),
    );
    lab.verify(&app, "")
        .exits(2)
        .says("data.key")
        .says("changed by kubectl-edit");
    lab.apply(&app, "--force-conflicts")
        .exits(1)
        .says("forbidden")
        .wrote_nothing();
}

#[test]
fn what_only_a_dry_run_could_settle_is_unconfirmed_and_drift_outranks_it() {
    let lab = Lab::as_guest();
    apply_as_admin(&lab, DEPLOYMENT);
    lab.grant("get,list", "configmaps,deployments");
    let dropped = DEPLOYMENT.replace("  replicas: 2\n", "");
    lab.verify(&dropped, "")
        .exits(1)
        .says("spec.replicas   2 → (absent)")
        .says("1 unconfirmed");
    lab.verify(&(dropped + &config_map("absent", "1")), "")
        .exits(2)
        .says("2 of these unconfirmed")
        .never_says("error:");
}

#[test]
fn a_plan_that_only_reads_shows_dropped_fields_conflicts_and_unconfirmed_deletions() {
    let lab = Lab::as_guest();
    let admin = format!("--applyset shop --token {}", lab.cluster.new_admin().token);
    lab.apply(&(config_maps(2, "1") + DEPLOYMENT), &admin)
        .exits(0);
    lab.grant("get,list", "configmaps,deployments");
    lab.patch(
        "kubectl-edit",
        "configmap/map-0",
        json!({"data": {"key": "2"}}),
    );
    let edited = DEPLOYMENT
        .replace("  replicas: 2\n", "")
        .replace("web:1", "web:2");
    lab.verify(&(config_maps(1, "1") + &edited), "--applyset shop --prune")
        .exits(2)
        .says("web:1 → web:2")
        .says("spec.replicas   2 → (absent)")
        .says("conflict: kubectl-edit owns data.key")
        .says("2 to update, 1 to delete; 3 of these unconfirmed");
}

#[test]
fn get_alone_does_for_list() {
    let (lab, app) = (Lab::as_guest(), config_maps(8, "1"));
    apply_as_admin(&lab, &app);
    lab.grant("get", "configmaps");
    lab.verify(&app, "").exits(0).says("8 in sync");
}

#[test]
fn an_identity_confined_to_a_namespace_can_do_everything_there() {
    let (lab, flags) = (Lab::as_guest(), "--applyset shop --prune");
    lab.grant("get,list,create,patch,delete", "configmaps,deployments");
    lab.apply(&(config_maps(5, "1") + DEPLOYMENT), flags)
        .exits(0);
    lab.apply(&config_maps(4, "2"), &format!("{flags} --wait"))
        .exits(0)
        .says("4 updated, 2 deleted");
    lab.assert_settled(&config_maps(4, "2"), flags);
    lab.tfsafe("delete --applyset shop").run().exits(0);
}

#[test]
fn forbidden_is_an_error_and_never_missing() {
    let lab = Lab::as_guest();
    for count in [1, 5] {
        lab.verify(&config_maps(count, "1"), "")
            .exits(1)
            .says("forbidden")
            .never_says("to create");
        lab.prepare("delete", &config_maps(count, "1"), "")
            .run()
            .exits(1)
            .says("forbidden")
            .never_says("gone");
    }
}

#[test]
fn a_forbidden_object_does_not_keep_the_others_of_its_kind_from_a_verdict() {
    let (lab, app) = (Lab::as_guest(), config_maps(50, "1"));
    apply_as_admin(&lab, &app);
    lab.grant_for_names("get", "configmaps", &["map-0", "map-8", "map-9"]);
    let ran = lab
        .verify(&app, "")
        .exits(1)
        .says("3 in sync")
        .says("(and 44 more; see --full): configmaps is forbidden");
    assert_eq!(ran.output().matches("error:").count(), 1);
    lab.verify(&config_maps(2, "1"), "")
        .exits(1)
        .says("1 in sync")
        .says(r#"map-1: configmaps "map-1" is forbidden"#);
}

#[test]
fn delete_names_each_forbidden_object_and_deletes_no_other() {
    let (lab, app) = (Lab::as_guest(), config_maps(4, "1"));
    apply_as_admin(&lab, &app);
    lab.grant_for_names("get,delete", "configmaps", &["map-0", "map-2"]);
    let ran = lab
        .prepare("delete", &app, "-o json")
        .run()
        .exits(1)
        .wrote_nothing();
    let records = ran.json()["records"].as_array().unwrap().clone();
    let forbidden = records
        .iter()
        .filter(|record| record["code"] == "forbidden");
    assert_eq!(
        Vec::from_iter(forbidden.map(|record| &record["subject"]["name"])),
        ["map-1", "map-3"]
    );
}

#[test]
fn a_forbidden_dependency_is_named_with_what_depends_on_it() {
    let lab = Lab::as_guest();
    lab.grant("get,create,patch", "configmaps");
    let annotations = json!({"config.kubernetes.io/depends-on": "/namespaces/$NS/Secret/db"});
    let metadata = json!({"name": "app", "annotations": annotations});
    let app = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata});
    lab.verify(&app.to_string(), "")
        .exits(1)
        .says("/app depends on Secret")
        .says("forbidden");
}

/// A Secret, and a ConfigMap that `-l tier=app` selects without it.
fn secret_and_url(password: &str, url: &str) -> String {
    let labelled = config_map("url", url).replace("name: url", "name: url, labels: {tier: app}");
    secret("db", password) + &labelled
}

#[test]
fn an_old_value_is_hidden_if_it_may_be_a_copy_of_a_secret_that_cannot_be_read() {
    let lab = Lab::as_guest();
    apply_as_admin(
        &lab,
        &secret_and_url("Old-Passw0rd", "pg://u:Old-Passw0rd@db"),
    );
    lab.grant("get", "configmaps");
    for (flags, status) in [("", 1), ("-o json", 1), ("-l tier=app", 2)] {
        lab.verify(&secret_and_url("New-Passw0rd", "pg://u@db"), flags)
            .exits(status)
            .says("data.key")
            .says("/db cannot be read")
            .hides("Old-Passw0rd");
    }
}

#[test]
fn a_plan_that_hides_an_old_value_still_binds_the_new_one() {
    let lab = Lab::as_guest();
    let app = |url| secret_and_url("Any-Passw0rd", url);
    apply_as_admin(&lab, &app("pg://the-old-one"));
    lab.grant("get,patch", "configmaps");
    lab.verify(&app("pg://reviewed"), "-l tier=app")
        .exits(2)
        .says("(hidden) → pg://reviewed");
    let plan = lab
        .verify(&app("pg://reviewed"), "-l tier=app -o json")
        .exits(2);
    lab.write("plan.json", plan.stdout);
    let flags = "-l tier=app --expect plan.json";
    lab.apply(&app("pg://another"), flags)
        .exits(1)
        .says("did not show")
        .wrote_nothing();
    lab.apply(&app("pg://reviewed"), flags).exits(0);
}

#[test]
fn an_old_value_is_hidden_if_the_secrets_of_the_set_cannot_be_listed() {
    let lab = Lab::as_guest();
    let app = secret("db", "Old-Passw0rd") + &config_map("url", "pg://u:Old-Passw0rd@db");
    let admin = format!("--applyset shop --token {}", lab.cluster.new_admin().token);
    lab.apply(&app, &admin).exits(0);
    lab.grant("get", "configmaps");
    lab.verify(&config_map("url", "pg://u@db"), "--applyset shop")
        .exits(2)
        .says("(hidden) → pg://u@db")
        .says("the list of the set's Secrets cannot be read");
}
