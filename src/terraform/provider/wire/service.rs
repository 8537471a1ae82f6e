//! The service `tfplugin6.Provider`: each message to a step of the lifecycle, and back.

use prost::{DecodeError, Message};

use super::messages::{
    self, ApplyRequest, ApplyResponse, AttributePath, BlockRequest, ConfigureRequest, Diagnostics,
    DynamicValue, Empty, ImportRequest, ImportResponse, ImportedResource, MoveRequest,
    OpenResponse, PlanRequest, PlanResponse, ReadRequest, StateResponse, Step, UpgradeRequest,
    ValidateRequest,
};
use super::schemas::schemas;
use crate::terraform::provider::call::{Call, Provider};
use crate::terraform::provider::diagnostic::{Failure, Severity};
use crate::terraform::provider::private::{Instance, Private};
use crate::terraform::provider::schema::Role;
use crate::terraform::provider::state::State;
use crate::terraform::provider::{data, lifecycle, resources};

/// Answers one call, unless the provider has no such method.
pub async fn call(
    provider: &Provider,
    method: &str,
    request: &[u8],
) -> Result<Option<Vec<u8>>, DecodeError> {
    let call = &Call::new(provider);
    Ok(Some(match method {
        "GetProviderSchema" => schemas().encode_to_vec(),
        "ValidateProviderConfig"
        | "ValidateDataResourceConfig"
        | "ValidateEphemeralResourceConfig"
        | "CloseEphemeralResource" => Empty {}.encode_to_vec(),
        "ConfigureProvider" => configure(call, Message::decode(request)?).encode_to_vec(),
        "ValidateResourceConfig" => validate(call, Message::decode(request)?).encode_to_vec(),
        "UpgradeResourceState" => upgrade(Message::decode(request)?).encode_to_vec(),
        "ImportResourceState" => import(call, Message::decode(request)?).encode_to_vec(),
        "MoveResourceState" => move_state(call, Message::decode(request)?).encode_to_vec(),
        "ReadResource" => read(call, Message::decode(request)?).await.encode_to_vec(),
        "PlanResourceChange" => plan(call, Message::decode(request)?).await.encode_to_vec(),
        "ApplyResourceChange" => apply(call, Message::decode(request)?).await.encode_to_vec(),
        "GenerateResourceConfig" => generate(call, Message::decode(request)?)
            .await
            .encode_to_vec(),
        "ReadDataSource" => read_data(call, Message::decode(request)?)
            .await
            .encode_to_vec(),
        "OpenEphemeralResource" => {
            let StateResponse {
                state, diagnostics, ..
            } = read_data(call, Message::decode(request)?).await;
            OpenResponse {
                diagnostics,
                result: state,
            }
            .encode_to_vec()
        }
        "StopProvider" => {
            provider.interrupt.cancel();
            Empty {}.encode_to_vec()
        }
        _ => return Ok(None),
    }))
}

fn configure(call: &Call<'_>, request: ConfigureRequest) -> Diagnostics {
    let config = decode(&request.config);
    call.reported(config.and_then(|config| call.provider.configure(config.unwrap_or_default())));
    Diagnostics {
        diagnostics: diagnostics(call),
    }
}

fn validate(call: &Call<'_>, request: ValidateRequest) -> Diagnostics {
    let allows_write_only = request
        .client_capabilities
        .is_some_and(|client| client.write_only_attributes_allowed);
    call.reported(resources::named(&request.type_name).and_then(|resource| {
        let config = decode(&request.config)?.unwrap_or_default();
        lifecycle::validate(resource, &config, allows_write_only)
    }));
    Diagnostics {
        diagnostics: diagnostics(call),
    }
}

/// There is one version of each schema so far, and Terraform refuses a later one itself.
fn upgrade(request: UpgradeRequest) -> StateResponse {
    let json = request.raw_state.unwrap_or_default().json;
    StateResponse {
        state: Some(DynamicValue {
            json,
            msgpack: Vec::new(),
        }),
        ..StateResponse::default()
    }
}

fn import(call: &Call<'_>, request: ImportRequest) -> ImportResponse {
    let state =
        resources::named(&request.type_name).and_then(|resource| resource.import(&request.id));
    let imported = call.reported(state).map(|instance| ImportedResource {
        type_name: request.type_name,
        state: encode(Some(instance.state)),
    });
    ImportResponse {
        imported_resources: imported.into_iter().collect(),
        diagnostics: diagnostics(call),
    }
}

fn move_state(call: &Call<'_>, request: MoveRequest) -> StateResponse {
    let source =
        serde_json::from_slice(&request.source_state.unwrap_or_default().json).unwrap_or_default();
    let (from, to) = (&request.source_type_name, &request.target_type_name);
    let moved = resources::named(to).and_then(|resource| {
        resource.move_from(from, &source).unwrap_or_else(|| {
            Err(Failure::new(
                format!("A {from} cannot be moved to a {to}"),
                "Forget the old resource with a `removed` block that has `destroy = false`, and \
                 import the new one.",
            ))
        })
    });
    let (state, private) = encode_instance(call.reported(moved));
    StateResponse {
        state,
        private,
        diagnostics: diagnostics(call),
    }
}

async fn generate(call: &Call<'_>, request: BlockRequest) -> StateResponse {
    let attempt = async {
        let resource = resources::named(&request.type_name)?;
        let state = resource
            .generate(call, decode(&request.block)?.unwrap_or_default())
            .await?;
        Ok(state.with(
            &resource.schema(),
            &[Role::Computed, Role::Hidden],
            rmpv::Value::Nil,
        ))
    };
    answer(call, attempt.await)
}

async fn read_data(call: &Call<'_>, request: BlockRequest) -> StateResponse {
    let attempt = async {
        data::named(&request.type_name)?
            .read(call, decode(&request.block)?.unwrap_or_default())
            .await
    };
    answer(call, attempt.await)
}

fn answer(call: &Call<'_>, result: Result<State, Failure>) -> StateResponse {
    StateResponse {
        state: encode(call.reported(result)),
        diagnostics: diagnostics(call),
        private: Vec::new(),
    }
}

async fn read(call: &Call<'_>, request: ReadRequest) -> StateResponse {
    let attempt = async {
        let instance = Instance {
            state: decode(&request.current_state)?.unwrap_or_default(),
            private: Private::decode(&request.private)?,
        };
        lifecycle::refresh(call, resources::named(&request.type_name)?, instance).await
    };
    let (state, private) = match call.reported(attempt.await) {
        Some(instance) => encode_instance(instance),
        None => (request.current_state, request.private),
    };
    StateResponse {
        state,
        private,
        diagnostics: diagnostics(call),
    }
}

async fn plan(call: &Call<'_>, request: PlanRequest) -> PlanResponse {
    let attempt = async {
        let resource = resources::named(&request.type_name)?;
        let (prior, config) = (decode(&request.prior_state)?, decode(&request.config)?);
        lifecycle::plan(
            call,
            resource,
            prior,
            Private::decode(&request.prior_private)?,
            config,
        )
        .await
    };
    let plan = call.reported(attempt.await).unwrap_or_default();
    PlanResponse {
        planned_state: encode(plan.state),
        requires_replace: plan.replaced_by.into_iter().map(path).collect(),
        planned_private: plan.private.encode(),
        diagnostics: diagnostics(call),
    }
}

async fn apply(call: &Call<'_>, request: ApplyRequest) -> ApplyResponse {
    let attempt = async {
        let resource = resources::named(&request.type_name)?;
        let (prior, private) = (
            decode(&request.prior_state)?,
            Private::decode(&request.planned_private)?,
        );
        match decode(&request.planned_state)?.zip(decode(&request.config)?) {
            Some((planned, config)) => {
                lifecycle::apply(call, resource, prior, private, &config, planned)
                    .await
                    .map(Some)
            }
            None => {
                let instance = Instance {
                    state: prior.unwrap_or_default(),
                    private,
                };
                lifecycle::destroy(call, resource, instance)
                    .await
                    .map(|()| None)
            }
        }
    };
    // After an error, null keeps the prior state whole. Given that state itself, Terraform would mark
    // as sensitive what is so in the new configuration, and might then print an old value.
    let (new_state, private) = encode_instance(call.reported(attempt.await).flatten());
    ApplyResponse {
        new_state,
        private,
        diagnostics: diagnostics(call),
    }
}

fn decode(value: &Option<DynamicValue>) -> Result<Option<State>, Failure> {
    value
        .as_ref()
        .map_or(Ok(None), |value| State::decode(&value.msgpack))
}

fn encode(state: Option<State>) -> Option<DynamicValue> {
    Some(DynamicValue {
        msgpack: State::encode(state),
        json: Vec::new(),
    })
}

fn encode_instance(instance: Option<Instance>) -> (Option<DynamicValue>, Vec<u8>) {
    match instance {
        Some(Instance { state, private }) => (encode(Some(state)), private.encode()),
        None => (encode(None), Vec::new()),
    }
}

fn path(attribute: &str) -> AttributePath {
    AttributePath {
        steps: vec![Step {
            attribute_name: attribute.into(),
        }],
    }
}

fn diagnostics(call: &Call<'_>) -> Vec<messages::Diagnostic> {
    let diagnostics = call.take_diagnostics().into_iter();
    diagnostics
        .map(|diagnostic| messages::Diagnostic {
            severity: match diagnostic.severity {
                Severity::Error => 1,
                Severity::Warning => 2,
            },
            summary: diagnostic.summary,
            detail: diagnostic.detail,
            attribute: diagnostic.attribute.map(path),
        })
        .collect()
}
