//! A rule of `--wait-for`: what "ready" means for an object, in place of its kind's rule.

use std::fmt;
use std::str::FromStr;

use serde_json::Value;

use super::kinds::{Readiness, condition, explain, is_current};
use crate::change::Subject;
use crate::normalize::{Finder, Path, Scalar, Schema, ScopedPath, compare, metadata};
use crate::secrets::is_secret_at;

/// The annotation in which an object gives its own rules.
pub const ANNOTATION: &str = "tfsafe/wait-for";

/// One rule, for all objects or for those of `Kind:` or `Kind/name:`.
#[derive(Clone, Debug, PartialEq)]
pub struct WaitRule {
    text: String,
    field: ScopedPath,
    test: Test,
}

#[derive(Clone, Debug, PartialEq)]
enum Test {
    IsSet,
    Equals(String),
    Condition { name: String, status: String },
}

impl FromStr for WaitRule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = |cause: &dyn fmt::Display| format!("{text:?} is no rule: {cause}");
        let (head, value) = match outside_brackets(text, '=').next() {
            Some(at) => (
                text.get(..at).unwrap_or_default(),
                text.get(at + 1..).map(str::trim),
            ),
            None => (text, None),
        };
        let mut field: ScopedPath = head.trim().parse().map_err(|cause| invalid(&cause))?;
        let is_condition = field.path == Path::fields(&["condition"]);
        let test = match value {
            Some(value) if value.is_empty() || value.starts_with('=') => {
                return Err(invalid(&"write PATH, PATH=VALUE or condition=TYPE"));
            }
            Some(value) if is_condition => {
                let (name, status) = value.split_once('=').unwrap_or((value, "True"));
                let known = ["True", "False", "Unknown"]
                    .into_iter()
                    .find(|known| known.eq_ignore_ascii_case(status));
                let status =
                    known.ok_or_else(|| invalid(&"a condition is True, False or Unknown"))?;
                field.path = Path::fields(&["status", "conditions"]);
                Test::Condition {
                    name: name.into(),
                    status: status.into(),
                }
            }
            Some(value) => Test::Equals(serde_json::from_str(value).unwrap_or(value.into())),
            None => Test::IsSet,
        };
        Ok(Self {
            text: text.trim().into(),
            field,
            test,
        })
    }
}

impl fmt::Display for WaitRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Where `wanted` stands in `text`, other than within a path's brackets.
fn outside_brackets(text: &str, wanted: char) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    text.char_indices().filter_map(move |(at, c)| {
        match c {
            '[' => depth += 1,
            ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        (c == wanted && depth == 0).then_some(at)
    })
}

impl WaitRule {
    /// The rules in the annotation of `object`, which has commas or lines between them.
    pub fn of_annotation(object: &Value) -> Result<Vec<Self>, String> {
        let text = metadata::annotation(object, ANNOTATION)
            .unwrap_or_default()
            .replace('\n', ",");
        let mut start = 0;
        let parts = outside_brackets(&text, ',')
            .chain([text.len()])
            .filter_map(|end| text.get(std::mem::replace(&mut start, end + 1)..end));
        parts
            .filter(|part| !part.trim().is_empty())
            .map(str::parse)
            .collect()
    }

    /// Whether the rule is for this object, and its kind has the field.
    pub fn fits(&self, subject: &Subject, schema: Schema<'_>) -> bool {
        self.field.applies_to(subject) && schema.at(&self.field.path).is_some()
    }

    /// Whether `live` keeps the rule, or else what it shows instead.
    fn check(&self, live: &Value, schema: Schema<'_>) -> Result<(), String> {
        let path = &self.field.path;
        let found = path.get(live).filter(|value| !is_blank(value));
        match (&self.test, found) {
            (Test::Condition { name, status }, _) => check_condition(live, name, status),
            (Test::IsSet, Some(_)) => Ok(()),
            (Test::Equals(wanted), Some(found))
                if means(wanted, found, schema.at(path).unwrap_or(Schema::ANY)) =>
            {
                Ok(())
            }
            // Kubernetes' own types leave out a zero.
            (Test::Equals(wanted), None)
                if schema.is_built_in()
                    && matches!(wanted.as_str(), "0" | "false")
                    && path
                        .parent()
                        .get(live)
                        .is_some_and(|parent| !is_blank(parent)) =>
            {
                Ok(())
            }
            (_, None) => Err(format!("{path} is not set")),
            // Outside `status` a value is the user's own, and may be secret.
            (_, Some(found))
                if path.is_within(&Path::fields(&["status"]))
                    && !found.is_object()
                    && !found.is_array()
                    && !is_secret_at(&Finder::default(), live, path) =>
            {
                Err(format!("{path} is {found}"))
            }
            (_, Some(_)) => Err(format!("{path} has another value")),
        }
    }
}

/// Judges `live` by `rules`, of which it must keep all.
pub fn readiness_by(rules: &[WaitRule], live: &Value, schema: Schema<'_>) -> Readiness {
    if metadata::is_being_deleted(live) {
        return Readiness::Pending("it is being deleted".into());
    }
    let kept = rules.iter().try_for_each(|rule| rule.check(live, schema));
    kept.map_or_else(Readiness::Pending, |()| Readiness::Ready)
}

fn check_condition(live: &Value, name: &str, wanted: &str) -> Result<(), String> {
    let found = condition(&live["status"], name)
        .ok_or_else(|| format!("it has no condition {name} yet"))?;
    let observer = if found["observedGeneration"].is_i64() {
        found
    } else {
        &live["status"]
    };
    if !is_current(observer, live) {
        return Err(format!("its condition {name} is of an older generation"));
    }
    match found["status"].as_str() {
        Some(status) if status.eq_ignore_ascii_case(wanted) => Ok(()),
        status => Err(format!(
            "its condition {name} is {}: {}",
            status.unwrap_or("Unknown"),
            explain(found)
        )),
    }
}

fn means(text: &str, live: &Value, schema: Schema<'_>) -> bool {
    let readings = [Some(text.into()), Scalar::plain(text).value()];
    readings
        .iter()
        .flatten()
        .any(|wanted| compare(wanted, live, schema).is_empty())
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_rule_holds_or_says_what_it_saw() {
        let conditions = json!([{"type": "Ready", "status": "True"}, {"type": "Old", "status": "True", "observedGeneration": 1}, {"type": "Degraded", "status": "False", "reason": "Fine"}]);
        let live = json!({"metadata": {"generation": 2}, "data": {"image": "web:1"}, "status": {"phase": "Bound", "count": 3, "hosts": [], "conditions": conditions}});
        for (rule, seen) in [
            ("status.phase", ""),
            ("status.phase = Bound", ""),
            ("status.phase=\"Bound\"", ""),
            ("status.count=3.0", ""),
            ("Db/a:data.image=web:1", ""),
            ("status.conditions[type=Ready].status=True", ""),
            ("condition=ready", ""),
            ("condition=Degraded=false", ""),
            ("status.hosts", "status.hosts is not set"),
            ("status.phase=Lost", "status.phase is \"Bound\""),
            ("data.image=db", "data.image has another value"),
            (
                "condition=Old",
                "its condition Old is of an older generation",
            ),
            (
                "condition=Degraded",
                "its condition Degraded is False: Fine",
            ),
            ("condition=Synced", "it has no condition Synced yet"),
        ] {
            let parsed: WaitRule = rule.parse().unwrap();
            assert_eq!(
                parsed.check(&live, Schema::ANY).err().unwrap_or_default(),
                seen,
                "{rule}"
            );
        }
    }

    #[test]
    fn what_is_no_rule_is_refused() {
        for text in [
            "",
            "status.phase=",
            "status.phase==Bound",
            "condition=Ready=yes",
            "status..phase",
        ] {
            assert!(text.parse::<WaitRule>().is_err(), "{text}");
        }
    }

    #[test]
    fn an_annotation_holds_several_rules() {
        let object = json!({"metadata": {"annotations": {ANNOTATION: "a[port=1,name=b].c, condition=Ready\nd\n"}}});
        assert_eq!(WaitRule::of_annotation(&object).unwrap().len(), 3);
    }
}
