//! A path names a list's entry by its key, which is a value like any other.

use serde_json::Value;

use crate::normalize::{Path, Step};

/// `path` as text. If it `hides_values`, an entry that has no `name` is given by its position
/// in the first of `objects` that has it.
pub fn spell_path(path: &Path, objects: &[&Value], hides_values: bool) -> String {
    let without_value = |(depth, step): (usize, &Step)| match step {
        Step::Key(fields) if fields.iter().all(|(field, _)| field == "name") => step.clone(),
        Step::Key(_) | Step::Member(_) if hides_values => {
            let mut lists = objects
                .iter()
                .filter_map(|object| path.prefix(depth).get(object)?.as_array());
            lists
                .find_map(|list| step.position(list))
                .map_or(Step::Any, Step::Index)
        }
        _ => step.clone(),
    };
    Path(path.0.iter().enumerate().map(without_value).collect()).to_string()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_name_is_shown_of_an_entry() {
        let object = json!({"pods": [{"name": "web", "hosts": [{"ip": "a"}, {"ip": "b"}]}]});
        let spell = |text: &str| spell_path(&text.parse().unwrap(), &[&object], true);
        assert_eq!(
            spell("pods[name=web].hosts[ip=b].names"),
            "pods[name=web].hosts[1].names"
        );
        assert_eq!(
            spell("pods[name=web].hosts[ip=c]"),
            "pods[name=web].hosts[*]"
        );
    }
}
