//! One WebSocket: frames, login, and which call goes where.

use std::io;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tungstenite::Message;
use tungstenite::handshake::server::{Request, Response};

use super::{Fault, Frame, Line, Mishap, Reply, State, list, text, untag};
use crate::server::Stream;

#[derive(Default)]
struct Connection {
    /// The UUID in the path, if there is one.
    model: Option<String>,
    user: Option<String>,
}

pub fn serve(stream: &mut Stream, state: &Mutex<State>) -> io::Result<()> {
    let mut connection = Connection::default();
    let route = |request: &Request, response: Response| {
        let path = request
            .uri()
            .path()
            .strip_suffix("/api")
            .expect("Juju has no other WebSocket");
        connection.model = path.strip_prefix("/model/").map(Into::into);
        Ok(response)
    };
    let mut socket =
        tungstenite::accept_hdr(stream, route).map_err(|_| io::ErrorKind::InvalidData)?;
    while let Ok(Message::Text(message)) = socket.read() {
        let frame = Frame(message.parse()?);
        let saboteur = state.lock().saboteur.clone();
        let result = match saboteur.and_then(|saboteur| saboteur(&frame)) {
            None => connection.call(&mut state.lock(), &frame),
            Some(Mishap::Refuse(message, code)) => Err(Fault(message, code)),
            Some(Mishap::Pretend) => Ok(json!({"results": [{}]})),
            Some(Mishap::Hang) => continue,
            Some(Mishap::Disconnect) => break,
            Some(Mishap::LoseReply) => {
                let _ = connection.call(&mut state.lock(), &frame);
                break;
            }
        };
        let mut reply = match result {
            Ok(response) => json!({"response": response}),
            Err(Fault(message, code)) => {
                json!({"error": message, "error-code": code, "response": {}})
            }
        };
        reply["request-id"] = frame.0["request-id"].clone();
        socket
            .send(Message::text(reply.to_string()))
            .map_err(io::Error::other)?;
    }
    Ok(())
}

fn facades(line: Line) -> Value {
    let [cloud, manager, config] = match line {
        Line::Juju3 => [json!([7]), json!([9, 10]), json!([3])],
        Line::Juju4 => [json!([7, 8]), json!([10, 11]), json!([3, 4])],
    };
    json!([
        {"name": "Cloud", "versions": cloud},
        {"name": "ModelManager", "versions": manager},
        {"name": "ModelConfig", "versions": config},
        {"name": "UserManager", "versions": [3]},
    ])
}

impl Connection {
    fn call(&mut self, state: &mut State, frame: &Frame) -> Reply {
        state.frames.push(frame.clone());
        let Frame(request) = frame;
        let (facade, version, params) = (
            text(&request["type"]),
            &request["version"],
            &request["params"],
        );
        assert!(
            request["request-id"].as_u64() > Some(0),
            "request-id 0 selects an obsolete format"
        );
        if (facade, frame.method()) == ("Admin", "Login") && version == 3 {
            return self.log_in(state, params);
        }
        let unknown = || {
            Fault(
                format!("unknown method {facade}({version}).{}", frame.method()),
                "not implemented",
            )
        };
        let offers = facades(state.line);
        let is_offered = list(&offers).iter().any(|offered| {
            offered["name"] == facade && list(&offered["versions"]).contains(version)
        });
        let user = self
            .user
            .as_deref()
            .filter(|_| is_offered)
            .ok_or_else(unknown)?;
        let superuser = if user == "admin" {
            Ok(())
        } else {
            Err(Fault::denied())
        };
        // With no model in the path, ModelConfig acts on the controller's own.
        let model = self
            .model
            .clone()
            .unwrap_or_else(|| state.model("controller").uuid.clone());
        match (facade, frame.method()) {
            ("ModelConfig", "ModelGet") => superuser.and_then(|()| state.model_get(&model)),
            ("ModelConfig", "ModelSet") => superuser.and_then(|()| state.model_set(&model, params)),
            _ if self.model.is_some() => Err(Fault(
                format!("facade {facade:?} not supported for model API connection"),
                "not supported",
            )),
            ("Cloud", "Cloud") => state.cloud(user, params),
            ("Cloud", "Clouds") => state.all_clouds(user),
            ("Cloud", "AddCloud") => superuser.and_then(|()| state.add_cloud(params)),
            ("Cloud", "UpdateCloud") => superuser.and_then(|()| state.update_clouds(params)),
            ("Cloud", "RemoveClouds") => state.remove_clouds(user, params),
            ("Cloud", "CredentialContents") => state.credential_contents(user, params),
            ("Cloud", "Credential") => state.redacted_credentials(user, params),
            ("Cloud", "UserCredentials") => state.user_credentials(user, params),
            ("Cloud", "ModelConfigSchema") if version == 8 => Ok(super::defaults::schema()),
            ("Cloud", "CheckCredentialsModels") => state.offer_credentials(user, params, false),
            ("Cloud", "UpdateCredentialsCheckModels") => {
                state.offer_credentials(user, params, true)
            }
            ("ModelManager", "ModelDefaultsForClouds") => {
                superuser.and_then(|()| state.model_defaults(params))
            }
            ("ModelManager", "SetModelDefaults") => {
                superuser.and_then(|()| state.set_model_defaults(params))
            }
            ("ModelManager", "UnsetModelDefaults") => {
                superuser.and_then(|()| state.unset_model_defaults(params))
            }
            ("ModelManager", "ModelInfo") => superuser.and_then(|()| state.model_info(params)),
            ("UserManager", "UserInfo") => superuser.and_then(|()| state.users()),
            ("ModelManager", "ListModelSummaries") => state.model_summaries(user, version == 11),
            _ => Err(unknown()),
        }
    }

    fn log_in(&mut self, state: &State, params: &Value) -> Reply {
        let user = match text(&params["credentials"]) {
            "" => {
                let known = state
                    .macaroons
                    .iter()
                    .find(|(it, _)| list(&params["macaroons"]).contains(it));
                let Some((_, user)) = known else {
                    // No error, and no login either.
                    return Ok(
                        json!({"discharge-required": {}, "discharge-required-error": "invalid login macaroon"}),
                    );
                };
                user
            }
            password => {
                let user = untag("user", &params["auth-tag"])?;
                if state
                    .passwords
                    .get(user)
                    .is_none_or(|known| known != password)
                {
                    return Err(Fault(
                        "invalid entity name or password".into(),
                        "unauthorized access",
                    ));
                }
                user
            }
        };
        if let Some(uuid) = self
            .model
            .as_ref()
            .filter(|uuid| !state.models.iter().any(|model| model.uuid == **uuid))
        {
            return Err(Fault(format!("unknown model: {uuid:?}"), "model not found"));
        }
        self.user = Some(user.into());
        Ok(json!({
            "controller-tag": format!("controller-{}", state.uuid),
            "server-version": if state.line == Line::Juju3 { "3.6.26" } else { "4.0.15" },
            "user-info": {"identity": format!("user-{user}"), "controller-access": if user == "admin" { "superuser" } else { "login" }},
            "facades": facades(state.line),
        }))
    }
}
