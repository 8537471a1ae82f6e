//! Terraform's plugin protocol 6: gRPC over HTTP/2 and mutual TLS.

mod messages;
mod schemas;
mod server;
mod service;
mod tls;

pub use server::{Server, is_started_by_terraform};
