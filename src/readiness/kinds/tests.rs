use serde_json::json;

use super::*;

fn verdict(kind: &str, object: &Value) -> &'static str {
    let (group, kind) = kind.rsplit_once('/').unwrap_or(("", kind));
    let late = json!({"metadata": {"name": "late"}, "volumeBindingMode": "WaitForFirstConsumer"});
    match readiness(&Subject::new(group, kind, None, "a"), object, &[late]) {
        Ready => "ready",
        Pending(_) => "pending",
        Failed(_) => "failed",
    }
}

fn with(condition: &str, status: &str) -> Value {
    json!({"status": {"conditions": [{"type": condition, "status": status}]}})
}

#[test]
fn each_kind_has_its_rule() {
    let rolled_out = |replicas: i64, seen: i64| {
        json!({"metadata": {"generation": 2}, "spec": {"replicas": 2}, "status": {
            "observedGeneration": seen, "replicas": replicas, "updatedReplicas": 2, "readyReplicas": 2, "availableReplicas": 2,
            "conditions": [{"type": "Available", "status": "True"}, {"type": "Progressing", "reason": "NewReplicaSetAvailable"}],
        }})
    };
    let partitioned = |updated: i64| {
        json!({"spec": {"replicas": 3, "updateStrategy": {"rollingUpdate": {"partition": 2}}},
            "status": {"observedGeneration": 1, "replicas": 3, "readyReplicas": 3, "updatedReplicas": updated}})
    };
    let claim =
        |class: &str| json!({"spec": {"storageClassName": class}, "status": {"phase": "Pending"}});
    let balancer = |ingress: Value| json!({"spec": {"type": "LoadBalancer"}, "status": {"loadBalancer": {"ingress": ingress}}});
    let crashing = |restarts| json!({"status": {"containerStatuses": [{"restartCount": restarts, "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]}});
    let overdue = json!({"status": {"conditions": [{"type": "Progressing", "reason": "ProgressDeadlineExceeded"}]}});
    for (kind, object, expected) in [
        ("apps/Deployment", rolled_out(2, 2), "ready"),
        ("apps/Deployment", rolled_out(3, 2), "pending"),
        ("apps/Deployment", rolled_out(2, 1), "pending"),
        ("apps/Deployment", overdue, "failed"),
        ("apps/StatefulSet", partitioned(1), "ready"),
        ("apps/StatefulSet", partitioned(0), "pending"),
        (
            "apps/DaemonSet",
            json!({"status": {"desiredNumberScheduled": 0}}),
            "pending",
        ),
        (
            "apps/DaemonSet",
            json!({"status": {"observedGeneration": 1, "desiredNumberScheduled": 0}}),
            "ready",
        ),
        ("batch/Job", json!({"status": {"active": 1}}), "pending"),
        ("batch/Job", with("Complete", "True"), "ready"),
        ("batch/Job", with("Failed", "True"), "failed"),
        ("Pod", json!({"status": {"phase": "Failed"}}), "failed"),
        ("Pod", crashing(1), "pending"),
        ("Pod", crashing(4), "failed"),
        ("Pod", with("Ready", "True"), "ready"),
        ("Service", balancer(json!([])), "pending"),
        ("Service", balancer(json!([{"hostname": "a"}])), "ready"),
        ("PersistentVolumeClaim", claim("late"), "ready"),
        ("PersistentVolumeClaim", claim("other"), "pending"),
        ("example.com/Widget", json!({}), "ready"),
        ("example.com/Widget", with("Ready", "False"), "pending"),
        ("example.com/Widget", with("Stalled", "True"), "failed"),
        (
            "ConfigMap",
            json!({"metadata": {"deletionTimestamp": "2020-01-01T00:00:00Z"}}),
            "pending",
        ),
    ] {
        assert_eq!(verdict(kind, &object), expected, "{kind} {object}");
    }
}
