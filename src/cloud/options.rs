//! What the user asked for, and what every step of a run needs at hand.

use super::host::Host;
use crate::change::Mode;
use crate::cluster::Cluster;
use crate::juju::{CloudName, Session};
use crate::kubeconfig::Selection;

/// The settings of `add-cloud`. Most are the flags of the same name.
#[derive(Clone, Debug)]
pub struct Options {
    pub name: CloudName,
    pub storage: Option<String>,
    pub skip_storage: bool,
    /// What the cluster runs on; by default what its nodes say.
    pub host: Option<Host>,
    pub inherit: Vec<String>,
    pub config: Vec<(String, String)>,
    /// The model defaults to unset, unless this run also sets them.
    pub unset: Vec<String>,
    pub repair_models: bool,
    pub rotate: bool,
    pub skip_service_account: bool,
}

impl Options {
    /// The settings with no flag given.
    pub fn new(name: CloudName) -> Self {
        Self {
            name,
            storage: None,
            skip_storage: false,
            host: None,
            inherit: Vec::new(),
            config: Vec::new(),
            unset: Vec::new(),
            repair_models: false,
            rotate: false,
            skip_service_account: false,
        }
    }

    /// Whether the flags leave anything that only the cluster can say.
    pub fn needs_cluster(&self) -> bool {
        !(self.skip_service_account && (self.skip_storage || self.storage.is_some()))
    }
}

/// The two connections, and the user's options.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub session: &'a Session,
    pub kubeconfig: &'a Selection,
    /// `None` unless the options need it.
    pub cluster: Option<&'a Cluster>,
    pub options: &'a Options,
    pub mode: Mode,
    /// What sets a new token's Secret apart. It is drawn once, so that every plan of a
    /// run names the same one.
    pub secret_suffix: u32,
}
