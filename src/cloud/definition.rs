//! The cloud's definition: where the cluster is, and how to trust it.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::host::Host;
use super::options::Context;
use super::records::{compare, lacks_superuser, subject, unknown};
use crate::change::{Error, Record, Refusal};
use crate::juju::{Cloud, CloudName, Region, Session};
use crate::normalize::pem;

/// The type of every cloud that tfsafe manages.
pub const KUBERNETES: &str = "kubernetes";
/// What `juju add-k8s` allows.
const AUTH_TYPES: [&str; 5] = [
    "certificate",
    "clientcertificate",
    "oauth2",
    "oauth2withcert",
    "userpass",
];

/// The plan for the cloud's definition.
pub struct Definition {
    pub record: Record,
    pub stored: Option<Cloud>,
    pub wanted: Cloud,
}

/// The cloud of this name, unless it is one that tfsafe must leave alone.
pub async fn read(session: &Session, name: &CloudName) -> Result<Option<Cloud>, Error> {
    match session.cloud(name).await? {
        Some(cloud)
            if cloud.is_controller_cloud || name.as_str() == session.controller.own_cloud().0 =>
        {
            Err(Error::input(format!(
                "{name} is the controller's own cloud, which tfsafe never changes; choose another \
                 name"
            )))
        }
        Some(cloud) if cloud.r#type != KUBERNETES => Err(Error::input(format!(
            "{name} is a {} cloud, not a Kubernetes one; choose another name",
            cloud.r#type
        ))),
        cloud => Ok(cloud),
    }
}

impl Definition {
    /// Compares the definition that the kubeconfig gives with the `stored` one.
    pub fn plan(
        context: Context<'_>,
        stored: Option<Cloud>,
        detected: &Host,
        auth_type: &str,
    ) -> Result<Self, Error> {
        let Context {
            session, options, ..
        } = context;
        let wanted = wanted(context, stored.as_ref(), detected, auth_type)?;
        let subject = subject("Cloud", &options.name);
        let mut record = match lacks_superuser(
            session,
            "add a cloud, or tell a missing one from a hidden one",
        ) {
            Some(cause) if stored.is_none() => unknown(subject, cause),
            _ => compare(
                subject,
                &outline(&wanted),
                stored.as_ref().map(outline).as_ref(),
                |_| false,
            ),
        };
        if record.action.writes() {
            // Juju 3 leaves false out of its database update, and would hold both this
            // and a CA: state/cloud.go
            let is_stuck = session.is_before_4()
                && !wanted.skip_tls_verify
                && stored.as_ref().is_some_and(|cloud| cloud.skip_tls_verify);
            let stuck = is_stuck.then_some(Refusal::CannotVerifyTlsAgain);
            record.refusal = lacks_superuser(session, "change a cloud").or(stuck);
        }
        record.warn(warnings(context, &wanted.endpoint));
        record.warn(match &stored {
            Some(stored) => new_region(stored, &wanted),
            None => reserved_name(&options.name),
        });
        Ok(Self {
            record,
            stored,
            wanted,
        })
    }

    /// Undoes an update, as far as the controller lets one be undone.
    pub async fn put_back(
        &self,
        Context {
            session, options, ..
        }: Context<'_>,
    ) -> Record {
        let record = self.record.clone();
        let Some(mut old) = self.stored.clone() else {
            return record;
        };
        let mut note = String::from("the old definition was put back");
        if session.is_before_4() && self.wanted.skip_tls_verify && !old.skip_tls_verify {
            // With a CA beside it, no model could connect.
            old.skip_tls_verify = true;
            old.ca_certificates.clear();
            note += ", but without its CA, since Juju 3 cannot turn skip-tls-verify off again";
        }
        match session.update_cloud(&options.name, &old).await {
            Ok(()) => record.with_note(note),
            Err(error) => record
                .with_error(Error::from(error).context("the old definition could not be put back")),
        }
    }

    /// The stored endpoint, if it is to change.
    pub fn moves_from(&self) -> Option<&str> {
        self.stored
            .as_ref()
            .map(|cloud| cloud.endpoint.as_str())
            .filter(|old| !same_endpoint(old, &self.wanted.endpoint))
    }
}

fn wanted(
    context: Context<'_>,
    stored: Option<&Cloud>,
    detected: &Host,
    auth_type: &str,
) -> Result<Cloud, Error> {
    let Context {
        kubeconfig,
        options,
        ..
    } = context;
    let endpoint = kubeconfig.server.to_string();
    let ca = kubeconfig.certificate_authority()?;
    let skip_tls_verify = kubeconfig.is_insecure();
    if skip_tls_verify && ca.is_some() {
        return Err(kubeconfig
            .unusable(
                "it has both a certificate authority and insecure-skip-tls-verify; remove one \
                 from the kubeconfig",
            )
            .into());
    }
    let host = options.host.as_ref().unwrap_or(detected);
    let new = || Cloud {
        r#type: KUBERNETES.into(),
        auth_types: AUTH_TYPES.map(Into::into).into(),
        host_cloud_region: host.cloud_region(),
        ..Cloud::default()
    };
    let mut cloud = Cloud {
        ca_certificates: vec![ca.unwrap_or_default()],
        skip_tls_verify,
        ..stored.cloned().unwrap_or_else(new)
    };
    if !auth_type.is_empty() && !cloud.auth_types.iter().any(|known| known == auth_type) {
        cloud.auth_types.push(auth_type.into());
    }
    // Every stored region goes back, since dropping one strands its models.
    cloud
        .regions
        .iter_mut()
        .filter(|region| !region.endpoint.is_empty())
        .for_each(|region| region.endpoint = endpoint.clone());
    let adds_a_region = options.host.is_some() || (stored.is_none() && !options.skip_storage);
    if adds_a_region
        && let Some(name) = host.region.clone()
        && !cloud.regions.iter().any(|known| known.name == name)
    {
        cloud.regions.push(Region {
            name,
            endpoint: endpoint.clone(),
            ..Region::default()
        });
    }
    Ok(Cloud { endpoint, ..cloud })
}

/// The fields to compare, each in one spelling.
pub fn outline(cloud: &Cloud) -> Value {
    let regions: Map<_, _> = cloud
        .regions
        .iter()
        .map(|region| {
            (
                region.name.clone(),
                json!({"endpoint": plain(&region.endpoint)}),
            )
        })
        .collect();
    let authorities: BTreeSet<_> = cloud
        .ca_certificates
        .iter()
        .flat_map(|text| pem::fingerprints(text))
        .collect();
    json!({
        "endpoint": plain(&cloud.endpoint),
        "ca-certificates": authorities,
        "skip-tls-verify": cloud.skip_tls_verify,
        "auth-types": BTreeSet::from_iter(&cloud.auth_types),
        "regions": regions,
    })
}

/// Whether two URLs reach the same server.
pub fn same_endpoint(a: &str, b: &str) -> bool {
    plain(a) == plain(b)
}

/// An endpoint less what a client would fill in or ignore.
fn plain(endpoint: &str) -> String {
    let (scheme, rest) = endpoint
        .trim_end_matches('/')
        .split_once("://")
        .unwrap_or(("https", endpoint.trim_end_matches('/')));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let host = authority
        .rsplit('@')
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let host = if scheme == "https" {
        host.trim_end_matches(":443")
    } else {
        &host
    };
    if host.is_empty() {
        String::new()
    } else {
        format!("{scheme}://{host}{path}")
    }
}

/// A region may be mistyped, and tfsafe never removes one.
fn new_region(stored: &Cloud, wanted: &Cloud) -> Option<String> {
    let known: Vec<_> = stored
        .regions
        .iter()
        .map(|region| region.name.as_str())
        .collect();
    let new = wanted.regions.get(known.len())?;
    Some(format!(
        "the region {} is new to this cloud, which has {}; tfsafe adds regions and never removes \
         one",
        new.name,
        known.join(", ")
    ))
}

fn reserved_name(name: &CloudName) -> Option<String> {
    name.is_built_into_the_client().then(|| {
        format!(
            "`juju add-k8s` refuses the name {name}, since the juju client has a built-in cloud \
             of that name and may confuse the two"
        )
    })
}

fn warnings(context: Context<'_>, endpoint: &str) -> impl Iterator<Item = String> {
    let loopback = context.kubeconfig.server.is_loopback().then(|| {
        format!(
            "{endpoint} is a loopback address, which only a controller on this machine can reach"
        )
    });
    let cluster = &context.kubeconfig.cluster;
    let lost = [
        ("tls-server-name", &cluster.tls_server_name),
        ("proxy-url", &cluster.proxy_url),
    ]
    .into_iter()
    .filter(|(_, value)| value.is_some());
    lost.map(|(field, _)| {
        format!("Juju has no place for the kubeconfig's {field}, and connects without it")
    })
    .chain(loopback)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endpoint_is_the_same_however_it_is_spelled() {
        assert!(same_endpoint(
            "https://K8S.example.com:443/",
            "k8s.example.com"
        ));
        assert!(!same_endpoint(
            "https://a/k8s/clusters/A",
            "https://a/k8s/clusters/a"
        ));
        assert!(!same_endpoint("https://a:6443", "https://a"));
    }
}
