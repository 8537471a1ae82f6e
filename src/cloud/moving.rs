//! What a new endpoint means for a cloud's models. Juju checks none of it.

use k8s_openapi::api::core::v1::Namespace;
use serde_json::Value;

use super::definition::Definition;
use super::models::name;
use super::options::Context;
use crate::change::Error;
use crate::cluster::Resource;
use crate::juju::Model;

/// A move of a cloud that has models.
pub struct Move {
    /// What moves, and from where to where.
    pub description: String,
    /// A warning for each model that the new cluster does not have.
    pub stranded: Vec<String>,
    /// What else may go wrong.
    pub warnings: Vec<String>,
}

impl Move {
    /// Looks at the models, if `definition` moves any.
    pub async fn plan(
        context: Context<'_>,
        definition: &Definition,
        models: &[Model],
    ) -> Result<Option<Self>, Error> {
        let (Some(old), false) = (definition.moves_from(), models.is_empty()) else {
            return Ok(None);
        };
        let new = &definition.wanted.endpoint;
        let names: Vec<_> = models.iter().map(name).collect();
        let mut planned = Self {
            description: format!(
                "this moves the cloud from {old} to {new}, with its models {}",
                names.join(", ")
            ),
            stranded: Vec::new(),
            warnings: Vec::new(),
        };
        let mut models = models.to_vec();
        if let Err(error) = context.session.learn_credentials(&mut models).await {
            planned.warnings.push(format!(
                "it is not known which credential each model has: {error}"
            ));
        }
        for model in models.iter().filter(|model| model.is_alive()) {
            planned.look_for_namespace(context, model).await;
            planned.check_credential(context, model);
        }
        Ok(Some(planned))
    }

    /// A model lives in the namespace of its own name.
    async fn look_for_namespace(&mut self, context: Context<'_>, model: &Model) {
        let found = match context.cluster {
            Some(cluster) => {
                let namespace = cluster.object(&Resource::of::<Namespace>(), None, &model.name);
                namespace.get().await.map_err(|error| error.to_string())
            }
            None => Err("these flags do not contact the cluster".into()),
        };
        let (model_name, namespace) = (name(model), &model.name);
        let server = &context.kubeconfig.server;
        match found {
            Ok(Some(found)) if belongs_to(&found, model) => {}
            Ok(Some(_)) => self.stranded.push(format!(
                "the model {model_name} will not work on {server}, where the namespace \
                 {namespace} is not labelled as this model's"
            )),
            Ok(None) => self.stranded.push(format!(
                "the model {model_name} will not work on {server}, where its namespace \
                 {namespace} is missing"
            )),
            Err(cause) => self.warnings.push(format!(
                "it is not known whether {server} has the namespace of the model {model_name}: \
                 {cause}"
            )),
        }
    }

    fn check_credential(&mut self, context: Context<'_>, model: &Model) {
        let ours = context.session.credential_id(&context.options.name);
        let verb = match model.credential() {
            Some(credential) if credential == ours => return,
            Some(_) => "has",
            None => "may have",
        };
        self.warnings.push(format!(
            "the model {} moves too, but {verb} another credential, which is not updated; see \
             `juju set-credential`",
            name(model)
        ));
    }
}

/// Older models have no label with their UUID, and the oldest have only `juju-model`.
fn belongs_to(namespace: &Value, model: &Model) -> bool {
    let labels = &namespace["metadata"]["labels"];
    match labels["model.juju.is/id"].as_str() {
        Some(uuid) => uuid == model.uuid,
        None => labels["model.juju.is/name"] == model.name || labels["juju-model"] == model.name,
    }
}
