//! From the arguments of a `tfsafe_juju_cloud` to the options of `add-cloud`.

use std::collections::BTreeSet;

use crate::command::{CloudName, CloudOptions, Connection, Host};
use crate::terraform::connection::Settings;
use crate::terraform::provider::call::Call;
use crate::terraform::provider::diagnostic::Failure;
use crate::terraform::provider::private::Private;
use crate::terraform::provider::state::State;

/// Among the write-only names, this one says that the provider's cluster is not the cloud's.
pub const KUBECONFIG: &str = "kubeconfig_wo";

/// The controller and the cloud in the id of `state`, which is `[CONTROLLER:]NAME`.
pub fn parse_id(state: &State) -> Result<(Option<&str>, CloudName), Failure> {
    let id = state.text("id").unwrap_or_default();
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

/// The id that `arguments` declare, if that is known.
pub fn id(arguments: &State) -> Option<String> {
    let name = arguments.text("name")?;
    match arguments.given("controller") {
        Some(controller) => Some(format!("{controller}:{name}")),
        None => (!arguments.is_unknown("controller")).then(|| name.into()),
    }
}

/// The cloud's name.
pub fn name(arguments: &State) -> Result<CloudName, Failure> {
    arguments
        .text("name")
        .unwrap_or_default()
        .parse()
        .map_err(|cause| Failure::invalid("name", cause))
}

/// The options that lead from the `prior` arguments, if there are any, to `arguments`.
pub fn options(
    arguments: &State,
    prior: Option<&State>,
    private: &Private,
) -> Result<CloudOptions, Failure> {
    let mut config = arguments.text_entries("config");
    for (key, value) in arguments.text_entries("config_wo") {
        if config.insert(key, value).is_some() {
            return Err(Failure::invalid(
                "config_wo",
                format!("The key {key} is in config too."),
            ));
        }
    }
    if arguments.given("storage").is_some() && arguments.flag("skip_storage") {
        return Err(Failure::invalid(
            "storage",
            "Give either storage or skip_storage.",
        ));
    }
    let mut options = CloudOptions {
        storage: arguments.given("storage").map(Into::into),
        skip_storage: arguments.flag("skip_storage"),
        host: Host::from_flags(arguments.given("host_cloud"), arguments.given("region"))
            .map_err(|cause| Failure::invalid("region", cause))?,
        inherit: arguments.texts("inherit").map(Into::into).collect(),
        config: config
            .into_iter()
            .map(|(key, value)| (key.into(), value.into()))
            .collect(),
        repair_models: arguments.flag("repair_models"),
        skip_service_account: arguments.flag("skip_service_account"),
        ..CloudOptions::new(name(arguments)?)
    };
    if let Some(prior) = prior {
        let kept = write_only(arguments, private);
        let last_keys = prior
            .texts("inherit")
            .chain(prior.entries("config").into_keys())
            .map(String::from)
            .chain(private.write_only.clone())
            .chain(private.keys_to_unset.clone());
        options.unset = last_keys
            .filter(|key| !kept.contains(key) && !options.inherit.contains(key))
            .collect();
        let is_rotated = arguments
            .text("rotate")
            .is_some_and(|new| prior.text("rotate") != Some(new));
        options.rotate = is_rotated && !prior.is_imported() && !options.skip_service_account;
    }
    Ok(options)
}

/// The names of the values that are write-only after an apply. Null leaves the earlier ones.
pub fn write_only(arguments: &State, private: &Private) -> BTreeSet<String> {
    let stays = |name: &&String| {
        *name == KUBECONFIG
            || (arguments.get("config_wo").is_nil()
                && !arguments.entries("config").contains_key(name.as_str()))
    };
    let given = arguments
        .text_entries("config_wo")
        .into_keys()
        .chain(arguments.text(KUBECONFIG).and(Some(KUBECONFIG)));
    given
        .map(Into::into)
        .chain(private.write_only.iter().filter(stays).cloned())
        .collect()
}

/// How to reach the cloud's cluster, unless that is unknown.
pub fn connection(call: &Call<'_>, arguments: &State) -> Result<Option<Connection>, Failure> {
    let (settings, context) = (
        call.provider.settings()?,
        arguments.given("context").map(String::from),
    );
    if arguments.is_unknown(KUBECONFIG) || arguments.is_unknown("context") {
        return Ok(None);
    }
    if let Some(kubeconfig) = arguments.text(KUBECONFIG) {
        let own = Settings {
            kubeconfig: Some(kubeconfig.into()),
            context,
            ..Settings::default()
        };
        return settings
            .juju_environment()
            .map(|environment| own.connection(&environment))
            .transpose()
            .map_err(|error| Failure::invalid(KUBECONFIG, error));
    }
    let mut connection = settings.connection()?;
    if let (Some(connection), Some(_)) = (&mut connection, &context) {
        connection.overrides.context = context;
    }
    Ok(connection)
}
