//! The annotation `config.kubernetes.io/depends-on`, as cli-utils and kpt have it. No I/O.
//!
//! Reference: <https://kpt.dev/reference/annotations/depends-on/>

use serde_json::Value;

use crate::change::Subject;
use crate::normalize::metadata;

/// The annotation's key.
pub const ANNOTATION: &str = "config.kubernetes.io/depends-on";

/// The objects that `object` depends on.
pub fn of(object: &Value) -> Result<Vec<Subject>, String> {
    let text = metadata::annotation(object, ANNOTATION).unwrap_or_default();
    let parse = |reference: &str| match Vec::from_iter(reference.split('/'))[..] {
        [group, "namespaces", namespace, kind, name] if ![namespace, kind, name].contains(&"") => {
            Ok(Subject::new(group, kind, Some(namespace), name))
        }
        [group, kind, name] if ![kind, name].contains(&"") => {
            Ok(Subject::new(group, kind, None, name))
        }
        _ => Err(format!(
            "{reference:?} is neither GROUP/namespaces/NAMESPACE/KIND/NAME nor GROUP/KIND/NAME"
        )),
    };
    text.split(',')
        .map(str::trim)
        .filter(|reference| !reference.is_empty())
        .map(parse)
        .collect()
}

/// When an object has its turn: in a group, and in which round of that.
pub type Turn<G> = (G, usize);

/// Gives each object a turn in its own group, or later if that is what it takes to follow the
/// objects at the positions in `after`. The second part holds those that a cycle keeps from
/// having one; they stay in their own group.
pub fn turns<G: Ord + Copy>(groups: &[G], after: &[Vec<usize>]) -> (Vec<Turn<G>>, Vec<usize>) {
    let mut turns = Vec::from_iter(groups.iter().map(|group| (*group, 0)));
    let mut unmet = Vec::from_iter(after.iter().map(Vec::len));
    let mut followers = vec![Vec::new(); after.len()];
    for (position, earlier) in after.iter().enumerate() {
        for earlier in earlier {
            followers
                .get_mut(*earlier)
                .into_iter()
                .for_each(|list| list.push(position));
        }
    }
    let positions_where = |unmet: &[usize], is_met: bool| {
        Vec::from_iter(
            (0..unmet.len()).filter(|position| (unmet.get(*position) == Some(&0)) == is_met),
        )
    };
    let mut free = positions_where(&unmet, true);
    while let Some(position) = free.pop() {
        let Some((&(group, round), followers)) = turns.get(position).zip(followers.get(position))
        else {
            continue;
        };
        for follower in followers {
            if let Some((turn, unmet)) = turns.get_mut(*follower).zip(unmet.get_mut(*follower)) {
                *turn = (*turn).max((group, round + 1));
                *unmet -= 1;
                free.extend((*unmet == 0).then_some(*follower));
            }
        }
    }
    (turns, positions_where(&unmet, false))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reference_has_three_parts_or_five() {
        let parse = |text: &str| of(&json!({"metadata": {"annotations": {ANNOTATION: text}}}));
        let expected = vec![
            Subject::new("", "Secret", Some("shop"), "db"),
            Subject::new("a.io", "Tenant", None, "blue"),
        ];
        assert_eq!(
            parse("/namespaces/shop/Secret/db, a.io/Tenant/blue,"),
            Ok(expected)
        );
        for text in [
            "Secret/db",
            "/namespace/shop/Secret/db",
            "/Secret/",
            "apps/shop/Deployment/web",
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn an_object_moves_only_as_far_as_it_must() {
        let after = [vec![1], vec![], vec![0], vec![1], vec![5], vec![4]];
        let (turns, cycle) = turns(&[1, 2, 0, 3, 0, 0], &after);
        assert_eq!(turns[..4], [(2, 1), (2, 0), (2, 2), (3, 0)]);
        assert_eq!(cycle, [4, 5]);
    }
}
