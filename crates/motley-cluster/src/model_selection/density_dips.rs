//! Merges the components of a Gaussian mixture that no density dip separates.

use itertools::{Itertools, izip};
use nalgebra::DVector;

use super::feature_selection::jitter_values;
use crate::algorithms::component_merging::{
    DISCONNECTED_HEIGHT, MergedComponents, compute_dip_z_score,
};
use crate::algorithms::dendrogram::Dendrogram;
use crate::algorithms::gaussian_mixture::{
    GaussianMixture, PosteriorEvaluator, get_per_covariance_entry,
};
use crate::labels::group_rows_by_label;
use crate::linalg::matrix::Matrix;
use crate::preprocessing::Sample;
use crate::random::Seed;
use crate::stats::distribution::EmpiricalDistribution;
use crate::stats::normal::sample_standard_normal;

/// The number of density windows on the line between two component means.
const WINDOW_COUNT: u32 = 25;
/// The half-width of each window, as a proportion of the distance between the means.
const WINDOW_HALF_WIDTH: f64 = 1.0 / 6.0;

/// Merges the components of `mixture` unless the density dips along Fisher's discriminant between
/// them (Hennig, 2010) by `min_z_score` standard errors, or they are `disjoint_distance` standard
/// deviations apart.
pub(crate) fn merge_components(
    transformed_sample: &Sample,
    mixture: &GaussianMixture,
    (min_z_score, disjoint_distance): (f64, f64),
    seed: Seed,
) -> MergedComponents {
    let labels = PosteriorEvaluator::new(mixture).predict(&transformed_sample.rows);
    let covariances =
        mixture.covariances.iter().map(|covariance| covariance.to_covariance()).collect_vec();
    let get_covariance = |component: usize| get_per_covariance_entry(&covariances, component);
    let get_mean_vector =
        |component: usize| DVector::from_column_slice(&mixture.components[component].means);
    let (mut rows, mut rng) =
        (jitter_rows(transformed_sample, seed), seed.derive_for_purpose("gaps").create_rng());
    for (row, &label) in labels.iter().enumerate() {
        let (component_covariance, means) =
            (get_covariance(label.into()), &mixture.components[usize::from(label)].means);
        for (index, cell, mean) in
            izip!(0.., rows.get_row_mut(row), means).filter(|(_, cell, _)| cell.is_nan())
        {
            *cell = (mean
                + component_covariance[(index, index)].sqrt() * sample_standard_normal(&mut rng))
                as f32;
        }
    }
    let rows_by_component = group_rows_by_label(&labels).collect_vec();
    let compute_separation = |a: usize, b: usize| {
        let (start, mean_difference) =
            (get_mean_vector(a), get_mean_vector(b) - get_mean_vector(a));
        let Some(pooled_cholesky) = ((get_covariance(a) + get_covariance(b)) / 2.0).cholesky()
        else {
            return 0.0;
        };
        let discriminant = pooled_cholesky.solve(&mean_difference);
        let squared_distance = discriminant.dot(&mean_difference) + 1e-12;
        if squared_distance > disjoint_distance * disjoint_distance {
            return DISCONNECTED_HEIGHT + squared_distance as f32;
        }
        let project_row = |&row: &usize| {
            let terms = izip!(rows.get_row(row), &start, &discriminant)
                .map(|(&x, origin, coefficient)| (f64::from(x) - origin) * coefficient);
            (terms.sum::<f64>() / squared_distance, transformed_sample.weights[row])
        };
        let (projections, weights) = [a, b]
            .iter()
            .filter_map(|&index| rows_by_component.get(index))
            .flatten()
            .map(project_row)
            .unzip();
        let window_centers =
            (0..WINDOW_COUNT).map(|index| f64::from(index) / f64::from(WINDOW_COUNT - 1));
        (compute_dip_z_score(
            &EmpiricalDistribution::new(projections, Some(weights)),
            window_centers,
            WINDOW_HALF_WIDTH,
        ) / min_z_score) as f32
    };
    let merge_edges = (0..mixture.component_count())
        .array_combinations()
        .map(|[a, b]| ([a, b], compute_separation(a, b)));
    MergedComponents(Dendrogram::from_edges(merge_edges.collect()))
}

/// Returns the rows with their numeric columns jittered to break ties.
fn jitter_rows(transformed_sample: &Sample, seed: Seed) -> Matrix {
    let mut rows = transformed_sample.rows.clone();
    for column in 0..transformed_sample.numeric_column_count() {
        let jittered_values =
            jitter_values(transformed_sample.rows.iter_column(column).map(f64::from), seed);
        rows.set_column(column, jittered_values.into_iter().map(|cell| cell as f32));
    }
    rows
}
