//! Manual splits and merges of clusters.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Anchor;

/// A split or a merge, parsed from `split 3` or `merge 1 and 3a`.
///
/// Clusters are identified by their tags: `3` splits into `3a` and `3b`, and a merged cluster keeps
/// the earlier of the two tags.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Edit {
    /// Splits a cluster in two.
    Split(Anchor),
    /// Merges two clusters.
    Merge(Anchor, Anchor),
}

impl Edit {
    /// Returns the clusters that this edit applies to.
    pub fn groups(&self) -> Vec<&Anchor> {
        match self {
            Self::Split(cluster) => vec![cluster],
            Self::Merge(first, second) => vec![first, second],
        }
    }

    /// Returns this edit with `transform` applied to each of its cluster references.
    pub fn map(&self, mut transform: impl FnMut(&Anchor) -> Anchor) -> Self {
        match self {
            Self::Split(cluster) => Self::Split(transform(cluster)),
            Self::Merge(first, second) => Self::Merge(transform(first), transform(second)),
        }
    }
}

impl FromStr for Edit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let words = text.split_whitespace().filter(|word| !word.eq_ignore_ascii_case("and"));
        match words.collect_vec()[..] {
            [verb, cluster] if verb.eq_ignore_ascii_case("split") => {
                Ok(Self::Split(cluster.parse()?))
            }
            [verb, first, second] if verb.eq_ignore_ascii_case("merge") => {
                Ok(Self::Merge(first.parse()?, second.parse()?))
            }
            _ => Err("write it as “split 3” or “merge 1 and 3a”"),
        }
    }
}

/// The alternate form `{:#}` writes the full cluster references, which `from_str` parses.
impl fmt::Display for Edit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if matches!(self, Self::Split(_)) { "split " } else { "merge " })?;
        self.groups().iter().format(" and ").fmt(formatter)
    }
}
