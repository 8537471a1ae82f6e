//! The live quotas, policies and webhooks that stand behind a run's refusals. What cannot be
//! read is left out, and so is evidence for nothing.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::admissionregistration::v1::{
    MutatingWebhookConfiguration, ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding,
    ValidatingWebhookConfiguration,
};
use k8s_openapi::api::core::v1::{ResourceQuota, Service};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::SelectorExt;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::apply::context::Context;
use crate::apply::plan::transition::Transition;
use crate::change::Subject;
use crate::cluster::{Denial, Resource, Selector};
use crate::normalize::facts::{QUOTA, SERVICE};

/// One reason why a request cannot be made as the cluster is now.
#[derive(Debug)]
pub enum Cause {
    Denied(Denial),
    /// This Service has one of these node ports or cluster IPs.
    HeldBy(Subject, Vec<Value>),
}

/// Live objects, by name.
#[derive(Default)]
pub struct Admission(pub BTreeMap<Subject, Value>);

impl Admission {
    /// Reads what the causes of each step point to.
    pub async fn read<'a>(
        context: Context<'_>,
        steps: impl Iterator<Item = (&'a Transition<'a>, &'a Vec<Cause>)>,
    ) -> Self {
        let mut collections = BTreeSet::new();
        let mut silent = Vec::new();
        for (step, causes) in steps {
            for cause in causes {
                let Cause::Denied(denial) = cause else {
                    continue;
                };
                collections.extend(match denial {
                    Denial::OverQuota => vec![(
                        Resource::of::<ResourceQuota>(),
                        step.record.subject.namespace.clone(),
                    )],
                    Denial::Policy { .. } => vec![
                        (Resource::of::<ValidatingAdmissionPolicy>(), None),
                        (Resource::of::<ValidatingAdmissionPolicyBinding>(), None),
                    ],
                    Denial::Webhook(_) | Denial::SilentWebhook(_) => vec![
                        (Resource::of::<ValidatingWebhookConfiguration>(), None),
                        (Resource::of::<MutatingWebhookConfiguration>(), None),
                    ],
                    _ => Vec::new(),
                });
                silent.extend(matches!(denial, Denial::SilentWebhook(_)).then_some(denial));
            }
        }
        let mut admission = Self::default();
        admission.list(context, collections).await;
        let services = silent
            .iter()
            .flat_map(|denial| admission.rules(denial))
            .filter_map(|(_, rule)| service_of(rule));
        let services = services
            .map(|service| (Resource::of::<Service>(), service.namespace))
            .collect();
        admission.list(context, services).await;
        admission
    }

    async fn list(
        &mut self,
        context: Context<'_>,
        collections: BTreeSet<(Resource, Option<String>)>,
    ) {
        for (resource, namespace) in collections {
            let collection = context.cluster.collection(&resource, namespace.as_deref());
            let objects = collection
                .list(Selector::All, |_| true)
                .await
                .unwrap_or_default();
            self.0.extend(
                objects
                    .into_iter()
                    .map(|object| (resource.subject(&object), object)),
            );
        }
    }

    /// The quotas of the namespaces in which one has refused something.
    pub fn quotas(&self) -> impl Iterator<Item = (&Subject, &Value)> {
        self.0
            .iter()
            .filter(|(subject, _)| subject.group_kind() == QUOTA)
    }

    /// The policy and the binding, or the webhook, that refused: each object's name, and the
    /// part of it that holds the rule.
    fn rules(&self, denial: &Denial) -> Vec<(&Subject, &Value)> {
        let all = self.0.iter();
        all.filter_map(|(subject, object)| Some((subject, rule_in(denial, subject, object)?)))
            .collect()
    }

    /// Whether `other` changes the rule that refused `refused`, its parameters, or what
    /// serves it.
    pub fn is_changed_by(
        &self,
        denial: &Denial,
        refused: &Subject,
        other: &Transition<'_>,
    ) -> bool {
        let subject = &other.record.subject;
        let [before, after] =
            [other.before(), other.after()].map(|object| rule_in(denial, subject, object));
        if before.is_some() {
            return before != after;
        }
        let rules = self.rules(denial);
        let setting = |field: &str| {
            rules
                .iter()
                .map(|(_, rule)| &rule[field])
                .find(|value| !value.is_null())
                .unwrap_or(&Value::Null)
        };
        match denial {
            _ if other.is_deletion() => false,
            Denial::Policy { .. } => {
                is_parameter(setting("paramKind"), setting("paramRef"), refused, other)
            }
            Denial::SilentWebhook(_) => rules
                .iter()
                .filter_map(|(_, rule)| service_of(rule))
                .any(|service| self.is_served_by(&service, other)),
            _ => false,
        }
    }

    fn is_served_by(&self, service: &Subject, other: &Transition<'_>) -> bool {
        let subject = &other.record.subject;
        let selects_it = |service: &Value| {
            let labels = &service["spec"]["selector"];
            labels.is_object()
                && matches(
                    &json!({"matchLabels": labels}),
                    &other.after()["spec"]["template"],
                )
        };
        other.changes("spec")
            && (subject == service
                || (subject.namespace == service.namespace
                    && self.0.get(service).is_some_and(selects_it)))
    }

    /// Whether the new labels of `namespace` take it out of the rule's reach.
    pub fn stops_matching(&self, denial: &Denial, namespace: &Transition<'_>) -> bool {
        let rules = self.rules(denial).into_iter();
        let mut selectors = rules
            .flat_map(|(_, rule)| [rule, &rule["matchConstraints"], &rule["matchResources"]])
            .map(|scope| &scope["namespaceSelector"]);
        !namespace.is_deletion()
            && selectors.any(|selector| {
                matches(selector, namespace.before()) && !matches(selector, namespace.after())
            })
    }
}

fn rule_in<'v>(denial: &Denial, subject: &Subject, object: &'v Value) -> Option<&'v Value> {
    let spec = |name: &str| object.get("spec").filter(|_| subject.name == name);
    match (denial, subject.kind.as_str()) {
        _ if subject.group != "admissionregistration.k8s.io" => None,
        (Denial::Policy { policy, .. }, "ValidatingAdmissionPolicy") => spec(policy),
        (Denial::Policy { binding, .. }, "ValidatingAdmissionPolicyBinding") => {
            spec(binding.as_ref()?)
        }
        (Denial::Webhook(name) | Denial::SilentWebhook(name), _) => object["webhooks"]
            .as_array()?
            .iter()
            .find(|webhook| webhook["name"] == **name),
        _ => None,
    }
}

fn service_of(webhook: &Value) -> Option<Subject> {
    let service = &webhook["clientConfig"]["service"];
    Some(Subject::new(
        SERVICE.0,
        SERVICE.1,
        service["namespace"].as_str(),
        service["name"].as_str()?,
    ))
}

/// Whether `other` changes the content of the object that a binding's `paramRef` names. With
/// no namespace there, it is looked for beside the refused object.
fn is_parameter(
    kind: &Value,
    reference: &Value,
    refused: &Subject,
    other: &Transition<'_>,
) -> bool {
    let subject = &other.record.subject;
    let (group, _) = kind["apiVersion"]
        .as_str()
        .and_then(|version| version.split_once('/'))
        .unwrap_or_default();
    let namespace = reference["namespace"]
        .as_str()
        .or(refused.namespace.as_deref());
    let mut fields = [other.before(), other.after()]
        .into_iter()
        .filter_map(Value::as_object)
        .flat_map(|object| object.keys());
    subject.group == group
        && kind["kind"] == *subject.kind
        && (subject.namespace.is_none() || subject.namespace.as_deref() == namespace)
        && (reference["name"] == *subject.name || matches(&reference["selector"], other.after()))
        && fields.any(|field| field != "metadata" && other.changes(field))
}

/// Whether the labels of `object` match `selector`. A null selector matches nothing.
fn matches(selector: &Value, object: &Value) -> bool {
    let labels = BTreeMap::deserialize(&object["metadata"]["labels"]).unwrap_or_default();
    let selector = LabelSelector::deserialize(selector)
        .ok()
        .and_then(|selector| kube::core::Selector::try_from(selector).ok());
    selector.is_some_and(|selector| selector.matches(&labels))
}
