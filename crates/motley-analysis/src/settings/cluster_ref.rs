//! References to clusters, used by annotations and edits.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::row_identity::MinHashSketch;

/// A reference to a cluster, parsed from its tag, such as `3a`. A saved reference matches its
/// cluster by a sample of the cluster's rows.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Anchor {
    /// The cluster's tag when the reference was created.
    pub tag: String,
    #[doc(hidden)]
    pub known_by: MatchBy,
}

/// How an [`Anchor`] is matched to a cluster.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum MatchBy {
    /// By its tag in the current run.
    Tag,
    /// By a sketch of its rows, which is valid in any run.
    Rows(MinHashSketch),
    /// The tag refers to a clustering that can no longer be reproduced, so the user must reassign
    /// it.
    StaleTag,
}

impl Anchor {
    /// Returns whether the cluster is matched by its rows, which works in any run, and not by its
    /// tag.
    pub fn has_rows(&self) -> bool {
        matches!(self.known_by, MatchBy::Rows(_))
    }
}

impl FromStr for Anchor {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (tag, known_by) = match (text.split_once('@'), text.strip_suffix('?')) {
            (Some((tag, sketch)), _) => (tag, MatchBy::Rows(sketch.parse()?)),
            (None, Some(tag)) => (tag, MatchBy::StaleTag),
            (None, None) => (text, MatchBy::Tag),
        };
        Ok(Self { tag: tag.trim().to_lowercase(), known_by })
    }
}

/// Writes the tag. The alternate form `{:#}` writes the full reference, which `from_str` parses.
impl fmt::Display for Anchor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.known_by {
            MatchBy::Rows(sketch) if formatter.alternate() => {
                write!(formatter, "{}@{sketch}", self.tag)
            }
            MatchBy::StaleTag if formatter.alternate() => write!(formatter, "{}?", self.tag),
            _ => formatter.write_str(&self.tag),
        }
    }
}
