//! Errors and warnings as Terraform shows them. They name objects and fields, and never
//! a value, since a provider is not told which values are sensitive.

use crate::change::{Code, Error, Record, Refusal, SourceLocation};
use crate::report::{Dialect, printable};

/// The attributes whose name begins the name of each text that they hold.
const INPUTS: [&str; 4] = [
    "manifest",
    "manifests",
    "secret_manifests",
    "secret_manifests_wo",
];

/// Whether a diagnostic stops the run.
#[derive(Clone, Copy, PartialEq)]
pub enum Severity {
    Error,
    Warning,
}

/// One message to the user.
#[derive(Clone, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub summary: String,
    pub detail: String,
    /// The attribute that it is about, whose line Terraform then shows.
    pub attribute: Option<&'static str>,
}

/// The errors for which a call fails.
#[derive(Clone, Default)]
pub struct Failure(pub Vec<Diagnostic>);

impl Diagnostic {
    /// Makes a warning.
    pub fn warning(summary: impl ToString, detail: impl ToString) -> Self {
        Self {
            severity: Severity::Warning,
            summary: printable(summary.to_string()),
            detail: printable(detail.to_string()),
            attribute: None,
        }
    }

    fn error(summary: impl ToString, detail: impl ToString) -> Self {
        Self {
            severity: Severity::Error,
            ..Self::warning(summary, detail)
        }
    }
}

impl Failure {
    /// Makes one error.
    pub fn new(summary: impl ToString, detail: impl ToString) -> Self {
        Self(vec![Diagnostic::error(summary, detail)])
    }

    /// Says what is wrong with an argument.
    pub fn invalid(attribute: &'static str, cause: impl ToString) -> Self {
        Self::new(format!("Invalid {attribute}"), cause).on(Some(attribute))
    }

    /// Says that something is no longer as the plan saw it.
    pub fn outdated(cause: impl std::fmt::Display) -> Self {
        Self::new(
            "The plan is out of date; plan again",
            format!("{cause}. Make a new plan that refreshes, so not with -refresh=false."),
        )
    }

    /// Says that the apply still lacks a connection.
    pub fn unknown_connection() -> Self {
        Self::new(
            "The provider's connection is still unknown",
            "Add a depends_on for the resource that gives it.",
        )
    }

    /// Says that a create would take over what is already there.
    pub fn exists(what: impl std::fmt::Display, id: &str) -> Self {
        Self::new(
            format!("{what} already exists"),
            format!(
                "A new resource takes nothing over. If it has only changed its address, add a \
                 `moved` block. If the indexes of a `count` have shifted, use for_each or a \
                 tfsafe_applyset. Otherwise `import` it, with the id {id}. If it is being \
                 replaced under create_before_destroy, the old and the new cannot both exist: \
                 delete the old one by hand, and apply again."
            ),
        )
    }

    /// Says why the action of `record` was refused or has failed.
    pub fn of_record(record: &Record) -> Self {
        let causes = record
            .error
            .iter()
            .map(|error| Dialect::Terraform.error(error))
            .chain(Dialect::Terraform.refusal(record));
        let advice = match record.refusal {
            // `terraform destroy` makes an ordinary plan first.
            Some(Refusal::Conflict(_) | Refusal::Immutable { .. }) => {
                ". To destroy it instead, add -refresh=false."
            }
            Some(Refusal::OtherSet(_)) => {
                ". If that set is this resource's own and its create has failed, run `terraform \
                 untaint`."
            }
            _ => "",
        };
        let errors = causes.map(|cause| Diagnostic::error(&record.subject, cause + advice));
        Self(errors.collect()).on(record.location.as_ref().map(attribute_of))
    }

    /// Fails, unless there is no error.
    pub fn into_result(self) -> Result<(), Self> {
        if self.0.is_empty() { Ok(()) } else { Err(self) }
    }

    fn on(mut self, attribute: Option<&'static str>) -> Self {
        self.0
            .iter_mut()
            .for_each(|diagnostic| diagnostic.attribute = attribute);
        self
    }
}

/// The attribute that a line of the input came from.
pub fn attribute_of(location: &SourceLocation) -> &'static str {
    let name = location.file.split('[').next();
    INPUTS
        .into_iter()
        .find(|input| name == Some(input))
        .unwrap_or("paths")
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let summary = match error.code {
            Code::BadInput => "Invalid input",
            Code::Connection | Code::Unauthorized => "Cannot connect",
            Code::Forbidden => "Not permitted",
            Code::Interrupted => "Interrupted",
            _ => "The operation failed",
        };
        Self::new(summary, Dialect::Terraform.error(&error))
            .on(error.location.as_ref().map(attribute_of))
    }
}

impl From<Vec<Error>> for Failure {
    fn from(errors: Vec<Error>) -> Self {
        errors.into_iter().map(Self::from).collect()
    }
}

impl FromIterator<Self> for Failure {
    fn from_iter<I: IntoIterator<Item = Self>>(failures: I) -> Self {
        Self(failures.into_iter().flat_map(|failure| failure.0).collect())
    }
}
