//! Manners as a plugin of kubectl and of juju.

use tfsafe_harness::{Package, program};

use crate::support::manifests::config_map;
use crate::support::{Invocation, Lab};

#[test]
fn kubectl_runs_it_and_passes_its_exit_status_on() {
    let lab = Lab::new();
    lab.write("app.yaml", config_map("a", "1"));
    let kubectl = |args| Invocation::new(&lab, program(Package::Kubernetes, "kubectl"), args).run();
    kubectl("tfsafe verify -f app.yaml").exits(2);
    kubectl("tfsafe apply -f app.yaml").exits(0);
    kubectl("tfsafe apply --help")
        .exits(0)
        .says("Usage: kubectl tfsafe apply")
        .says("| kubectl tfsafe apply -f -");
}

#[test]
fn kubectl_completes_verbs_flags_contexts_and_controllers() {
    let lab = Lab::new();
    lab.write(
        ".local/share/juju/controllers.yaml",
        "controllers: {prod: {}, staging: {}}",
    );
    let complete = |before: &str, word: &str| {
        let kubectl = Invocation::new(
            &lab,
            program(Package::Kubernetes, "kubectl"),
            &format!("__complete tfsafe {before}"),
        );
        let stdout = kubectl.arg(word).run().exits(0).stdout;
        stdout
            .lines()
            .map(|line| line.split('\t').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(complete("", "a"), ["apply", "add-cloud", ":4"]);
    assert_eq!(complete("apply", "--force"), ["--force-conflicts", ":4"]);
    assert_eq!(complete("apply --context", ""), ["lab", ":4"]);
    assert_eq!(complete("add-cloud edge -c", "st"), ["staging", ":4"]);
    assert_eq!(complete("apply -f", ""), [":0"]);
}

#[test]
fn juju_gets_a_description_and_help_in_its_own_name() {
    let lab = Lab::new();
    let plugin = |args| {
        Invocation::new(&lab, env!("CARGO_BIN_EXE_juju-tfsafe"), args)
            .run()
            .exits(0)
    };
    assert_eq!(plugin("--description").stdout.lines().count(), 1);
    plugin("add-cloud --help").says("Usage: juju tfsafe add-cloud");
}

#[test]
fn every_subcommand_has_examples() {
    let lab = Lab::new();
    let help = lab
        .tfsafe("--help")
        .run()
        .exits(0)
        .never_says("terraform")
        .stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let first_words = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let verbs: Vec<_> = first_words
        .filter(|word| !["", "help"].contains(word))
        .collect();
    assert_eq!(verbs.len(), 10);
    for verb in verbs {
        lab.tfsafe(&format!("{verb} --help"))
            .run()
            .exits(0)
            .says(&format!("Examples:\n  tfsafe {verb}"));
    }
}
