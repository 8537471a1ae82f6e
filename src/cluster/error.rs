//! What can go wrong with a request, and the questions that callers ask about it.

use std::time::Duration;

use kube::core::Status;
use kube::core::response::StatusCause;

use super::denial::Denial;
use crate::change::{self, Advice, Code, Refusal, ServerText};
use crate::normalize::facts::is_built_in_group;

/// Why a request failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The server answered, and said no.
    #[error("{}", .0.shown)]
    Refused(Box<Answer>),
    /// No answer, for a reason that may pass.
    #[error("cannot reach {server}: {cause}")]
    Unreachable { server: String, cause: String },
    #[error("cannot reach {server}: no answer in time")]
    TimedOut { server: String },
    /// No answer, and asking again would not help: the credentials or certificates are
    /// wrong.
    #[error("cannot connect to {server}: {cause}")]
    Misconfigured { server: String, cause: String },
    #[error("the server's reply is not what Kubernetes sends: {0}")]
    Garbled(String),
    #[error("cannot form the request: {0}")]
    Malformed(String),
    /// The reply is longer than the request allowed.
    #[error("the server's reply is too large")]
    TooLarge,
}

/// The answer with which a server refused a request.
#[derive(Clone, Debug)]
pub struct Answer {
    /// As the server sent it. It is only examined, since it may quote a secret.
    status: Status,
    /// The message, with secrets masked.
    shown: String,
    /// The fields that validation objects to, with secrets masked.
    invalid_fields: Vec<String>,
    retry_after: Option<Duration>,
    /// An earlier attempt of the same request got no answer, and so may have taken
    /// effect.
    follows_a_lost_reply: bool,
    /// The request was for a ResourceQuota itself, and not for an object that one counts.
    is_about_a_quota: bool,
}

impl From<kube::core::request::Error> for Error {
    fn from(error: kube::core::request::Error) -> Self {
        Self::Malformed(error.to_string())
    }
}

impl From<Error> for change::Error {
    fn from(error: Error) -> Self {
        let code = match &error {
            Error::TimedOut { .. } => {
                return Self::new(Code::Connection, error).with_advice(Advice::RaiseRequestTimeout);
            }
            Error::Unreachable { .. } | Error::Misconfigured { .. } => Code::Connection,
            Error::Garbled(_) | Error::TooLarge => Code::BadReply,
            Error::Malformed(_) => Code::BadInput,
            Error::Refused(_) if error.is_unauthorized() => Code::Unauthorized,
            Error::Refused(_) if error.is_invalid() || error.is_ill_typed() => Code::Invalid,
            Error::Refused(_) if error.is_conflict() => Code::Contended,
            Error::Refused(_) => error.refusal().code(),
        };
        Self::new(code, error)
    }
}

impl Error {
    /// Reads a refusal. `mask` hides the secrets in whatever of it may be shown.
    pub fn from_reply(
        code: http::StatusCode,
        retry_after: Option<Duration>,
        body: &[u8],
        mask: impl Fn(&str) -> String,
    ) -> Self {
        let status = serde_json::from_slice::<Status>(body)
            .unwrap_or_default()
            .with_code(code.as_u16());
        let causes = causes_of(&status);
        let shown = if code == http::StatusCode::UNAUTHORIZED {
            "the server does not accept these credentials (401 Unauthorized); renew the kubeconfig"
                .into()
        } else if status.message.is_empty() {
            format!("the server answered {code}")
        } else if causes.iter().any(|cause| cause.field == "patch") {
            // This message quotes the whole patched object.
            "the server could not read the patched object".into()
        } else {
            mask(&status.message)
        };
        // A policy's refusal is also a 422, but names no field.
        let is_invalid_field = |cause: &&StatusCause| status.code == 422 && !cause.field.is_empty();
        let invalid_fields = causes
            .iter()
            .filter(is_invalid_field)
            .map(|cause| mask(&cause.field))
            .collect();
        Self::Refused(Box::new(Answer {
            status,
            shown,
            invalid_fields,
            retry_after,
            follows_a_lost_reply: false,
            is_about_a_quota: false,
        }))
    }

    /// A parser's message may quote the reply, so only its position is kept.
    pub(super) fn from_json(error: serde_json::Error) -> Self {
        Self::Garbled(format!(
            "unexpected JSON at line {}, column {}",
            error.line(),
            error.column()
        ))
    }

    /// Notes that an earlier attempt of the same request may have taken effect.
    pub(super) fn after_a_lost_reply(mut self) -> Self {
        if let Self::Refused(answer) = &mut self {
            answer.follows_a_lost_reply = true;
        }
        self
    }

    /// Notes what `request` was for, where the reply cannot be understood without that.
    pub(super) fn in_answer_to<B>(mut self, request: &http::Request<B>) -> Self {
        let path = Vec::from_iter(request.uri().path().split('/'));
        let content_type = request.headers().get(http::header::CONTENT_TYPE);
        let is_apply = content_type.is_some_and(|value| value == "application/apply-patch+yaml");
        // An apply creates what is missing, but a binding's 404 is about its role.
        let lacks_apply = self.is(415)
            || self.is_unsupported()
            || (self.is_not_found() && !self.is_missing_namespace() && !is_built_in_path(&path));
        if let Self::Refused(answer) = &mut self {
            answer.is_about_a_quota = matches!(
                path[..],
                ["", "api", _, "namespaces", _, "resourcequotas", ..]
            );
            if is_apply && lacks_apply {
                answer.shown += "; either its kind is no longer served, or its API lacks \
                                 server-side apply, which tfsafe needs; use kubectl create or \
                                 replace for this object";
            }
        }
        self
    }

    /// The server answers a JSON patch whose `test` fails with a bare 422. To us that
    /// is a conflict.
    pub(super) fn failed_test_as_conflict(mut self) -> Self {
        let is_failed_test = self.is(422) && self.denial() == Denial::Other;
        if let Self::Refused(answer) = &mut self
            && is_failed_test
        {
            answer.status.code = 409;
        }
        self
    }

    /// The reason for not carrying out a write that failed like this in its dry run.
    pub fn refusal(&self) -> Refusal {
        let text = ServerText(self.to_string());
        if self.is_transient() {
            Refusal::Unavailable(text)
        } else if self.is_unpermitted() || self.is_unauthorized() {
            Refusal::Forbidden(text)
        } else if self.is_missing_namespace() {
            Refusal::MissingNamespace(text)
        } else {
            Refusal::Denied(text)
        }
    }

    fn answer(&self) -> Option<&Answer> {
        if let Self::Refused(answer) = self {
            Some(answer)
        } else {
            None
        }
    }

    fn status(&self) -> Option<&Status> {
        self.answer().map(|answer| &answer.status)
    }

    /// The kind of object that the server says the refusal is about.
    fn subject_kind(&self) -> &str {
        self.status()
            .and_then(|status| status.details.as_ref())
            .map_or("", |details| &details.kind)
    }

    /// The server's message as it was sent. It may quote a secret, so it is for
    /// examining and never for showing.
    fn unmasked_message(&self) -> &str {
        self.status().map_or("", |status| &status.message)
    }

    fn is(&self, code: u16) -> bool {
        self.status().is_some_and(|status| status.code == code)
    }

    fn says(&self, text: &str) -> bool {
        self.unmasked_message().contains(text)
    }

    /// Whether the server answered at all.
    pub fn is_refusal(&self) -> bool {
        self.status().is_some()
    }

    /// Whether the server redirects the request.
    pub(super) fn is_moved(&self) -> bool {
        self.is(301)
    }

    /// Whether the server does not know these credentials.
    pub fn is_unauthorized(&self) -> bool {
        self.is(401)
    }

    /// Whether authorization or admission forbids the request.
    pub fn is_forbidden(&self) -> bool {
        self.is(403)
    }

    /// Whether the request is forbidden to this identity, as opposed to forbidden by
    /// admission.
    pub fn is_unpermitted(&self) -> bool {
        self.is(403) && (self.says("\" cannot ") || self.says("attempting to grant"))
    }

    /// Which part of the server refused the request.
    pub fn denial(&self) -> Denial {
        match self.status() {
            _ if self.is_invalid() => Denial::Invalid,
            Some(status) => Denial::by_message(&status.message),
            None => Denial::Other,
        }
    }

    /// Whether a ResourceQuota has no room for the object.
    pub fn is_over_quota(&self) -> bool {
        self.denial() == Denial::OverQuota
    }

    /// Whether the object, its namespace or its kind is not there.
    pub fn is_not_found(&self) -> bool {
        self.is(404)
    }

    /// Whether nothing at all is served at the URL, as opposed to an object being absent.
    pub(super) fn is_unserved(&self) -> bool {
        self.is(404) && self.status().is_some_and(|status| status.reason.is_empty())
    }

    /// Whether the object's namespace is not there.
    pub fn is_missing_namespace(&self) -> bool {
        self.is(404) && self.subject_kind() == "namespaces"
    }

    /// Whether the object itself is not there, as opposed to its namespace or its kind.
    pub fn is_gone(&self) -> bool {
        self.is(404) && !self.is_missing_namespace() && !self.subject_kind().is_empty()
    }

    /// Whether the kind does not support the verb.
    pub fn is_unsupported(&self) -> bool {
        self.is(405)
    }

    /// Whether a create found the name taken.
    pub fn is_already_exists(&self) -> bool {
        self.status().is_some_and(Status::is_already_exists)
    }

    /// Whether the object is no longer the one that the request was planned against.
    pub fn is_conflict(&self) -> bool {
        self.is(409) && !self.is_transient()
    }

    /// Whether a page token or a `resourceVersion` is too old.
    pub fn is_expired(&self) -> bool {
        self.is(410)
    }

    /// The fields that validation objects to.
    pub fn invalid_fields(&self) -> &[String] {
        self.answer().map_or(&[], |answer| &answer.invalid_fields)
    }

    /// Where to look for the fault. A custom resource's `oneOf` gives no field, and
    /// quotes one in its message.
    pub fn hints(&self) -> Vec<&str> {
        let causes = self.status().into_iter().flat_map(causes_of);
        causes
            .flat_map(|cause| {
                if cause.field == "<nil>" {
                    &cause.message
                } else {
                    &cause.field
                }
                .split('"')
            })
            .collect()
    }

    /// Whether validation refuses the object.
    pub fn is_invalid(&self) -> bool {
        !self.invalid_fields().is_empty()
    }

    /// Whether apply's merge found that the manifest does not fit the schema. The
    /// server calls that a 500.
    pub fn is_ill_typed(&self) -> bool {
        self.says("failed to create typed patch object")
    }

    /// Whether apply's merge cannot handle the live object. Before 1.29 that is so for
    /// one with a repeated key. It is also so where a field does not exist in the API
    /// version of an entry of `managedFields`.
    pub fn is_unmergeable(&self) -> bool {
        self.says("failed to create typed live object")
            || (self.is(500) && !self.is_ill_typed() && self.says("field not declared in schema"))
    }

    /// Whether the same request may succeed a moment later.
    pub fn is_transient(&self) -> bool {
        let Some(status) = self.status() else {
            return matches!(self, Self::Unreachable { .. } | Self::TimedOut { .. });
        };
        match status.code {
            408 | 429 | 502..=504 => true,
            500 => {
                !self.is_ill_typed()
                    && !self.is_unmergeable()
                    && !self.says("too large")
                    && !self.says("larger than max")
            }
            // Writers race to update a quota's usage, and a new quota has none yet.
            409 => {
                self.subject_kind() == "resourcequotas"
                    && !self.answer().is_some_and(|answer| answer.is_about_a_quota)
            }
            403 => self.says("status unknown for quota"),
            _ => false,
        }
    }

    /// Whether an earlier attempt of the same request may have taken effect.
    pub fn follows_a_lost_reply(&self) -> bool {
        self.answer()
            .is_some_and(|answer| answer.follows_a_lost_reply)
    }

    /// How long the server asks us to wait.
    pub(super) fn retry_after(&self) -> Option<Duration> {
        self.answer()?.retry_after
    }
}

fn causes_of(status: &Status) -> &[StatusCause] {
    status
        .details
        .as_ref()
        .map_or(&[], |details| &details.causes)
}

fn is_built_in_path(path: &[&str]) -> bool {
    !matches!(path, ["", "apis", group, ..] if !is_built_in_group(group))
}
