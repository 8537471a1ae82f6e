//! A namespace, an identity and a home folder of one test's own, on a cluster that
//! tests share.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::{Value, json};
use tempfile::TempDir;
use tfsafe_harness::http::{Endpoint, Request};
use tfsafe_harness::{Cluster, Proxy, User, Verdict, eventually};

use super::{Invocation, Ran, TFSAFE};

static PLAIN: LazyLock<Cluster> = LazyLock::new(Cluster::start);
static WITH_CONTROLLERS: LazyLock<Cluster> = LazyLock::new(|| Cluster::start().with_controllers());

pub struct Lab {
    pub cluster: &'static Cluster,
    pub namespace: String,
    pub user: User,
    home: TempDir,
}

impl Lab {
    pub fn new() -> Self {
        Self::on(&PLAIN)
    }

    pub fn with_controllers() -> Self {
        Self::on(&WITH_CONTROLLERS)
    }

    /// For an identity that may do only what `grant` lets it.
    pub fn as_guest() -> Self {
        Self::for_user(&PLAIN, PLAIN.new_guest())
    }

    pub fn on(cluster: &'static Cluster) -> Self {
        Self::for_user(cluster, cluster.new_admin())
    }

    fn for_user(cluster: &'static Cluster, user: User) -> Self {
        let namespace = user
            .name
            .replace(|c: char| c.is_alphabetic(), "")
            .replace('-', "lab-");
        let lab = Self {
            cluster,
            namespace,
            user,
            home: TempDir::new().unwrap(),
        };
        let body = json!({"metadata": {"name": lab.namespace}});
        assert_eq!(
            cluster
                .send(Request::new("POST", "/api/v1/namespaces").json("application/json", &body))
                .code,
            201
        );
        lab.connect_to(&cluster.server());
        lab
    }

    /// Whose context has the lab's namespace.
    pub fn kubeconfig(&self) -> Value {
        let mut kubeconfig = self.cluster.kubeconfig(&self.user);
        kubeconfig["contexts"][0]["context"]["namespace"] = self.namespace.as_str().into();
        kubeconfig
    }

    pub fn connect_to(&self, server: &str) {
        let mut kubeconfig = self.kubeconfig();
        kubeconfig["clusters"][0]["cluster"]["server"] = server.into();
        self.write(".kube/config", kubeconfig.to_string());
    }

    /// From now on tfsafe reaches the cluster through `rule`.
    pub fn proxy(
        &self,
        rule: impl Fn(&Request, &Endpoint) -> Verdict + Send + Sync + 'static,
    ) -> Proxy {
        let proxy = Proxy::start(self.cluster, rule);
        self.connect_to(&proxy.server());
        proxy
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// In all text that a test gives, `$NS` is the lab's namespace.
    pub fn fill(&self, text: &str) -> String {
        text.replace("$NS", &self.namespace)
    }

    pub fn tfsafe(&self, args: &str) -> Invocation<'_> {
        Invocation::new(self, TFSAFE, args)
    }

    /// `verb -f app.yaml flags`, with `manifest` in that file.
    pub fn prepare(&self, verb: &str, manifest: &str, flags: &str) -> Invocation<'_> {
        self.write("app.yaml", self.fill(manifest));
        self.tfsafe(&format!("{verb} -f app.yaml {flags}"))
    }

    pub fn apply(&self, manifest: &str, flags: &str) -> Ran {
        self.prepare("apply", manifest, flags).run()
    }

    #[track_caller]
    pub fn verify(&self, manifest: &str, flags: &str) -> Ran {
        self.prepare("verify", manifest, flags)
            .run()
            .wrote_nothing()
    }

    #[track_caller]
    pub fn assert_settled(&self, manifest: &str, flags: &str) {
        self.verify(manifest, flags).exits(0);
        self.apply(manifest, flags).exits(0).wrote_nothing();
    }

    /// Another actor, in the lab's namespace.
    #[track_caller]
    pub fn kubectl(&self, args: &str) -> String {
        self.kubectl_with(args, "")
    }

    #[track_caller]
    pub fn kubectl_with(&self, args: &str, stdin: &str) -> String {
        let args = self.fill(&format!("-n $NS {args}"));
        self.cluster.kubectl(
            &args.split_whitespace().collect::<Vec<_>>(),
            &self.fill(stdin),
        )
    }

    /// The same, but later and from any thread, such as a proxy's.
    pub fn meanwhile(&self, args: &str) -> impl FnOnce() + Send + use<> {
        let (cluster, args) = (self.cluster, self.fill(&format!("-n $NS {args}")));
        move || drop(cluster.kubectl(&args.split_whitespace().collect::<Vec<_>>(), ""))
    }

    /// A merge patch, as `manager`. `object` may be followed by kubectl's flags.
    #[track_caller]
    pub fn patch(&self, manager: &str, object: &str, patch: Value) {
        let args = format!(
            "patch {object} --type=merge --field-manager={manager} --patch-file=/dev/stdin"
        );
        self.kubectl_with(&args, &patch.to_string());
    }

    /// Null if there is no such object.
    #[track_caller]
    pub fn get(&self, object: &str) -> Value {
        self.kubectl(&format!(
            "get {object} --ignore-not-found --show-managed-fields -o json"
        ))
        .parse()
        .unwrap_or_default()
    }

    #[track_caller]
    pub fn uid(&self, object: &str) -> String {
        self.get(object)["metadata"]["uid"]
            .as_str()
            .unwrap_or_else(|| panic!("no {object}"))
            .into()
    }

    /// The names of the objects of these kinds, as `kind/name`.
    #[track_caller]
    pub fn names(&self, kinds: &str) -> Vec<String> {
        self.kubectl(&format!("get {kinds} -o name"))
            .lines()
            .map(Into::into)
            .collect()
    }

    /// Lets a guest do `verbs` to `resources`, in the lab's namespace only.
    pub fn grant(&self, verbs: &str, resources: &str) {
        self.grant_for_names(verbs, resources, &[]);
    }

    /// The same, but only to the objects with these `names`, if there are any.
    pub fn grant_for_names(&self, verbs: &str, resources: &str, names: &[&str]) {
        let only = String::from_iter(names.iter().map(|name| format!(" --resource-name={name}")));
        let (role, user) = (format!("role-{}", fastrand::u32(..)), &self.user.name);
        self.kubectl(&format!(
            "create role {role} --verb={verbs} --resource={resources}{only}"
        ));
        self.kubectl(&format!(
            "create rolebinding {role} --role={role} --user={user}"
        ));
        let [verb, resource] = [verbs, resources].map(|list| list.split(',').next().unwrap());
        let attributes = json!({
            "namespace": self.namespace, "verb": verb, "resource": resource, "name": names.first(),
        });
        let review = Request::new("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews")
            .json(
                "application/json",
                &json!({"spec": {"user": user, "resourceAttributes": attributes}}),
            );
        eventually("the role is in force", || {
            self.cluster.send(review.clone()).value()["status"]["allowed"] == true
        });
    }
}
