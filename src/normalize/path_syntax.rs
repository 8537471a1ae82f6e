//! The written form of a path. What a diff prints is what `--ignore` reads.

use std::fmt;
use std::str::FromStr;

use serde_json::Value;

use super::path::{Literal, Path, Step};

/// Why a text is no path.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "expected {expected} at {rest:?}; a path looks like spec.containers[name=web].image or \
     metadata.labels[\"a.b/c\"]"
)]
pub struct PathError {
    expected: &'static str,
    rest: String,
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '$')
}

fn is_word_char(c: char) -> bool {
    is_name_char(c) || matches!(c, '.' | '/' | ':' | '@')
}

fn is_all(text: &str, test: fn(char) -> bool) -> bool {
    !text.is_empty() && text.chars().all(test)
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self
            .json()
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'));
        let bare = text.filter(|text| is_all(text, is_word_char) && text.parse::<Value>().is_err());
        f.write_str(bare.unwrap_or(self.json()))
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Field(name) if !is_all(name, is_name_char) => {
                    write!(f, "[{}]", Value::from(name.as_str()))?
                }
                Step::Field(name) if position == 0 => f.write_str(name)?,
                Step::Field(name) => write!(f, ".{name}")?,
                Step::Key(fields) => {
                    let pairs =
                        fields
                            .iter()
                            .map(|(name, literal)| match is_all(name, is_name_char) {
                                true => format!("{name}={literal}"),
                                false => format!("{}={literal}", Value::from(name.as_str())),
                            });
                    write!(f, "[{}]", pairs.collect::<Vec<_>>().join(","))?;
                }
                Step::Member(literal) => write!(f, "[={literal}]")?,
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Any => f.write_str("[*]")?,
                Step::Prefix(prefix) => write!(f, "[{}]", Value::from(format!("{prefix}*")))?,
            }
        }
        Ok(())
    }
}

impl FromStr for Path {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        let mut reader = Reader(text.trim());
        let path = reader.path()?;
        if reader.0.is_empty() {
            Ok(path)
        } else {
            Err(reader.expected("`.` or `[`"))
        }
    }
}

impl Path {
    /// Paths separated by commas or white space.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, PathError> {
        let mut reader = Reader(text);
        let mut paths = Vec::new();
        reader.take(|c| c == ',' || c.is_whitespace());
        while !reader.0.is_empty() {
            paths.push(reader.path()?);
            if reader.take(|c| c == ',' || c.is_whitespace()).is_empty() && !reader.0.is_empty() {
                return Err(reader.expected("`.` or `[`"));
            }
        }
        Ok(paths)
    }
}

/// No label or annotation has a `*` in its key, so there it ends a prefix.
fn with_prefix(parent: Option<&Step>, step: Step) -> Step {
    match (parent, &step) {
        (Some(Step::Field(map)), Step::Field(key)) if map == "labels" || map == "annotations" => {
            key.strip_suffix('*')
                .map_or(step.clone(), |prefix| Step::Prefix(prefix.into()))
        }
        _ => step,
    }
}

/// The text not yet read.
struct Reader<'t>(&'t str);

impl<'t> Reader<'t> {
    fn path(&mut self) -> Result<Path, PathError> {
        let mut steps = Vec::new();
        loop {
            if self.eat('[') {
                steps.push(with_prefix(steps.last(), self.selector()?));
                if !self.eat(']') {
                    return Err(self.expected("`]`"));
                }
            } else if self.eat('.') || steps.is_empty() {
                steps.push(if self.eat('*') {
                    Step::Any
                } else {
                    Step::field(self.name()?)
                });
            } else {
                return Ok(Path(steps));
            }
        }
    }

    fn selector(&mut self) -> Result<Step, PathError> {
        if self.eat('*') {
            return Ok(Step::Any);
        }
        if self.eat('=') {
            return Ok(Step::Member(self.literal()?));
        }
        let mut fields = Vec::new();
        loop {
            let quoted = self.quoted()?;
            let name = quoted.as_deref().map_or_else(|| self.name(), Ok)?;
            if !self.eat('=') {
                return match (fields.is_empty(), &quoted, name.parse()) {
                    (true, Some(_), _) => Ok(Step::field(name)),
                    (true, None, Ok(index)) => Ok(Step::Index(index)),
                    _ => Err(self.expected("`=`")),
                };
            }
            fields.push((name.into(), self.literal()?));
            if !self.eat(',') {
                fields.sort();
                return Ok(Step::Key(fields));
            }
        }
    }

    fn literal(&mut self) -> Result<Literal, PathError> {
        let value = if let Some(text) = self.quoted()? {
            text.into()
        } else if self.0.starts_with(['{', '[']) {
            self.json()?
        } else {
            match self.take(|c| is_word_char(c) || c == '+') {
                "" => return Err(self.expected("a value")),
                word => word.parse().unwrap_or_else(|_| word.into()),
            }
        };
        Ok(Literal::from(&value))
    }

    fn quoted(&mut self) -> Result<Option<String>, PathError> {
        if self.eat('\'') {
            let text = self.take(|c| c != '\'');
            return if self.eat('\'') {
                Ok(Some(text.into()))
            } else {
                Err(self.expected("a closing quote"))
            };
        }
        self.0.starts_with('"').then(|| self.json()).transpose()
    }

    fn json<T: serde::de::DeserializeOwned>(&mut self) -> Result<T, PathError> {
        let mut values = serde_json::Deserializer::from_str(self.0).into_iter();
        let value = values
            .next()
            .and_then(Result::ok)
            .ok_or_else(|| self.expected("a closed JSON value"))?;
        self.0 = self.0.get(values.byte_offset()..).unwrap_or_default();
        Ok(value)
    }

    fn name(&mut self) -> Result<&'t str, PathError> {
        Some(self.take(is_name_char))
            .filter(|name| !name.is_empty())
            .ok_or_else(|| self.expected("a field name"))
    }

    fn take(&mut self, test: impl Fn(char) -> bool) -> &'t str {
        let taken;
        (taken, self.0) = self
            .0
            .split_at(self.0.find(|c| !test(c)).unwrap_or(self.0.len()));
        taken
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.0
            .strip_prefix(wanted)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    fn expected(&self, expected: &'static str) -> PathError {
        PathError {
            expected,
            rest: self.0.chars().take(30).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn documented_forms_print_as_they_were_written() {
        for text in [
            "spec.template.spec.containers[name=web].image",
            r#"metadata.annotations["a.example.com/b"]"#,
            "spec.metrics[0]",
            "spec.ports[port=80,protocol=TCP]",
            "webhooks[*].clientConfig",
            "metadata.finalizers[=example.com/hold]",
            r#"env[name="80"]"#,
        ] {
            assert_eq!(text.parse::<Path>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn jsonpath_habits_are_understood() {
        assert_eq!(
            ".metadata.labels['a.b']".parse::<Path>().unwrap(),
            Path::fields(&["metadata", "labels", "a.b"])
        );
    }

    #[test]
    fn a_list_splits_only_between_paths() {
        let paths = Path::parse_list("a[x=1,y=2], b\nc[\"d, e\"]\n").unwrap();
        assert_eq!(
            paths.iter().map(Path::to_string).collect::<Vec<_>>(),
            ["a[x=1,y=2]", "b", "c[\"d, e\"]"]
        );
    }

    #[test]
    fn broken_paths_are_refused() {
        for text in [
            "",
            "a..b",
            "a[",
            "a[b]",
            "a[\"b]",
            "labels.example.com/x",
            "a[x=]",
            "a b",
        ] {
            assert!(text.parse::<Path>().is_err(), "{text}");
        }
    }
}
