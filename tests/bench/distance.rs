//! Puts a loopback server far away.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

/// The URL of a relay to `address`, which makes each round trip take `round_trip` longer.
pub fn relay(address: &str, round_trip: Duration) -> String {
    let (listener, address) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        address.to_owned(),
    );
    let url = format!("https://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = TcpStream::connect(&address).unwrap();
            delay(
                client.try_clone().unwrap(),
                server.try_clone().unwrap(),
                round_trip / 2,
            );
            delay(server, client, round_trip / 2);
        }
    });
    url
}

fn delay(mut from: TcpStream, mut to: TcpStream, one_way: Duration) {
    let (sender, in_flight) = mpsc::channel::<(Instant, Vec<u8>)>();
    to.set_nodelay(true).unwrap();
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 18];
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            let _ = sender.send((Instant::now() + one_way, buffer[..count].into()));
        }
    });
    thread::spawn(move || {
        for (due, bytes) in in_flight {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            to.write_all(&bytes)?;
        }
        to.shutdown(Shutdown::Write)
    });
}
