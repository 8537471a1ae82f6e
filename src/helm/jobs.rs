//! Chooses the job for an input: the engine's own, or one that runs hooks around it.

use super::chart::Chart;
use super::draft::Source;
use super::record::{PREFIX, ReleaseRecord, release_name};
use super::release::{Origin, Release};
use super::render::Renderer;
use super::uninstall::Uninstall;
use crate::apply::{Apply, Context, Delete, SetName};
use crate::change::{Code, Error};
use crate::cluster::SchemaIndex;
use crate::manifest::{Hook, Manifest};
use crate::workflow::Either;

/// `apply`
pub type Applying<'a> = Either<Apply<'a>, Release<'a>>;
/// `delete`
pub type Deleting<'a> = Either<Delete<'a>, Uninstall<'a>>;

impl<'a> Applying<'a> {
    /// Hooks run in phases if there are ordinary objects to run them around.
    pub async fn of_manifests(
        context: Context<'a>,
        index: &SchemaIndex,
        manifests: Vec<Manifest>,
    ) -> Result<Self, Vec<Error>> {
        let hooks = manifests
            .iter()
            .filter(|manifest| Hook::of(&manifest.node).is_some())
            .count();
        if hooks == 0 || hooks == manifests.len() {
            return Ok(Self::Left(Apply::new(context, index, manifests).await?));
        }
        Ok(Self::Right(Release {
            context,
            origin: Origin::Rendered(manifests),
        }))
    }

    /// The release of `chart` that has the name of the run's set.
    pub async fn of_chart(context: Context<'a>, chart: &Chart) -> Result<Self, Error> {
        let name = context.options.applyset.as_ref().ok_or_else(|| {
            Error::input("--chart needs --applyset NAME, which names the release")
        })?;
        let (release, namespace) = (release_name(name), context.namespace());
        let renderer = Renderer::new(chart, context.cluster, release, namespace).await?;
        let source = Source {
            renderer,
            release: release.into(),
            namespace: namespace.into(),
            creates_namespace: chart.creates_namespace,
        };
        Ok(Self::Right(Release {
            context,
            origin: Origin::Chart(Box::new(source)),
        }))
    }
}

impl<'a> Deleting<'a> {
    /// The deletion of the set `name`, with its hooks if it has a record.
    pub async fn of_set(context: Context<'a>, name: &'a SetName) -> Result<Self, Vec<Error>> {
        match ReleaseRecord::read(context, name).await {
            Ok(record) if record.live.is_some() => {
                Ok(Self::Right(Uninstall::new(context, name, record)?))
            }
            // Whoever may not read Secrets has made no record either.
            Err(error) if error.code != Code::Forbidden || name.name.starts_with(PREFIX) => {
                Err(error.into())
            }
            _ => Ok(Self::Left(Delete::Set(context, name))),
        }
    }
}
