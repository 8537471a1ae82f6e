//! The marks by which users of other tools say that an object must outlive its release.

use serde_json::Value;

use crate::normalize::metadata;

/// Helm's, Flux's, the two of cli-utils, kapp's, and the two of Argo CD.
const KEEP_MARKS: [(&str, &str); 7] = [
    ("helm.sh/resource-policy", "keep"),
    ("kustomize.toolkit.fluxcd.io/prune", "disabled"),
    ("cli-utils.sigs.k8s.io/on-remove", "keep"),
    ("client.lifecycle.config.k8s.io/deletion", "detach"),
    ("kapp.k14s.io/delete-strategy", "orphan"),
    ("argocd.argoproj.io/sync-options", "Prune=false"),
    ("argocd.argoproj.io/sync-options", "Delete=false"),
];

/// The annotation or label that marks `object` to be kept, as `key: value`.
pub fn keep_mark(object: &Value) -> Option<String> {
    let is_present = |(key, mark): &(&str, &str)| {
        let values = [
            metadata::annotation(object, key),
            metadata::label(object, key),
        ];
        // Argo CD's options are a list.
        let mut options = values
            .into_iter()
            .flatten()
            .flat_map(|value| value.split(','));
        options.any(|option| option.trim().eq_ignore_ascii_case(mark))
    };
    KEEP_MARKS
        .into_iter()
        .find(is_present)
        .map(|(key, mark)| format!("{key}: {mark}"))
}
