//! KAMILA (Foss, Markatou, Ray and Heching, 2016). Numeric columns have a spherical density around
//! each cluster center, estimated from the distances of the rows to their nearest center, and
//! categorical columns are multinomial. Both yield log-likelihoods, so no weight is needed to
//! balance the two column types.
//!
//! Cost: O(n·d·k) per iteration for n rows, d columns and k clusters.

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use crate::labels::{Label, count_clusters, group_rows_by_label};
use crate::linalg::matrix::Matrix;
use crate::linalg::{argmax, sum_as_f64};
use crate::stats::distribution::EmpiricalDistribution;

const MAX_ITERATIONS: usize = 25;
/// Number of distances at which the radial density is tabulated.
const KNOT_COUNT: usize = 128;
/// Proportion of a cluster's weight that is distributed uniformly over the levels of a categorical
/// column.
const LEVEL_SMOOTHING: f64 = 0.025;
/// Distance, in bandwidths, beyond which the log-kernel is extrapolated linearly.
const KERNEL_CUTOFF_BANDWIDTHS: f64 = 6.0;

/// The parameters of a fitted KAMILA model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KamilaModel {
    pub clusters: Vec<KamilaCluster>,
    /// The log-density at each multiple of `knot_spacing` from a cluster center.
    pub log_densities: Vec<f32>,
    pub knot_spacing: f32,
}

/// The parameters of one cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KamilaCluster {
    pub center: Vec<f32>,
    /// For each categorical column, the log-probability of each level times the column's weight.
    pub level_terms: Vec<Vec<f32>>,
}

/// Training data for KAMILA: centered numeric columns followed by categorical codes.
pub(crate) struct KamilaEstimator<'a> {
    pub rows: &'a Matrix,
    pub weights: &'a [f32],
    /// The effective number of numeric columns, which is lower if some are down-weighted.
    pub effective_dimension: f64,
    pub category_weights: &'a [f32],
}

impl KamilaModel {
    /// Returns the log-likelihood of `row` under each cluster.
    pub(crate) fn compute_log_likelihoods(&self, row: &[f32]) -> impl Iterator<Item = f32> {
        self.clusters.iter().map(move |cluster| {
            let codes = cluster.level_terms.iter().zip(&row[cluster.center.len()..]);
            let observed_codes = codes.filter(|(_, code)| !code.is_nan());
            let categorical_term: f32 = observed_codes
                .filter_map(|(level_terms, &code)| level_terms.get(code as usize))
                .sum();
            categorical_term
                + cluster
                    .compute_distance(row)
                    .map_or(0.0, |distance| self.interpolate_log_density(distance))
        })
    }

    /// Interpolates the log-density at `distance` linearly between knots, and extrapolates beyond
    /// the last knot.
    fn interpolate_log_density(&self, distance: f32) -> f32 {
        let position = distance / self.knot_spacing;
        let knot = (position as usize).min(self.log_densities.len() - 2);
        let [near_log_density, far_log_density] =
            [knot, knot + 1].map(|index| self.log_densities[index]);
        near_log_density + (far_log_density - near_log_density) * (position - knot as f32)
    }
}

impl KamilaCluster {
    /// Returns the distance from `row` to the center, rescaled for missing values, or `None` if all
    /// numeric cells are missing.
    fn compute_distance(&self, row: &[f32]) -> Option<f32> {
        let offsets = row.iter().zip(&self.center).map(|(cell, center)| cell - center);
        let observed_offsets = offsets.filter(|offset| !offset.is_nan());
        let (sum, count) =
            observed_offsets.fold((0.0, 0.0), |(sum, count), x| (sum + x * x, count + 1.0));
        (count > 0.0).then(|| (sum / count * self.center.len() as f32).sqrt())
    }
}

impl KamilaEstimator<'_> {
    /// Iterates from `labels`, and returns the model and the mean log-likelihood of the rows in
    /// their clusters. Stops before any iteration that would leave a cluster empty, and returns
    /// `None` if the first one does.
    pub(crate) fn fit(&self, mut labels: Vec<Label>) -> Option<(KamilaModel, f64)> {
        let (k, mut last_fit) = (count_clusters(&labels), None);
        for _ in 0..MAX_ITERATIONS {
            let (model, mut sum) = (self.estimate_from_labels(&labels), 0.0);
            let assign_row = |(row, &weight): (&[f32], &f32)| {
                let scores = model.compute_log_likelihoods(row).collect_vec();
                let best_cluster = argmax(&scores);
                sum += f64::from(weight) * f64::from(scores[best_cluster]);
                best_cluster as Label
            };
            let new_labels = self.rows.iter().zip(self.weights).map(assign_row).collect_vec();
            if !(0..k as Label).all(|cluster| new_labels.contains(&cluster)) {
                break;
            }
            last_fit = Some((model, sum / sum_as_f64(self.weights)));
            if new_labels == labels {
                break;
            }
            labels = new_labels;
        }
        last_fit
    }

    fn estimate_from_labels(&self, labels: &[Label]) -> KamilaModel {
        let numeric_column_count = self.rows.column_count() - self.category_weights.len();
        let count_levels = |column| self.rows.iter_column(column).fold(0.0, f32::max) as usize + 1;
        let level_counts =
            (numeric_column_count..self.rows.column_count()).map(count_levels).collect_vec();
        let estimate_cluster = |members: Vec<usize>| {
            let iter_observed = |column: usize| {
                let cells =
                    members.iter().map(move |&index| (self.rows.get_row(index)[column], index));
                let cells = cells.filter(|(cell, _)| !cell.is_nan());
                cells.map(|(cell, index)| (f64::from(cell), f64::from(self.weights[index])))
            };
            let sum_weights = |column| {
                iter_observed(column).map(|cell| cell.1).sum::<f64>().max(f64::MIN_POSITIVE)
            };
            let compute_mean = |column| {
                (iter_observed(column).map(|(x, w)| x * w).sum::<f64>() / sum_weights(column))
                    as f32
            };
            let estimate_level_terms = |(column, &level_count, weight): (usize, &usize, &f32)| {
                let (mut proportions, total_weight) =
                    (vec![LEVEL_SMOOTHING / level_count as f64; level_count], sum_weights(column));
                for (code, weight) in iter_observed(column) {
                    proportions[code as usize] += (1.0 - LEVEL_SMOOTHING) * weight / total_weight;
                }
                proportions
                    .iter()
                    .map(|&proportion| weight * libm::log(proportion) as f32)
                    .collect()
            };
            KamilaCluster {
                center: (0..numeric_column_count).map(compute_mean).collect(),
                level_terms: izip!(numeric_column_count.., &level_counts, self.category_weights)
                    .map(estimate_level_terms)
                    .collect(),
            }
        };
        let clusters = group_rows_by_label(labels).map(estimate_cluster).collect_vec();
        let find_min_distance = |(row, &weight): (&[f32], &f32)| {
            let distance = clusters
                .iter()
                .filter_map(|cluster| cluster.compute_distance(row))
                .reduce(f32::min)?;
            Some((f64::from(distance), weight))
        };
        let (distances, weights) =
            self.rows.iter().zip(self.weights).filter_map(find_min_distance).unzip();
        let (log_densities, knot_spacing) =
            self.estimate_radial_density(&EmpiricalDistribution::new(distances, Some(weights)));
        KamilaModel { clusters, log_densities, knot_spacing }
    }

    /// Returns the log-density at each knot, and the knot spacing. It is a kernel density estimate
    /// of `distances` with Silverman's bandwidth, divided by the surface of the sphere at each
    /// distance and made monotonically decreasing.
    fn estimate_radial_density(&self, distances: &EmpiricalDistribution) -> (Vec<f32>, f32) {
        let Some(&max_distance) = distances.values().last() else { return (vec![0.0; 2], 1.0) };
        let [low, high] = [0.25, 0.75].map(|proportion| distances.compute_quantile(proportion));
        let row_count = distances.values().len() as f64;
        let bandwidth = (0.9 * (high - low) / 1.34 / libm::pow(row_count, 0.2))
            .max(max_distance / 100.0)
            .max(1e-3);
        let knot_spacing =
            (max_distance + KERNEL_CUTOFF_BANDWIDTHS * bandwidth) / (KNOT_COUNT - 1) as f64;
        let mut proportions = [0.0; KNOT_COUNT];
        for (distance, weight) in distances.iter_weighted_values() {
            proportions[(distance / knot_spacing + 0.5) as usize] +=
                weight / distances.get_total_weight();
        }
        let evaluate_kernel = |knot_offset: usize| {
            let offset = knot_offset as f64 * knot_spacing / bandwidth;
            let clamped_offset = offset.min(KERNEL_CUTOFF_BANDWIDTHS);
            libm::exp(clamped_offset * clamped_offset / 2.0 - clamped_offset * offset).max(1e-300)
                / bandwidth
        };
        let kernel = (0..KNOT_COUNT).map(evaluate_kernel).collect_vec();
        let compute_log_density = |knot: usize| {
            let density = proportions
                .iter()
                .enumerate()
                .map(|(index, proportion)| proportion * kernel[index.abs_diff(knot)]);
            let radius = (knot as f64 * knot_spacing).max(bandwidth);
            libm::log(density.sum()) - (self.effective_dimension - 1.0) * libm::log(radius)
        };
        // The running maximum goes from the outermost knot inward, so that a low density near the
        // center is raised instead of propagated outward.
        let mut log_densities = (0..KNOT_COUNT).rev().map(compute_log_density).collect_vec();
        for index in 1..KNOT_COUNT {
            log_densities[index] = log_densities[index].max(log_densities[index - 1] + 1e-3);
        }
        (log_densities.iter().rev().map(|&value| value as f32).collect(), knot_spacing as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;
    use crate::stats::normal::sample_standard_normal;

    #[test]
    fn radial_log_density_of_gaussian_is_quadratic() {
        let rng = &mut Seed(1).create_rng();
        let rows =
            Matrix::new(3, (0..60_000).map(|_| sample_standard_normal(rng) as f32).collect());
        let weights = &[1.0; 20_000];
        let estimator = KamilaEstimator {
            rows: &rows,
            weights,
            effective_dimension: 3.0,
            category_weights: &[],
        };
        let (model, _) = estimator.fit(vec![0; 20_000]).unwrap();
        assert!(
            (model.interpolate_log_density(1.0) - model.interpolate_log_density(3.0) - 4.0).abs()
                < 0.15
        );
    }
}
