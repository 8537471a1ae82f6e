//! What can be fetched again, on disk. An entry carries a checksum, so it is either whole or
//! ignored. Failing to read or write one is no error.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// The file that holds, or would hold, what was made of one URL.
pub struct Entry {
    name: String,
    folder: PathBuf,
}

impl Entry {
    /// The entry for `url`, in a `section` of the user's `cache` folder.
    pub fn new(cache: &Path, section: &str, url: &str) -> Option<Self> {
        // Another build may compile schemas differently.
        let program = std::env::current_exe().and_then(fs::metadata).ok()?;
        let build = format!(
            "{} {} {:?}",
            env!("CARGO_PKG_VERSION"),
            program.len(),
            program.modified().ok()?
        );
        let name = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(format!("{build} {url}")));
        Some(Self {
            name,
            folder: cache.join("tfsafe").join(section),
        })
    }

    /// The content, if the file is there and whole.
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = fs::read(self.folder.join(&self.name)).ok()?;
        let (checksum, json) = bytes.split_first_chunk()?;
        (*checksum == self.checksum(json)).then(|| serde_json::from_slice(json).ok())?
    }

    /// Stores `content`, and removes entries that have grown old.
    pub fn write(&self, content: &impl Serialize) {
        if let Err(error) = self.try_write(content) {
            tracing::debug!("the cache cannot be written: {error}");
        }
    }

    fn try_write(&self, content: &impl Serialize) -> io::Result<()> {
        let json = serde_json::to_vec(content)?;
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&[&self.checksum(&json)[..], &json].concat())?;
        file.persist(self.folder.join(&self.name))?;
        sweep(&self.folder)
    }

    fn checksum(&self, json: &[u8]) -> [u8; 32] {
        Sha256::new()
            .chain_update(&self.name)
            .chain_update(json)
            .finalize()
            .into()
    }
}

fn sweep(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        if entry
            .metadata()?
            .modified()?
            .elapsed()
            .is_ok_and(|age| age > KEPT_FOR)
        {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
