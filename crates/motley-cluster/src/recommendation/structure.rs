//! The cluster structure of a table, and the verdict that it implies.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::ClusterTest;

/// Whether a table has natural clusters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Verdict {
    /// The clusters are well separated.
    Clear,
    /// The clusters are real but overlap.
    Weak,
    /// There are no natural clusters.
    None,
}

/// The cluster structure that determines the [`Verdict`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Structure {
    /// The clusters are reproducible, and almost no rows lie between them.
    Separate,
    /// The clusters are real and reproducible, but some rows could belong to either of two.
    Overlapping,
    /// The table has no distinct clusters, but it divides into reproducible segments.
    Continuum,
    /// The table has no reproducible structure: resamples give other clusters, or the columns are
    /// independent.
    Random,
}

impl Structure {
    /// Returns the structure of reproducible clusters, given the `test` of their table.
    pub(super) fn from_test(test: ClusterTest, is_separated: bool) -> Self {
        match test.is_significant() {
            true if is_separated => Self::Separate,
            true => Self::Overlapping,
            false if test.has_associations => Self::Continuum,
            false => Self::Random,
        }
    }

    /// Returns the three-level verdict for this structure.
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Separate => Verdict::Clear,
            Self::Overlapping => Verdict::Weak,
            Self::Continuum | Self::Random => Verdict::None,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Clear => "clear",
            Self::Weak => "weak",
            Self::None => "none",
        })
    }
}

impl fmt::Display for Structure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Separate => "separate",
            Self::Overlapping => "overlapping",
            Self::Continuum => "continuum",
            Self::Random => "random",
        })
    }
}
