//! A k-nearest-neighbor classifier, for clustering methods that have no centers.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::prediction::ScoreCallback;
use crate::distance::metric::Metric;
use crate::distance::neighbors::NeighborIndex;
use crate::labels::{Label, count_clusters, group_rows_by_label};
use crate::linalg::argmax;
use crate::linalg::matrix::{Matrix, hash_row};
use crate::random::{Seed, draw_priority_sample};

const NEIGHBOR_COUNT: usize = 10;
/// Approximate number of training rows that are stored as reference rows.
const TARGET_REFERENCE_ROWS: usize = 1_500;
/// Minimum number of reference rows per cluster, if it has that many rows.
const MIN_REFERENCE_ROWS_PER_CLUSTER: usize = 40;
/// Number of reference rows scanned per query by the approximate search, which is used above twice
/// this many reference rows.
const APPROXIMATE_SCAN_LIMIT: usize = 400;

/// Predicts the fitted label for a training row, and a distance-weighted vote of the nearest
/// reference rows for any other row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnnClassifier {
    /// The hash and label of every training row, sorted by hash.
    pub training_labels: Vec<(u64, Label)>,
    pub metric: Metric,
    pub reference_rows: Matrix,
    pub reference_labels: Vec<Label>,
    /// The number of reference rows scanned per query, or `None` for an exact search.
    pub scan_limit: Option<usize>,
}

impl KnnClassifier {
    /// Creates a classifier from a stratified sample of `rows` and their `labels`.
    pub(crate) fn new(
        rows: &Matrix,
        weights: &[f32],
        labels: &[Label],
        metric: Metric,
        seed: Seed,
    ) -> Self {
        let draw_cluster_sample = |(cluster, members): (usize, Vec<usize>)| {
            let weights = members.iter().map(|&row| weights[row]).collect_vec();
            let limit = (members.len() * TARGET_REFERENCE_ROWS / rows.len())
                .max(MIN_REFERENCE_ROWS_PER_CLUSTER);
            draw_priority_sample(&weights, limit, seed.derive_for_index(cluster))
                .indices
                .into_iter()
                .map(move |index| members[index])
        };
        let reference_indices = group_rows_by_label(labels)
            .enumerate()
            .flat_map(draw_cluster_sample)
            .sorted_unstable()
            .collect_vec();
        Self {
            training_labels: rows
                .iter()
                .map(hash_row)
                .zip(labels.iter().copied())
                .sorted()
                .collect(),
            scan_limit: (reference_indices.len() > 2 * APPROXIMATE_SCAN_LIMIT
                && !metric.is_packed())
            .then_some(APPROXIMATE_SCAN_LIMIT),
            metric,
            reference_rows: rows.select_rows(&reference_indices),
            reference_labels: reference_indices.iter().map(|&row| labels[row]).collect(),
        }
    }

    /// Returns the number of stored reference rows.
    pub(crate) fn reference_row_count(&self) -> usize {
        self.reference_rows.len()
    }

    /// Returns the number of stored training-row hashes.
    pub(crate) fn hash_count(&self) -> usize {
        self.training_labels.len()
    }

    /// Removes the reference rows and hashes of `cluster`.
    pub(super) fn remove_cluster(&mut self, cluster: Label) {
        self.reference_rows = self.reference_rows.select_rows(
            &self.reference_labels.iter().positions(|&label| label != cluster).collect_vec(),
        );
        self.reference_labels.retain(|&label| label != cluster);
        self.training_labels.retain(|&(_, label)| label != cluster);
    }

    /// Calls `on_row` with the predicted cluster and the vote totals of each of `rows`.
    pub(super) fn score_rows(&self, rows: &Matrix, on_row: ScoreCallback) {
        let index = NeighborIndex::new(
            &self.reference_rows,
            &self.metric,
            self.scan_limit.unwrap_or(usize::MAX),
        );
        let mut scores = vec![0.0; count_clusters(&self.reference_labels)];
        for row in rows.iter() {
            let training_index =
                self.training_labels.binary_search_by_key(&hash_row(row), |&(hash, _)| hash);
            let mut neighbors = index.find_nearest(row, NEIGHBOR_COUNT, 0);
            // A training row is its own nearest neighbor at distance 0, which would inflate its
            // confidence.
            if training_index.is_ok() && self.reference_rows.len() > NEIGHBOR_COUNT {
                neighbors[0].distance = neighbors[1].distance;
            }
            let max_distance = neighbors.last().map_or(0.0, |last| last.distance);
            scores.fill(0.0);
            for neighbor in neighbors {
                // Distance weighting after Dudani (1976): the farthest neighbor counts only if all
                // are tied.
                let margin = max_distance - neighbor.distance + f32::EPSILON;
                scores[usize::from(self.reference_labels[neighbor.index as usize])] +=
                    margin * margin;
            }
            let training_label = training_index.map(|index| self.training_labels[index].1.into());
            on_row(training_label.unwrap_or_else(|_| argmax(&scores)), &scores);
        }
    }
}
