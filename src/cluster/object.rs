//! Requests about one object. Each write masks, in the server's reply, the secrets that
//! it carried.

use kube::core::params::{
    DeleteParams, GetParams, Patch, PatchParams, PostParams, Preconditions, PropagationPolicy,
};
use kube::core::request;
use parking_lot::Mutex;
use serde_json::Value;

use super::client::{Cluster, Request};
use super::error::Error;
use super::patch::{self, Precondition};
use super::resource::Resource;
use crate::normalize::{Path, metadata};

/// Whether a write is only previewed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Run {
    Dry,
    Real,
}

/// The address of one object, which may or may not exist.
pub struct Object<'c> {
    cluster: &'c Cluster,
    requests: kube::core::Request,
    name: String,
    warnings: Mutex<Vec<String>>,
}

impl Cluster {
    /// Addresses one object.
    pub fn object(&self, resource: &Resource, namespace: Option<&str>, name: &str) -> Object<'_> {
        Object {
            cluster: self,
            requests: resource.requests(namespace),
            name: name.into(),
            warnings: Mutex::default(),
        }
    }
}

impl Object<'_> {
    /// What the server has warned of since the last call.
    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock())
    }

    /// Reads the object, if it exists.
    pub async fn get(&self) -> Result<Option<Value>, Error> {
        match self
            .cluster
            .read(self.requests.get(&self.name, &GetParams::default())?)
            .await
        {
            Ok(body) => parse(&body).map(Some),
            Err(error) if error.is_not_found() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Applies `body` onto `live`. The write is forced, since conflicts have been
    /// judged against `live`. Without the `resourceVersion` to hold it to that, a real
    /// write is not forced, and the server judges them.
    pub async fn apply(
        &self,
        live: &Value,
        body: Value,
        precondition: Precondition,
        manager: &str,
        run: Run,
    ) -> Result<Value, Error> {
        let force = precondition == Precondition::Version || run == Run::Dry;
        let body = patch::apply_body(live, body, precondition);
        let request = self.apply_request(
            &body,
            PatchParams {
                force,
                ..patch_params(manager, run)
            },
        )?;
        self.write(request, &[live, &body], run).await
    }

    /// Creates the object by an apply, which meets a 409 if the object has appeared
    /// meanwhile. The server checks a `resourceVersion` only against an object that
    /// exists, and no object has the first one.
    pub async fn create(&self, body: &Value, manager: &str, run: Run) -> Result<Value, Error> {
        let mut body = body.clone();
        Path::fields(&["metadata", "resourceVersion"]).set(&mut body, Some("1".into()));
        self.write(
            self.apply_request(&body, patch_params(manager, run))?,
            &[&body],
            run,
        )
        .await
    }

    fn apply_request(
        &self,
        body: &Value,
        params: PatchParams,
    ) -> Result<http::Request<Vec<u8>>, Error> {
        // An apply refuses an unknown field in any case. Validation would only have the server parse
        // the body a second time, in search of a repeated key: `applyPatcher` in
        // <https://github.com/kubernetes/apiserver/blob/master/pkg/endpoints/handlers/patch.go>
        let params = params.validation_ignore();
        let request = self
            .requests
            .patch(&self.name, &params, &Patch::Apply(body))?;
        Ok(request.map(|json| patch::escape(json, patch::is_unsafe_in_yaml)))
    }

    /// Turns `live` into `target` with one JSON patch.
    pub async fn rewrite(
        &self,
        live: &Value,
        target: &Value,
        precondition: Precondition,
        manager: &str,
        run: Run,
    ) -> Result<Value, Error> {
        let operations = serde_json::from_value(patch::json_patch(live, target, precondition));
        let patch = Patch::<()>::Json(operations.map_err(request::Error::SerializeBody)?);
        let request = self
            .requests
            .patch(&self.name, &patch_params(manager, run), &patch)?;
        let request = request.map(|json| patch::escape(json, patch::is_escaped_by_go));
        let result = self.write(request, &[live, target], run).await;
        if precondition == Precondition::AllButStatus {
            result.map_err(Error::failed_test_as_conflict)
        } else {
            result
        }
    }

    /// Creates the object in `body` with a POST, which fails if its name is taken.
    pub async fn create_new(&self, body: &Value, manager: &str, run: Run) -> Result<Value, Error> {
        let params = PostParams {
            dry_run: run == Run::Dry,
            field_manager: Some(manager.into()),
        };
        self.write(
            self.requests.create(&params, body.to_string().into())?,
            &[body],
            run,
        )
        .await
    }

    /// Starts deleting `live`, and never a namesake. With a `version` it must also be
    /// unchanged. An object that is already gone is a success.
    pub async fn delete(
        &self,
        live: &Value,
        version: Option<&str>,
        policy: PropagationPolicy,
        run: Run,
    ) -> Result<(), Error> {
        let preconditions = Preconditions {
            uid: Some(metadata::uid(live).into()),
            resource_version: version.map(Into::into),
        };
        let params = DeleteParams {
            dry_run: run == Run::Dry,
            propagation_policy: Some(policy),
            preconditions: Some(preconditions),
            ..DeleteParams::default()
        };
        let mut request = self.requests.delete(&self.name, &params)?;
        // The server reads the options from the body, but an audit log shows only the
        // URL.
        if run == Run::Dry {
            let url = format!("{}?dryRun=All", request.uri().path());
            *request.uri_mut() = url.parse().map_err(|error: http::uri::InvalidUri| {
                request::Error::BuildRequest(error.into())
            })?;
        }
        match self.send(request, &[live], run).await {
            Err(error) if !error.is_not_found() => Err(error),
            _ => Ok(()),
        }
    }

    async fn write(
        &self,
        request: http::Request<Vec<u8>>,
        objects: &[&Value],
        run: Run,
    ) -> Result<Value, Error> {
        parse(&self.send(request, objects, run).await?)
    }

    async fn send(
        &self,
        request: http::Request<Vec<u8>>,
        objects: &[&Value],
        run: Run,
    ) -> Result<bytes::Bytes, Error> {
        let request = Request {
            is_persistent: run == Run::Real,
            objects,
            ..request.into()
        };
        let reply = self.cluster.send(&request).await?;
        self.warnings.lock().extend(reply.warnings);
        Ok(reply.body)
    }
}

fn patch_params(manager: &str, run: Run) -> PatchParams {
    PatchParams {
        dry_run: run == Run::Dry,
        ..PatchParams::apply(manager)
    }
}

fn parse(body: &[u8]) -> Result<Value, Error> {
    checked(serde_json::from_slice(body).map_err(Error::from_json)?)
}

/// A gateway's page may be JSON too, and must not be taken for an object that has lost
/// all its fields.
pub(super) fn checked(object: Value) -> Result<Value, Error> {
    let is_named = object["metadata"]["name"].is_string();
    if is_named {
        Ok(object)
    } else {
        Err(Error::Garbled("an object has no name".into()))
    }
}
