//! What a create, an update or a destroy comes to, given what Terraform sent and what exists. No
//! I/O.

use crate::change::Subject;

/// What stands under the name that a configuration declares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    /// The name or the connection is not known yet.
    Unknown,
    Absent,
    /// What the resource's own state holds.
    Own,
    /// Something that a failed create has marked.
    Marked,
    /// Anything else.
    Other,
}

/// What is known before anything is planned.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    /// The name in the prior state. There is none for a create, or on another cluster.
    pub prior: Option<&'a Subject>,
    pub declared: Option<&'a Subject>,
    pub presence: Presence,
    /// The name of what this create replaces, unless that was tainted.
    pub replaces: Option<&'a Subject>,
    /// If another state of this run holds the declared name, whether its create has failed.
    pub is_unfinished: Option<bool>,
    /// Whether the plan that was shown could see what exists.
    pub is_bound: bool,
    /// Whether the plan is yet to be shown, and so may still become a replacement.
    pub is_first_plan: bool,
    pub may_recreate: bool,
}

/// What a resource is asked to plan or to apply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Create,
    Update,
    /// Go on with a create that has failed. Terraform shows that as a replacement.
    Finish,
    /// Create what still exists, since Terraform deletes it first.
    Replace,
}

/// What the lifecycle does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    Take(Step),
    AskForReplacement,
    /// The name has turned out to be another than in the state, in what was shown as an update.
    RenameInPlace,
    RefuseRename,
    RefuseExisting,
    RefuseVanished,
}

/// Decides a create or an update.
pub fn decide(facts: Facts<'_>) -> Decision {
    use Presence::{Absent, Marked, Other, Own, Unknown};

    let Some(prior) = facts.prior else {
        return match (facts.presence, facts.is_unfinished) {
            (Unknown, _) => Decision::Take(Step::Create),
            (Own | Marked | Other, _) if facts.replaces == facts.declared => {
                Decision::Take(Step::Replace)
            }
            (_, Some(true)) if facts.replaces.is_none() => Decision::Take(Step::Finish),
            (Absent, _) => Decision::Take(Step::Create),
            _ if facts.replaces.is_some() => Decision::RefuseExisting,
            (Marked, _) => Decision::Take(Step::Finish),
            // `terraform taint`. If another resource has that state, its claim fails the plan.
            (_, Some(false)) => Decision::Take(Step::Replace),
            _ => Decision::RefuseExisting,
        };
    };
    match (
        facts.declared.is_some_and(|name| name != prior),
        facts.presence,
    ) {
        (true, _) if facts.is_first_plan => Decision::AskForReplacement,
        (true, _) if facts.may_recreate => Decision::RenameInPlace,
        (true, _) => Decision::RefuseRename,
        (false, Own | Unknown) => Decision::Take(Step::Update),
        (false, _) if facts.is_bound => Decision::RefuseVanished,
        (false, Absent) => Decision::Take(Step::Create),
        (false, Marked | Other) => Decision::RefuseExisting,
    }
}

/// Whether the deleting half of a replacement must leave `name` alone, since the other half
/// retries its create. A successor that is not known yet may be that retry.
pub fn is_retry(
    name: &Subject,
    successor: Option<&Subject>,
    is_tainted: bool,
    is_unfinished: bool,
) -> bool {
    is_tainted && is_unfinished && successor.is_none_or(|successor| successor == name)
}

#[cfg(test)]
mod tests {
    use super::Decision::*;
    use super::Presence::*;
    use super::Step::*;
    use super::*;

    #[test]
    fn every_situation_has_its_decision() {
        let [a, b] = ["a", "b"].map(|name| Subject::new("", "Kind", None, name));
        let (a, b) = (Some(&a), Some(&b));
        let create = Facts {
            prior: None,
            declared: a,
            presence: Absent,
            replaces: None,
            is_unfinished: None,
            is_bound: false,
            is_first_plan: false,
            may_recreate: false,
        };
        let update = Facts {
            prior: a,
            presence: Own,
            is_bound: true,
            ..create
        };
        #[rustfmt::skip]
        let table = [
            ("a new object", create, Take(Create)),
            ("an unknown name", Facts { declared: None, presence: Unknown, ..create }, Take(Create)),
            ("a stranger", Facts { presence: Other, ..create }, RefuseExisting),
            ("a retry that only the mark tells of", Facts { presence: Marked, ..create }, Take(Finish)),
            ("a retry with no mark", Facts { presence: Other, is_unfinished: Some(true), ..create }, Take(Finish)),
            ("taint", Facts { presence: Other, is_unfinished: Some(false), ..create }, Take(Replace)),
            ("-replace after untaint", Facts { presence: Marked, replaces: a, is_unfinished: Some(true), ..create }, Take(Replace)),
            ("a new name", Facts { replaces: b, ..create }, Take(Create)),
            ("a shifted count", Facts { presence: Other, replaces: b, is_unfinished: Some(false), ..create }, RefuseExisting),
            ("an update", update, Take(Update)),
            ("an update with an unknown name", Facts { declared: None, presence: Unknown, ..update }, Take(Update)),
            ("a rename", Facts { declared: b, is_first_plan: true, may_recreate: true, ..update }, AskForReplacement),
            ("a late rename", Facts { declared: b, ..update }, RefuseRename),
            ("a late rename with consent", Facts { declared: b, may_recreate: true, ..update }, RenameInPlace),
            ("deleted since the plan", Facts { presence: Absent, ..update }, RefuseVanished),
            ("replaced since the plan", Facts { presence: Other, ..update }, RefuseVanished),
            ("gone after a blind plan", Facts { presence: Absent, is_bound: false, ..update }, Take(Create)),
            ("a stranger after a blind plan", Facts { presence: Other, is_bound: false, ..update }, RefuseExisting),
        ];
        for (situation, facts, expected) in table {
            assert_eq!(decide(facts), expected, "{situation}");
        }
    }

    #[test]
    fn only_the_retry_of_a_failed_create_deletes_nothing() {
        let [a, b] = ["a", "b"].map(|name| Subject::new("", "Kind", None, name));
        assert!(is_retry(&a, Some(&a), true, true));
        assert!(is_retry(&a, None, true, true));
        assert!(!is_retry(&a, Some(&b), true, true));
        assert!(!is_retry(&a, Some(&a), false, true));
        assert!(!is_retry(&a, Some(&a), true, false));
    }
}
