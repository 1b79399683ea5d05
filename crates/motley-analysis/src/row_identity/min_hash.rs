//! Bottom-k MinHash sketches (Broder, 1997), which identify a cluster in another run or an updated
//! table.
//!
//! A sketch holds the rows with the lowest fingerprints. They are a uniform sample that is
//! reproducible from any table that contains those rows.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use motley_cluster::labels::Label;
use serde::{Deserialize, Serialize};

use super::RowFingerprints;
use super::row_key::{RowKey, decode_words, encode_words};

/// The number of fingerprints sampled inside the cluster, and also outside it.
const SKETCH_SIZE: usize = 128;
/// The minimum Jaccard similarity at which a cluster counts as recovered (Hennig, 2007).
pub(crate) const MIN_MATCH_JACCARD: f64 = 0.75;
/// The minimum proportion of a current cluster's rows that must have been in the sketched cluster.
/// The other rows may be new.
const MIN_KNOWN_PROPORTION: f64 = 0.25;

/// The lowest row fingerprints inside and outside one cluster, in ascending order.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct MinHashSketch {
    inside_fingerprints: Vec<u32>,
    outside_fingerprints: Vec<u32>,
    key: RowKey,
}

/// The numbers of a current cluster's rows that fall in each part of a sketch.
#[derive(Clone, Copy, Default)]
struct OverlapCounts {
    inside_count: f64,
    outside_count: f64,
    /// Rows within the fingerprint range of the inside sample that are not in it: they were outside
    /// the cluster, or are new.
    not_inside_count: f64,
}

impl MinHashSketch {
    /// Samples the rows inside and outside `cluster`. `get_label` maps a row index to its cluster.
    pub(crate) fn new(
        fingerprints: &RowFingerprints,
        get_label: impl Fn(usize) -> Option<Label>,
        cluster: Label,
    ) -> Self {
        let [inside_fingerprints, outside_fingerprints] = [true, false].map(|is_inside| {
            let rows = fingerprints.iter_labeled_rows(&get_label);
            let sample = rows.filter(|&(_, label)| (label == cluster) == is_inside);
            sample.map(|(fingerprint, _)| fingerprint).take(SKETCH_SIZE).collect()
        });
        Self { inside_fingerprints, outside_fingerprints, key: fingerprints.key().clone() }
    }

    /// Returns the key that the fingerprints were computed with.
    pub fn key(&self) -> &RowKey {
        &self.key
    }

    /// Finds the current cluster that matches this sketch. Returns its index and the estimated
    /// Jaccard similarity over the rows that both runs clustered. `fingerprints` must be computed
    /// with [`Self::key`].
    pub(crate) fn find_matching_cluster(
        &self,
        fingerprints: &RowFingerprints,
        get_label: impl Fn(usize) -> Option<Label>,
    ) -> Option<(usize, f64)> {
        let rows = fingerprints.iter_labeled_rows(get_label);
        let get_max_fingerprint =
            |sample: &[u32]| sample.get(SKETCH_SIZE - 1).copied().unwrap_or(u32::MAX);
        let (max_inside, max_outside) = (
            get_max_fingerprint(&self.inside_fingerprints),
            get_max_fingerprint(&self.outside_fingerprints),
        );
        let mut overlap_counts = Vec::<OverlapCounts>::new();
        for (fingerprint, label) in
            rows.take_while(|&(fingerprint, _)| fingerprint <= max_inside.max(max_outside))
        {
            overlap_counts
                .resize(overlap_counts.len().max(usize::from(label) + 1), OverlapCounts::default());
            let (counts, is_inside) = (
                &mut overlap_counts[usize::from(label)],
                self.inside_fingerprints.binary_search(&fingerprint).is_ok(),
            );
            counts.inside_count += f64::from(is_inside);
            counts.not_inside_count += f64::from(!is_inside && fingerprint <= max_inside);
            counts.outside_count +=
                f64::from(self.outside_fingerprints.binary_search(&fingerprint).is_ok());
        }
        let inside_total: f64 = overlap_counts.iter().map(|counts| counts.inside_count).sum();
        let estimate_jaccard =
            |&OverlapCounts { inside_count, outside_count, not_inside_count }: &OverlapCounts| {
                // Add one if the outside sample is truncated, because it may have just missed a row.
                let estimated_outside = (outside_count + f64::from(max_outside < u32::MAX))
                    * f64::from(max_inside)
                    / f64::from(max_outside);
                let is_known = inside_count > 0.0
                    && inside_count >= MIN_KNOWN_PROPORTION * (inside_count + not_inside_count);
                if is_known {
                    inside_count / (inside_total + estimated_outside.min(not_inside_count))
                } else {
                    0.0
                }
            };
        overlap_counts
            .iter()
            .map(estimate_jaccard)
            .enumerate()
            .find(|&(_, jaccard)| jaccard >= MIN_MATCH_JACCARD)
    }
}

impl FromStr for MinHashSketch {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut parts = text.splitn(3, '.');
        let mut parse_sample = || {
            let words = parts.next().and_then(decode_words);
            words
                .map(|words| words.into_iter().sorted().collect())
                .ok_or("the saved description of a group is damaged")
        };
        let (inside_fingerprints, outside_fingerprints) = (parse_sample()?, parse_sample()?);
        Ok(Self {
            inside_fingerprints,
            outside_fingerprints,
            key: parts.next().unwrap_or_default().parse()?,
        })
    }
}

impl fmt::Display for MinHashSketch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [inside_text, outside_text] = [&self.inside_fingerprints, &self.outside_fingerprints]
            .map(|sample| encode_words(sample.iter().copied()));
        write!(formatter, "{inside_text}.{outside_text}{}", self.key)
    }
}
