//! `microk8s config | tfsafe add-cloud edge`, and other text on stdin.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::thread;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tfsafe_harness::juju::Line;

use super::{LINES, Site};

fn open_pipe(text: &str) -> (PipeReader, PipeWriter) {
    let (reader, mut writer) = io::pipe().unwrap();
    writer.write_all(text.as_bytes()).unwrap();
    (reader, writer)
}

fn pipe(text: &str) -> PipeReader {
    open_pipe(text).0
}

/// A site whose default kubeconfig is of no use, and the kubeconfig that is.
fn with_a_wrong_default(line: Line) -> (Site, String) {
    let site = Site::new(line);
    let kubeconfig = site.lab.kubeconfig().to_string();
    site.lab.write(".kube/config", "clusters: [");
    (site, kubeconfig)
}

#[test]
fn every_cloud_command_uses_the_kubeconfig_on_stdin() {
    for line in LINES {
        let (site, kubeconfig) = with_a_wrong_default(line);
        let command = |verb| site.lab.tfsafe(&format!("{verb} edge"));
        command("add-cloud")
            .stdin_from(pipe(&kubeconfig))
            .run()
            .exits(0);
        command("verify").stdin(&kubeconfig).run().exits(0);
        let cluster = site.lab.kubeconfig()["clusters"][0]["name"]
            .as_str()
            .unwrap()
            .to_owned();
        command("add-cloud")
            .arg("--cluster-name")
            .arg(cluster)
            .stdin(&kubeconfig)
            .run()
            .exits(0);
        command("verify")
            .stdin_from(pipe(&BASE64_STANDARD.encode(&kubeconfig)))
            .run()
            .exits(0);
        command("remove-cloud")
            .stdin_from(pipe(&kubeconfig))
            .run()
            .exits(0)
            .says("5 deleted");
    }
}

#[test]
fn a_kubeconfig_that_comes_late_and_in_pieces_is_waited_for() {
    let (site, kubeconfig) = with_a_wrong_default(Line::Juju3);
    let (reader, mut writer) = open_pipe("");
    let running = site.lab.tfsafe("add-cloud edge").stdin_from(reader).spawn();
    let (beginning, rest) = kubeconfig.split_at(5);
    for piece in [beginning, rest] {
        thread::sleep(Duration::from_millis(700));
        writer.write_all(piece.as_bytes()).unwrap();
    }
    drop(writer);
    running.finish().exits(0);
}

#[test]
fn the_lines_of_a_while_read_loop_are_left_unread() {
    let site = Site::new(Line::Juju3);
    site.run("add-cloud edge").exits(0);
    let lines = "core clusters/core.yaml\nlab clusters/lab.yaml\n";
    let reader = pipe(lines);
    let command = site
        .lab
        .tfsafe("add-cloud edge")
        .stdin_from(reader.try_clone().unwrap());
    command.run().exits(0).says("is left unread");
    assert_eq!(io::read_to_string(reader).unwrap(), lines);

    let file = std::fs::File::open(site.lab.write("lines", lines)).unwrap();
    let command = site
        .lab
        .tfsafe("verify edge")
        .stdin_from(file.try_clone().unwrap());
    command.run().exits(0).says("is left unread");
    assert_eq!(io::read_to_string(file).unwrap(), lines);
}

#[test]
fn a_pipe_that_stays_silent_registers_nothing() {
    let site = Site::new(Line::Juju3);
    let (reader, _writer) = open_pipe("");
    site.lab
        .tfsafe("add-cloud edge")
        .stdin_from(reader)
        .run()
        .exits(1)
        .says("nothing came on stdin in 10 s")
        .wrote_nothing();
    assert!(site.juju.take_writes().is_empty());
}

#[test]
fn after_a_program_that_failed_the_current_context_serves_only_for_the_clouds_own_cluster() {
    let site = Site::new(Line::Juju3);
    let after_a_failure = |args: &str| site.lab.tfsafe(args).stdin_from(pipe("")).run();
    after_a_failure("add-cloud edge")
        .exits(1)
        .says("--context or --kubeconfig")
        .wrote_nothing();
    after_a_failure("add-cloud edge --context lab").exits(0);
    after_a_failure("verify edge")
        .exits(0)
        .says("so the current context is used");
    site.juju.take_writes();
    site.lab
        .connect_to(&site.lab.cluster.server().replace("127.0.0.1", "localhost"));
    for verb in ["add-cloud", "verify", "remove-cloud"] {
        after_a_failure(&format!("{verb} edge"))
            .exits(1)
            .says("stdin is empty")
            .wrote_nothing();
    }
    assert!(site.juju.take_writes().is_empty());
}

#[test]
fn a_broken_kubeconfig_on_stdin_never_leads_to_the_current_context() {
    let site = Site::new(Line::Juju3);
    site.run("add-cloud edge").exits(0);
    site.juju.take_writes();
    for verb in ["add-cloud", "verify", "remove-cloud"] {
        let command = site.lab.tfsafe(&format!("{verb} edge"));
        command
            .stdin_from(pipe("apiVersion: v1\nclusters: ["))
            .run()
            .exits(1)
            .says("stdin")
            .wrote_nothing();
    }
    assert!(site.juju.take_writes().is_empty());
}

#[test]
fn a_flag_that_names_the_kubeconfig_wins_over_stdin() {
    let site = Site::new(Line::Juju3);
    let command = site.lab.tfsafe("add-cloud edge --kubeconfig .kube/config");
    command.stdin_from(pipe("clusters: [")).run().exits(0);
}
