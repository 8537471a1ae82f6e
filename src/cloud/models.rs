//! Models copy their cloud's defaults when they are made, so mending the defaults does
//! not mend them.

use futures::{StreamExt, stream};
use serde_json::{Map, Value};

use super::defaults::storage::{Choice, Classes, WORKLOAD};
use super::options::Context;
use super::records::{subject, unknown};
use crate::change::{Action, Change, Mode, Record, Refusal, Side, Subject};
use crate::juju::Model;

/// Each check is a login, which costs the controller a password hash.
const AT_ONCE: usize = 4;

/// The plan for one model's storage classes.
pub struct Check {
    pub record: Record,
    pub model: Model,
    /// The settings to give it.
    pub repair: Map<String, Value>,
}

/// The model's name, with its owner in front.
pub fn name(model: &Model) -> String {
    if model.owner().is_empty() {
        model.name.clone()
    } else {
        format!("{}/{}", model.owner(), model.name)
    }
}

/// `defaults` are the cloud's classes, as far as they are known.
pub async fn check(
    context: Context<'_>,
    models: &[Model],
    classes: Option<&Classes>,
    defaults: &[(&str, Choice)],
) -> Vec<Check> {
    let mut checks = Vec::new();
    for model in models.iter().filter(|model| model.is_alive()) {
        checks.push(check_one(context, model, classes, defaults));
    }
    stream::iter(checks)
        .buffered(AT_ONCE)
        .boxed()
        .collect()
        .await
}

async fn check_one(
    context: Context<'_>,
    model: &Model,
    classes: Option<&Classes>,
    defaults: &[(&str, Choice)],
) -> Check {
    let subject = subject("Model", name(model));
    let repairs = context.options.repair_models;
    let (mut record, mut repair) = match context.session.model_config(model).await {
        Ok(config) => judge(subject, &config, classes, defaults, repairs),
        Err(error) => (
            unknown(
                subject,
                Refusal::Unreadable(format!("cannot read its {WORKLOAD}: {error}")),
            ),
            Map::new(),
        ),
    };
    // A model that this run was not asked to mend, or cannot, is no reason to leave the
    // cloud as it is.
    if context.mode != Mode::Verify
        && record.is_blocked()
        && !(repairs && record.action == Action::Unknown)
    {
        record = Record {
            refusal: record.refusal,
            ..Record::new(record.subject, Action::Keep)
        };
        repair.clear();
    }
    Check {
        record,
        model: model.clone(),
        repair,
    }
}

fn judge(
    subject: Subject,
    config: &Map<String, Value>,
    classes: Option<&Classes>,
    defaults: &[(&str, Choice)],
    repairs: bool,
) -> (Record, Map<String, Value>) {
    let class_in = |key: &str| config.get(key).and_then(Value::as_str).unwrap_or_default();
    let mut record = Record::new(subject, Action::Update);
    let mut repair = Map::new();
    match class_in(WORKLOAD) {
        "" => {
            for (key, Choice { class, .. }) in
                defaults.iter().filter(|(key, _)| class_in(key).is_empty())
            {
                let [from, to] = ["", class].map(|class| Side::Shown(class.into()));
                record.changes.push(Change::new(*key, from, to));
                repair.insert(key.to_string(), class.as_str().into());
            }
            record.refusal = (!repairs || repair.is_empty()).then_some(Refusal::ModelLacksStorage);
        }
        own if classes.is_some_and(|classes| !classes.has(own)) => {
            record.refusal = Some(Refusal::ModelHasUnknownStorage(own.into()));
        }
        _ => record.action = Action::InSync,
    }
    (record, repair)
}
