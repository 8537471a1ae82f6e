//! A label selector, as `kubectl -l` takes it. `kube` can print one, but not read one.

use std::str::FromStr;

const SYNTAX: &str = "a selector is a list such as app=web,tier!=db,env in (prod,test),!canary";

/// Requirements that must all hold.
#[derive(Clone, Debug, Default)]
pub struct LabelSelector(Vec<(String, Test)>);

#[derive(Clone, Debug)]
enum Test {
    In(Vec<String>),
    NotIn(Vec<String>),
    Exists,
    Absent,
    Above(i64),
    Below(i64),
}

impl LabelSelector {
    /// Whether this selects everything.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether an object matches, given the value of each of its labels.
    pub fn matches<'v>(&self, label: impl Fn(&str) -> Option<&'v str>) -> bool {
        self.0.iter().all(|(key, test)| {
            let value = label(key);
            let is_among =
                |values: &[String]| values.iter().any(|other| Some(other.as_str()) == value);
            let number = value.and_then(|value| value.parse::<i64>().ok());
            match test {
                Test::In(values) => is_among(values),
                Test::NotIn(values) => !is_among(values),
                Test::Exists => value.is_some(),
                Test::Absent => value.is_none(),
                Test::Above(bound) => number.is_some_and(|number| number > *bound),
                Test::Below(bound) => number.is_some_and(|number| number < *bound),
            }
        })
    }
}

impl FromStr for LabelSelector {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut is_in_a_set = false;
        let requirements = text.split(|c| {
            is_in_a_set = c == '(' || (is_in_a_set && c != ')');
            c == ',' && !is_in_a_set
        });
        requirements
            .map(requirement)
            .collect::<Option<_>>()
            .map(Self)
            .ok_or(SYNTAX)
    }
}

fn requirement(text: &str) -> Option<(String, Test)> {
    let text = text.trim();
    if let Some(key) = text.strip_prefix('!') {
        return Some((word(key).filter(|key| !key.is_empty())?, Test::Absent));
    }
    let (key, rest) = text.split_at(text.find(|c| !is_word_char(c)).unwrap_or(text.len()));
    let rest = rest.trim_start();
    let set = |values: &str| -> Option<Vec<String>> {
        values
            .trim()
            .strip_prefix('(')?
            .strip_suffix(')')?
            .split(',')
            .map(word)
            .collect()
    };
    let operators = ["==", "!=", "=", "notin", "in", ">", "<"];
    let test = match operators
        .iter()
        .find_map(|operator| Some((*operator, rest.strip_prefix(operator)?)))
    {
        Some(("==" | "=", value)) => Test::In(vec![word(value)?]),
        Some(("!=", value)) => Test::NotIn(vec![word(value)?]),
        Some(("in", values)) => Test::In(set(values)?),
        Some(("notin", values)) => Test::NotIn(set(values)?),
        Some((">", bound)) => Test::Above(bound.trim().parse().ok()?),
        Some((_, bound)) => Test::Below(bound.trim().parse().ok()?),
        None if rest.is_empty() => Test::Exists,
        None => return None,
    };
    (!key.is_empty()).then(|| (key.into(), test))
}

fn word(text: &str) -> Option<String> {
    let text = text.trim();
    text.chars().all(is_word_char).then(|| text.into())
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.' | '/')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(selector: &str) -> Option<bool> {
        let labels = [("app", "web"), ("a.b/rank", "3"), ("blank", "")];
        let label = |key: &str| {
            labels
                .iter()
                .find(|(name, _)| *name == key)
                .map(|(_, value)| *value)
        };
        Some(selector.parse::<LabelSelector>().ok()?.matches(label))
    }

    #[test]
    fn each_operator_means_what_it_means_to_kubernetes() {
        for selector in [
            "",
            "app",
            "app == web,blank=",
            "tier!=db, !tier",
            "app in (db, web),tier notin(a)",
            "a.b/rank>2",
        ] {
            assert_eq!(matches(selector), Some(true), "{selector}");
        }
        for selector in [
            "tier",
            "tier=",
            "app=web,!app",
            "app notin (web)",
            "app<5",
            "a.b/rank<3",
        ] {
            assert_eq!(matches(selector), Some(false), "{selector}");
        }
        for selector in [
            "app=web,",
            "=web",
            "app web",
            "app in web",
            "app in (web",
            "app=a=b",
            "!",
            "!a=b",
            "app: web",
        ] {
            assert_eq!(matches(selector), None, "{selector}");
        }
    }
}
