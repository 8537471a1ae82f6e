//! The cluster that this process runs in, found as client-go finds it. `kube` does not
//! know POD_NAMESPACE, and needs files that client-go can do without.

use std::fs;
use std::path::Path;

use kube::config::{AuthInfo, Cluster};

use crate::environment::Environment;

const ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// What Kubernetes tells a pod about its cluster.
pub struct Pod {
    pub cluster: Cluster,
    pub user: AuthInfo,
    pub namespace: Option<String>,
}

impl Pod {
    /// The pod that this process runs in, if it runs in one that has a token.
    pub fn detect(environment: &Environment) -> Option<Self> {
        Self::with_account_in(Path::new(ACCOUNT), environment)
    }

    fn with_account_in(folder: &Path, environment: &Environment) -> Option<Self> {
        let file = |name: &str| {
            let path = folder.join(name);
            path.is_file().then(|| path.to_string_lossy().into_owned())
        };
        let host = environment.get("KUBERNETES_SERVICE_HOST")?;
        let port = environment.get("KUBERNETES_SERVICE_PORT")?;
        let server = if host.contains(':') {
            format!("https://[{host}]:{port}")
        } else {
            format!("https://{host}:{port}")
        };
        let own_namespace = || {
            let text = fs::read_to_string(file("namespace")?).ok()?;
            text.split_whitespace().next().map(String::from)
        };
        Some(Self {
            user: AuthInfo {
                token_file: Some(file("token")?),
                ..AuthInfo::default()
            },
            cluster: Cluster {
                server: Some(server),
                certificate_authority: file("ca.crt"),
                ..Cluster::default()
            },
            namespace: environment.get("POD_NAMESPACE").or_else(own_namespace),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pod_has_both_variables_and_a_token() {
        let folder = tempfile::tempdir().unwrap();
        let detect = |variables: &[(&str, &str)]| {
            Pod::with_account_in(folder.path(), &Environment::with(variables))
        };
        let host = ("KUBERNETES_SERVICE_HOST", "fd00::1");
        let port = ("KUBERNETES_SERVICE_PORT", "443");
        assert!(detect(&[host, port]).is_none());

        fs::write(folder.path().join("token"), "t").unwrap();
        assert!(detect(&[host]).is_none());
        let pod = detect(&[host, port]).unwrap();
        assert_eq!(pod.cluster.server.unwrap(), "https://[fd00::1]:443");
        assert_eq!(pod.namespace, None);

        fs::write(folder.path().join("namespace"), "team\n").unwrap();
        assert_eq!(detect(&[host, port]).unwrap().namespace.unwrap(), "team");
        let pod = detect(&[host, port, ("POD_NAMESPACE", "other")]).unwrap();
        assert_eq!(pod.namespace.unwrap(), "other");
    }
}
