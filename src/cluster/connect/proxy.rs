//! Which proxy the environment names for a URL, by the rules of Go's `httpproxy`. `kube`
//! needs a scheme, matches any suffix of a name, and rejects an empty entry in NO_PROXY.

use std::net::IpAddr;

use http::Uri;
use ipnet::IpNet;

use crate::environment::Environment;
use crate::kubeconfig::Address;

/// The proxy for `target`, unless it is to be reached directly.
pub fn from_environment(target: &Uri, environment: &Environment) -> Option<Address> {
    let variable = |name: &str| {
        let lower_case = || environment.get(&name.to_lowercase());
        environment.get(name).or_else(lower_case)
    };
    let (name, default_port) = match target.scheme_str() {
        Some("http") => ("HTTP_PROXY", 80),
        _ => ("HTTPS_PROXY", 443),
    };
    // Go ignores a value that is no URL.
    let proxy = Address::parse(&variable(name)?, "http")?;
    let host = target.host()?.trim_matches(['[', ']']).to_lowercase();
    let port = target.port_u16().unwrap_or(default_port);
    let is_loopback = host == "localhost" || ip_of(&host).is_some_and(|ip| ip.is_loopback());
    let exceptions = variable("NO_PROXY").unwrap_or_default().to_lowercase();
    let mut entries = exceptions.split(',');
    if is_loopback || entries.any(|entry| is_exempted_by(entry.trim(), &host, port)) {
        return None;
    }
    Some(proxy)
}

/// Whether one entry of NO_PROXY covers the host and port.
fn is_exempted_by(entry: &str, host: &str, port: u16) -> bool {
    if entry == "*" {
        return true;
    }
    if let Ok(network) = entry.parse::<IpNet>() {
        return ip_of(host).is_some_and(|ip| network.contains(&ip));
    }
    let (name, entry_port) = match entry.rsplit_once(':') {
        Some((name, port)) if ip_of(entry).is_none() => (name.trim_matches(['[', ']']), port),
        _ => (entry, ""),
    };
    if name.is_empty() || !(entry_port.is_empty() || entry_port == port.to_string()) {
        return false;
    }
    if let Some(ip) = ip_of(host) {
        return ip_of(name) == Some(ip);
    }
    // `corp.test` covers itself and its subdomains. `.corp.test` covers only the latter.
    match name.strip_prefix("*.").or(name.strip_prefix('.')) {
        Some(domain) => host.ends_with(&format!(".{domain}")),
        None => host == name || host.ends_with(&format!(".{name}")),
    }
}

fn ip_of(host: &str) -> Option<IpAddr> {
    host.parse().ok().map(|ip: IpAddr| ip.to_canonical())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy_for(target: &str, variables: &[(&str, &str)]) -> Option<String> {
        from_environment(&target.parse().unwrap(), &Environment::with(variables))
            .map(|proxy| proxy.to_string())
    }

    #[test]
    fn no_proxy_means_what_it_means_to_go() {
        for (host, no_proxy, is_direct) in [
            ("api.corp.test", "", false),
            ("api.corp.test", "corp.test", true),
            ("api.corp.test", "orp.test", false),
            ("api.corp.test", " , .corp.test,", true),
            ("api.corp.test", "*.corp.test", true),
            ("api.corp.test", "localhost,*", true),
            ("API.corp.test", "api.CORP.test", true),
            ("api.corp.test", "corp.test:443", true),
            ("api.corp.test:6443", "corp.test:443", false),
            ("corp.test", ".corp.test", false),
            ("10.1.2.3", "10.0.0.0/8", true),
            ("11.1.2.3", "10.0.0.0/8", false),
            ("10.1.2.3:6443", "10.1.2.3:6443", true),
            ("10.1.2.3", "2.3", false),
            ("[fd00::1]", "fd00:0::1", true),
            ("[fd00::1]:6443", "[fd00::1]:6443", true),
            ("localhost", "", true),
            ("127.8.8.8", "", true),
            ("[::1]", "", true),
            ("0.0.0.0", "", false),
        ] {
            let variables = [("HTTPS_PROXY", "proxy:3128"), ("no_proxy", no_proxy)];
            let proxy = proxy_for(&format!("https://{host}"), &variables);
            assert_eq!(proxy.is_none(), is_direct, "{host} with {no_proxy:?}");
        }
    }

    #[test]
    fn each_scheme_has_its_variable_and_upper_case_wins() {
        let variables = [
            ("HTTPS_PROXY", "me:secret@upper:1"),
            ("https_proxy", "lower:1"),
            ("ALL_PROXY", "all:1"),
        ];
        assert_eq!(
            proxy_for("https://a", &variables).unwrap(),
            "http://upper:1"
        );
        assert_eq!(proxy_for("http://a", &variables), None);
        let variables = [("http_proxy", "socks5://lower")];
        assert_eq!(proxy_for("http://a", &variables).unwrap(), "socks5://lower");
    }
}
