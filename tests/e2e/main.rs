//! The real binary against a real etcd and kube-apiserver. One program, so that its
//! tests can share clusters.

mod support;

mod admission;
mod apply;
mod approval;
mod bad_input;
mod busy;
mod charts;
mod cloud;
mod connection;
mod delete;
mod dependencies;
mod economy;
mod faults;
mod files;
mod guard;
mod helm;
mod ignore;
mod interruption;
mod losses;
mod manual;
mod modules;
mod order;
mod ownership;
mod plugins;
mod privilege;
mod provider;
mod prune;
mod recreate;
mod reports;
mod round_trips;
mod scripts;
mod secrets;
mod sequences;
mod takeover;
mod terminal;
mod wait;
