//! Models copy their cloud's defaults when they are made, so mending the defaults does not mend them.

use futures::{StreamExt, stream};
use serde_json::{Map, Value};

use super::storage::{Choice, Classes, WORKLOAD};
use super::{Context, subject, unknown};
use crate::change::{Action, Change, Mode, Record, Side, Subject};
use crate::juju::Model;

/// Each check is a login, which costs the controller a password hash.
const AT_ONCE: usize = 4;

pub struct Check {
    pub record: Record,
    pub model: Model,
    /// The settings to give it.
    pub repair: Map<String, Value>,
}

pub fn name(model: &Model) -> String {
    if model.owner().is_empty() { model.name.clone() } else { format!("{}/{}", model.owner(), model.name) }
}

/// `defaults` are the cloud's classes, as far as they are known.
pub async fn check(
    context: Context<'_>,
    models: &[Model],
    classes: Option<&Classes>,
    defaults: &[(&str, Choice)],
) -> Vec<Check> {
    let checks = models.iter().filter(|model| model.is_alive()).map(async |model| {
        let (subject, repairs) = (subject("Model", name(model)), context.options.repair_models);
        let (mut record, mut repair) = match context.session.model_config(model).await {
            Ok(config) => judge(subject, &config, classes, defaults, repairs),
            Err(error) => (unknown(subject, format!("cannot read its {WORKLOAD}: {error}")), Map::new()),
        };
        // A model that this run was not asked to mend, or cannot, is no reason to leave the cloud as it is.
        if context.mode != Mode::Verify && record.blocks() && !(repairs && record.action == Action::Unknown) {
            record = Record {
                warnings: Vec::from_iter(record.refusal),
                ..Record::new(record.subject, Action::Keep)
            };
            repair.clear();
        }
        Check { record, model: model.clone(), repair }
    });
    stream::iter(checks).buffered(AT_ONCE).collect().await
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
            for (key, Choice { class, .. }) in defaults.iter().filter(|(key, _)| class_in(key).is_empty()) {
                let [from, to] = ["", class].map(|it| Side::Shown(it.into()));
                record.changes.push(Change { path: key.to_string(), from, to, author: None });
                repair.insert(key.to_string(), class.as_str().into());
            }
            record.refusal = (!repairs || repair.is_empty())
                .then(|| format!("its {WORKLOAD} is empty, and only --repair-models sets it"));
        }
        own if classes.is_some_and(|classes| !classes.has(own)) => {
            let advice = format!("add that class, or run `juju model-config {WORKLOAD}=CLASS`");
            record.refusal = Some(format!("the cluster lacks its {WORKLOAD} {own:?}; {advice}"));
        }
        _ => record.action = Action::InSync,
    }
    (record, repair)
}
