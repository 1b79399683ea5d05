//! A fixed number of clusters, or a range to select one from.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The lowest and the highest number of clusters. It is parsed from `4..6` or `4-6`, or from `4`,
/// which is both.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterCountRange {
    /// The lowest number of clusters.
    pub min: usize,
    /// The highest number of clusters, which is included.
    pub max: usize,
}

impl ClusterCountRange {
    pub(crate) fn to_array(self) -> [usize; 2] {
        [self.min, self.max]
    }
}

impl fmt::Display for ClusterCountRange {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.min == self.max {
            true => write!(formatter, "{}", self.min),
            false => write!(formatter, "{}..{}", self.min, self.max),
        }
    }
}

impl FromStr for ClusterCountRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut delimiters = ["..=", "..", "-", "–", "to"].into_iter();
        let (min, max) =
            delimiters.find_map(|delimiter| text.split_once(delimiter)).unwrap_or((text, text));
        match [min, max].map(|bound| bound.trim().parse()) {
            [Ok(min), Ok(max)] if min <= max => Ok(Self { min, max }),
            _ => Err("write a whole number such as 4, or an ascending range such as 4..6"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn range_accepts_usual_spellings() {
        for text in ["4..6", "4-6", "4 – 6", "4 to 6"] {
            assert_eq!(text.parse(), Ok(ClusterCountRange { min: 4, max: 6 }));
        }
        assert!(
            ["6-4", "-4", "4..", "4.5"]
                .iter()
                .all(|text| text.parse::<ClusterCountRange>().is_err())
        );
    }
}
