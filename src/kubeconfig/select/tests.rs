use std::fs;

use kube::config::Cluster;

use super::*;

const CLUSTER: &str = "clusters: [{name: c, cluster: {server: 'https://file'}}]\n";

/// Where objects go from a pod in the namespace `team`, as `SERVER NAMESPACE`.
fn destination_in_a_pod(source: &Source, variable: &str, overrides: &Overrides) -> String {
    let pod = Pod {
        cluster: Cluster {
            server: Some("https://pod".into()),
            ..Cluster::default()
        },
        user: Default::default(),
        namespace: Some("team".into()),
    };
    let environment = Environment::with(&[("KUBECONFIG", variable)]);
    match select_with(source, overrides, &environment, Some(pod)) {
        Ok(Selection {
            cluster, namespace, ..
        }) => format!(
            "{} {}",
            cluster.server.unwrap_or_default(),
            namespace.unwrap()
        ),
        Err(error) => error.to_string(),
    }
}

#[test]
fn a_pod_fills_in_only_what_no_kubeconfig_says() {
    let context = |fields| {
        format!("{CLUSTER}current-context: x\ncontexts: [{{name: x, context: {{{fields}}}}}]")
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    for (text, expected) in [
        (String::new(), "https://pod team"),
        (CLUSTER.into(), "https://pod team"),
        (context("cluster: c"), "https://file team"),
        (context("cluster: c, namespace: ''"), "https://file team"),
        (context("cluster: c, namespace: no"), "https://file no"),
        (
            context("cluster: c, namespace: default"),
            "https://file default",
        ),
        (context("cluster: other"), "has no cluster \"other\""),
        ("current-context: x".into(), "has no context \"x\""),
        ("clusters: 3".into(), "not a valid kubeconfig"),
        (
            "error: not found\nkind: Status".into(),
            "kind is not Config",
        ),
    ] {
        fs::write(&file, &text).unwrap();
        let variable = file.path().to_str().unwrap();
        let found = destination_in_a_pod(&Source::Environment, variable, &Overrides::default());
        assert!(found.contains(expected), "{text}: {found}");
    }
}

#[test]
fn a_pod_never_stands_in_for_a_cluster_that_was_asked_for() {
    let none = Overrides::default();
    let context = Overrides {
        context: Some("prod".into()),
        ..Overrides::default()
    };
    for (source, overrides, expected) in [
        (Source::Environment, &none, "https://pod team"),
        (Source::Environment, &context, "no kubeconfig"),
        (Source::File("absent".into()), &none, "cannot read absent"),
        (Source::Text("".into()), &none, "no current context"),
    ] {
        let found = destination_in_a_pod(&source, "absent", overrides);
        assert!(found.contains(expected), "{source:?}: {found}");
    }
}

#[test]
fn only_the_entries_in_use_must_make_sense() {
    let select_user = |users: &str| {
        let text = format!(
            "{CLUSTER}current-context: x\nkind: Config\nkind: Config\nusers: [{users}]\ncontexts: \
             [{{name: x, context: {{cluster: c, user: u}}}}, {{name: old}}, null]"
        );
        let source = Source::Text(text.into());
        select(&source, &Overrides::default(), &Environment::default())
            .map(|selection| selection.user)
            .map_err(|error| error.to_string())
    };
    let user = select_user(
        "{name: u, user: {username: 0123, token: '', exec: {args: [1, ''], env: null,
          provideClusterInfo: yes}}}, {name: odd, user: {exec: 3}}, 7",
    );
    let user = user.unwrap();
    assert_eq!(user.username.unwrap(), "0123");
    assert!(user.token.is_none());
    let exec = user.exec.unwrap();
    assert_eq!(exec.args.unwrap(), ["1", ""]);
    assert!(exec.provide_cluster_info);

    let error = select_user("{name: u, user: {as-groups: hunter2}}").unwrap_err();
    assert!(error.contains("as-groups of the user \"u\"") && !error.contains("hunter2"));
    let error = select_user("{name: u, user: {token: a}}, {name: u, user: {token: b}}");
    assert!(error.unwrap_err().contains("defined twice"));
}
