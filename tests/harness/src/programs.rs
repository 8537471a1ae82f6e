//! Where the real programs come from: `KUBEBUILDER_ASSETS`, or else conda-forge, once.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::{env, io};

#[derive(Clone, Copy)]
pub enum Package {
    Kubernetes,
    Helm3,
    Helm4,
    OpenSsl,
    Terraform,
}

impl Package {
    fn folder_and_specs(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Kubernetes => (
                "kubernetes-1.34.3",
                &[
                    "kubernetes-server=1.34.3",
                    "kubernetes-client=1.34.3",
                    "etcd",
                ],
            ),
            Self::Helm3 => ("helm-3", &["kubernetes-helm=3"]),
            Self::Helm4 => ("helm-4", &["kubernetes-helm=4"]),
            Self::OpenSsl => ("openssl", &["openssl>=3.2"]),
            Self::Terraform => (
                "terraform-and-providers",
                &[
                    "terraform",
                    "terraform-provider-external",
                    "terraform-provider-kubectl",
                    "terraform-provider-kubernetes",
                ],
            ),
        }
    }

    /// The prefix that it is installed in.
    fn install(self) -> PathBuf {
        let (folder, specs) = self.folder_and_specs();
        let cache = dirs::cache_dir()
            .expect("no home folder to install into")
            .join("tfsafe-harness");
        let (prefix, done) = (cache.join(folder), cache.join(folder).join("installed"));
        fs::create_dir_all(&cache).unwrap();
        let lock = File::create(cache.join(format!("{folder}.lock"))).unwrap();
        lock.lock().unwrap();
        if done.exists() {
            return prefix;
        }
        let _ = fs::remove_dir_all(&prefix);
        eprintln!(
            "installing {} from conda-forge into {}",
            specs.join(", "),
            prefix.display()
        );
        let create = |installer: &str| {
            let mut command = Command::new(installer);
            command.args([
                "create",
                "--yes",
                "--quiet",
                "--override-channels",
                "--channel=conda-forge",
            ]);
            command.arg("--prefix").arg(&prefix).args(specs).output()
        };
        let is_missing = |run: &io::Result<_>| {
            run.as_ref()
                .is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
        };
        let run = ["micromamba", "mamba", "conda"]
            .into_iter()
            .map(create)
            .find(|run| !is_missing(run));
        let run = run.unwrap_or_else(|| {
            panic!(
                "this needs {}: install micromamba, mamba or conda to have them fetched, or point \
                 KUBEBUILDER_ASSETS at a folder with etcd, kube-apiserver, kube-controller-manager and kubectl",
                specs.join(", ")
            )
        });
        let run = run.unwrap();
        assert!(
            run.status.success(),
            "cannot install {specs:?}: {}",
            String::from_utf8_lossy(&run.stderr)
        );
        fs::write(done, "").unwrap();
        prefix
    }
}

pub fn program(package: Package, name: &str) -> PathBuf {
    let given = env::var_os("KUBEBUILDER_ASSETS").map(|folder| PathBuf::from(folder).join(name));
    given
        .filter(|path| path.exists())
        .unwrap_or_else(|| package.install().join("bin").join(name))
}

/// A folder that serves Terraform its providers offline.
pub fn terraform_mirror() -> PathBuf {
    Package::Terraform.install().join("plugins")
}
