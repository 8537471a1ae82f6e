//! Models copy their cloud's defaults when they are made, so mending the defaults does not mend them.

use futures::{StreamExt, stream};

use super::storage::{Classes, WORKLOAD};
use super::{Context, subject, unknown};
use crate::change::{Action, Change, Mode, Record, Side};
use crate::juju::Model;

/// Each check is a login, which costs the controller a password hash.
const AT_ONCE: usize = 4;

pub struct Check {
    pub record: Record,
    pub model: Model,
    /// The class to give it.
    pub repair: Option<String>,
}

pub fn name(model: &Model) -> String {
    if model.owner().is_empty() { model.name.clone() } else { format!("{}/{}", model.owner(), model.name) }
}

/// `class` is the cloud's default, if that is known.
pub async fn check(
    context: Context<'_>,
    models: &[Model],
    classes: Option<&Classes>,
    class: Option<&str>,
) -> Vec<Check> {
    let checks =
        models.iter().filter(|model| model.is_alive()).map(|model| check_one(context, model, classes, class));
    stream::iter(checks).buffered(AT_ONCE).collect().await
}

async fn check_one(
    context: Context<'_>,
    model: &Model,
    classes: Option<&Classes>,
    class: Option<&str>,
) -> Check {
    let (subject, repairs) = (subject("Model", name(model)), context.options.repair_models);
    let mut repair = None;
    let record = match context.session.model_setting(model, WORKLOAD).await.as_ref().map(|it| it.as_str().unwrap_or_default()) {
        Err(error) => unknown(subject, format!("cannot read its {WORKLOAD}: {error}")),
        Ok("") => {
            repair = class.filter(|_| repairs).map(String::from);
            let shown = |class: &str| Side::Shown(class.into());
            let change = class.map(|class| Change { path: WORKLOAD.into(), from: shown(""), to: shown(class), author: None });
            let refusal = repair.is_none().then(|| format!("its {WORKLOAD} is empty, and only --repair-models sets it"));
            Record { changes: Vec::from_iter(change), refusal, ..Record::new(subject, Action::Update) }
        }
        Ok(own) if classes.is_some_and(|classes| !classes.has(own)) => Record::new(subject, Action::Update)
            .refusing(format!("the cluster lacks its {WORKLOAD} {own:?}; add that class, or run `juju model-config {WORKLOAD}=CLASS`")),
        Ok(_) => Record::new(subject, Action::InSync),
    };
    // A model that this run was not asked to mend, or cannot, is no reason to leave the cloud as it is.
    let is_aside =
        context.mode != Mode::Verify && record.blocks() && !(repairs && record.action == Action::Unknown);
    let record = match is_aside {
        true => {
            Record { warnings: Vec::from_iter(record.refusal), ..Record::new(record.subject, Action::Keep) }
        }
        false => record,
    };
    Check { record, model: model.clone(), repair }
}
