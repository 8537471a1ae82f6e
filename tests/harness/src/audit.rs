//! What an identity asked of the API server, by the server's own audit log.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::path::Path;

use serde_json::{Value, json};

use crate::User;

/// Each request is logged before it is served, so a client that has its reply finds it
/// there.
pub(crate) fn policy() -> Value {
    let rules = json!([{"level": "Metadata", "userGroups": ["audited"]}, {"level": "None"}]);
    json!({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["ResponseStarted", "ResponseComplete"], "rules": rules})
}

#[derive(Debug)]
pub struct Call {
    pub verb: String,
    pub uri: String,
}

impl Call {
    pub fn is_read(&self) -> bool {
        matches!(self.verb.as_str(), "get" | "list" | "watch")
    }

    pub fn is_dry_run(&self) -> bool {
        self.uri.contains("dryRun=")
    }

    pub fn is_write(&self) -> bool {
        !self.is_read() && !self.is_dry_run()
    }
}

pub struct Audit {
    log: File,
    start: u64,
    user: String,
}

impl Audit {
    pub(crate) fn from_now(log: &Path, user: &User) -> Self {
        let log = File::open(log).unwrap();
        Self {
            start: log.metadata().unwrap().len(),
            log,
            user: user.name.clone(),
        }
    }

    pub fn calls(&self) -> Vec<Call> {
        let text = (&self.log)
            .seek(SeekFrom::Start(self.start))
            .and_then(|_| io::read_to_string(&self.log))
            .unwrap();
        // The first and last lines may be parts of other users' events.
        let quoted = format!("{:?}", self.user);
        let events = text
            .lines()
            .filter(|line| line.contains(&quoted))
            .filter_map(|line| line.parse::<Value>().ok());
        let field = |event: &Value, name: &str| event[name].as_str().unwrap().to_owned();
        events
            .filter(|event| event["user"]["username"] == self.user)
            .map(|event| Call {
                verb: field(&event, "verb"),
                uri: field(&event, "requestURI"),
            })
            .collect()
    }
}
