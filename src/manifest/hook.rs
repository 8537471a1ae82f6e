//! Helm's hooks, as `helm template` prints them among a chart's other objects.
//!
//! Reference: <https://helm.sh/docs/topics/charts_hooks/>

use crate::normalize::Node;

const ANNOTATION: &str = "helm.sh/hook";
const INSTALL: [&str; 2] = ["pre-install", "post-install"];
const UPGRADE: [&str; 2] = ["pre-upgrade", "post-upgrade"];
/// Helm 2 had the last two, and charts still use them.
const OTHERS: [&str; 7] = [
    "pre-delete",
    "post-delete",
    "pre-rollback",
    "post-rollback",
    "test",
    "test-success",
    "test-failure",
];

/// When Helm would create an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hook {
    /// At an upgrade, and perhaps at other times too.
    Upgrade,
    /// At the install, and at no upgrade.
    Install,
    /// Only for a deletion, a rollback or a test.
    Other,
}

impl Hook {
    /// The hook that `object` is, if it is one.
    pub fn of(object: &Node) -> Option<Self> {
        let annotation = object
            .get("metadata")?
            .get("annotations")?
            .get(ANNOTATION)?;
        Self::parse(annotation.text()?)
    }

    fn parse(annotation: &str) -> Option<Self> {
        let annotation = annotation.to_lowercase();
        let has = |events: &[&str]| {
            annotation
                .split(',')
                .any(|event| events.contains(&event.trim()))
        };
        if has(&UPGRADE) {
            Some(Self::Upgrade)
        } else if has(&INSTALL) {
            Some(Self::Install)
        } else {
            has(&OTHERS).then_some(Self::Other)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_upgrade_outranks_an_install_which_outranks_the_rest() {
        for (annotation, hook) in [
            ("pre-install,post-upgrade", Some(Hook::Upgrade)),
            ("pre-delete, Post-Install ", Some(Hook::Install)),
            ("test,pre-rollback,", Some(Hook::Other)),
            ("crd-install", None),
            ("", None),
        ] {
            assert_eq!(Hook::parse(annotation), hook, "{annotation}");
        }
    }
}
