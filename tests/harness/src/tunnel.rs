//! An HTTP proxy whose every CONNECT leads to one address.

use std::io::{self, Write};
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
                    pour(client.try_clone().unwrap(), server.try_clone().unwrap());
                    pour(server, client);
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

fn pour(mut from: TcpStream, mut to: TcpStream) {
    thread::spawn(move || io::copy(&mut from, &mut to).and_then(|_| to.shutdown(Shutdown::Write)));
}
