//! Reads a JSON report back, as the plan that `--expect` holds a run to.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::json::VERSION;
use crate::change::{
    Action, Approval, Change, Code, Content, Error, Record, Side, Subject, TakesAlong,
};
use crate::workflow::Reviewed;

/// A report is indented, and so is several times as large as the largest input.
const MAX_BYTES: u64 = 1 << 30;
const ADVICE: &str = "make one with `--dry-run -o json` or `verify -o json`";

#[derive(Deserialize)]
struct Report {
    version: u32,
    mode: String,
    facts: Facts,
    records: Vec<Row>,
    errors: Vec<Value>,
}

#[derive(Deserialize)]
struct Facts {
    server: Option<String>,
    cloud: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    subject: Subject,
    action: Action,
    changes: Vec<Field>,
    uid: Option<String>,
    content: Option<Content>,
    #[serde(default)]
    estimate: bool,
    goes_with: Option<Subject>,
    takes_along: Option<TakesAlong>,
    #[serde(default)]
    orphans_dependents: bool,
}

#[derive(Deserialize)]
struct Field {
    path: String,
    hidden: bool,
    #[serde(default, deserialize_with = "present")]
    from: Option<Value>,
    #[serde(default, deserialize_with = "present")]
    to: Option<Value>,
}

/// A key that is there holds a value, even if that is null.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// Reads the report of an earlier `--dry-run` or `verify`.
pub fn read(path: &Path) -> Result<Reviewed, Error> {
    let refuse = |cause: String| {
        Error::new(
            Code::BadPlan,
            format!("--expect {}: {cause}", path.display()),
        )
    };
    let file = File::open(path).map_err(|error| refuse(error.to_string()))?;
    let (server, records) = parse(DecodeReaderBytes::new(file)).map_err(refuse)?;
    Ok(Reviewed {
        server,
        approval: Approval::of(records),
    })
}

/// Reads the server and the records of a plan's report, or says why it is no such report.
pub fn parse(reader: impl Read) -> Result<(String, Vec<Record>), String> {
    let reader = BufReader::new(reader.take(MAX_BYTES));
    // The parser's own message may quote the file, which could be a Secret that was
    // given by mistake.
    let report: Report =
        serde_json::from_reader(reader).map_err(|error| match error.classify() {
            serde_json::error::Category::Io => error.to_string(),
            serde_json::error::Category::Eof => format!("the file is empty or cut short; {ADVICE}"),
            _ => format!(
                "this is not a JSON report of tfsafe (line {}); {ADVICE}",
                error.line()
            ),
        })?;
    let cause = match report.facts.server {
        _ if report.version != VERSION => "this report has another version",
        _ if report.mode == "write" => "this reports a run that was carried out, and no plan",
        _ if !report.errors.is_empty() => "this reports a run that failed, and no plan",
        _ if report.facts.cloud.is_some() => "this report is about a Juju cloud",
        None => "this report is from an older tfsafe, and does not name its server",
        Some(server) => {
            return Ok((server, report.records.into_iter().map(record).collect()));
        }
    };
    Err(format!("{cause}; {ADVICE}"))
}

fn record(row: Row) -> Record {
    let change = |field: Field| {
        let side = |value: Option<Value>| match value {
            Some(value) => Side::Shown(value),
            None if field.hidden => Side::Hidden,
            None => Side::Absent,
        };
        Change::new(field.path.as_str(), side(field.from), side(field.to))
    };
    Record {
        changes: row.changes.into_iter().map(change).collect(),
        uid: row.uid,
        content: row.content,
        is_previewed: !row.estimate,
        goes_with: row.goes_with,
        takes_along: row.takes_along,
        orphans_dependents: row.orphans_dependents,
        ..Record::new(row.subject, row.action)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::change::{Mode, Outcome, Target};
    use crate::report::Dialect;
    use crate::report::json::json;

    #[test]
    fn a_plan_that_is_read_back_covers_itself_and_tells_null_from_absent() {
        let record = |from| Record {
            uid: Some("1".into()),
            changes: vec![
                Change::new("a", from, Side::Shown(json!(0.1))),
                Change::new("b", Side::Absent, Side::Hidden),
            ],
            content: Some(Content {
                object: json!({"b": null}).into(),
                hidden: vec!["/b".into()],
            }),
            takes_along: Some(TakesAlong {
                kind: "Db".into(),
                count: 2,
                others: 0,
                objects: Some(Vec::new()),
            }),
            ..Record::new(Subject::new("", "Kind", None, "a"), Action::Recreate)
        };
        let outcome = Outcome {
            target: Some(Target {
                context: None,
                server: "https://a".into(),
            }),
            records: vec![record(Side::Shown(Value::Null))],
            ..Outcome::new(Mode::DryRun)
        };
        let (server, records) = parse(json(&outcome, Dialect::CommandLine).as_bytes()).unwrap();
        assert_eq!(server, "https://a");
        let approval = Approval::of(records);
        assert_eq!(approval.check(&outcome.records[0]), Ok(()));
        assert!(approval.check(&record(Side::Absent)).is_err());
    }
}
