//! What a run is to write: for a chart, which revision and with which generated values.

use k8s_openapi::api::core::v1::Namespace;
use serde_json::json;

use super::generated::{Generated, Renewed};
use super::hook::Hook;
use super::record::ReleaseRecord;
use super::render::{Render, Renderer};
use super::runs::{bare, learn_secrets};
use super::takeover::{MANAGERS, Takeover};
use crate::apply::{Context, Options};
use crate::change::{Error, Subject, digest};
use crate::cluster::Resource;
use crate::manifest::{self, Manifest};

/// The objects of one run, by the part that they play.
#[derive(Default)]
pub struct Draft {
    pub ordinary: Vec<Manifest>,
    pub hooks: Vec<Hook>,
    /// A chart's `crds/`, and the namespace that was asked for. They are applied first, and outlive
    /// the release.
    pub foundations: Vec<Manifest>,
    pub chart: Option<Revision>,
    /// The namespace and the name of that chart's release.
    pub release: Option<(String, String)>,
}

/// One revision of a chart's release.
pub struct Revision {
    pub number: u64,
    pub render: Render,
    /// Whether the chart or its values are others than were applied.
    pub is_new: bool,
    pub renewed: Renewed,
    /// What puts this render's generated values into another.
    pub generated: Generated,
    pub takeover: Option<Takeover>,
}

/// A chart, and the release that is made of it.
pub struct Source {
    pub renderer: Renderer,
    pub release: String,
    pub namespace: String,
    pub creates_namespace: bool,
}

impl Draft {
    /// Sorts rendered input.
    pub fn of_manifests(context: Context<'_>, manifests: Vec<Manifest>) -> Self {
        // An ordinary object may hold a copy of a hook's Secret, and the other way round.
        learn_secrets(context, &manifests);
        let (hooks, ordinary): (Vec<_>, Vec<_>) = manifests
            .into_iter()
            .partition(|manifest| manifest::Hook::of(&manifest.node).is_some());
        let hooks = hooks
            .into_iter()
            .filter(|hook| hook.matches(&context.options.selector));
        Self {
            ordinary,
            hooks: hooks.map(Hook).collect(),
            ..Self::default()
        }
    }

    /// Renders `source`: as it was written if nothing has changed, and else as the next revision.
    pub async fn of_chart(
        context: Context<'_>,
        source: &Source,
        record: &ReleaseRecord,
        set_exists: bool,
    ) -> Result<Self, Vec<Error>> {
        let (revision, mut foundations) = futures::try_join!(
            revision(context, source, record, set_exists),
            source.renderer.crds()
        )?;
        let namespaces = Resource::of::<Namespace>();
        let namespace = Subject::new("", "Namespace", None, &source.namespace);
        let is_declared = revision
            .render
            .manifests
            .iter()
            .any(|manifest| manifest.subject == namespace);
        if source.creates_namespace
            && !is_declared
            && context
                .cluster
                .object(&namespaces, None, &namespace.name)
                .get()
                .await
                .is_ok_and(|live| live.is_none())
        {
            foundations.push(bare(&namespace, "--create-namespace"));
        }
        Ok(Self {
            foundations,
            ..Self::of_revision(context, source, revision)
        })
    }

    /// Sorts a render, and marks its objects as Helm does, so that Helm can take them back.
    pub fn of_revision(context: Context<'_>, source: &Source, revision: Revision) -> Self {
        let mut draft = Self::of_manifests(context, revision.render.manifests.clone());
        for Manifest { node, .. } in &mut draft.ordinary {
            node.set_text(
                &["metadata", "labels", "app.kubernetes.io/managed-by"],
                "Helm",
            );
            node.set_text(
                &["metadata", "annotations", "meta.helm.sh/release-name"],
                &source.release,
            );
            node.set_text(
                &["metadata", "annotations", "meta.helm.sh/release-namespace"],
                &source.namespace,
            );
        }
        Self {
            chart: Some(revision),
            release: Some((source.namespace.clone(), source.release.clone())),
            ..draft
        }
    }

    /// The release that this run takes from Helm, if it takes one.
    pub fn takeover(&self) -> Option<&Takeover> {
        self.chart.as_ref()?.takeover.as_ref()
    }

    /// The input of the run that writes the ordinary objects.
    pub fn manifests(&self) -> Vec<Manifest> {
        // That run reports these as skipped: whoever piped them in may expect them to be applied.
        let is_skipped = |hook: &&Manifest| {
            self.chart.is_none() && manifest::Hook::of(&hook.node) == Some(manifest::Hook::Other)
        };
        let skipped = self.hooks.iter().map(|hook| &hook.0).filter(is_skipped);
        self.foundations
            .iter()
            .chain(&self.ordinary)
            .chain(skipped)
            .cloned()
            .collect()
    }

    /// The options for that run.
    pub fn options(&self, context: Context<'_>) -> Options {
        // The release judges that itself, together with its hooks.
        let mut options = Options {
            strict: false,
            ..context.options.clone()
        };
        options.non_members.extend(
            self.foundations
                .iter()
                .map(|manifest| manifest.subject.clone()),
        );
        // Version 0.2 made hooks members of the set.
        for Hook(Manifest { subject, .. }) in &self.hooks {
            let namespace = subject.namespace.as_deref().unwrap_or(context.namespace());
            options
                .released
                .extend([Some(namespace.into()), None].map(|namespace| Subject {
                    namespace,
                    ..subject.clone()
                }));
        }
        if self.chart.is_some() {
            options.former_managers.extend(MANAGERS.map(String::from));
        }
        options.helm_release = self.release.clone();
        options.last_applied = self
            .takeover()
            .map(|takeover| takeover.applied.clone())
            .unwrap_or_default();
        options
    }

    /// A digest of the hooks of these events.
    pub fn digest(&self, events: &[&str]) -> String {
        digest(json!(self.texts(events)).to_string())
    }

    /// The manifests of the hooks of these events.
    pub fn texts(&self, events: &[&str]) -> Vec<String> {
        let hooks = self
            .hooks
            .iter()
            .filter(|hook| events.iter().any(|event| hook.runs_at(event)));
        hooks.map(|hook| hook.0.node.to_yaml()).collect()
    }
}

async fn revision(
    context: Context<'_>,
    source: &Source,
    record: &ReleaseRecord,
    set_exists: bool,
) -> Result<Revision, Vec<Error>> {
    let (memory, renderer) = (&record.memory, &source.renderer);
    let mut takeover = None;
    if record.live.is_none() || memory.owed.is_some() {
        takeover = Takeover::read(context, &source.release, &source.namespace).await?;
    }
    let is_install = memory.owed.as_ref().map_or(
        record.live.is_none() && !set_exists && takeover.is_none(),
        |debt| debt.is_install,
    );
    let helm_revision = takeover.as_ref().map_or(0, Takeover::last_number);
    let last = helm_revision
        .max(memory.revision)
        .max(u64::from(!is_install));
    // A fault in any of these renders shows again in the last.
    if let Some(debt) = memory.owed.as_ref().filter(|debt| debt.revision > 0)
        // If Helm has upgraded the release since, its passwords are the ones in use.
        && helm_revision <= debt.helm_revision
        && let Ok(fresh) = renderer.render(debt.revision).await
        && let Some(render) = debt.generated.restore(fresh)
    {
        return Ok(Revision {
            number: debt.revision,
            render,
            is_new: debt.revision > last,
            renewed: Renewed::default(),
            generated: debt.generated.clone(),
            takeover,
        });
    }
    if let Some(helms) = &takeover
        && let Ok(fresh) = renderer.render(last).await
        && let Some(same) = helms.same_as(context, &fresh).await
    {
        return Ok(Revision {
            number: same.number,
            render: same.render.clone(),
            // What Helm did not finish still needs its hooks.
            is_new: !same.is_deployed,
            renewed: Renewed::default(),
            generated: memory.generated.clone(),
            takeover,
        });
    }
    if memory.revision > 0
        && memory.owed.is_none()
        && let Ok(fresh) = renderer.render(last).await
        && let Some(render) = memory.generated.restore(fresh)
    {
        return Ok(Revision {
            number: last,
            render,
            is_new: false,
            renewed: Renewed::default(),
            generated: memory.generated.clone(),
            takeover,
        });
    }
    Revision::next(renderer, last + 1, takeover).await
}

impl Revision {
    /// Renders a revision that is yet to be written.
    pub async fn next(
        renderer: &Renderer,
        number: u64,
        takeover: Option<Takeover>,
    ) -> Result<Self, Vec<Error>> {
        let render = renderer.render(number).await?;
        let again = renderer.render_again(number).await?;
        Ok(Self {
            number,
            is_new: true,
            renewed: Renewed::between(&render, &again),
            generated: Generated::learn(&render, &again, &render),
            render,
            takeover,
        })
    }
}
