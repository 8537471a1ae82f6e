//! Which part of the server refused a request.
//!
//! A status has no field for that. But each admission plugin begins its message with fixed
//! words, so only the beginning is read, and never the part that a user or a webhook wrote.
//! Source: plugin/pkg/admission in kubernetes/kubernetes, and pkg/admission/plugin in
//! kubernetes/apiserver.

/// Who said no.
#[derive(Clone, Debug, PartialEq)]
pub enum Denial {
    /// Validation objects to fields of the object.
    Invalid,
    OverQuota,
    /// A quota counts requests or limits that a container does not state.
    UnstatedResources,
    PodSecurity,
    Policy {
        policy: String,
        binding: Option<String>,
    },
    /// The webhook of this name denies the request.
    Webhook(String),
    /// The webhook of this name does not answer.
    SilentWebhook(String),
    Other,
}

impl Denial {
    pub(super) fn by_message(message: &str) -> Self {
        let name = |rest: &str| {
            rest.split(['"', '\''])
                .next()
                .unwrap_or_default()
                .to_owned()
        };
        if let Some(rest) = message.strip_prefix("admission webhook \"") {
            return Self::Webhook(name(rest));
        }
        if let Some(rest) =
            message.strip_prefix("Internal error occurred: failed calling webhook \"")
        {
            return Self::SilentWebhook(name(rest));
        }
        let (_, reason) = message.split_once(" is forbidden: ").unwrap_or_default();
        if let Some(rest) = reason.strip_prefix("ValidatingAdmissionPolicy '") {
            let policy = name(rest);
            let binding = rest[policy.len()..]
                .strip_prefix("' with binding '")
                .map(name);
            Self::Policy { policy, binding }
        } else if reason.starts_with("exceeded quota: ") {
            Self::OverQuota
        } else if reason.starts_with("failed quota: ") {
            Self::UnstatedResources
        } else if reason.starts_with("violates PodSecurity ") {
            Self::PodSecurity
        } else {
            Self::Other
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_servers_own_words_count() {
        let policy = Denial::Policy {
            policy: "size".into(),
            binding: Some("shop".into()),
        };
        for (message, denial) in [
            (
                r#"pods "a" is forbidden: exceeded quota: room, requested: pods=1"#,
                Denial::OverQuota,
            ),
            (
                r#"pods "a" is forbidden: ValidatingAdmissionPolicy 'size' with binding 'shop' denied request: exceeded quota: no"#,
                policy,
            ),
            (
                r#"admission webhook "a.example" denied the request: pods "a" is forbidden: exceeded quota: no"#,
                Denial::Webhook("a.example".into()),
            ),
            (
                r#"pods "a" is forbidden: no PriorityClass with name violates PodSecurity was found"#,
                Denial::Other,
            ),
        ] {
            assert_eq!(Denial::by_message(message), denial);
        }
    }
}
