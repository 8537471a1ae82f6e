//! Which proxy leads to a controller. `juju` reads the variables in its own way
//! (utils/proxy/proxyconfig.go), which is not kubectl's.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::environment::Environment;
use crate::kubeconfig::Address;

/// The proxy for `host`, unless it is to be reached directly.
pub fn from_environment(
    host: &str,
    environment: &Environment,
) -> Result<Option<Address>, &'static str> {
    let variable = |name: &str| {
        let upper_case = || environment.get(&name.to_uppercase());
        environment.get(name).or_else(upper_case)
    };
    let Some(proxy) = variable("https_proxy").or_else(|| variable("http_proxy")) else {
        return Ok(None);
    };
    let exceptions = variable("no_proxy").unwrap_or_default().to_lowercase();
    if is_exempt(&host.to_lowercase(), &exceptions) {
        return Ok(None);
    }
    let proxy = Address::parse(&proxy, "http").ok_or("https_proxy or http_proxy is not a URL")?;
    Ok(Some(proxy))
}

fn is_exempt(host: &str, no_proxy: &str) -> bool {
    let ip: Option<IpAddr> = host.parse().ok();
    if host == "localhost" || ip.is_some_and(|ip| ip.is_loopback()) || no_proxy == "*" {
        return true;
    }
    no_proxy.split(',').map(str::trim).any(|entry| {
        if let (Ok(network), Some(ip)) = (entry.parse::<IpNet>(), ip) {
            return network.contains(&ip);
        }
        let name = without_port(entry).trim_start_matches('.');
        !name.is_empty() && (host == name || host.ends_with(&format!(".{name}")))
    })
}

fn without_port(entry: &str) -> &str {
    let name = match entry.rsplit_once(':') {
        Some((name, _)) if name.ends_with(']') || !name.contains(':') => name,
        _ => entry,
    };
    name.trim_matches(['[', ']'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_means_what_it_means_to_juju() {
        for (host, no_proxy, is_direct) in [
            ("juju.corp.test", "", false),
            ("juju.corp.test", "*", true),
            ("juju.corp.test", "other,*", false),
            ("juju.corp.test", "other, corp.test:1", true),
            ("juju.corp.test", "orp.test", false),
            ("corp.test", ".corp.test", true),
            ("10.1.2.3", "10.0.0.0/8", true),
            ("fd00::1", "[fd00::1]:17070", true),
            ("fd00::1", "fd00::1", true),
            ("127.0.0.2", "", true),
        ] {
            assert_eq!(
                is_exempt(host, no_proxy),
                is_direct,
                "{host} with {no_proxy:?}"
            );
        }
    }

    #[test]
    fn lower_case_wins_and_http_proxy_stands_in() {
        let proxy = |variables: &[(&str, &str)]| {
            let found = from_environment("juju", &Environment::with(variables));
            found.unwrap().map(|proxy| proxy.host().to_owned())
        };
        assert_eq!(
            proxy(&[("HTTPS_PROXY", "a"), ("https_proxy", "b")]).unwrap(),
            "b"
        );
        assert_eq!(
            proxy(&[("HTTPS_PROXY", "a"), ("http_proxy", "b")]).unwrap(),
            "a"
        );
        assert_eq!(
            proxy(&[("https_proxy", ""), ("HTTP_PROXY", "b")]).unwrap(),
            "b"
        );
        assert_eq!(proxy(&[("all_proxy", "a")]), None);
    }
}
