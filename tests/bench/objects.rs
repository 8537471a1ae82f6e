//! The objects that the benchmarks apply.

use serde_json::{Value, json};

/// Five objects, the last of them a Deployment.
pub fn application(number: usize, namespace: &str, release: usize) -> [Value; 5] {
    let labels = json!({"app": format!("app-{number}")});
    let container = json!({
        "name": "app", "image": format!("example/app:{release}"), "ports": [{"containerPort": 8080}],
        "env": (0..5).map(|key| json!({"name": format!("SETTING_{key}"), "value": key.to_string()})).collect::<Value>(),
        "resources": {"limits": {"cpu": "1000m", "memory": "1024Mi"}},
    });
    let pod = json!({"metadata": {"labels": labels}, "spec": {"containers": [container]}});
    let data: Value = (0..10)
        .map(|key| {
            (
                format!("key{key}"),
                format!("value-{number}-{key}").repeat(4),
            )
        })
        .collect();
    [
        (
            "v1",
            "ServiceAccount",
            "automountServiceAccountToken",
            json!(false),
        ),
        ("v1", "ConfigMap", "data", data),
        (
            "v1",
            "Secret",
            "stringData",
            json!({"password": format!("password-{number}")}),
        ),
        (
            "v1",
            "Service",
            "spec",
            json!({"selector": labels, "ports": [{"port": 80, "targetPort": 8080}]}),
        ),
        (
            "apps/v1",
            "Deployment",
            "spec",
            json!({"selector": {"matchLabels": labels}, "template": pod}),
        ),
    ]
    .map(|(version, kind, field, content)| {
        let metadata = json!({"name": labels["app"], "namespace": namespace, "labels": labels});
        json!({"apiVersion": version, "kind": kind, "metadata": metadata, field: content})
    })
}

/// A ConfigMap of 2 kB.
pub fn config_map(namespace: &Value, name: &str) -> Value {
    let entry = |key| {
        (
            format!("key{key}"),
            format!("{:x<188}", format!("{name}-{key}")),
        )
    };
    let metadata = json!({"name": name, "namespace": namespace});
    let data: Value = (0..10).map(entry).collect();
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})
}
