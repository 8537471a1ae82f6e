//! Runs a kubeconfig's credential plugin, as client-go's `plugin/pkg/client/auth/exec`
//! does. `kube` hides the plugin's prompt when stdin is a pipe, drops a token that comes
//! with a certificate, and runs the plugin for each request of a token's last minute.

use std::io;
use std::process::{Command, Stdio};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kube::config::{ExecConfig, ExecInteractiveMode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::credentials::{Credentials, bearer};
use super::error::Error;
use super::identity::Identity;
use crate::kubeconfig::{EXEC_EXTENSION, Selection};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExecCredential {
    api_version: Option<String>,
    status: Status,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    token: Option<String>,
    client_certificate_data: Option<String>,
    client_key_data: Option<String>,
    expiration_timestamp: Option<String>,
}

/// Runs the plugin, for as long as it takes a person to sign in.
pub async fn run(plugin: &ExecConfig, selection: &Selection) -> Result<Credentials, Error> {
    let Some(name) = &plugin.command else {
        return Err(selection.unusable("its exec has no command").into());
    };
    let failed = |cause: String| Error::new(format!("the credential plugin {name} {cause}"));
    let has_terminal = selection.environment.is_stdin_a_terminal;
    let is_interactive = match plugin.interactive_mode {
        Some(ExecInteractiveMode::Always) if !has_terminal => {
            return Err(failed(
                "needs a terminal on stdin (interactiveMode: Always)".into(),
            ));
        }
        Some(ExecInteractiveMode::Never) => false,
        _ => has_terminal,
    };
    let mut command = Command::new(selection.plugin(name).map_err(failed)?);
    command.args(plugin.args.iter().flatten());
    for variable in plugin.env.iter().flatten() {
        if let Some(name) = variable.get("name") {
            command.env(name, variable.get("value").map_or("", String::as_str));
        }
    }
    let info = exec_info(plugin, selection, is_interactive)?;
    command.env("KUBERNETES_EXEC_INFO", info.to_string());
    command.stdin(if is_interactive {
        Stdio::inherit()
    } else {
        Stdio::null()
    });
    command.stderr(if selection.environment.is_stderr_lost {
        Stdio::piped()
    } else {
        Stdio::inherit()
    });

    let finished = tokio::task::spawn_blocking(move || command.output()).await;
    match finished.map_err(Error::new)? {
        Ok(output) if output.status.success() => read_reply(&output.stdout, plugin).map_err(failed),
        Ok(output) => {
            let said = Vec::from_iter(
                String::from_utf8_lossy(&output.stderr)
                    .split_whitespace()
                    .map(String::from),
            )
            .join(" ");
            let colon = if said.is_empty() { "" } else { ": " };
            Err(failed(format!(
                "failed ({}){colon}{said:.2000}",
                output.status
            )))
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let hint = plugin.install_hint.as_deref().map(str::trim);
            let hint = hint.map(|hint| format!(": {hint}")).unwrap_or_default();
            Err(failed(format!("is not installed{hint}")))
        }
        Err(error) => Err(failed(format!("cannot be started: {error}"))),
    }
}

/// What the plugin is told about this run.
fn exec_info(
    plugin: &ExecConfig,
    selection: &Selection,
    is_interactive: bool,
) -> Result<Value, Error> {
    let mut spec = json!({"interactive": is_interactive});
    if plugin.provide_cluster_info {
        let cluster = &selection.cluster;
        let mut extensions = cluster.extensions.iter().flatten();
        let config = extensions.find(|extension| extension.name == EXEC_EXTENSION);
        let authority = selection.certificate_authority()?;
        spec["cluster"] = json!({
            "server": selection.server.to_string(),
            "tls-server-name": cluster.tls_server_name,
            "insecure-skip-tls-verify": cluster.insecure_skip_tls_verify,
            "certificate-authority-data": authority.map(|pem| BASE64_STANDARD.encode(pem)),
            "proxy-url": cluster.proxy_url,
            "disable-compression": cluster.disable_compression,
            "config": config.map(|named| &named.extension),
        });
        if let Some(fields) = spec["cluster"].as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
    }
    Ok(json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec}))
}

/// No error quotes the reply, since any part of it may be a secret.
fn read_reply(stdout: &[u8], plugin: &ExecConfig) -> Result<Credentials, String> {
    // client-go takes YAML too.
    let reply: ExecCredential =
        serde_saphyr::from_slice(stdout).map_err(|_| "did not print an ExecCredential")?;
    if let (Some(asked), Some(answered)) = (&plugin.api_version, &reply.api_version)
        && asked != answered
    {
        return Err(format!(
            "did not answer in {asked}, which the kubeconfig asks for"
        ));
    }
    let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
    let status = reply.status;
    let token = given(status.token);
    let identity = match (
        given(status.client_certificate_data),
        given(status.client_key_data),
    ) {
        (Some(certificate), Some(key)) => Some(Identity {
            certificate,
            key: key.into(),
        }),
        (None, None) if token.is_some() => None,
        (None, None) => return Err("gave neither a token nor a certificate".into()),
        _ => return Err("gave only one of a certificate and its key".into()),
    };
    let authorization = token.map(|token| bearer(&token)).transpose();
    let expiry = given(status.expiration_timestamp)
        .map(|time| time.parse())
        .transpose();
    Ok(Credentials {
        authorization: authorization.map_err(|error| format!("is at fault: {error}"))?,
        identity,
        expiry: expiry.map_err(|_| "gave an expirationTimestamp that is no RFC 3339 time")?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(reply: &str) -> Result<Credentials, String> {
        let plugin = ExecConfig {
            api_version: Some("v1".into()),
            ..ExecConfig::default()
        };
        read_reply(reply.as_bytes(), &plugin)
    }

    #[test]
    fn blank_parts_are_absent_and_a_token_may_come_with_a_certificate() {
        let blank =
            r#"{"status": {"token": "t\n", "clientKeyData": "", "expirationTimestamp": null}}"#;
        let credentials = read(blank).unwrap();
        assert_eq!(credentials.authorization.unwrap(), "Bearer t");
        assert!(credentials.identity.is_none() && credentials.expiry.is_none());

        let both = "status: {token: t, clientCertificateData: c, clientKeyData: k,
            expirationTimestamp: '1970-01-01T01:00:05+01:00'}";
        let credentials = read(both).unwrap();
        assert!(credentials.authorization.is_some() && credentials.identity.is_some());
        assert_eq!(credentials.expiry.unwrap().as_second(), 5);
    }

    #[test]
    fn a_wrong_reply_is_explained_and_never_quoted() {
        for (reply, cause) in [
            ("", "did not print"),
            ("hunter2", "did not print"),
            ("status: {token: [hunter2]}", "did not print"),
            ("status: {}", "neither"),
            ("status: {token: t, clientKeyData: hunter2}", "only one"),
            (r#"status: {token: "hunter2\nb"}"#, "line break"),
            (
                "status: {token: t, expirationTimestamp: hunter2}",
                "RFC 3339",
            ),
            (
                "{apiVersion: hunter2, status: {token: t}}",
                "did not answer in v1",
            ),
        ] {
            let error = read(reply).err().unwrap();
            assert!(
                error.contains(cause) && !error.contains("hunter2"),
                "{error}"
            );
        }
    }
}
