//! Tests whether a table has clusters, by a parametric bootstrap (Hennig and Lin, 2015).
//!
//! The null model is a Gaussian copula: one cluster with the table's size, correlations, discrete
//! levels, missing values and unimodal marginal distributions. The statistic is the separation of
//! the best k clusters, which the same search finds in the table and in each simulated table.
//!
//! Cost: O(n·d² + n·a·k·i) per simulated table, for n rows, d columns, a axes and i iterations.

mod margin;
mod null_model;
mod separation;

use serde::{Deserialize, Serialize};

use self::margin::compute_margin;
use self::null_model::NullModel;
use self::separation::SeparationSearch;
use super::THRESHOLDS;
use super::score_space::ScoreSpace;
use crate::labels::{Label, count_clusters};
use crate::linalg::matrix::Matrix;
use crate::model_selection::has_associated_columns;
use crate::preprocessing::Sample;
use crate::random::Seed;
use crate::stats::student_t::compute_upper_tail;

const MIN_ROWS_PER_POINT: usize = 4;
/// The decision is checked after each of these numbers of simulated tables.
const SIMULATION_COUNTS: [usize; 4] = [8, 16, 32, 64];
/// The decision is settled once the p-value is this many times above or below the significance level.
const SETTLED_RATIO: f64 = 20.0;

/// The evidence that a table has more than one cluster.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterTest {
    /// The probability that a table of one cluster has clusters as well separated.
    pub p_value: f64,
    /// The number of simulated tables.
    pub simulation_count: usize,
    /// Whether any two columns are significantly associated.
    pub has_associations: bool,
}

impl ClusterTest {
    /// Tests `sample` for as many clusters as `labels` has. `coordinates` are its principal
    /// coordinates. If the clusters are dense regions, `density_columns` lists their columns.
    pub(super) fn run(
        sample: &Sample,
        coordinates: &Matrix,
        labels: &[Label],
        density_columns: Option<&[usize]>,
        seed: Seed,
    ) -> Self {
        let density_sample = density_columns.map(|columns| sample.with_columns(columns));
        let (score_space, columns) = ScoreSpace::fit(
            density_sample.as_ref().unwrap_or(sample),
            coordinates,
            Some(labels),
            seed,
        );
        let (labels, null_model) = (score_space.select_labels(labels), NullModel::fit(&columns));
        let search = SeparationSearch::new(&score_space, &labels);
        let compute_statistic = |rows: &Matrix, seed: Seed| match density_columns {
            Some(_) => compute_margin(rows, &score_space.rows, &labels),
            None => search.maximize(rows, seed),
        };
        let observed = compute_statistic(&score_space.rows, seed)
            - libm::log(THRESHOLDS.null_separation_ratio);
        let simulate = |index: usize| {
            let seed = seed.derive_for_index(index);
            compute_statistic(
                &score_space.project(&columns, &null_model.draw_table(&columns, seed)),
                seed,
            )
        };
        let (mut simulated, mut p_value) = (Vec::new(), 1.0);
        for simulation_count in
            SIMULATION_COUNTS.into_iter().filter(|_| count_clusters(&labels) > 1)
        {
            simulated.extend((simulated.len()..simulation_count).map(simulate));
            p_value = compute_p_value(observed, &simulated);
            let ratio = p_value / THRESHOLDS.significance_level;
            if !(1.0 / SETTLED_RATIO..SETTLED_RATIO).contains(&ratio) {
                break;
            }
        }
        if are_points(&score_space.rows, &labels) {
            p_value = 0.0;
        }
        let has_associations = may_have_associations(sample, seed);
        Self { p_value, simulation_count: simulated.len(), has_associations }
    }

    /// Returns whether the test rejects the hypothesis of one cluster.
    pub fn is_significant(self) -> bool {
        self.p_value < THRESHOLDS.significance_level
    }
}

/// Returns whether the clusters of `labels` are little more than repeated points. Simulation cannot
/// judge them: their columns are perfectly correlated, so the simulated tables repeat points too.
fn are_points(rows: &Matrix, labels: &[Label]) -> bool {
    let (unit_weights, k) = (vec![1.0; rows.len()], count_clusters(labels));
    let sum_squares = |rows: &Matrix| rows.iter().flatten().map(|&x| f64::from(x * x)).sum::<f64>();
    let within_sum = sum_squares(&rows.subtract_centroids(labels, &unit_weights));
    // Cutting a line into k equal segments leaves 1 / k² of its variance.
    k > 1
        && rows.len() >= MIN_ROWS_PER_POINT * k
        && within_sum * ((k * k) as f64) < THRESHOLDS.max_point_variance * sum_squares(rows)
}

/// Returns whether some columns of `sample` are associated, or there are too many to test.
pub(super) fn may_have_associations(sample: &Sample, seed: Seed) -> bool {
    sample.rows.column_count() > THRESHOLDS.max_mixture_columns
        || has_associated_columns(sample, THRESHOLDS.significance_level, seed)
}

/// Returns the probability that one more simulated value is at least `observed`, from the
/// prediction interval of a normal distribution. A few simulations then suffice for a small p-value.
fn compute_p_value(observed: f64, simulated: &[f64]) -> f64 {
    let count = simulated.len() as f64;
    let mean = simulated.iter().sum::<f64>() / count;
    let variance = simulated.iter().map(|x| (x - mean) * (x - mean)).sum::<f64>() / (count - 1.0);
    let standard_error = (variance * (1.0 + 1.0 / count)).sqrt().max(1e-6);
    compute_upper_tail((observed - mean) / standard_error, count - 1.0)
}
