//! What a hook's annotations say. No I/O.
//!
//! Reference: <https://helm.sh/docs/topics/charts_hooks/>

use crate::manifest::Manifest;
use crate::normalize::facts::{CLAIM, CRD, JOB, NAMESPACE, VOLUME};

/// An object that is created at certain events, and is no part of the release.
#[derive(Clone)]
pub struct Hook(pub Manifest);

impl Hook {
    fn annotation(&self, key: &str) -> &str {
        let annotations = self
            .0
            .node
            .get("metadata")
            .and_then(|metadata| metadata.get("annotations"));
        annotations
            .and_then(|annotations| annotations.get(key)?.text())
            .unwrap_or_default()
    }

    fn lists(&self, key: &str, word: &str) -> bool {
        self.annotation(key)
            .split(',')
            .any(|item| item.trim().eq_ignore_ascii_case(word))
    }

    /// Whether it runs at `event`, such as `pre-install`.
    pub fn runs_at(&self, event: &str) -> bool {
        self.lists("helm.sh/hook", event)
    }

    /// Hooks run in this order.
    pub fn rank(&self) -> (i64, String, String) {
        let subject = &self.0.subject;
        (
            self.annotation("helm.sh/hook-weight")
                .trim()
                .parse()
                .unwrap_or(0),
            subject.name.clone(),
            subject.kind.clone(),
        )
    }

    /// Whether the next hook waits until this one has ended.
    pub fn is_awaited(&self) -> bool {
        matches!(self.0.subject.group_kind(), JOB | ("", "Pod"))
    }

    /// Whether it is deleted under `policy`, such as `hook-succeeded`.
    pub fn is_deleted_at(&self, policy: &str) -> bool {
        self.lists("helm.sh/hook-delete-policy", policy) && self.0.subject.group_kind() != CRD
    }

    /// Whether what its last run left is deleted first. A Job could not run again otherwise. What
    /// holds data or is marked to be kept is updated in place, where Helm would delete it.
    pub fn is_replaced(&self) -> bool {
        let is_precious = matches!(
            self.0.subject.group_kind(),
            CLAIM | VOLUME | NAMESPACE | CRD
        ) || self.lists("helm.sh/resource-policy", "keep");
        let is_asked_for = self.annotation("helm.sh/hook-delete-policy").is_empty()
            || self.is_deleted_at("before-hook-creation");
        self.is_awaited() || (is_asked_for && !is_precious)
    }
}

/// Those of `hooks` that run at `event`, in their order.
pub fn at<'h>(hooks: &'h [Hook], event: &str) -> Vec<&'h Hook> {
    let mut due = Vec::from_iter(hooks.iter().filter(|hook| hook.runs_at(event)));
    due.sort_by_cached_key(|hook| hook.rank());
    due
}
