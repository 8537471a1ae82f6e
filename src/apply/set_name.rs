//! The name of a set, as `--applyset` takes it.

use std::str::FromStr;

/// The namespace and name of a set's parent, written `[NAMESPACE/]NAME`.
#[derive(Clone, Debug, PartialEq)]
pub struct SetName {
    pub namespace: Option<String>,
    pub name: String,
}

impl FromStr for SetName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (namespace, name) = match text.split_once('/') {
            Some((namespace, name)) => (Some(namespace), name),
            None => (None, text),
        };
        if !is_name(name) || !namespace.is_none_or(is_name) {
            return Err("a set is named [NAMESPACE/]NAME, in lower-case letters, digits, - and .");
        }
        Ok(Self {
            namespace: namespace.map(Into::into),
            name: name.into(),
        })
    }
}

fn is_name(text: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && text
            .chars()
            .all(|c| is_alphanumeric(c) || matches!(c, '-' | '.'))
}
