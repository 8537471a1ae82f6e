//! The URL of a server or a proxy, apart from any password in it.

use std::fmt;
use std::net::IpAddr;

use http::Uri;
use percent_encoding::percent_decode_str;
use secrecy::SecretString;

/// A URL that is safe to show, and the user and password that were written in it.
#[derive(Clone, Debug, Default)]
pub struct Address {
    /// As it was written, since reports and Juju's clouds quote it.
    text: String,
    pub url: Uri,
    pub login: Option<(String, SecretString)>,
}

impl Address {
    /// Reads a URL or a bare `HOST:PORT`. There is no error to show, since text that is
    /// no URL may hold a password anywhere.
    pub fn parse(text: &str, default_scheme: &str) -> Option<Self> {
        let text = text.trim();
        let (scheme, rest) = text.split_once("://").unwrap_or((default_scheme, text));
        // Only an @ before the path ends a password.
        let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let (login, host_and_port) = match authority.rsplit_once('@') {
            Some((login, host_and_port)) => (Some(decode_login(login)), host_and_port),
            None => (None, authority),
        };
        let text = format!("{}://{host_and_port}{path}", scheme.to_ascii_lowercase());
        let url: Uri = text.parse().ok()?;
        let host = url.host().filter(|host| !host.is_empty())?;
        let has_port = host_and_port.trim_end_matches(':').len() > host.len();
        if has_port && url.port().is_none() {
            return None;
        }
        Some(Self { text, url, login })
    }

    /// The scheme, in lower case.
    pub fn scheme(&self) -> &str {
        self.url.scheme_str().unwrap_or_default()
    }

    /// The host, without the brackets of an IPv6 address.
    pub fn host(&self) -> &str {
        self.url.host().unwrap_or_default().trim_matches(['[', ']'])
    }

    /// Whether the address can only mean this machine.
    pub fn is_loopback(&self) -> bool {
        let is_local = |ip: IpAddr| ip.is_loopback() || ip.is_unspecified();
        self.host().eq_ignore_ascii_case("localhost") || self.host().parse().is_ok_and(is_local)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

fn decode_login(login: &str) -> (String, SecretString) {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    (decode(user), decode(password).into())
}

#[cfg(test)]
mod tests {
    use secrecy::ExposeSecret;

    use super::*;

    #[test]
    fn only_the_authority_holds_a_password() {
        for (written, shown, password) in [
            ("host:6443", "https://host:6443", None),
            ("HTTP://[::1]:80/", "http://[::1]:80/", None),
            ("https://host/prod@eu", "https://host/prod@eu", None),
            ("https://me:p@ss@host/a@b", "https://host/a@b", Some("p@ss")),
            ("me:a%2Fb@host", "https://host", Some("a/b")),
        ] {
            let address = Address::parse(written, "https").unwrap();
            assert_eq!(address.to_string(), shown);
            let found = address.login.as_ref().map(|login| login.1.expose_secret());
            assert_eq!(found, password);
        }
    }

    #[test]
    fn text_that_is_no_url_is_refused() {
        for written in ["", "https://", "https://me:pa/ss@host", "a b", "host:99999"] {
            assert!(Address::parse(written, "https").is_none(), "{written}");
        }
    }
}
