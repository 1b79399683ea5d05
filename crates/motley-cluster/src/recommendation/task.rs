//! The input of the recommendation, and its minimum cluster size.

use std::convert::Infallible;

use itertools::Itertools;

use super::{THRESHOLDS, remove_small_clusters};
use crate::labels::sum_weights_by_cluster;
use crate::linalg::sum_as_f64;
use crate::methods::FitTask;
use crate::model::Model;
use crate::preprocessing::Sample;

/// The arguments of the recommendation, other than the number of clusters.
#[derive(Clone, Copy)]
pub struct RecommendationTask<'a> {
    pub sample: &'a Sample,
    /// The lowest and the highest number of clusters that may be selected.
    pub k_range: Option<[usize; 2]>,
    /// The minimum proportion of the rows per cluster that the user set.
    min_cluster_proportion: f64,
    /// A smaller proportion of the rows is a handful of outliers.
    max_outlier_proportion: f64,
}

impl<'a> RecommendationTask<'a> {
    /// Creates a task whose clusters have at least `min_cluster_size` table rows.
    pub fn new(sample: &'a Sample, min_cluster_size: usize) -> Self {
        let row_count = sum_as_f64(&sample.frequencies);
        let outlier_count = THRESHOLDS.min_cluster_rows * sample.count_copies();
        Self {
            sample,
            k_range: None,
            min_cluster_proportion: min_cluster_size as f64 / row_count,
            max_outlier_proportion: THRESHOLDS
                .min_cluster_proportion
                .min(outlier_count / row_count),
        }
    }

    /// Returns the task for `resample`, with the same minimum proportions.
    pub fn with_resample(self, resample: &'a Sample) -> Self {
        Self { sample: resample, ..self }
    }

    /// Returns the task that selects a number of clusters in `k_range`, if there is one.
    pub fn with_k_range(self, k_range: Option<[usize; 2]>) -> Self {
        Self { k_range, ..self }
    }

    /// Returns the task in which a cluster must hold the usual minimum proportion of the rows, however
    /// many that is.
    pub(super) fn without_rare_clusters(self) -> Self {
        Self { max_outlier_proportion: THRESHOLDS.min_cluster_proportion, ..self }
    }

    /// Returns the task in which a handful of outliers may be a cluster.
    pub(super) fn with_outlier_clusters(self) -> Self {
        Self { max_outlier_proportion: 0.0, ..self }
    }

    /// Returns the minimum proportion of the rows in each of `k` clusters. Half of their mean size is
    /// never a handful.
    pub(super) fn compute_min_proportion(&self, k: usize) -> f64 {
        self.min_cluster_proportion.max(self.max_outlier_proportion.min(0.5 / k as f64))
    }

    /// Removes the clusters of `model` that have less than `min_proportion` of the rows. Also
    /// returns the number of remaining clusters that have rows.
    pub(super) fn enforce_min_size(&self, model: Model, min_proportion: f64) -> (Model, usize) {
        let Sample { rows, frequencies, .. } = self.sample;
        let with_sizes = |model: Model| {
            let sizes = sum_weights_by_cluster(&model.predict_labels(rows), frequencies);
            (model, (0..).zip(sizes).filter(|&(_, size)| size > 0.0).collect_vec())
        };
        let Ok((model, sizes)) = remove_small_clusters::<_, Infallible>(
            with_sizes(model),
            min_proportion * sum_as_f64(frequencies) * (1.0 - 1e-9),
            |(_, sizes)| sizes.clone(),
            |(model, _), label| Ok(with_sizes(model.remove_cluster(label))),
        );
        (model, sizes.len())
    }
}

impl<'a> From<&FitTask<'a>> for RecommendationTask<'a> {
    /// Creates a task with no minimum cluster size.
    fn from(task: &FitTask<'a>) -> Self {
        Self::new(task.sample, 0)
    }
}
