//! What can go wrong with a request, and the questions that callers ask about it.

use std::time::Duration;

use serde::Deserialize;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The server answered, and said no.
    #[error("{}", .0.message)]
    Refused(Box<Status>),
    /// No answer, for a reason that may pass.
    #[error("cannot reach {server}: {cause}")]
    Unreachable { server: String, cause: String },
    /// No answer, and asking again would not help: the credentials or certificates are wrong.
    #[error("cannot connect to {server}: {cause}")]
    Misconfigured { server: String, cause: String },
    #[error("the server's reply is not what Kubernetes sends: {0}")]
    Garbled(String),
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Status {
    code: u16,
    reason: String,
    message: String,
    details: Details,
    #[serde(skip)]
    retry_after: Option<Duration>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Details {
    kind: String,
    causes: Vec<Cause>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Cause {
    field: String,
    message: String,
}

impl Error {
    pub(super) fn from_reply(code: http::StatusCode, retry_after: Option<Duration>, body: &[u8]) -> Self {
        let mut status: Status = serde_json::from_slice(body).unwrap_or_default();
        if code == http::StatusCode::UNAUTHORIZED {
            status.message =
                "the server does not accept these credentials (401 Unauthorized); renew the kubeconfig"
                    .into();
        } else if status.message.is_empty() {
            status.message = format!("the server answered {code}");
        } else if status.details.causes.iter().any(|cause| cause.field == "patch") {
            // This message quotes the whole patched object.
            status.message = "the server could not read the patched object".into();
        }
        Self::Refused(Box::new(Status { code: code.as_u16(), retry_after, ..status }))
    }

    /// A parser's message may quote the reply, so only its position is kept.
    pub(super) fn from_json(error: serde_json::Error) -> Self {
        Self::Garbled(format!("unexpected JSON at line {}, column {}", error.line(), error.column()))
    }

    fn status(&self) -> Option<&Status> {
        if let Self::Refused(status) = self { Some(status) } else { None }
    }

    fn is(&self, code: u16) -> bool {
        self.status().is_some_and(|status| status.code == code)
    }

    fn says(&self, text: &str) -> bool {
        self.status().is_some_and(|status| status.message.contains(text))
    }

    pub fn is_refusal(&self) -> bool {
        self.status().is_some()
    }

    pub(super) fn is_moved(&self) -> bool {
        self.is(301)
    }

    pub fn is_unauthorized(&self) -> bool {
        self.is(401)
    }

    pub fn is_forbidden(&self) -> bool {
        self.is(403)
    }

    /// Forbidden to this identity, as opposed to forbidden by admission.
    pub fn is_unpermitted(&self) -> bool {
        self.is(403) && (self.says("\" cannot ") || self.says("attempting to grant"))
    }

    pub fn is_over_quota(&self) -> bool {
        self.is(403) && self.says("exceeded quota")
    }

    pub fn is_not_found(&self) -> bool {
        self.is(404)
    }

    /// Nothing at all is served at the URL, as opposed to an object being absent.
    pub(super) fn is_unserved(&self) -> bool {
        self.is(404) && self.status().is_some_and(|status| status.reason.is_empty())
    }

    pub fn is_missing_namespace(&self) -> bool {
        self.is(404) && self.status().is_some_and(|status| status.details.kind == "namespaces")
    }

    /// The object itself is not there, as opposed to its namespace or its kind.
    pub fn is_gone(&self) -> bool {
        self.is(404)
            && !self.is_missing_namespace()
            && self.status().is_some_and(|status| !status.details.kind.is_empty())
    }

    pub fn is_unsupported(&self) -> bool {
        self.is(405)
    }

    pub fn is_already_exists(&self) -> bool {
        self.status().is_some_and(|status| status.reason == "AlreadyExists")
    }

    /// The object is no longer the one that the request was planned against.
    pub fn is_conflict(&self) -> bool {
        self.is(409) && !self.is_transient()
    }

    pub fn is_expired(&self) -> bool {
        self.is(410)
    }

    /// The fields that validation objects to. A policy's refusal is also a 422, but names none.
    pub fn invalid_fields(&self) -> Vec<&str> {
        let causes =
            self.status().filter(|status| status.code == 422).into_iter().flat_map(|it| &it.details.causes);
        causes.map(|cause| cause.field.as_str()).filter(|field| !field.is_empty()).collect()
    }

    /// Where to look for the fault. A custom resource's `oneOf` gives no field, and quotes one in its message.
    pub fn hints(&self) -> Vec<&str> {
        let causes = self.status().into_iter().flat_map(|status| &status.details.causes);
        causes.flat_map(|it| if it.field == "<nil>" { &it.message } else { &it.field }.split('"')).collect()
    }

    pub fn is_invalid(&self) -> bool {
        !self.invalid_fields().is_empty()
    }

    /// Apply's merge found that the manifest does not fit the schema. The server calls that a 500.
    pub fn is_ill_typed(&self) -> bool {
        self.says("failed to create typed patch object")
    }

    /// Apply's merge cannot read the live object, which before 1.29 is so for one with a repeated key.
    pub fn is_unmergeable(&self) -> bool {
        self.says("failed to create typed live object")
    }

    pub fn is_transient(&self) -> bool {
        let Some(status) = self.status() else { return matches!(self, Self::Unreachable { .. }) };
        match status.code {
            408 | 429 | 502..=504 => true,
            500 => {
                !self.is_ill_typed()
                    && !self.is_unmergeable()
                    && !self.says("too large")
                    && !self.says("larger than max")
            }
            // Writers race to update a quota's usage, and a new quota has none yet.
            409 => status.details.kind == "resourcequotas",
            403 => self.says("status unknown for quota"),
            _ => false,
        }
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        self.status()?.retry_after
    }
}
