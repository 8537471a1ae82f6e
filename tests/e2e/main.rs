//! The real binary against a real etcd and kube-apiserver. One program, so that its tests can share clusters.

mod support;

mod admission;
mod apply;
mod bad_input;
mod cases;
mod cloud;
mod connection;
mod delete;
mod economy;
mod faults;
mod files;
mod ignore;
mod interruption;
mod ownership;
mod plugins;
mod privilege;
mod prune;
mod recreate;
mod secrets;
mod sequences;
mod terminal;
mod terraform;
mod wait;
