//! Stands between a client and the real API server, and spoils the requests that a test
//! chooses.

use std::io::{self, BufRead, BufReader, Write};

use crate::http::{Endpoint, Request, Response};
use crate::{Cluster, Identity, Server, free_port};

pub enum Verdict {
    Relay,
    /// Relay another request in its place.
    Rewrite(Request),
    /// Relay the head of the reply, and break off before its body.
    Truncate,
    Answer(Response),
    /// Close the connection with no reply.
    Drop,
    /// Keep the connection open, and never reply.
    Hang,
}

pub struct Proxy(Server);

impl Proxy {
    /// `rule` is given the real server too, so that it can let a write through and lose
    /// the reply.
    pub fn start(
        cluster: &Cluster,
        rule: impl Fn(&Request, &Endpoint) -> Verdict + Send + Sync + 'static,
    ) -> Self {
        Self::start_as(&cluster.identity(), cluster, rule)
    }

    /// The same, but it shows clients the certificate of `identity`.
    pub fn start_as(
        identity: &Identity,
        cluster: &Cluster,
        rule: impl Fn(&Request, &Endpoint) -> Verdict + Send + Sync + 'static,
    ) -> Self {
        let upstream = cluster.endpoint.clone();
        Self(Server::start(free_port(), identity, move |client| {
            let request = Request::read(&mut *client)?;
            match rule(&request, &upstream) {
                Verdict::Relay => {
                    io::copy(&mut upstream.open(&request, "HTTP/1.1")?, client).map(drop)
                }
                Verdict::Rewrite(other) => {
                    io::copy(&mut upstream.open(&other, "HTTP/1.1")?, client).map(drop)
                }
                Verdict::Truncate => {
                    let lines = BufReader::new(upstream.open(&request, "HTTP/1.1")?)
                        .lines()
                        .map_while(Result::ok);
                    let head: String = lines
                        .take_while(|line| !line.is_empty())
                        .map(|line| line + "\r\n")
                        .collect();
                    client.write_all((head + "\r\n").as_bytes())
                }
                Verdict::Answer(response) => response.write(client),
                Verdict::Drop => Ok(()),
                Verdict::Hang => io::copy(client, &mut io::sink()).map(drop),
            }
        }))
    }

    pub fn server(&self) -> String {
        format!("https://{}", self.0.address())
    }
}
