//! The goodness of fit of a mixture: the association that remains between columns within its
//! components. These are the bivariate residuals of latent class analysis (Vermunt and Magidson,
//! 2002).
//!
//! Cost: O(n·f²) for n rows and f features, of which each column has one to three.

use itertools::{Itertools, izip};

use super::numeric_transforms::create_discretizer;
use super::training_data::draw_search_subsample;
use crate::algorithms::gaussian_mixture::{GaussianMixture, PosteriorEvaluator};
use crate::labels::{Label, count_clusters};
use crate::linalg::matrix::Matrix;
use crate::linalg::sum_as_f64;
use crate::preprocessing::{CategoricalTransform, GaussianizingTransform, Sample};
use crate::random::{Seed, sample_weighted_index};
use crate::stats::f_distribution::FStatistic;

/// A nominal column is represented by the indicators of this many of its most frequent levels.
const MAX_INDICATOR_COUNT: usize = 3;

/// A function of one transformed column.
struct Feature {
    column: usize,
    /// The level that the feature indicates, or `None` for the value itself.
    level: Option<usize>,
}

/// The information that remains in the residuals of a mixture, in nats per row. Both parts are close
/// to 0 if the mixture is the true model.
#[derive(Clone, Copy)]
pub(crate) struct Misfit {
    /// The mutual information of each column with the one that it is most correlated with, summed
    /// over the columns and halved.
    pub association: f64,
    /// The negentropy of the numeric columns, from their skewness and kurtosis (Jones and Sibson,
    /// 1987).
    pub non_normality: f64,
}

impl Misfit {
    /// Returns the sum of both parts.
    pub(crate) fn compute_total(self) -> f64 {
        self.association + self.non_normality
    }

    /// Measures `mixture` on `sample`, whose weights must sum to its effective sample size. A
    /// correlation counts only by how much it exceeds `z_score` standard errors.
    pub(super) fn measure(
        transform: &GaussianizingTransform,
        mixture: &GaussianMixture,
        sample: &Sample,
        z_score: f64,
        seed: Seed,
    ) -> Self {
        let (mut rows, weights) = (transform.transform(&sample.rows), &sample.weights);
        let labels = draw_components(mixture, &rows, seed);
        whiten_numeric_columns(mixture, &labels, &mut rows);
        let degrees_of_freedom = sum_as_f64(weights) - labels.iter().unique().count() as f64;
        let noise_level = z_score * z_score / degrees_of_freedom.max(1.0);
        let excesses = find_max_squared_correlations(transform, &rows, &labels, weights)
            .into_iter()
            .map(|squared_correlation| (squared_correlation - noise_level).max(0.0));
        let negentropies = (0..mixture.numeric_column_count())
            .map(|column| compute_negentropy(rows.iter_column(column), weights, z_score));
        // The mutual information of a small correlation r is r² / 2.
        Self { association: excesses.sum::<f64>() / 4.0, non_normality: negentropies.sum() }
    }
}

/// Returns whether any two columns of `sample` are correlated at `significance_level`, after
/// Bonferroni's correction. Numeric columns are compared by their ranks.
pub(crate) fn has_associated_columns(sample: &Sample, significance_level: f64, seed: Seed) -> bool {
    let (sample, _) = draw_search_subsample(sample, seed);
    let (transform, labels) = (create_discretizer(&sample), vec![0; sample.rows.len()]);
    let rows = transform.transform(&sample.rows);
    let correlations = find_max_squared_correlations(&transform, &rows, &labels, &sample.weights);
    let squared_correlation = correlations.into_iter().fold(0.0, f64::max).min(1.0 - 1e-9);
    let denominator_df = (sum_as_f64(&sample.weights) - 2.0).max(1.0);
    let statistic = denominator_df * squared_correlation / (1.0 - squared_correlation);
    let feature_count = list_features(&transform).len();
    let test_count = (feature_count * feature_count.saturating_sub(1) / 2).max(1) as f64;
    FStatistic { statistic, numerator_df: 1.0, denominator_df }.compute_p_value() * test_count
        < significance_level
}

/// Returns, for each column of the transformed `rows`, its largest squared correlation with another
/// column within the clusters of `labels`.
fn find_max_squared_correlations(
    transform: &GaussianizingTransform,
    rows: &Matrix,
    labels: &[Label],
    weights: &[f32],
) -> Vec<f64> {
    let features = list_features(transform);
    let products =
        compute_residuals(&features, rows, labels, weights).compute_cross_products(weights);
    let mut maxima = vec![0.0_f64; rows.column_count()];
    for [(a, first), (b, second)] in features.iter().enumerate().array_combinations() {
        let variance_product = products[(a, a)] * products[(b, b)];
        if first.column != second.column && variance_product > 1e-9 {
            let squared_correlation = products[(a, b)] * products[(a, b)] / variance_product;
            for column in [first.column, second.column] {
                maxima[column] = maxima[column].max(squared_correlation);
            }
        }
    }
    maxima
}

/// Estimates the negentropy of the centered `cells`, beyond what `z_score` standard errors give by
/// chance.
fn compute_negentropy(cells: impl Iterator<Item = f32>, weights: &[f32], z_score: f64) -> f64 {
    let mut sums = [0.0; 5];
    for (cell, &weight) in cells.zip(weights).filter(|(cell, _)| !cell.is_nan()) {
        let mut term = f64::from(weight);
        for sum in &mut sums {
            *sum += term;
            term *= f64::from(cell);
        }
    }
    let [_, _, variance, third_moment, fourth_moment] = sums.map(|sum| sum / sums[0]);
    let squared_skewness = third_moment * third_moment / (variance * variance * variance);
    let excess_kurtosis = fourth_moment / (variance * variance) - 3.0;
    let negentropy = squared_skewness / 12.0 + excess_kurtosis * excess_kurtosis / 48.0
        - z_score * z_score / 2.0 / sums[0];
    // This also maps the NaN of a constant column to 0.
    negentropy.max(0.0)
}

/// Draws each row's component from its posterior. The most probable components would truncate the
/// distributions, which correlates the columns.
fn draw_components(mixture: &GaussianMixture, rows: &Matrix, seed: Seed) -> Vec<Label> {
    let (mut posterior, mut rng) = (PosteriorEvaluator::new(mixture), seed.create_rng());
    let draw_component = |row| {
        posterior.compute_responsibilities(row);
        let probabilities = posterior.responsibilities.iter().map(|&p| p as f32).collect_vec();
        sample_weighted_index(&probabilities, &mut rng).unwrap_or(0) as Label
    };
    rows.iter().map(draw_component).collect()
}

/// Removes from the numeric columns of `rows` the covariance that `mixture` models.
fn whiten_numeric_columns(mixture: &GaussianMixture, labels: &[Label], rows: &mut Matrix) {
    let mut whitened_offsets = vec![0.0; mixture.numeric_column_count()];
    for (row, &label) in labels.iter().enumerate() {
        let (cells, means) = (rows.get_row_mut(row), &mixture.components[usize::from(label)].means);
        let compute_offset =
            |(&cell, mean): (&f32, &f64)| if cell.is_nan() { 0.0 } else { f64::from(cell) - mean };
        let offsets = cells.iter().zip(means).map(compute_offset).collect_vec();
        mixture.get_covariance(label.into()).whiten_values(&offsets, &mut whitened_offsets);
        for (cell, &offset) in izip!(cells, &whitened_offsets).filter(|(cell, _)| !cell.is_nan()) {
            *cell = offset as f32;
        }
    }
}

fn list_features(transform: &GaussianizingTransform) -> Vec<Feature> {
    let numeric_count = transform.numeric_transforms.len();
    let mut features =
        (0..numeric_count).map(|column| Feature { column, level: None }).collect_vec();
    for (column, transform) in (numeric_count..).zip(&transform.categorical_transforms) {
        if let CategoricalTransform::Levels { .. } = transform {
            let levels = 0..MAX_INDICATOR_COUNT.min(transform.count_levels() - 1);
            features.extend(levels.map(|level| Feature { column, level: Some(level) }));
        } else {
            features.push(Feature { column, level: None });
        }
    }
    features
}

/// Returns each feature minus its mean in the row's component, or 0 for a missing value.
fn compute_residuals(
    features: &[Feature],
    rows: &Matrix,
    labels: &[Label],
    weights: &[f32],
) -> Matrix {
    let mut residuals = Matrix::zeros(features.len().max(1), rows.len());
    for (index, &Feature { column, level }) in features.iter().enumerate() {
        let values = rows.iter_column(column).map(|cell| match level {
            Some(level) if !cell.is_nan() => f32::from(cell as usize == level),
            _ => cell,
        });
        let mut sums = vec![(0.0, f32::MIN_POSITIVE); count_clusters(labels)];
        for (value, &label, weight) in izip!(values.clone(), labels, weights) {
            if !value.is_nan() {
                let (sum, total_weight) = &mut sums[usize::from(label)];
                (*sum, *total_weight) = (*sum + weight * value, *total_weight + weight);
            }
        }
        let center_value = |(value, &label): (f32, &Label)| {
            let (sum, total_weight) = sums[usize::from(label)];
            if value.is_nan() { 0.0 } else { value - sum / total_weight }
        };
        residuals.set_column(index, values.zip(labels).map(center_value));
    }
    residuals
}
