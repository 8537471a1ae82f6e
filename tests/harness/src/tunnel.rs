//! An HTTP proxy whose every CONNECT leads to one address.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::http::Request;

pub struct Tunnel {
    address: SocketAddr,
    count: Arc<AtomicUsize>,
}

impl Tunnel {
    pub fn start(far_end: &str) -> Self {
        Self::stalling(far_end, u64::MAX)
    }

    /// The first connection stays open, but falls silent once the server has sent so many `bytes`.
    pub fn stalling(far_end: &str, mut bytes: u64) -> Self {
        let (listener, far_end) = (
            TcpListener::bind("127.0.0.1:0").unwrap(),
            far_end.to_owned(),
        );
        let tunnel = Self {
            address: listener.local_addr().unwrap(),
            count: Arc::default(),
        };
        let count = tunnel.count.clone();
        thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                if Request::read(&client).is_ok_and(|request| request.method == "CONNECT") {
                    count.fetch_add(1, Ordering::SeqCst);
                    let server = TcpStream::connect(&far_end).unwrap();
                    let _ = client.write_all(b"HTTP/1.1 200 OK\r\n\r\n");
                    pour(
                        client.try_clone().unwrap(),
                        server.try_clone().unwrap(),
                        u64::MAX,
                    );
                    pour(server, client, std::mem::replace(&mut bytes, u64::MAX));
                }
            }
        });
        tunnel
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The connections made since the last call.
    pub fn take_count(&self) -> usize {
        self.count.swap(0, Ordering::SeqCst)
    }
}

fn pour(from: TcpStream, mut to: TcpStream, limit: u64) {
    thread::spawn(move || {
        if io::copy(&mut from.take(limit), &mut to)? < limit {
            to.shutdown(Shutdown::Write)?;
        }
        io::Result::Ok(())
    });
}
