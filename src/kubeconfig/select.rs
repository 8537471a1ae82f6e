//! One cluster and one user out of a kubeconfig, with kubectl's flags laid over them.

use std::fs;
use std::net::IpAddr;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kube::config::{
    AuthInfo, Cluster, Context, Kubeconfig, NamedAuthInfo, NamedCluster, NamedContext,
};
use secrecy::{ExposeSecret, SecretString};

use super::error::Error;
use super::load::{Loaded, Source};
use crate::change::Target;
use crate::environment::Environment;

/// kubectl's connection flags.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub context: Option<String>,
    /// Chooses the context by its cluster, as `juju add-k8s --cluster-name` does.
    pub context_of_cluster: Option<String>,
    pub cluster: Option<String>,
    pub user: Option<String>,
    pub server: Option<String>,
    pub certificate_authority: Option<String>,
    pub insecure: Option<bool>,
    pub tls_server_name: Option<String>,
    pub token: Option<SecretString>,
    pub client_certificate: Option<String>,
    pub client_key: Option<String>,
    pub impersonate: Option<String>,
    pub impersonate_uid: Option<String>,
    pub impersonate_groups: Vec<String>,
}

/// The cluster and the user to connect as.
#[derive(Clone, Default)]
pub struct Selection {
    pub origin: String,
    pub context: Option<String>,
    pub namespace: Option<String>,
    pub cluster: Cluster,
    pub user: AuthInfo,
    pub environment: Environment,
}

impl Selection {
    /// Loads the kubeconfig, and picks from it as kubectl would.
    pub fn new(
        source: &Source,
        overrides: &Overrides,
        environment: &Environment,
    ) -> Result<Self, Error> {
        let names_entries =
            overrides.context.is_some() || overrides.cluster.is_some() || overrides.user.is_some();
        let mut selection = match source.load(environment) {
            Ok(loaded) => Self::choose(loaded, overrides)?,
            Err(Error::NotFound(_)) if overrides.server.is_some() && !names_entries => Self {
                origin: "the command line".into(),
                ..Self::default()
            },
            // A KUBECONFIG that names no file is a mistake, not a wish to use the
            // cluster that we run in.
            Err(missing @ Error::NotFound(_))
                if environment.get_os("KUBECONFIG").is_none() && !names_entries =>
            {
                Self::in_cluster().ok_or(missing)?
            }
            Err(error) => return Err(error),
        };
        selection.environment = environment.clone();
        selection.drop_blanks();
        selection.lay_over(overrides.clone());
        if selection.cluster.server.is_none() {
            return Err(selection.unusable("its cluster has no server"));
        }
        Ok(selection)
    }

    fn choose(Loaded { config, origin }: Loaded, overrides: &Overrides) -> Result<Self, Error> {
        let contexts = || {
            config
                .contexts
                .iter()
                .map(|named| (&named.name, &named.context))
        };
        let name = match &overrides.context_of_cluster {
            Some(cluster) => Some(context_of(&config, cluster, &origin)?),
            None => overrides.context.clone().or(config.current_context.clone()),
        };
        let context = match &name {
            Some(name) => find(contexts(), "context", name, &origin)?,
            None if overrides.cluster.is_some() || overrides.server.is_some() => Context::default(),
            None => return Err(Error::NoContext(origin)),
        };
        let cluster = overrides
            .cluster
            .as_ref()
            .or(Some(&context.cluster))
            .filter(|name| !name.is_empty());
        let clusters = config
            .clusters
            .iter()
            .map(|named| (&named.name, &named.cluster));
        let cluster = cluster
            .map(|name| find(clusters, "cluster", name, &origin))
            .transpose()?
            .unwrap_or_default();
        let user = overrides
            .user
            .as_ref()
            .or(context.user.as_ref())
            .filter(|name| !name.is_empty());
        let users = config
            .auth_infos
            .iter()
            .map(|named| (&named.name, &named.auth_info));
        let user = match user.map(|name| find(users, "user", name, &origin)) {
            Some(Err(_)) if overrides.user.is_none() && overrides.token.is_some() => {
                AuthInfo::default()
            }
            user => user.transpose()?.unwrap_or_default(),
        };
        Ok(Self {
            origin,
            context: name,
            namespace: context.namespace,
            cluster,
            user,
            ..Self::default()
        })
    }

    fn in_cluster() -> Option<Self> {
        let config = kube::Config::incluster().ok()?;
        let cluster = Cluster {
            server: Some(config.cluster_url.to_string()),
            certificate_authority: config
                .root_cert_file
                .map(|path| path.to_string_lossy().into()),
            ..Cluster::default()
        };
        let origin = "the pod's service account".into();
        Some(Self {
            origin,
            context: None,
            namespace: Some(config.default_namespace),
            cluster,
            user: config.auth_info,
            ..Self::default()
        })
    }

    /// To kubectl an empty string is no value; to `kube` it is one.
    fn drop_blanks(&mut self) {
        let Self {
            namespace,
            cluster,
            user,
            ..
        } = self;
        let data = [
            &mut cluster.certificate_authority_data,
            &mut user.client_certificate_data,
        ];
        let files = [
            &mut cluster.certificate_authority,
            &mut user.client_certificate,
            &mut user.client_key,
            &mut user.token_file,
        ];
        let names = [
            namespace,
            &mut cluster.server,
            &mut cluster.tls_server_name,
            &mut cluster.proxy_url,
            &mut user.username,
            &mut user.impersonate,
        ];
        for text in data.into_iter().chain(files).chain(names) {
            text.take_if(|text| text.is_empty());
        }
        for secret in [
            &mut user.token,
            &mut user.password,
            &mut user.client_key_data,
        ] {
            *secret = secret
                .take()
                .map(|text| text.expose_secret().trim().to_owned())
                .filter(|text| !text.is_empty())
                .map(Into::into);
        }
        // Go's base64 reads across line breaks, so people wrap these.
        for data in [
            &mut cluster.certificate_authority_data,
            &mut user.client_certificate_data,
        ]
        .into_iter()
        .flatten()
        {
            data.retain(|c| !c.is_whitespace());
        }
        user.client_key_data = user
            .client_key_data
            .take()
            .map(|key| key.expose_secret().replace(char::is_whitespace, "").into());
    }

    fn lay_over(&mut self, overrides: Overrides) {
        let Self { cluster, user, .. } = self;
        if overrides.certificate_authority.is_some() || overrides.insecure == Some(true) {
            (
                cluster.certificate_authority,
                cluster.certificate_authority_data,
            ) = (overrides.certificate_authority, None);
            cluster.insecure_skip_tls_verify = None;
        }
        cluster.insecure_skip_tls_verify = overrides.insecure.or(cluster.insecure_skip_tls_verify);
        if overrides.tls_server_name.is_some() || overrides.server.is_some() {
            cluster.tls_server_name = overrides.tls_server_name;
        }
        let server = overrides.server.or(cluster.server.take());
        cluster.server = server.map(|server| {
            if server.contains("://") {
                server
            } else {
                format!("https://{server}")
            }
        });
        if overrides.token.is_some() {
            (
                user.token,
                user.token_file,
                user.username,
                user.auth_provider,
            ) = (overrides.token, None, None, None);
        }
        if overrides.client_certificate.is_some() {
            (user.client_certificate, user.client_certificate_data) =
                (overrides.client_certificate, None);
        }
        if overrides.client_key.is_some() {
            (user.client_key, user.client_key_data) = (overrides.client_key, None);
        }
        user.impersonate = overrides.impersonate.or(user.impersonate.take());
        user.impersonate_uid = overrides.impersonate_uid.or(user.impersonate_uid.take());
        if !overrides.impersonate_groups.is_empty() {
            user.impersonate_groups = Some(overrides.impersonate_groups);
        }
    }

    /// The server's URL, less any password in it.
    pub fn server(&self) -> String {
        let server = self.cluster.server.as_deref().unwrap_or_default();
        match (server.split_once("://"), server.rsplit_once('@')) {
            (Some((scheme, _)), Some((_, host))) => format!("{scheme}://{host}"),
            _ => server.into(),
        }
    }

    /// How a report names this cluster.
    pub fn target(&self) -> Target {
        Target {
            context: self.context.clone(),
            server: self.server(),
        }
    }

    /// The bearer token as it is now. A token file wins over an inline token, as in
    /// kubectl.
    pub fn token(&self) -> Result<Option<SecretString>, Error> {
        match self.user.token_file.as_deref().map(|path| self.read(path)) {
            Some(Ok(text)) => Ok(Some(text.trim().into())),
            Some(Err(error)) if self.user.token.is_none() => Err(error),
            _ => Ok(self.user.token.clone()),
        }
    }

    /// The PEM text that a `…-data` field or its file twin holds.
    pub fn pem(
        &self,
        field: &str,
        data: Option<&str>,
        file: Option<&str>,
    ) -> Result<Option<String>, Error> {
        let Some(data) = data else {
            return file.map(|path| self.read(path)).transpose();
        };
        let text = BASE64_STANDARD
            .decode(data)
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok());
        text.map(Some)
            .ok_or_else(|| self.unusable(format!("{field}-data is not base64 of PEM text")))
    }

    fn read(&self, path: &str) -> Result<String, Error> {
        fs::read_to_string(path).map_err(|cause| Error::Unreadable {
            name: path.into(),
            cause,
        })
    }

    /// Reads token files afresh, so that a client built later gets a renewed token.
    pub fn client_config(&self) -> Result<kube::Config, Error> {
        let name = || String::from("selected");
        let user = AuthInfo {
            token: self.token()?,
            token_file: None,
            ..self.user.clone()
        };
        if user.token.as_ref().is_some_and(|token| {
            !token
                .expose_secret()
                .bytes()
                .all(|byte| matches!(byte, b' '..=b'~'))
        }) {
            return Err(
                self.unusable("its token has a line break or another character that no token has")
            );
        }
        let context = Context {
            cluster: name(),
            user: Some(name()),
            ..Context::default()
        };
        let config = Kubeconfig {
            clusters: vec![NamedCluster {
                name: name(),
                cluster: Some(self.cluster.clone()),
                ..Default::default()
            }],
            auth_infos: vec![NamedAuthInfo {
                name: name(),
                auth_info: Some(user),
                ..Default::default()
            }],
            contexts: vec![NamedContext {
                name: name(),
                context: Some(context),
                ..Default::default()
            }],
            current_context: Some(name()),
            ..Kubeconfig::default()
        };
        let mut config = kube::Config::try_from(config).map_err(|error| self.unusable(error))?;
        // In kubectl, unlike in `kube`, NO_PROXY does not undo `proxy-url`, and
        // HTTPS_PROXY spares loopback.
        config.proxy_url = match &self.cluster.proxy_url {
            Some(url) => url.parse().ok(),
            None => config.proxy_url.filter(|_| !self.is_loopback()),
        };
        Ok(config)
    }

    /// Whether the server is on this machine.
    pub fn is_loopback(&self) -> bool {
        let url: http::Uri = self.server().parse().unwrap_or_default();
        let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host
                .parse()
                .is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified())
    }

    /// Makes the error that says why this kubeconfig cannot be used.
    pub fn unusable(&self, cause: impl ToString) -> Error {
        Error::Unusable {
            origin: self.origin.clone(),
            cause: cause.to_string(),
        }
    }
}

fn context_of(config: &Kubeconfig, cluster: &str, origin: &str) -> Result<String, Error> {
    let uses = |named: &&NamedContext| {
        named
            .context
            .as_ref()
            .is_some_and(|context| context.cluster == cluster)
    };
    match config
        .contexts
        .iter()
        .filter(uses)
        .map(|named| named.name.as_str())
        .collect::<Vec<_>>()
        .as_slice()
    {
        [only] => Ok((*only).into()),
        [] => {
            let known = config
                .contexts
                .iter()
                .filter_map(|named| Some(&named.context.as_ref()?.cluster));
            Err(no_such("context with the cluster", cluster, known, origin))
        }
        several => Err(Error::Ambiguous {
            cluster: cluster.into(),
            contexts: several.join(", "),
        }),
    }
}

fn find<'c, T: Clone + Default + 'c>(
    entries: impl Iterator<Item = (&'c String, &'c Option<T>)> + Clone,
    what: &'static str,
    name: &str,
    origin: &str,
) -> Result<T, Error> {
    let found = entries.clone().find(|(known, _)| *known == name);
    found
        .map(|(_, entry)| entry.clone().unwrap_or_default())
        .ok_or_else(|| no_such(what, name, entries.map(|entry| entry.0), origin))
}

fn no_such<'c>(
    what: &'static str,
    name: &str,
    known: impl Iterator<Item = &'c String>,
    origin: &str,
) -> Error {
    let known = known.map(String::as_str).collect::<Vec<_>>().join(", ");
    Error::NoSuch {
        origin: origin.into(),
        what,
        name: name.into(),
        known: if known.is_empty() {
            "none".into()
        } else {
            known
        },
    }
}
