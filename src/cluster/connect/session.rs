//! An HTTP client with its credentials, made anew when they expire or are rejected.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::{HeaderValue, header};
use k8s_openapi::jiff::Timestamp;
use kube::client::ConfigExt;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio_rustls::rustls::pki_types::ServerName;
use tower::{BoxError, ServiceBuilder};
use tower_http::decompression::DecompressionLayer;

use super::credentials::{Credentials, basic, bearer};
use super::dial::Dialer;
use super::error::Error;
use super::identity::Identity;
use super::tls::{Trust, client_config};
use super::{exec, oidc, proxy};
use crate::cluster;
use crate::kubeconfig::{Address, Selection};

const USER_AGENT: &str = concat!("tfsafe/", env!("CARGO_PKG_VERSION"));

/// A client, for as long as its credentials last.
pub struct Session {
    pub client: kube::Client,
    credentials: Credentials,
}

type Opened = Result<Arc<Session>, cluster::error::Error>;

/// The current session with one server, as one user.
#[derive(Clone)]
pub struct Sessions {
    selection: Selection,
    /// A failure is kept too, so that a person is not asked to sign in for each request.
    current: Arc<Mutex<Option<Opened>>>,
}

impl Sessions {
    /// Has no session until one is asked for.
    pub fn new(selection: Selection) -> Self {
        let current = Arc::default();
        Self { selection, current }
    }

    /// The session to use now.
    pub async fn current(&self) -> Opened {
        let mut current = self.current.clone().lock_owned().await;
        match &*current {
            Some(Ok(session)) if session.has_expired() => {}
            Some(opened) => return opened.clone(),
            None => {}
        }
        let selection = self.selection.clone();
        // In a task of its own, so that a caller who stops waiting loses no new token.
        let opening = tokio::spawn(async move {
            let opened = Session::open(&selection).await.map(Arc::new);
            let opened = opened.map_err(|error| misconfigured(&selection, error));
            current.insert(opened).clone()
        });
        let opened = opening.await;
        opened.map_err(|error| misconfigured(&self.selection, Error::new(error)))?
    }

    /// The session to use now, if that needs no wait.
    pub fn at_hand(&self) -> Option<Arc<Session>> {
        let session = self.current.try_lock().ok()?.clone()?.ok()?;
        (!session.has_expired()).then_some(session)
    }

    /// Drops a session whose credentials the server rejected, unless another request
    /// already has.
    pub async fn discard(&self, rejected: &Arc<Session>) {
        let mut current = self.current.lock().await;
        current.take_if(|opened| opened.as_ref().is_ok_and(|own| Arc::ptr_eq(own, rejected)));
    }
}

fn misconfigured(selection: &Selection, error: Error) -> cluster::error::Error {
    cluster::error::Error::Misconfigured {
        server: selection.server.to_string(),
        cause: error.to_string(),
    }
}

impl Session {
    fn has_expired(&self) -> bool {
        self.credentials
            .expiry
            .is_some_and(|expiry| expiry <= Timestamp::now())
    }

    async fn open(selection: &Selection) -> Result<Self, Error> {
        let server = &selection.server;
        let uses_tls = server.scheme() == "https";
        // As in kubectl, and unlike in `kube`, a user's credentials never go out in clear.
        let mut credentials = Credentials::default();
        if uses_tls {
            credentials = obtain(selection).await?;
        }
        if let (None, Some((user, password))) = (&credentials.authorization, &server.login) {
            credentials.authorization = Some(basic(user, password.expose_secret())?);
        }

        let dialer = dialer(selection, credentials.identity.as_ref())?;
        // On loopback, compressing takes longer than sending.
        let is_far = !server.is_loopback() || dialer.proxy.is_some();
        let wants_gzip = is_far && selection.cluster.disable_compression != Some(true);

        let mut config = kube::Config::new(server.url.clone());
        config.auth_info = selection.user.clone();
        let agent = HeaderValue::from_static(USER_AGENT);
        config.headers.push((header::USER_AGENT, agent));
        // kubectl has dropped its other auth providers. `kube` still has `gcp`.
        let mut other_provider = None;
        match credentials.authorization.clone() {
            Some(value) => config.headers.push((header::AUTHORIZATION, value)),
            None if uses_tls && config.auth_info.auth_provider.is_some() => {
                let settings = config.auth_info.auth_provider.iter();
                for command in settings.filter_map(|provider| provider.config.get("cmd-path")) {
                    selection
                        .plugin(command)
                        .map_err(|cause| Error::new(format!("the command {command} {cause}")))?;
                }
                other_provider = config.auth_layer()?;
            }
            None => {}
        }
        let service = ServiceBuilder::new()
            .layer(config.base_uri_layer())
            .layer(DecompressionLayer::new().gzip(wants_gzip))
            .option_layer(other_provider)
            .layer(config.extra_headers_layer()?)
            .map_err(BoxError::from)
            .service(dialer.service());
        // If our clock says that new credentials have expired, the server decides.
        credentials
            .expiry
            .take_if(|expiry| *expiry <= Timestamp::now());
        Ok(Self {
            client: kube::Client::new(service, "default"),
            credentials,
        })
    }

    /// The user of `selection` as a kubeconfig has one, with the credentials that were obtained.
    /// Another program must not run the plugin again, or use up a refresh token.
    pub fn kubeconfig_user(&self, selection: &Selection) -> Value {
        let authorization = self.credentials.authorization.as_ref();
        let token = authorization.and_then(|header| header.to_str().ok()?.strip_prefix("Bearer "));
        let (identity, user) = (self.credentials.identity.as_ref(), &selection.user);
        let certificate = identity.map(|identity| BASE64_STANDARD.encode(&identity.certificate));
        let key = identity.map(|identity| BASE64_STANDARD.encode(identity.key.expose_secret()));
        json!({
            "token": token,
            "client-certificate-data": certificate,
            "client-key-data": key,
            "as": user.impersonate,
            "as-uid": user.impersonate_uid,
            "as-groups": user.impersonate_groups,
            "as-user-extra": user.impersonate_user_extra,
        })
    }
}

/// Reads the user's files afresh, or asks its plugin or issuer.
async fn obtain(selection: &Selection) -> Result<Credentials, Error> {
    let user = &selection.user;
    let certificate = selection.client_certificate()?;
    let identity = certificate.map(|(certificate, key)| Identity { certificate, key });
    let oidc = user
        .auth_provider
        .as_ref()
        .filter(|provider| provider.name == "oidc");
    let mut credentials = Credentials::default();
    if let Some(token) = selection.token()? {
        credentials.authorization = Some(bearer(token.expose_secret())?);
    } else if let Some(name) = &user.username {
        let password = user
            .password
            .as_ref()
            .map_or("", ExposeSecret::expose_secret);
        credentials.authorization = Some(basic(name, password)?);
    } else if let Some(provider) = oidc {
        credentials = oidc::credentials(&provider.config, selection).await?;
    } else if let (Some(plugin), None) = (&user.exec, &identity) {
        return exec::run(plugin, selection).await;
    }
    Ok(Credentials {
        identity,
        ..credentials
    })
}

fn dialer(selection: &Selection, identity: Option<&Identity>) -> Result<Dialer, Error> {
    let cluster = &selection.cluster;
    // NO_PROXY does not undo `proxy-url`.
    let proxy = match &cluster.proxy_url {
        Some(url) => {
            Some(Address::parse(url, "http").ok_or_else(|| Error::new("proxy-url is not a URL"))?)
        }
        None => proxy::from_environment(&selection.server.url, &selection.environment),
    };
    let uses_tls = proxy
        .iter()
        .chain([&selection.server])
        .any(|hop| hop.scheme() == "https");
    let trust = if !uses_tls || selection.is_insecure() {
        Trust::Anyone
    } else if let Some(pem) = selection.certificate_authority()? {
        Trust::bundle(&pem, "certificate-authority")?
    } else {
        Trust::System
    };
    let server_name = cluster.tls_server_name.clone().map(ServerName::try_from);
    Ok(Dialer {
        tls: client_config(trust, identity)?,
        proxy,
        server_name: server_name
            .transpose()
            .map_err(|_| Error::new("tls-server-name is not a host name"))?,
    })
}
