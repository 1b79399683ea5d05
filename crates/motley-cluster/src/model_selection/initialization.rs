//! Initial cluster labels for EM.

use itertools::{Itertools, izip};

use crate::algorithms::gaussian_mixture::{Component, GaussianMixture, PosteriorEvaluator};
use crate::algorithms::k_means::fit_approximate_k_means;
use crate::distance::metric::Metric;
use crate::embedding::FactorProjection;
use crate::labels::{Label, group_rows_by_label};
use crate::linalg::argmax;
use crate::linalg::matrix::Matrix;
use crate::linalg::pca::PrincipalAxes;
use crate::preprocessing::Sample;
use crate::random::{Seed, draw_priority_sample};

/// The maximum number of FAMD axes to compute.
const MAX_AXIS_COUNT: usize = 20;
/// This proportion of the mean variance is added to each variance before whitening, so that
/// near-constant directions are not amplified.
const WHITENING_RIDGE: f64 = 0.01;
/// The maximum component count for kurtosis initialization. A projection of many clusters is close
/// to Gaussian again.
const MAX_K_FOR_KURTOSIS_INIT: usize = 8;

/// Generates initial labels for EM from a sample and its FAMD coordinates.
pub(crate) struct Initializer<'a> {
    sample: &'a Sample,
    famd_coordinates: Matrix,
    seed: Seed,
}

/// A cluster's total weight and its mean on the FAMD axes.
struct WeightedCentroid(f64, Vec<f64>);

impl<'a> Initializer<'a> {
    /// Computes the FAMD coordinates of `sample`.
    pub(crate) fn new(sample: &'a Sample, seed: Seed) -> Self {
        Self {
            sample,
            famd_coordinates: FactorProjection::fit_famd(sample, MAX_AXIS_COUNT, seed).coordinates,
            seed,
        }
    }

    /// Returns the coordinates of the rows on the first `axis_count` FAMD axes.
    pub(crate) fn get_leading_axes(&self, axis_count: usize) -> Matrix {
        self.famd_coordinates.select_first_columns(axis_count)
    }

    /// Returns the labels of k-means with `k` clusters on the leading FAMD axes.
    pub(crate) fn init_by_k_means(&self, k: usize) -> Vec<Label> {
        self.run_k_means(&self.get_leading_axes((k - 1).max(2)), k)
    }

    /// Assigns each row to the nearest of `k` random rows, on all FAMD axes. `draw_index` selects
    /// an independent draw.
    pub(crate) fn init_by_random_centers(&self, k: usize, draw_index: usize) -> Vec<Label> {
        let seed = self
            .seed
            .derive_for_purpose("random start")
            .derive_for_index(k)
            .derive_for_index(draw_index);
        let centers = self
            .famd_coordinates
            .select_rows(&draw_priority_sample(&self.sample.weights, k, seed).indices);
        let metric = Metric::new_squared_euclidean(centers.column_count());
        let kernel = metric.build_kernel(&centers);
        let find_nearest_center =
            |row| argmax(kernel.compute_distances(row).iter().map(|distance| -distance)) as Label;
        self.famd_coordinates.iter().map(find_nearest_center).collect()
    }

    /// Returns the labels of k-means on the directions of minimum kurtosis (Cardoso, 1989; Peña and
    /// Prieto, 2001), which reveal clusters even when a common factor dominates the variance.
    /// Returns `None` for fewer than two numeric columns or a large `k`.
    pub(crate) fn init_by_kurtosis(&self, k: usize) -> Option<Vec<Label>> {
        let numeric_count = self.sample.numeric_column_count();
        if numeric_count < 2 || k > MAX_K_FOR_KURTOSIS_INIT {
            return None;
        }
        let rows = self.sample.rows.select_first_columns(numeric_count).with_missing_as_zero();
        Some(self.run_k_means(
            &project_on_min_kurtosis(&rows, &self.sample.weights, (k - 1).max(1), self.seed),
            k,
        ))
    }

    /// Returns up to `k` clusters by splitting the components of `mixture` whose 2-means split most
    /// reduces the sum of squares.
    pub(crate) fn init_by_split(&self, mixture: &GaussianMixture, k: usize) -> Vec<Label> {
        self.split_components(mixture, k, |_, rows, weights| {
            let split_labels = fit_approximate_k_means(
                &self.famd_coordinates.select_rows(rows),
                weights,
                2,
                self.seed,
            );
            let [first, second] = partition_rows(rows, &split_labels);
            (
                self.compute_centroid(&first).compute_ward_cost(&self.compute_centroid(&second)),
                second,
            )
        })
    }

    /// Returns up to `k` clusters by splitting components along their direction of minimum
    /// kurtosis, most platykurtic first. Intended for components with separate covariances, which
    /// can span two clusters.
    pub(crate) fn init_by_kurtosis_split(&self, mixture: &GaussianMixture, k: usize) -> Vec<Label> {
        self.split_components(mixture, k, |Component { means, .. }, rows, weights| {
            let offsets =
                self.sample.rows.select_rows(rows).map_rows(means.len(), |row, output| {
                    for (output, cell, &mean) in izip!(output, row, means) {
                        *output = cell - mean as f32;
                    }
                });
            let projection =
                project_on_min_kurtosis(&offsets.with_missing_as_zero(), weights, 1, self.seed);
            let compute_moment = |power| {
                let terms = projection.iter_column(0).zip(weights);
                terms.map(|(x, &w)| f64::from(w) * libm::pow(x.into(), power)).sum::<f64>()
            };
            let [total_weight, second_moment, fourth_moment] = [0.0, 2.0, 4.0].map(compute_moment);
            // A Gaussian has kurtosis 3. A direction whose whitened variance is low has no real
            // spread.
            let kurtosis_deficit = if second_moment > total_weight / 2.0 {
                3.0 - fourth_moment * total_weight / (second_moment * second_moment)
            } else {
                0.0
            };
            let [_, second] =
                partition_rows(rows, &fit_approximate_k_means(&projection, weights, 2, self.seed));
            (kurtosis_deficit * total_weight.sqrt(), second)
        })
    }

    /// Splits components in descending order of gain until there are `k`. `propose_split` returns
    /// the gain and the rows to move to a new component.
    fn split_components(
        &self,
        mixture: &GaussianMixture,
        k: usize,
        propose_split: impl Fn(&Component, &[usize], &[f32]) -> (f64, Vec<usize>),
    ) -> Vec<Label> {
        let mut labels = PosteriorEvaluator::new(mixture).predict(&self.sample.rows);
        let components = mixture.components.iter().zip(group_rows_by_label(&labels));
        let splits = components.filter(|(_, rows)| rows.len() > 3).map(|(component, rows)| {
            propose_split(
                component,
                &rows,
                &rows.iter().map(|&row| self.sample.weights[row]).collect_vec(),
            )
        });
        let ranked_splits = splits.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, rows)| rows);
        for (label, rows) in (mixture.component_count()..k).zip(ranked_splits) {
            for row in rows {
                labels[row] = label as Label;
            }
        }
        labels
    }

    /// Returns labels with one cluster fewer, by merging the two components of `mixture` with the
    /// lowest Ward cost.
    pub(crate) fn init_by_merge(&self, mixture: &GaussianMixture) -> Vec<Label> {
        let labels = PosteriorEvaluator::new(mixture).predict(&self.sample.rows);
        let centroids =
            group_rows_by_label(&labels).map(|rows| self.compute_centroid(&rows)).collect_vec();
        let pairs = (0..centroids.len()).array_combinations().collect_vec();
        let closest_pair_index =
            argmax(pairs.iter().map(|&[a, b]| -centroids[a].compute_ward_cost(&centroids[b])));
        let (target_label, merged_label) =
            pairs.get(closest_pair_index).map_or((0, 1), |&[a, b]| (a as Label, b as Label));
        let map_label = |label| {
            if label == merged_label {
                target_label
            } else {
                label - Label::from(label > merged_label)
            }
        };
        labels.into_iter().map(map_label).collect()
    }

    /// Returns labels with one more cluster, made of the `outlier_count` rows of lowest density
    /// under `mixture`.
    pub(crate) fn init_by_outliers(
        &self,
        mixture: &GaussianMixture,
        outlier_count: usize,
    ) -> Vec<Label> {
        let mut posterior = PosteriorEvaluator::new(mixture);
        let evaluate_row = |row| {
            (posterior.compute_log_density(row), argmax(&posterior.responsibilities) as Label)
        };
        let (log_densities, mut labels): (Vec<_>, Vec<_>) =
            self.sample.rows.iter().map(evaluate_row).unzip();
        let rows_by_density =
            (0..labels.len()).sorted_by(|&a, &b| log_densities[a].total_cmp(&log_densities[b]));
        for row in rows_by_density.take(outlier_count) {
            labels[row] = mixture.component_count() as Label;
        }
        labels
    }

    fn run_k_means(&self, rows: &Matrix, k: usize) -> Vec<Label> {
        fit_approximate_k_means(rows, &self.sample.weights, k, self.seed.derive_for_index(k))
    }

    fn compute_centroid(&self, rows: &[usize]) -> WeightedCentroid {
        let weighted_rows = rows
            .iter()
            .map(|&row| (self.famd_coordinates.get_row(row), f64::from(self.sample.weights[row])));
        let total_weight =
            weighted_rows.clone().map(|(_, weight)| weight).sum::<f64>().max(f64::MIN_POSITIVE);
        let compute_axis_mean = |axis: usize| {
            weighted_rows.clone().map(|(row, w)| w * f64::from(row[axis])).sum::<f64>()
                / total_weight
        };
        WeightedCentroid(
            total_weight,
            (0..self.famd_coordinates.column_count()).map(compute_axis_mean).collect(),
        )
    }
}

impl WeightedCentroid {
    /// Computes the increase in the within-cluster sum of squares from merging with `other` (Ward,
    /// 1963).
    fn compute_ward_cost(&self, other: &Self) -> f64 {
        let squared_distance: f64 =
            self.1.iter().zip(&other.1).map(|(a, b)| (a - b) * (a - b)).sum();
        squared_distance * self.0 * other.0 / (self.0 + other.0)
    }
}

/// Projects the centered `rows` onto their `direction_count` directions of minimum kurtosis.
fn project_on_min_kurtosis(
    rows: &Matrix,
    weights: &[f32],
    direction_count: usize,
    seed: Seed,
) -> Matrix {
    let column_count = rows.column_count();
    let axes = PrincipalAxes::fit(rows, weights, column_count, seed);
    let ridge =
        (WHITENING_RIDGE * axes.total_variance / column_count as f64).max(f64::from(f32::EPSILON));
    let whitened_rows = axes.transform(rows).map_rows(column_count, |row, output| {
        for (output, cell, variance) in izip!(output, row, &axes.variances) {
            *output = cell / (variance + ridge).sqrt() as f32;
        }
    });
    let compute_weighted_norm =
        |(row, weight): (&[f32], &f32)| weight * row.iter().map(|x| x * x).sum::<f32>();
    let weighted_norms = whitened_rows.iter().zip(weights).map(compute_weighted_norm).collect_vec();
    let kurtosis_projection =
        PrincipalAxes::fit(&whitened_rows, &weighted_norms, column_count, seed)
            .transform(&whitened_rows);
    kurtosis_projection.select_columns(&(0..column_count).rev().take(direction_count).collect_vec())
}

/// Partitions `rows` by their `split_labels`, which are 0 or 1.
fn partition_rows(rows: &[usize], split_labels: &[Label]) -> [Vec<usize>; 2] {
    [0, 1].map(|side| {
        split_labels.iter().positions(|&label| label == side).map(|index| rows[index]).collect()
    })
}
