//! The flags that say which manifests a command is about.

use std::path::{Path, PathBuf};

use clap::{ValueEnum, ValueHint};

use crate::apply::{Cascade, Options, SetName};
use crate::change::Error;
use crate::command::{Connection, ManifestCommand};
use crate::manifest::{Input, LabelSelector};
use crate::report::reviewed;

/// The flags that every command about manifests has.
#[derive(clap::Args)]
#[command(next_help_heading = "Manifests")]
pub struct Files {
    /// Files, folders, URLs, or - for stdin; commas may join them
    #[arg(short, long, value_name = "PATH", num_args = 1.., value_hint = ValueHint::AnyPath)]
    filename: Vec<PathBuf>,

    /// A kustomization, which kustomize or kubectl builds
    #[arg(short, long, value_name = "DIR", conflicts_with_all = ["filename", "recursive"], value_hint = ValueHint::DirPath)]
    kustomize: Option<PathBuf>,

    /// Only the objects whose labels match; the others are neither changed nor pruned
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    selector: Option<LabelSelector>,

    /// Read subfolders too
    #[arg(short = 'R', long)]
    recursive: bool,

    /// The namespace for objects that name none; one that names another is an error
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,

    /// The namespace for objects that name none, as Helm has it; others keep their own
    #[arg(long, value_name = "NAME", conflicts_with = "namespace")]
    default_namespace: Option<String>,

    /// The set that the objects belong to, whose parent is a ConfigMap of this name
    #[arg(long, value_name = "[NAMESPACE/]NAME")]
    applyset: Option<SetName>,

    /// Refuse any change that is not in this plan, saved from --dry-run or verify with -o json
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    expect: Option<PathBuf>,

    /// Stop before any write if more objects than this would be deleted or recreated
    #[arg(long, value_name = "N")]
    max_deletes: Option<usize>,

    /// What becomes of the objects that a deleted one owns
    #[arg(long, value_name = "POLICY", num_args = 0..=1, default_value = "background", default_missing_value = "background")]
    cascade: CascadeFlag,
}

/// kubectl still takes the two booleans.
#[derive(Clone, Copy, ValueEnum)]
enum CascadeFlag {
    #[value(alias = "true")]
    Background,
    Foreground,
    #[value(alias = "false")]
    Orphan,
}

impl Files {
    /// The command about these manifests. This fails if the flags do not fit together, or
    /// if the file of `--expect` is no plan.
    pub fn command(
        self,
        options: Options,
        connection: Connection,
    ) -> Result<ManifestCommand, Error> {
        if options.prune && self.applyset.is_none() {
            return Err(Error::input(
                "--prune needs --applyset NAME: only a set says what an earlier run applied, and \
                 a label alone could match another's objects",
            ));
        }
        let cascade = match self.cascade {
            CascadeFlag::Background => Cascade::Background,
            CascadeFlag::Foreground => Cascade::Foreground,
            CascadeFlag::Orphan => Cascade::Orphan,
        };
        Ok(ManifestCommand {
            chart: None,
            input: Input {
                paths: self.filename.iter().flat_map(|path| split(path)).collect(),
                recursive: self.recursive,
                kustomization: self.kustomize,
                ..Input::default()
            },
            options: Options {
                allow_other_namespaces: self.default_namespace.is_some(),
                namespace: self
                    .namespace
                    .or(self.default_namespace)
                    .filter(|name| !name.is_empty()),
                selector: self.selector.unwrap_or_default(),
                applyset: self.applyset.map(without_kind),
                cascade,
                max_deletes: self.max_deletes,
                ..options
            },
            connection,
            reviewed: self.expect.as_deref().map(reviewed::read).transpose()?,
        })
    }
}

/// kubectl writes a set as `configmaps/NAME`.
fn without_kind(mut set: SetName) -> SetName {
    set.namespace
        .take_if(|namespace| namespace == "configmaps" || namespace == "configmap");
    set
}

/// kubectl splits a name at its commas. Here a file that has a comma in its name wins.
fn split(path: &Path) -> Vec<PathBuf> {
    match path.to_str() {
        Some(names) if !path.exists() => names.split(',').map(PathBuf::from).collect(),
        _ => vec![path.into()],
    }
}
