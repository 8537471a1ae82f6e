//! The model defaults that a module had set before its inputs changed.
//!
//! Terraform shows a resource's old values only to its destroy provisioner, which cannot
//! see the new ones. So that provisioner notes the old keys in Terraform's data folder,
//! and the apply that follows unsets those that are no longer wanted.

use std::path::PathBuf;
use std::{fs, io};

use crate::change::{Error, digest};
use crate::environment::Environment;

/// The note of one module instance.
pub struct FormerKeys(PathBuf);

impl FormerKeys {
    /// The note of the instance that the environment names.
    pub fn of(environment: &Environment) -> Self {
        let folder = PathBuf::from(
            environment
                .get_os("TF_DATA_DIR")
                .unwrap_or(".terraform".as_ref()),
        );
        let instance = environment.get("TFSAFE_INSTANCE").unwrap_or_default();
        Self(folder.join(format!("tfsafe-{}.json", digest(instance))))
    }

    /// The keys that were noted since the last apply that succeeded.
    pub fn read(&self) -> io::Result<Vec<String>> {
        if self.0.exists() {
            Ok(serde_json::from_slice(&fs::read(&self.0)?)?)
        } else {
            Ok(Vec::new())
        }
    }

    /// Adds `keys` to the note.
    pub fn add(&self, keys: Vec<String>) -> Result<(), Error> {
        let all = serde_json::json!([self.read()?, keys].concat());
        Ok(fs::write(&self.0, all.to_string())?)
    }

    /// Deletes the note.
    pub fn forget(&self) -> io::Result<()> {
        if self.0.exists() {
            fs::remove_file(&self.0)
        } else {
            Ok(())
        }
    }
}
