//! What tfsafe remembers of a release. It is a Secret, since hooks and generated values are secret.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use k8s_openapi::api::core::v1::Secret;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::generated::Generated;
use crate::apply::{Context, SetName, Survey};
use crate::change::{Action, Code, Error, Record, Subject};
use crate::cluster::{self, Object, Precondition, Resource, Run};
use crate::manifest::MAX_BYTES;
use crate::normalize::decode_bytes;
pub use crate::normalize::facts::RELEASE_PREFIX as PREFIX;

const MANAGER: &str = "tfsafe-release";

/// The content of the Secret. This is a released format: add fields with a default, and remove none.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The last revision that succeeded.
    pub revision: u64,
    pub generated: Generated,
    /// A digest of that revision's upgrade hooks.
    pub upgrade_hooks: String,
    /// The manifests of its delete hooks, since `delete` has no chart.
    pub delete_hooks: Vec<String>,
    /// The run that has begun and not succeeded, if there is one.
    pub owed: Option<Debt>,
}

/// What a run that was stopped still has to do.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Debt {
    pub is_install: bool,
    /// A digest of the pre hooks, once they have all succeeded.
    pub finished_hooks: Option<String>,
    /// Whether the run had no hooks to run, or has run them all.
    pub needs_no_hooks: bool,
    /// The revision of the chart that was being written.
    pub revision: u64,
    /// What that revision generated. A database may have taken its password before the run failed.
    pub generated: Generated,
    /// The last revision in Helm's history, if the run was taking the release over.
    pub helm_revision: u64,
}

/// The Secret of one set, as it was last read or written.
#[derive(Clone)]
pub struct ReleaseRecord {
    pub subject: Subject,
    pub live: Option<Value>,
    pub memory: Memory,
}

/// The release that the set `name` stands for.
pub fn release_name(name: &SetName) -> &str {
    name.name.strip_prefix(PREFIX).unwrap_or(&name.name)
}

/// A chart may have a ConfigMap of its release's name, so the parent of its set has a prefix. A set
/// that was made from rendered input keeps its plain name.
pub async fn parent_name(
    context: Context<'_>,
    name: &SetName,
    is_for_chart: bool,
) -> Result<SetName, Error> {
    let prefixed = SetName {
        name: format!("{PREFIX}{}", release_name(name)),
        ..name.clone()
    };
    let is_plain = Survey::exists(context, name).await?
        || !(is_for_chart || Survey::exists(context, &prefixed).await?);
    Ok(if is_plain { name.clone() } else { prefixed })
}

/// JSON in gzip, as both Helm and tfsafe store a release.
pub fn unpack<T: for<'de> Deserialize<'de>>(packed: &[u8]) -> Option<T> {
    let mut json = Vec::new();
    GzDecoder::new(packed)
        .take(MAX_BYTES as u64)
        .read_to_end(&mut json)
        .ok()?;
    serde_json::from_slice(&json).ok()
}

impl ReleaseRecord {
    /// Reads the record of the set `name`. It need not exist.
    pub async fn read(context: Context<'_>, name: &SetName) -> Result<Self, Error> {
        let namespace = name.namespace.as_deref().unwrap_or(context.namespace());
        let subject = Subject::new(
            "",
            "Secret",
            Some(namespace),
            &format!("{PREFIX}{}", release_name(name)),
        );
        let mut record = Self {
            subject,
            live: None,
            memory: Memory::default(),
        };
        record.live = record
            .object(context)
            .get()
            .await
            .map_err(|error| record.error(error))?;
        if let Some(live) = &record.live {
            let memory = live["data"]["release"]
                .as_str()
                .and_then(decode_bytes)
                .and_then(|packed| unpack(&packed));
            record.memory = memory.ok_or_else(|| {
                record.error(Error::new(
                    Code::Unreadable,
                    "it cannot be read; delete it, and the next run is an upgrade",
                ))
            })?;
        }
        Ok(record)
    }

    fn error(&self, error: impl Into<Error>) -> Error {
        error
            .into()
            .context(format_args!("the release's record, {}", self.subject))
    }

    fn object<'c>(&self, context: Context<'c>) -> Object<'c> {
        context.cluster.object(
            &Resource::of::<Secret>(),
            self.subject.namespace.as_deref(),
            &self.subject.name,
        )
    }

    /// How a plan shows that the record is written or deleted.
    pub fn shown(&self, action: Action) -> Record {
        Record {
            is_auxiliary: true,
            ..Record::new(self.subject.clone(), action)
        }
        .with_note("the release's record")
    }

    /// Stores what a run that stops now would still have to do.
    pub async fn owe(&mut self, context: Context<'_>, debt: Debt) -> Result<(), Error> {
        let memory = Memory {
            owed: Some(debt),
            ..self.memory.clone()
        };
        self.store(context, memory).await
    }

    /// Stores `memory`, unless another run has written the record since it was read.
    pub async fn store(&mut self, context: Context<'_>, memory: Memory) -> Result<(), Error> {
        let mut packed = Vec::new();
        GzEncoder::new(json!(memory).to_string().as_bytes(), Compression::default())
            .read_to_end(&mut packed)?;
        let metadata = json!({"name": self.subject.name, "namespace": self.subject.namespace});
        let body = json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "type": "tfsafe/release.v1",
            "metadata": metadata,
            "data": {"release": BASE64_STANDARD.encode(packed)},
        });
        let written = match &self.live {
            Some(live) => {
                self.object(context)
                    .apply(live, body, Precondition::Version, MANAGER, Run::Real)
                    .await
            }
            None => self.object(context).create(&body, MANAGER, Run::Real).await,
        };
        let explain = |error: cluster::Error| {
            if error.is_conflict() {
                Error::new(
                    Code::Contended,
                    "another run is changing this release; run again",
                )
            } else {
                error.into()
            }
        };
        self.live = Some(written.map_err(|error| self.error(explain(error)))?);
        self.memory = memory;
        Ok(())
    }
}
