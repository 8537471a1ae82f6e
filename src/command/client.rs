//! A connection that outlives one command, for a front end that keeps a state of its own.

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::Namespace;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::connection::Connection;
use crate::apply::{
    Context, Delete, Options, Overwritten, Patch, SetName, Survey, Wanted, await_object,
};
use crate::change::{Error, Mode, Progress, Record, Subject};
use crate::cluster::{self, Cluster, Precondition, Resource, Run, SchemaIndex, Selector};
use crate::helm::{Applying, Chart, Deleting, is_installed_by_helm};
use crate::kubeconfig::Selection;
use crate::manifest::Manifest;
use crate::normalize::{Path, metadata};
use crate::retry::Limits;
use crate::workflow::{Job, Planned};

/// One cluster, as one user.
pub struct Client {
    pub(super) cluster: Cluster,
}

/// Replies that several runs share, so that nothing is read twice. Only runs that write
/// nothing may use them.
#[derive(Clone, Default)]
pub struct Replies(Arc<cluster::Replies>);

/// Such a front end shows progress itself.
struct Silent;

impl Progress for Silent {
    fn begin(&self, _: &'static str, _: usize) {}
    fn advance(&self) {}
    fn waiting(&self, _: &str) {}
}

impl Client {
    /// Obtains the user's credentials. The first request opens the connection.
    pub async fn connect(
        connection: &Connection,
        interrupt: &CancellationToken,
    ) -> Result<Self, Error> {
        Self::of_selection(connection.select()?, connection.limits, interrupt).await
    }

    /// The same, for a kubeconfig that has been read.
    pub async fn of_selection(
        selection: Selection,
        limits: Limits,
        interrupt: &CancellationToken,
    ) -> Result<Self, Error> {
        Ok(Self {
            cluster: Cluster::connect(selection, limits, interrupt.clone()).await?,
        })
    }

    /// The UID of `kube-system`, if that may be read.
    pub async fn cluster_uid(&self) -> Result<Option<String>, Error> {
        match self
            .cluster
            .object(&Resource::of::<Namespace>(), None, "kube-system")
            .get()
            .await
        {
            Err(error) if error.is_forbidden() => Ok(None),
            found => Ok(found?.map(|namespace| metadata::uid(&namespace).into())),
        }
    }

    /// Starts to put into `replies` what nearly every plan reads first. It soon gives up, since each
    /// plan has a time limit of its own for that.
    pub fn share_discovery(&self, replies: &Replies) {
        let limits = Limits {
            timeout: Duration::from_secs(1),
            ..self.limits()
        };
        let cluster = self
            .cluster
            .for_another_run(limits, Some(replies.0.clone()));
        tokio::spawn(async move {
            let index = SchemaIndex::default();
            let _ = futures::join!(index.load(&cluster), cluster.resources("", "v1"));
        });
    }

    /// Masks every value in the server's text, for a caller that cannot know which are secret.
    pub fn hiding_every_value(self) -> Self {
        Self {
            cluster: self.cluster.hiding_every_value(),
        }
    }

    /// The same connection and schemas, for another run.
    pub fn for_another_run(&self, limits: Limits, replies: Option<Replies>) -> Self {
        Self {
            cluster: self
                .cluster
                .for_another_run(limits, replies.map(|replies| replies.0)),
        }
    }

    /// How long a run on this client waits and retries.
    pub fn limits(&self) -> Limits {
        self.cluster.limits
    }

    /// The server's URL.
    pub fn server(&self) -> String {
        self.cluster.server()
    }

    /// The context's namespace.
    pub fn default_namespace(&self) -> &str {
        self.cluster.default_namespace()
    }

    /// Whether the cluster serves the kind of `subject` at this very version.
    pub async fn serves(&self, subject: &Subject, version: &str) -> Result<bool, Error> {
        let served = self.cluster.resources(&subject.group, version).await?;
        Ok(served.iter().any(|resource| resource.kind == subject.kind))
    }

    /// Whether the API server itself serves `group`, so that no CRD will ever add a kind to it.
    pub async fn is_built_in(&self, group: &str) -> bool {
        self.cluster.is_built_in(group).await
    }

    /// The kind of `subject`, at this version if that is served and else at any.
    pub async fn kind(&self, subject: &Subject, version: &str) -> Result<Option<Resource>, Error> {
        let served = self.cluster.resources(&subject.group, version).await?;
        match served
            .into_iter()
            .find(|resource| resource.kind == subject.kind)
        {
            Some(resource) => Ok(Some(resource)),
            None => Ok(self
                .cluster
                .find_kind(&subject.group, &subject.kind)
                .await?),
        }
    }

    /// Reads one object, if it exists.
    pub async fn get(&self, kind: &Resource, subject: &Subject) -> Result<Option<Value>, Error> {
        // The planner reads in this way, and so both get the same shared reply.
        let mut found = None;
        let collection = self.cluster.collection(kind, subject.namespace.as_deref());
        collection
            .read([subject.name.as_str()].into(), |_, stored| found = stored)
            .await?;
        Ok(found.map(|stored| stored.parse(kind)).transpose()?)
    }

    /// Lists the objects of one kind that match a label selector, in all namespaces or in one.
    pub async fn list(
        &self,
        kind: &Resource,
        namespace: Option<&str>,
        selector: Option<&str>,
    ) -> Result<Vec<Value>, Error> {
        let selector = selector.map_or(Selector::All, Selector::Labels);
        Ok(self
            .cluster
            .collection(kind, namespace)
            .list(selector, |_| true)
            .await?)
    }

    /// Waits until the object that `manifest` names exists and is as `wanted`, and gives it.
    pub async fn await_object(
        &self,
        manifest: &Manifest,
        wanted: Wanted<'_>,
    ) -> Result<Value, Error> {
        await_object(self.context(&Options::default()), manifest, wanted).await
    }

    /// Sets or removes one label of `live`, under a field manager that owns nothing else.
    pub async fn label(
        &self,
        kind: &Resource,
        live: &Value,
        key: &str,
        value: Option<&str>,
    ) -> Result<(), Error> {
        let Subject {
            namespace, name, ..
        } = kind.subject(live);
        let mut body = json!({
            "apiVersion": kind.api_version(),
            "kind": kind.kind,
            "metadata": {"name": name},
        });
        Path::fields(&["metadata", "labels", key]).set(&mut body, value.map(Into::into));
        let object = self.cluster.object(kind, namespace.as_deref(), &name);
        object
            .apply(
                live,
                body,
                Precondition::AllButStatus,
                "tfsafe-terraform",
                Run::Real,
            )
            .await?;
        Ok(())
    }

    /// Reads a set. `known` were members before, and are found even if the parent is gone.
    pub async fn survey(
        &self,
        options: &Options,
        name: &SetName,
        known: &[Subject],
    ) -> Result<Survey, Error> {
        let survey = Survey::read(self.context(options), name, known).await?;
        // The input may lack a Secret of the set, and still hold a copy of its value.
        let mut secrets = self.cluster.secrets.write();
        survey
            .members
            .values()
            .for_each(|member| secrets.learn(member));
        Ok(survey)
    }

    /// A record that is refused if the set has another owner than that of `options`.
    pub async fn check_owner(&self, options: &Options, name: &SetName) -> Result<Record, Error> {
        Survey::check_owner(self.context(options), name).await
    }

    /// Puts back a set's parent that is gone, so that it leads to the members again.
    pub async fn restore_parent(
        &self,
        options: &Options,
        survey: &mut Survey,
    ) -> Result<(), Error> {
        survey.restore_parent(self.context(options)).await
    }

    /// Plans `apply`. This fails if the manifests do not fit the cluster's schemas.
    pub async fn plan_apply<'a>(
        &'a self,
        options: &'a Options,
        manifests: Vec<Manifest>,
    ) -> Result<Planned<impl Job + 'a>, Vec<Error>> {
        let index = SchemaIndex::default();
        Ok(self
            .plan(Applying::of_manifests(self.context(options), &index, manifests).await?)
            .await)
    }

    /// Plans a patch, which notes in `overwritten` what it may have to put back.
    pub async fn plan_patch<'a>(
        &'a self,
        options: &'a Options,
        manifest: Manifest,
        overwritten: &'a Mutex<Overwritten>,
    ) -> Result<Planned<impl Job + 'a>, Vec<Error>> {
        Ok(self
            .plan(Patch::new(self.context(options), manifest, overwritten).await?)
            .await)
    }

    /// Plans the release of a chart.
    pub async fn plan_chart<'a>(
        &'a self,
        options: &'a Options,
        chart: &Chart,
    ) -> Result<Planned<impl Job + use<'a>>, Error> {
        Ok(self
            .plan(Applying::of_chart(self.context(options), chart).await?)
            .await)
    }

    /// Whether Helm holds a release of this name.
    pub async fn is_installed_by_helm(
        &self,
        release: &str,
        namespace: &str,
    ) -> Result<bool, Error> {
        is_installed_by_helm(self.context(&Options::default()), release, namespace).await
    }

    /// Plans `delete`, of the set that `options` name or else of `manifests`.
    pub async fn plan_delete<'a>(
        &'a self,
        options: &'a Options,
        manifests: Vec<Manifest>,
    ) -> Result<Planned<impl Job + 'a>, Vec<Error>> {
        let context = self.context(options);
        let job = match &options.applyset {
            Some(name) => Deleting::of_set(context, name).await?,
            None => Deleting::Left(Delete::Manifests(context, manifests)),
        };
        Ok(self.plan(job).await)
    }

    pub(super) async fn plan<J: Job>(&self, job: J) -> Planned<J> {
        Planned::of(job, Mode::DryRun, &self.cluster.interrupt).await
    }

    pub(super) fn context<'a>(&'a self, options: &'a Options) -> Context<'a> {
        Context {
            cluster: &self.cluster,
            options,
            progress: &Silent,
        }
    }
}
