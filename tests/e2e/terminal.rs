//! What a person at a terminal sees, and is asked.

use rexpect::process::WaitStatus;
use rexpect::session::PtySession;

use crate::support::Lab;
use crate::support::manifests::{DEPLOYMENT, JOB, config_map};

/// The rest of the output.
#[track_caller]
pub fn assert_exits(mut terminal: PtySession, status: i32) -> String {
    let rest = terminal.exp_eof().unwrap();
    assert!(
        matches!(terminal.process().wait().unwrap(), WaitStatus::Exited(_, code) if code == status),
        "{rest}"
    );
    rest
}

#[track_caller]
pub fn answer(mut terminal: PtySession, shown: &str, reply: &str) -> PtySession {
    terminal.exp_string(shown).unwrap();
    terminal.exp_string("[y/N]").unwrap();
    terminal.send_line(reply).unwrap();
    terminal
}

#[test]
fn whatever_deletes_shows_the_plan_and_asks_first() {
    let next_job = JOB.replace("migrate:1", "migrate:2");
    for (verb, manifest, flags, shown) in [
        (
            "apply",
            &config_map("a", "1"),
            "--applyset shop --prune",
            "1 to delete",
        ),
        ("apply", &next_job, "--recreate", "1 to recreate"),
        ("delete", &next_job, "", "1 to delete"),
    ] {
        let lab = Lab::new();
        lab.apply(JOB, "--applyset shop").exits(0);
        let (uid, start) = (lab.uid("job/migrate"), || {
            lab.prepare(verb, manifest, flags).on_terminal()
        });
        assert!(assert_exits(answer(start(), shown, ""), 1).contains("nothing was written"));
        assert_eq!(lab.uid("job/migrate"), uid);
        assert_exits(answer(start(), shown, "y"), 0);
        assert_ne!(lab.get("job/migrate")["metadata"]["uid"], uid);
    }
}

#[test]
fn yes_skips_the_question_and_a_plain_apply_has_none() {
    let lab = Lab::new();
    assert!(assert_exits(lab.prepare("apply", JOB, "").on_terminal(), 0).contains("1 created"));
    assert!(
        assert_exits(lab.prepare("delete", JOB, "--yes").on_terminal(), 0).contains("1 deleted")
    );
}

#[test]
fn manifests_from_a_pipe_do_not_silence_the_question() {
    let lab = Lab::new();
    lab.apply(JOB, "").exits(0);
    let piped =
        crate::support::Invocation::new(&lab, "sh", "-c").arg("cat app.yaml | tfsafe delete -f -");
    assert_exits(answer(piped.on_terminal(), "1 to delete", "n"), 1);
    assert!(lab.get("job/migrate").is_object());
}

#[test]
fn colour_and_progress_are_for_a_terminal_only() {
    let lab = Lab::new();
    let waited = assert_exits(
        lab.prepare("apply", DEPLOYMENT, "--wait --timeout 1s")
            .on_terminal(),
        1,
    );
    assert!(
        waited.contains("\x1b[31m") && waited.contains("waiting"),
        "{waited}"
    );
    let plain = assert_exits(
        lab.prepare("verify", JOB, "")
            .env("NO_COLOR", "1")
            .on_terminal(),
        2,
    );
    assert!(!plain.contains("\x1b[32m"), "{plain}");
    assert_eq!(lab.verify(JOB, "").never_says("\x1b").stderr, "");
}

#[test]
fn control_characters_from_a_manifest_or_a_server_are_escaped() {
    let lab = Lab::new();
    lab.apply(&config_map("a", r#""\e[2Jold\u009b""#), "")
        .exits(0);
    for format in ["text", "json"] {
        let verify = |manifest: &str| {
            lab.verify(manifest, &format!("-o {format}"))
                .never_says("\x1b")
                .never_says("\u{9b}")
        };
        verify(&config_map("a", r#""\e]0;new\a""#)).exits(2);
        verify(&config_map(r#""\e[2J""#, "1")).exits(1);
        verify(&(config_map("a", "1") + r#""\e[2J": 1"#)).exits(1);
    }
}

#[test]
fn a_name_stays_a_name_in_a_url() {
    let lab = Lab::new();
    let role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: 'a b?dryRun=All#c&d:é'}}";
    lab.apply(role, "--field-manager a&force=x").exits(0);
    assert_eq!(
        lab.get("roles")["items"][0]["metadata"]["name"],
        "a b?dryRun=All#c&d:é"
    );
    lab.prepare("delete", role, "")
        .run()
        .exits(0)
        .says("1 deleted");
}
