//! Plants markers wherever a secret can be, drives every command down its paths, and
//! finds none in any output.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use tfsafe_harness::juju::{Line, Mishap};
use tfsafe_harness::{Admission, Webhook};

use crate::cloud::{STORE, Site};
use crate::support::manifests::{config_map, secret};
use crate::support::{Invocation, Lab, Ran};

const MARKER: &str = "hunter2marker";

struct Search {
    site: Site,
    secrets: Vec<String>,
}

impl Search {
    fn check(&self, ran: Ran) -> Ran {
        self.secrets
            .iter()
            .fold(ran, |ran, secret| ran.hides(secret))
    }

    /// In each format, with logs. `status` shows that the intended path was taken.
    #[track_caller]
    fn run(&self, args: &str, status: i32) {
        for format in ["text", "json"] {
            self.check(self.verbose(&format!("{args} -o {format}")).run())
                .exits(status);
        }
    }

    fn verbose(&self, args: &str) -> Invocation<'_> {
        self.site
            .lab
            .tfsafe(&format!("{args} -vvv"))
            .env("RUST_LOG", "trace")
    }

    #[track_caller]
    fn manifest(&self, rest: &str, [verified, applied]: [i32; 2]) {
        self.site.lab.write(
            "app.yaml",
            format!(
                "apiVersion: v1\nkind: Secret\nmetadata: {{name: db}}\n{}",
                rest.replace("@", MARKER)
            ),
        );
        self.run("verify -f app.yaml", verified);
        self.run("apply -f app.yaml --dry-run", applied);
        let request = json!({"set": {"name": "shop", "paths": ["app.yaml"]}}).to_string();
        self.check(
            self.verbose("terraform plan")
                .stdin(json!({"request": request}).to_string())
                .run(),
        );
        self.run("apply -f app.yaml", applied);
    }

    fn manifests(&self) {
        let lab = &self.site.lab;
        let old = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"a": format!("old-{MARKER}"), "b": MARKER}});
        lab.kubectl_with("apply -f -", &old.to_string());
        self.manifest("stringData: {a: new-@}", [2, 0]);
        self.manifest("stringData: {a: \"line\\n@\\n\"}", [2, 0]);
        self.manifest("stringData: {a: typed-@}\ntype: example.com/other", [2, 1]);
        for broken in [
            "data: {a: '@!'}",
            "stringData: [@]",
            "stringData: {a: [@]}",
            "stringData: {a: \"@}",
            "stringData: {a: *@}",
            "stringData: {a: !@ }",
            "stringData: {a: @, a: @}",
            "stringData: @: @",
            "stringData: {a:@}",
        ] {
            self.manifest(broken, [1, 1]);
        }
        self.manifest(
            "stringData: {.dockerconfigjson: '@'}\ntype: kubernetes.io/dockerconfigjson",
            [1, 1],
        );
        lab.patch(
            "kubectl-edit",
            "secret/db",
            json!({"stringData": {"a": format!("edited-{MARKER}"), "c": MARKER}}),
        );
        self.manifest("stringData: {a: mine-@}", [2, 1]);
        self.run(
            "apply -f app.yaml --force-conflicts --revert-edits --applyset shop",
            0,
        );

        let _server = Webhook::register(lab.cluster, &lab.namespace).serve(|request| {
            let decoded = request["object"]["data"]["a"]
                .as_str()
                .map(|encoded| String::from_utf8(BASE64_STANDARD.decode(encoded).unwrap()));
            let quote = format!(
                "{decoded:?} in {} after {}",
                request["object"]["data"], request["oldObject"]["data"]
            );
            match request["object"]["data"]["deny"].is_null() {
                true => Admission::Warn(quote),
                false => Admission::Deny(quote),
            }
        });
        self.manifest("stringData: {a: warned-@}", [2, 0]);
        self.manifest("stringData: {a: denied-@, deny: it}", [2, 1]);
        self.run("delete -f app.yaml", 0);
    }

    fn kubeconfigs(&self) {
        let lab = &self.site.lab;
        let with_user = |user| {
            json!({"users": [{"name": "lab", "user": user}], "clusters": lab.kubeconfig()["clusters"], "contexts": lab.kubeconfig()["contexts"], "current-context": "lab"}).to_string()
        };
        let plugin = |script: String| json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "sh", "args": ["-c", script], "env": [{"name": "KEY", "value": MARKER}]}});
        for kubeconfig in [
            with_user(json!({"token": MARKER})),
            with_user(json!({"token": format!("{MARKER}\n{MARKER}")})),
            with_user(json!({"token": [MARKER]})),
            with_user(json!({"username": "a", "password": MARKER})),
            with_user(
                json!({"client-certificate-data": MARKER, "client-key-data": BASE64_STANDARD.encode(MARKER)}),
            ),
            with_user(plugin("echo $KEY".into())),
            with_user(plugin(format!("echo {MARKER}; exit 1"))),
            with_user(json!({"token": "a"})).replace("https://", &format!("https://a:{MARKER}@")),
            with_user(json!({"token": "a"})).replace(
                "\"server\"",
                &format!("\"proxy-url\":\"ftp://a:{MARKER}@127.0.0.1\",\"server\""),
            ),
            format!("users:\n- user: {{token: \"{MARKER}\n"),
            BASE64_STANDARD.encode(format!("users: {MARKER}")),
        ] {
            lab.write("broken", kubeconfig);
            self.run("verify -f app.yaml --kubeconfig broken", 1);
            self.run("add-cloud other --kubeconfig broken", 1);
        }
    }

    fn clouds(&mut self) {
        let own = format!(
            "add-cloud own --skip-service-account --storage a --token {MARKER} --config juju-http-proxy=http://a:{MARKER}@proxy"
        );
        self.run(&own, 0);
        self.run(
            &own.replace("add-cloud", "verify")
                .replace(MARKER, &format!("{MARKER}2")),
            2,
        );
        self.run("verify edge", 0);
        let rotation = self.verbose("add-cloud edge --rotate").run();
        self.secrets.push(self.site.attribute("Token"));
        self.check(rotation).exits(0);
        self.check(self.verbose("login --password-stdin").stdin(MARKER).run())
            .exits(1);
        for refused in [
            "Login",
            "CheckCredentialsModels",
            "UpdateCredentialsCheckModels",
            "SetModelDefaults",
        ] {
            self.site.juju.sabotage(move |frame| {
                (frame.method() == refused).then(|| Mishap::Refuse(frame.0.to_string(), ""))
            });
            self.run(
                &if refused.starts_with("Check") {
                    "verify edge".into()
                } else {
                    own.replace(MARKER, &format!("{MARKER}3"))
                },
                1,
            );
        }
        self.run("remove-cloud own", 0);
        self.site.lab.write(
            format!("{STORE}/accounts.yaml"),
            format!("controllers: {{prod: {MARKER}}}"),
        );
        self.run("verify edge", 1);
    }
}

#[test]
fn no_secret_is_ever_shown() {
    let site = Site::in_use(Line::Juju3);
    let password = site.juju.state().passwords["admin"].clone();
    let mut search = Search {
        secrets: vec![
            MARKER.into(),
            site.lab.user.token.clone(),
            password,
            site.attribute("Token"),
        ],
        site,
    };
    search.manifests();
    search.kubeconfigs();
    search.clouds();
}

#[test]
fn a_report_is_the_same_whatever_a_secret_is() {
    let lab = Lab::new();
    let secret = |value| {
        crate::support::manifests::secret("db", value).replace("password", "postgres-password")
    };
    lab.apply(&secret("first"), "").exits(0);
    lab.patch(
        "kubectl-edit",
        "secret/db",
        json!({"stringData": {"postgres-password": "edited"}}),
    );
    let report = |value| lab.verify(&secret(value), "-o json").exits(2).stdout;
    for telling in ["postgres", "conflict", "kubectl-edit"] {
        assert_eq!(report(telling), report("mushroom"));
    }
}

#[test]
fn a_copy_of_a_member_that_has_left_the_input_is_hidden_without_a_prune() {
    let lab = Lab::new();
    let app = secret("db", "First-Passw0rd") + &config_map("url", "pg://u:First-Passw0rd@db");
    lab.apply(&app, "--applyset shop").exits(0);
    lab.verify(&config_map("url", "pg://u@db"), "--applyset shop")
        .exits(2)
        .says("data.key")
        .hides("First-Passw0rd");
}
