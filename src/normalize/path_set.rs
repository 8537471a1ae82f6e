//! Many paths, to be compared with many others in less than the square of their number.

use std::collections::BTreeSet;
use std::ops::Bound;

use super::path::{Path, Step};

/// A set of paths. In its order, all that lie within a path follow it at once.
pub struct PathSet<'p>(BTreeSet<&'p [Step]>);

impl PathSet<'_> {
    /// Whether `path` is, or lies within, one of the set.
    pub fn covers(&self, path: &Path) -> bool {
        (0..=path.0.len()).any(|length| self.0.contains(&path.0[..length]))
    }

    /// Whether `path` lies within one of the set, or one of the set within it.
    pub fn overlaps(&self, path: &Path) -> bool {
        let mut following = self
            .0
            .range::<[Step], _>((Bound::Included(&path.0[..]), Bound::Unbounded));
        following
            .next()
            .is_some_and(|other| other.starts_with(&path.0))
            || self.covers(path)
    }
}

impl<'p> FromIterator<&'p Path> for PathSet<'p> {
    fn from_iter<I: IntoIterator<Item = &'p Path>>(paths: I) -> Self {
        Self(paths.into_iter().map(|path| &path.0[..]).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_comparing_each_pair() {
        let paths = ["a", "a.b", "a.b.c", "a.c", "a[0]", "ab", "b[name=x].c"]
            .map(|text| text.parse::<Path>().unwrap());
        for members in paths.windows(2) {
            let set = PathSet::from_iter(members);
            for path in &paths {
                assert_eq!(
                    set.covers(path),
                    members.iter().any(|member| path.is_within(member))
                );
                assert_eq!(
                    set.overlaps(path),
                    members.iter().any(|member| path.overlaps(member))
                );
            }
        }
    }
}
