//! The change of one field.

use serde::Serialize;
use serde_json::Value;

/// One end of a change. A secret has no variant that could hold it, so no reporter can
/// show one.
#[derive(Clone, Debug, PartialEq)]
pub enum Side {
    Absent,
    Hidden,
    Shown(Value),
}

/// The field manager that last set the value which a change replaces.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Author {
    pub manager: String,
    /// The server keeps one time for each manager, that of its latest write, in RFC 3339.
    pub time: Option<String>,
}

/// One field, with its live value and the value that it is to have.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub path: String,
    pub from: Side,
    pub to: Side,
    pub author: Option<Author>,
    /// The field was ours alone, and changes because the manifest no longer declares it.
    pub is_dropped: bool,
}

impl Change {
    /// Makes a change that no other manager has a part in.
    pub fn new(path: impl Into<String>, from: Side, to: Side) -> Self {
        Self {
            path: path.into(),
            from,
            to,
            author: None,
            is_dropped: false,
        }
    }

    /// Whether a value of this change is a secret.
    pub fn is_hidden(&self) -> bool {
        self.from == Side::Hidden || self.to == Side::Hidden
    }

    /// Forgets both values, and keeps only whether each is there.
    pub fn hide(&mut self) {
        for side in [&mut self.from, &mut self.to] {
            if *side != Side::Absent {
                *side = Side::Hidden;
            }
        }
    }
}
