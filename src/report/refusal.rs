//! Words a refusal, with its way out as the user of each front end would write that.

use crate::change::{Action, Advice, Error, Loss, Record, Refusal, Unapproved};

/// How many items a refusal names. The diff above it has them all.
pub(super) const NAMED: usize = 5;

/// Whose names for the settings a message uses.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Dialect {
    /// `--force-conflicts`
    #[default]
    CommandLine,
    /// `force_conflicts`
    Terraform,
}

impl Dialect {
    fn setting(self, flag: &str) -> String {
        match self {
            Self::CommandLine => format!("--{flag}"),
            Self::Terraform => flag.replace('-', "_"),
        }
    }

    /// What went wrong and what to do, without the line of the input.
    pub fn message(self, error: &Error) -> String {
        let Some(advice) = error.advice else {
            return error.message.clone();
        };
        let [kubeconfig, context] = ["kubeconfig", "context"].map(|flag| self.setting(flag));
        let advice = match (advice, self) {
            (Advice::RaiseRequestTimeout, Self::CommandLine) => "see --request-timeout".into(),
            (Advice::RaiseRequestTimeout, Self::Terraform) => "try again".into(),
            (Advice::GiveKubeconfig, Self::CommandLine) => {
                "give one with --kubeconfig (- reads stdin) or KUBECONFIG".into()
            }
            (Advice::GiveKubeconfig, Self::Terraform) => {
                "give one with kubeconfig, kubeconfig_path or KUBE_CONFIG_PATH".into()
            }
            (Advice::ChooseContext, _) => format!("choose one with {context}"),
            (Advice::NameTheCluster, _) => {
                format!("if that is meant, say so with {kubeconfig} or {context}")
            }
            (Advice::IgnoreTheField, _) => format!(
                "{} PATH leaves a field to its other writer",
                self.setting("ignore")
            ),
            (Advice::UseServiceAccount, _) => {
                format!("drop {}", self.setting("skip-service-account"))
            }
        };
        format!("{}; {advice}", error.message)
    }

    /// The same as `message`, after the line of the input if there is one.
    pub fn error(self, error: &Error) -> String {
        Error {
            message: self.message(error),
            ..error.clone()
        }
        .to_string()
    }

    /// Why the action of `record` may not be carried out, if it may not.
    pub fn refusal(self, record: &Record) -> Option<String> {
        self.refusal_naming(record, NAMED)
    }

    /// The same, with up to `named` of the fields that it is about.
    pub(super) fn refusal_naming(self, record: &Record, named: usize) -> Option<String> {
        if record.is_left_alone() {
            None
        } else {
            record
                .refusal
                .as_ref()
                .map(|refusal| self.explain(refusal, named))
        }
    }

    /// The warnings of `record`, with the reason for which its subject is left alone.
    pub fn warnings(self, record: &Record) -> Vec<String> {
        let mut warnings = record.warnings.clone();
        if record.is_left_alone() {
            warnings.extend(
                record
                    .refusal
                    .as_ref()
                    .map(|refusal| self.explain(refusal, NAMED)),
            );
        }
        warnings
    }

    /// Says why an action may not be carried out, and what would allow it.
    fn explain(self, refusal: &Refusal, named: usize) -> String {
        let recreate = self.setting("recreate");
        let allow_data_loss = self.setting("allow-data-loss");
        match refusal {
            Refusal::Conflict(conflicts) => format!(
                "conflict: {}; {} overwrites, {} PATH leaves a field alone",
                name_some(conflicts, named, |conflict| format!(
                    "{} owns {}",
                    conflict.manager, conflict.path
                )),
                self.setting("force-conflicts"),
                self.setting("ignore"),
            ),
            Refusal::Immutable {
                what,
                loses_data: false,
            } => format!("{what}; {recreate} deletes and creates it"),
            Refusal::Immutable {
                what,
                loses_data: true,
            } => {
                format!(
                    "{what}; {recreate} {allow_data_loss} deletes it, with all it holds, and \
                     creates it"
                )
            }
            Refusal::Irreplaceable { what, cause } => {
                format!("{what}, and a replacement would be refused: {cause}")
            }
            Refusal::DataLoss { action, loss } => {
                let verb = match action {
                    Action::Recreate => "recreating",
                    Action::Update => "updating",
                    _ => "deleting",
                };
                let loss = match loss {
                    Loss::Data => "would lose its data".into(),
                    Loss::Reclaimed => {
                        "would have Kubernetes delete it, since its claim is gone".into()
                    }
                    Loss::Contents => "would delete all that it holds".into(),
                    Loss::Others(others) => format!(
                        "would also delete {}",
                        name_some(others, named, ToString::to_string)
                    ),
                    Loss::Unsearched(kinds) => format!(
                        "would also delete any objects of these kinds, which cannot be listed: {}",
                        name_some(kinds, named, String::clone)
                    ),
                    Loss::Marked(mark) => format!("would go against its mark {mark}"),
                };
                format!("{verb} it {loss}; {allow_data_loss} allows that")
            }
            Refusal::TakesProtected(reason) => {
                format!("{reason}; if it may go, delete that object first")
            }
            Refusal::NoLiveOwner(owners) => format!(
                "Kubernetes would delete it, since its ownerReferences name no live object ({}); \
                 remove metadata.ownerReferences from the manifest",
                owners.join(", ")
            ),
            Refusal::NoAccount => "Kubernetes would delete it, since the account in its \
                                   annotation kubernetes.io/service-account.name does not exist; \
                                   correct the name, or add that account"
                .into(),
            Refusal::Namesake(namesake) => format!(
                "it would be pruned in favour of {namesake}, whose namespace is only the default; \
                 say which namespace is meant with {}",
                self.setting("namespace")
            ),
            Refusal::OtherSet(id) => format!(
                "it belongs to another set ({id}); to move it, drop it from that set's input and \
                 remove its label applyset.kubernetes.io/part-of"
            ),
            Refusal::OtherOwner => "another module instance or resource holds this set; if it has \
                                    only changed its address, add a `moved` block; if its state \
                                    is lost, remove this ConfigMap's label tfsafe/holder"
                .into(),
            Refusal::BeingDeleted => format!(
                "it is being deleted, and cannot be created until it is gone; with {}, the apply \
                 waits for that",
                self.setting("wait")
            ),
            Refusal::NotApproved(news) => format!("{}; plan again", not_shown(news, named)),
            Refusal::MissingNamespace(reason) if self == Self::Terraform => {
                format!("{reason}; if another resource creates it, depend on that one")
            }
            Refusal::MissingNamespace(reason) => {
                format!("{reason}; create the namespace, or add it to the input")
            }
            Refusal::Forbidden(reason) | Refusal::Denied(reason) | Refusal::Unavailable(reason) => {
                reason.to_string()
            }
            Refusal::Unreadable(cause) | Refusal::CredentialRejected(cause) => cause.clone(),
            Refusal::NotSuperuser {
                task,
                user,
                controller,
            } => format!("only a superuser may {task}, and {user} is not one on {controller}"),
            Refusal::CannotVerifyTlsAgain => {
                "Juju 3 cannot turn skip-tls-verify off; remove the cloud and add it again".into()
            }
            Refusal::NoStorageClass { key, known } => format!(
                "no storage class suits {key} (the cluster has: {}); give {} or {}",
                name_all(known),
                self.setting("storage"),
                self.setting("skip-storage"),
            ),
            Refusal::UnknownStorageClass { class, known } => format!(
                "the cluster has no storage class {class:?}; it has: {}",
                name_all(known)
            ),
            Refusal::ModelLacksStorage => format!(
                "its workload-storage is empty, and only {} sets it",
                self.setting("repair-models")
            ),
            Refusal::ModelHasUnknownStorage(class) => format!(
                "the cluster lacks its workload-storage {class:?}; add that class, or run `juju \
                 model-config workload-storage=CLASS`"
            ),
            Refusal::NotOurs => "tfsafe did not create it, and neither uses nor changes it; \
                                 delete it, or give the cloud another name"
                .into(),
            Refusal::InUse(models) => format!(
                "the models {} use it; destroy them first",
                models.join(", ")
            ),
        }
    }
}

/// What an approval lacks, for a front end that has its own advice for that.
pub fn unapproved(news: &[Unapproved]) -> String {
    not_shown(news, NAMED)
}

fn not_shown(news: &[Unapproved], named: usize) -> String {
    let news = name_some(news, named, describe);
    format!("the approved plan did not show this: {news}")
}

fn describe(news: &Unapproved) -> String {
    match news {
        Unapproved::Action {
            approved: None,
            now,
        } => format!("it is {}", phrase(*now)),
        Unapproved::Action {
            approved: Some(approved),
            now,
        } => format!("it was {} and is now {}", phrase(*approved), phrase(*now)),
        Unapproved::Replaced => "another object has taken its name".into(),
        Unapproved::Change(path) => format!("the change of {path}"),
        Unapproved::Content(pointer) if pointer.is_empty() => "its content".into(),
        Unapproved::Content(pointer) => {
            let keys = pointer
                .split('/')
                .skip(1)
                .map(|key| key.replace("~1", "/").replace("~0", "~"));
            format!(
                "the declared value of {}",
                keys.collect::<Vec<_>>().join(".")
            )
        }
        Unapproved::TakesAlong(lost) => format!("{lost} would be deleted with it"),
        Unapproved::Cascades => "the objects that it owns would be deleted with it".into(),
    }
}

fn phrase(action: Action) -> &'static str {
    match action {
        Action::Create => "to be created",
        Action::Update => "to be updated",
        Action::Recreate => "to be recreated",
        Action::Delete => "to be deleted",
        Action::Own => "to be taken over",
        Action::Keep => "to be kept",
        Action::Skip => "skipped",
        Action::Gone => "gone",
        Action::Unknown => "unconfirmed",
        Action::InSync => "in sync",
    }
}

fn name_some<T>(items: &[T], named: usize, name: impl Fn(&T) -> String) -> String {
    let mut names: Vec<String> = items.iter().take(named).map(name).collect();
    if items.len() > named {
        names.push(format!("and {} more", items.len() - named));
    }
    names.join(", ")
}

fn name_all(names: &[String]) -> String {
    if names.is_empty() {
        "none".into()
    } else {
        names.join(", ")
    }
}
