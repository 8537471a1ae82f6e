//! Which storage class a cloud's models get, and why.

use serde_json::Value;

use crate::cloud::host::Host;

/// The setting that names the storage class of a model's volumes.
pub const WORKLOAD: &str = "workload-storage";
/// Both settings that name a storage class.
pub const KEYS: [&str; 2] = [WORKLOAD, "operator-storage"];

/// A storage class, and why it was chosen.
pub struct Choice {
    pub class: String,
    pub reason: &'static str,
}

/// A cluster's storage classes.
pub struct Classes(pub Vec<Value>);

impl Classes {
    /// The names of the classes.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter_map(|class| class["metadata"]["name"].as_str())
    }

    /// Whether a class has this name.
    pub fn has(&self, name: &str) -> bool {
        self.names().any(|known| known == name)
    }

    /// Whether a claim that names no class gets one.
    pub fn has_default(&self) -> bool {
        self.0.iter().any(is_default)
    }

    /// The class for `key` where the user names none. `present` and `inherited` are the
    /// defaults of this cloud and of the controller's own.
    pub fn choose(
        &self,
        key: &str,
        host: &Host,
        present: Option<&str>,
        inherited: Option<&str>,
    ) -> Option<Choice> {
        let named = |name: Option<&str>, reason| {
            name.filter(|name| self.has(name)).map(|name| Choice {
                class: name.into(),
                reason,
            })
        };
        named(present, "the cloud's present default")
            .or_else(|| self.as_add_k8s_would(key, host.cloud.as_deref()))
            .or_else(|| named(inherited, "the default of the controller's own cloud"))
    }

    /// internal/provider/kubernetes/storage/metadata.go
    fn as_add_k8s_would(&self, key: &str, cloud: Option<&str>) -> Option<Choice> {
        let first = |reason, test: &dyn Fn(&Value) -> bool| {
            let class = self.0.iter().find(|class| test(class))?;
            Some(Choice {
                class: class["metadata"]["name"].as_str()?.into(),
                reason,
            })
        };
        let provisioner = match cloud {
            Some("microk8s") => Some("microk8s.io/hostpath"),
            Some("gce") => Some("kubernetes.io/gce-pd"),
            Some("ec2") => Some("kubernetes.io/aws-ebs"),
            Some("azure") => Some("kubernetes.io/azure-disk"),
            _ => None,
        };
        first("annotated for Juju", &|class| {
            is_marked(class, &format!("juju.is/{key}"))
        })
        .or_else(|| {
            first("the host cloud's usual provisioner", &|class| {
                provisioner.is_some_and(|usual| class["provisioner"] == usual)
            })
        })
        .or_else(|| {
            first("the cluster's default class", &|class| {
                cloud != Some("microk8s") && is_default(class)
            })
        })
        .or_else(|| first("the cluster's first class", &|_| cloud.is_none()))
    }
}

fn is_marked(class: &Value, annotation: &str) -> bool {
    class["metadata"]["annotations"][annotation] == "true"
}

fn is_default(class: &Value) -> bool {
    is_marked(class, "storageclass.kubernetes.io/is-default-class")
        || is_marked(class, "storageclass.beta.kubernetes.io/is-default-class")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn chosen(
        classes: &[(&str, &str, &str)],
        cloud: Option<&str>,
        present: Option<&str>,
        inherited: Option<&str>,
    ) -> Option<String> {
        let class = |&(name, provisioner, mark): &(&str, &str, &str)| json!({"metadata": {"name": name, "annotations": {mark: "true"}}, "provisioner": provisioner});
        let host = Host {
            cloud: cloud.map(Into::into),
            region: None,
        };
        Classes(classes.iter().map(class).collect())
            .choose(WORKLOAD, &host, present, inherited)
            .map(|choice| choice.class)
    }

    #[test]
    fn each_rule_beats_those_after_it() {
        let classes = [
            ("any", "a", "juju.is/operator-storage"),
            (
                "default",
                "a",
                "storageclass.kubernetes.io/is-default-class",
            ),
            ("ebs", "kubernetes.io/aws-ebs", "b"),
            ("marked", "a", "juju.is/workload-storage"),
        ];
        assert_eq!(
            chosen(&classes, Some("ec2"), Some("any"), None).unwrap(),
            "any"
        );
        assert_eq!(
            chosen(&classes, Some("ec2"), Some("gone"), Some("any")).unwrap(),
            "marked"
        );
        assert_eq!(
            chosen(&classes[..3], Some("ec2"), None, None).unwrap(),
            "ebs"
        );
        assert_eq!(chosen(&classes[..3], None, None, None).unwrap(), "default");
        assert_eq!(chosen(&classes[..1], None, None, None).unwrap(), "any");
        assert_eq!(
            chosen(&classes[..2], Some("microk8s"), None, Some("any")).unwrap(),
            "any"
        );
        assert_eq!(
            chosen(&classes[..2], Some("microk8s"), None, Some("gone")),
            None
        );
    }
}
