//! From the arguments of a `tfsafe_juju_cloud` to the options of `add-cloud`.

use std::collections::BTreeSet;

use crate::cloud::{Host, Options};
use crate::command::Connection;
use crate::environment::Environment;
use crate::juju::CloudName;
use crate::provider::call::Call;
use crate::provider::diagnostic::Failure;
use crate::provider::private::Private;
use crate::provider::state::State;
use crate::terraform;

/// Among the write-only names, this one says that the provider's cluster is not the
/// cloud's.
pub const KUBECONFIG: &str = "kubeconfig_wo";

/// Reads an id, which is `[CONTROLLER:]NAME`.
pub fn parse_id(id: &str) -> Result<(Option<&str>, CloudName), Failure> {
    let (controller, name) = id
        .rsplit_once(':')
        .map_or((None, id), |(controller, name)| (Some(controller), name));
    let name = name.parse().map_err(|cause| {
        Failure::invalid(
            "id",
            format!("The id of a cloud is [CONTROLLER:]NAME, and {cause}"),
        )
    })?;
    Ok((controller, name))
}

/// The id that `config` declares, if that is known.
pub fn id(config: &State) -> Option<String> {
    let name = config.text("name")?;
    match controller(config) {
        Some(controller) => Some(format!("{controller}:{name}")),
        None => (!config.is_unknown("controller")).then(|| name.into()),
    }
}

/// The controller's name, if the arguments give one.
pub fn controller(arguments: &State) -> Option<&str> {
    arguments.text("controller").filter(|name| !name.is_empty())
}

/// The cloud's name.
pub fn name(arguments: &State) -> Result<CloudName, Failure> {
    arguments
        .text("name")
        .unwrap_or_default()
        .parse()
        .map_err(|cause| Failure::invalid("name", cause))
}

/// The options that `arguments` stand for.
pub fn options(arguments: &State) -> Result<Options, Failure> {
    let mut config = arguments.text_entries("config");
    for (key, value) in arguments.text_entries("config_wo") {
        if config.insert(key, value).is_some() {
            return Err(Failure::invalid(
                "config_wo",
                format!("The key {key} is in config too."),
            ));
        }
    }
    let given = |name| arguments.text(name).filter(|text| !text.is_empty());
    if given("storage").is_some() && arguments.flag("skip_storage") {
        return Err(Failure::invalid(
            "storage",
            "Give either storage or skip_storage.",
        ));
    }
    Ok(Options {
        storage: given("storage").map(Into::into),
        skip_storage: arguments.flag("skip_storage"),
        host: Host::from_flags(given("host_cloud"), given("region"))
            .map_err(|cause| Failure::invalid("region", cause))?,
        inherit: arguments.texts("inherit").map(Into::into).collect(),
        config: config
            .into_iter()
            .map(|(key, value)| (key.into(), value.into()))
            .collect(),
        repair_models: arguments.flag("repair_models"),
        skip_service_account: arguments.flag("skip_service_account"),
        ..Options::new(name(arguments)?)
    })
}

/// The options that lead from the last applied arguments to `config`.
pub fn options_for_update(
    prior: &State,
    private: &Private,
    config: &State,
) -> Result<Options, Failure> {
    let last_keys = prior
        .texts("inherit")
        .chain(prior.entries("config").into_keys());
    let last_keys = last_keys
        .map(String::from)
        .chain(private.write_only.clone());
    let is_rotated = config
        .text("rotate")
        .is_some_and(|new| prior.text("rotate") != Some(new));
    Ok(Options {
        unset: last_keys
            .filter(|key| key != KUBECONFIG && !config.texts("inherit").any(|kept| kept == key))
            .collect(),
        rotate: is_rotated && !prior.is_imported() && !config.flag("skip_service_account"),
        ..options(config)?
    })
}

/// The names of the write-only values in `config`.
pub fn write_only(config: &State) -> BTreeSet<String> {
    let keys = config.text_entries("config_wo").into_keys();
    keys.chain(config.text(KUBECONFIG).and(Some(KUBECONFIG)))
        .map(Into::into)
        .collect()
}

/// How to reach the cloud's cluster, unless that is unknown.
pub fn connection(
    call: &Call<'_>,
    arguments: &State,
    environment: &Environment,
) -> Result<Option<Connection>, Failure> {
    let context = arguments
        .text("context")
        .filter(|name| !name.is_empty())
        .map(String::from);
    if let Some(kubeconfig) = arguments.text(KUBECONFIG) {
        let connection = terraform::connection(Some(kubeconfig.into()), None, context, environment);
        return connection
            .map(Some)
            .map_err(|error| Failure::invalid(KUBECONFIG, error));
    }
    let mut connection = call.provider.settings()?.connection()?;
    if let Some(connection) = &mut connection
        && context.is_some()
    {
        connection.overrides.context = context;
    }
    Ok(connection)
}
