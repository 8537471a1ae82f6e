//! The model defaults that a module had set before its inputs changed.
//!
//! Terraform shows a resource's old values only to its destroy provisioner, which cannot
//! see the new ones. So that provisioner notes the old keys in Terraform's data folder,
//! and the apply that follows unsets those that are no longer wanted.

use std::path::PathBuf;
use std::{fs, io};

use crate::change::{Error, digest};
use crate::environment::Environment;

/// The note of one module instance. Version 0.1's module has none.
pub struct FormerKeys(Option<PathBuf>);

impl FormerKeys {
    /// The note of the instance that the environment names.
    pub fn of(environment: &Environment) -> Self {
        let folder = PathBuf::from(
            environment
                .get_os("TF_DATA_DIR")
                .unwrap_or(".terraform".as_ref()),
        );
        let instance = environment.get("TFSAFE_INSTANCE");
        Self(instance.map(|instance| folder.join(format!("tfsafe-{}.json", digest(instance)))))
    }

    /// The keys that were noted since the last apply that succeeded.
    pub fn read(&self) -> io::Result<Vec<String>> {
        match &self.0 {
            Some(path) if path.exists() => Ok(serde_json::from_slice(&fs::read(path)?)?),
            _ => Ok(Vec::new()),
        }
    }

    /// Adds `keys` to the note.
    pub fn add(&self, keys: Vec<String>) -> Result<(), Error> {
        let path = self
            .0
            .as_ref()
            .ok_or_else(|| Error::input("TFSAFE_INSTANCE is not set"))?;
        let all = serde_json::json!([self.read()?, keys].concat());
        Ok(fs::write(path, all.to_string())?)
    }

    /// Deletes the note.
    pub fn forget(&self) -> io::Result<()> {
        match &self.0 {
            Some(path) if path.exists() => fs::remove_file(path),
            _ => Ok(()),
        }
    }
}
