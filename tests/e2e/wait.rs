//! `--wait`. No controller runs here, so each test writes the status that one would.

use serde_json::{Value, json};

use crate::support::Lab;
use crate::support::manifests::{CLAIM, DEPLOYMENT, JOB, config_map};

const LOAD_BALANCER: &str = "---\n{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, ports: [{port: 80}]}}\n";
const POD: &str = "---\n{apiVersion: v1, kind: Pod, metadata: {name: once}, spec: {containers: [{name: a, image: a}]}}\n";

fn set_status(lab: &Lab, object: &str, status: Value) {
    lab.patch(
        "controller",
        &format!("{object} --subresource=status"),
        json!({"status": status}),
    );
}

fn conditions(types: &[&str]) -> Value {
    types
        .iter()
        .map(|name| json!({"type": name, "status": "True", "reason": "Test", "message": "by the test"}))
        .collect()
}

#[test]
fn it_ends_when_the_rollout_does() {
    let lab = Lab::new();
    let mut running = lab
        .prepare("apply", DEPLOYMENT, "--wait")
        .spawn()
        .until_it_watches();
    let rollout = |available: u32| {
        let mut conditions = conditions(&["Available", "Progressing"]);
        conditions[1]["reason"] = "NewReplicaSetAvailable".into();
        json!({"observedGeneration": 1, "replicas": 2, "updatedReplicas": 2, "readyReplicas": available, "availableReplicas": available, "conditions": conditions})
    };
    set_status(&lab, "deploy/web", rollout(1));
    lab.verify(DEPLOYMENT, "").exits(0);
    lab.verify(DEPLOYMENT, "--wait --timeout 1s")
        .exits(1)
        .says("not ready after 1s");
    assert!(!running.has_ended());
    set_status(&lab, "deploy/web", rollout(2));
    running.finish().exits(0);
    lab.verify(DEPLOYMENT, "--wait").exits(0);
}

#[test]
fn a_timeout_names_each_unready_object_and_why() {
    let lab = Lab::new();
    let ran = lab.apply(
        &[DEPLOYMENT, JOB, LOAD_BALANCER, CLAIM, &config_map("a", "1")].concat(),
        "--wait --timeout 2s -o json",
    );
    let report = ran.exits(1).json();
    let errors: Vec<_> = report["records"]
        .as_array()
        .unwrap()
        .iter()
        .map(|record| record["error"].as_str().unwrap_or("ready"))
        .collect();
    let causes = [
        "updatedReplicas is 0 of 2",
        "the Job has not completed",
        "no load balancer address yet",
        "the claim is not bound",
    ];
    assert_eq!(
        errors[..4],
        causes.map(|cause| format!("not ready after 2s: {cause}"))
    );
    assert_eq!(errors[4], "ready");
}

#[test]
fn a_load_balancer_is_ready_with_an_address_and_a_job_when_complete() {
    let (lab, app) = (Lab::new(), [LOAD_BALANCER, JOB].concat());
    let running = lab
        .prepare("apply", &app, "--wait")
        .spawn()
        .until_it_watches();
    set_status(
        &lab,
        "service/web",
        json!({"loadBalancer": {"ingress": [{"ip": "192.0.2.1"}]}}),
    );
    let time = "2026-01-01T00:00:00Z";
    let done = conditions(&["SuccessCriteriaMet", "Complete"]);
    set_status(
        &lab,
        "job/migrate",
        json!({"startTime": time, "completionTime": time, "succeeded": 1, "conditions": done}),
    );
    running.finish().exits(0);
}

#[test]
fn a_failed_job_or_pod_fails_at_once() {
    let failed_job = json!({"startTime": "2026-01-01T00:00:00Z", "failed": 1, "conditions": conditions(&["FailureTarget", "Failed"])});
    for (manifest, object, status) in [
        (JOB, "job/migrate", failed_job),
        (POD, "pod/once", json!({"phase": "Failed"})),
    ] {
        let lab = Lab::new();
        let running = lab
            .prepare(
                "apply",
                &[manifest, DEPLOYMENT].concat(),
                "--wait --timeout 0",
            )
            .spawn()
            .until_it_watches();
        set_status(&lab, object, status);
        running.finish().exits(1).says("failed:");
    }
}

#[test]
fn a_claim_that_waits_for_its_first_consumer_is_no_failure() {
    let class = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: $NS}, provisioner: example.com/a, volumeBindingMode: WaitForFirstConsumer}";
    Lab::new()
        .apply(&format!("{class}\n{CLAIM}"), "--wait --timeout 20s")
        .exits(0);
}

#[test]
fn what_is_replaced_is_pruned_only_once_its_successor_is_ready() {
    let lab = Lab::new();
    lab.apply(&config_map("old", "1"), "--applyset shop")
        .exits(0);
    lab.apply(DEPLOYMENT, "--applyset shop --prune --wait --timeout 1s")
        .exits(1);
    assert!(lab.get("configmap/old").is_object());
}

#[test]
fn a_job_that_its_ttl_has_removed_is_judged_by_how_it_ended() {
    for (ending, status) in [("completions: 0", 0), ("activeDeadlineSeconds: 1", 1)] {
        let lab = Lab::with_controllers();
        let job = JOB.replace(
            "spec: {template",
            &format!("spec: {{ttlSecondsAfterFinished: 0, {ending}, template"),
        );
        let (cluster, url) = (
            lab.cluster,
            lab.fill("/apis/batch/v1/namespaces/$NS/jobs/migrate"),
        );
        let _proxy = lab.proxy(move |request, server| {
            if !request.is_write() {
                return tfsafe_harness::Verdict::Relay;
            }
            let response = server.send(request).unwrap();
            tfsafe_harness::eventually("the Job is removed", || cluster.get(&url).is_null());
            tfsafe_harness::Verdict::Answer(response)
        });
        let ran = lab.apply(&job, "--wait").exits(status);
        assert_eq!(
            ran.output().contains("longer than specified deadline"),
            status == 1,
            "{}",
            ran.output()
        );
    }
}

#[test]
fn a_failed_wait_names_what_keeps_the_pods_from_running() {
    let lab = Lab::new();
    let waiting = |reason: &str, message: &str| {
        let last = json!({"terminated": {"exitCode": 137, "reason": "OOMKilled", "message": "its own output"}});
        let state = json!({"waiting": {"reason": reason, "message": message}});
        json!({"containerStatuses": [{"name": "a", "image": "a", "imageID": "", "ready": false, "restartCount": 1, "state": state, "lastState": last}]})
    };
    let unscheduled = json!({"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "Insufficient cpu"});
    let pods = [
        ("web", waiting("ImagePullBackOff", "cannot pull a")),
        ("web", waiting("CrashLoopBackOff", "back-off 5m")),
        ("web", json!({"conditions": [unscheduled]})),
        ("other", waiting("InvalidImageName", "of another workload")),
    ];
    for (number, (app, status)) in pods.into_iter().enumerate() {
        lab.apply(
            &POD.replace("once", &format!("pod-{number}, labels: {{app: {app}}}")),
            "",
        )
        .exits(0);
        set_status(&lab, &format!("pod/pod-{number}"), status);
    }
    lab.apply(DEPLOYMENT, "--wait --timeout 1s")
        .exits(1)
        .says("Pod pod-0: container a: ImagePullBackOff: cannot pull a")
        .says("CrashLoopBackOff: back-off 5m (it ended with OOMKilled, exit code 137)")
        .says("Unschedulable: Insufficient cpu")
        .never_says("another workload")
        .never_says("its own output");
}

#[test]
fn a_failed_wait_names_the_quota_that_refuses_the_pods() {
    let lab = Lab::with_controllers();
    lab.kubectl("create quota none --hard=pods=0");
    tfsafe_harness::eventually("the quota is in force", || {
        lab.get("quota/none")["status"]["hard"].is_object()
    });
    for workload in [DEPLOYMENT, JOB] {
        tfsafe_harness::eventually("the cause is named", || {
            lab.apply(workload, "--wait --timeout 2s")
                .exits(1)
                .stderr
                .contains("exceeded quota")
        });
    }
}
