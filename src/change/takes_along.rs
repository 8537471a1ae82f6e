//! What a deletion takes along, as a plan shows it.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::subject::Subject;

/// The objects that go with another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TakesAlong {
    /// The kind that holds data: claims, or a CRD's own kind.
    pub kind: String,
    /// How many objects of that kind there are.
    pub count: usize,
    pub others: usize,
    /// The data, the strangers and the declared objects among them. A plan that version 0.2
    /// saved has only the numbers.
    pub objects: Option<Vec<Lost>>,
}

/// One object that goes with another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lost {
    pub subject: Subject,
    pub uid: String,
}

impl TakesAlong {
    /// The objects that are named.
    pub fn objects(&self) -> &[Lost] {
        self.objects.as_deref().unwrap_or_default()
    }

    /// The objects of `new` that whoever approved `shown` did not agree to lose.
    pub fn unapproved<'n>(shown: Option<&Self>, new: Option<&'n Self>) -> Vec<&'n Subject> {
        let Some(new) = new else { return Vec::new() };
        if shown.is_some_and(|shown| {
            shown.objects.is_none() && new.count <= shown.count && new.others <= shown.others
        }) {
            return Vec::new();
        }
        let approved: HashSet<_> = shown
            .into_iter()
            .flat_map(Self::objects)
            .map(|lost| &lost.uid)
            .collect();
        let unapproved = new
            .objects()
            .iter()
            .filter(|lost| !approved.contains(&lost.uid));
        unapproved.map(|lost| &lost.subject).collect()
    }
}
