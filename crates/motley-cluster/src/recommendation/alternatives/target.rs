//! Ranks candidates by their association with a target. The target only weights the columns and
//! selects a solution, so a new row needs no value for it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::candidate::{Candidate, CandidateSearch};
use super::recipe::{Algorithm, View};
use super::selection::{Alternative, Selection};
use crate::labels::Label;
use crate::linalg::sum_as_f64;
use crate::metrics::discretize_columns;
use crate::random::Seed;
use crate::recommendation::RecommendationTask;
use crate::stats::information::{Association, DiscreteColumn};

const MAX_SOLUTION_COUNT: usize = 3;
/// Each of these numbers of the most associated columns is a view.
const SELECTED_COLUMN_COUNTS: [usize; 4] = [2, 3, 5, 8];

/// The target's values in the table rows on which a solution is selected.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TargetObservations {
    /// The index in the sample of each row. Duplicate rows share one.
    pub sample_indices: Vec<usize>,
    /// The target's level or quantile bin in each row.
    pub codes: Vec<Label>,
    pub weights: Vec<f32>,
}

impl TargetObservations {
    /// Measures the association of the target with `column`, which has a code for each sample row.
    fn compute_association(&self, column: &DiscreteColumn) -> Association {
        let codes = self.sample_indices.iter().map(|&index| column.codes[index]).collect();
        DiscreteColumn { codes, level_count: column.level_count }
            .compute_association(&DiscreteColumn::from_labels(&self.codes), &self.weights)
    }
}

/// Returns up to three different solutions for `task`, in descending order of their association with
/// `target`. Each additional cluster must be worth its BIC penalty.
pub fn find_targeted_solutions(
    task: RecommendationTask,
    target: &TargetObservations,
    seed: Seed,
) -> Vec<Alternative> {
    if target.codes.iter().all_equal() {
        return Vec::new();
    }
    // A very small cluster has an extreme rate by chance.
    let search = &CandidateSearch::new(task.without_rare_clusters(), seed);
    let score_candidate = |candidate: Candidate| {
        let labels = candidate.fit.model.predict_labels(&task.sample.rows);
        let association = target.compute_association(&DiscreteColumn::from_labels(&labels));
        (association.compute_penalized_gain(sum_as_f64(&target.weights)), candidate)
    };
    let ranked_candidates = build_views(task, target)
        .into_iter()
        .cartesian_product([Algorithm::KMeans, Algorithm::Famd])
        .flat_map(|(view, algorithm)| search.fit_candidates(&view, algorithm))
        .map(score_candidate)
        .sorted_by(|a, b| b.0.total_cmp(&a.0));
    let mut selection = Selection::new(search, Vec::new());
    for (_, candidate) in ranked_candidates {
        if selection.needs_more(MAX_SOLUTION_COUNT) {
            selection.try_candidate(&candidate);
        }
    }
    selection.alternatives
}

/// Returns the view of all columns, two that weight them by their information about `target`, and
/// those of the most informative columns.
fn build_views(task: RecommendationTask, target: &TargetObservations) -> Vec<View> {
    let measure_column = |column: &DiscreteColumn| {
        target.compute_association(column).compute_corrected_information().max(0.0)
    };
    let information = discretize_columns(task.sample).iter().map(measure_column).collect_vec();
    let ranked_columns = (0..information.len())
        .filter(|&column| information[column] > 0.0)
        .sorted_by(|&a, &b| information[b].total_cmp(&information[a]))
        .collect_vec();
    let Some(&best_column) = ranked_columns.first() else { return vec![View::default()] };
    let weighted_views = [f64::sqrt, std::convert::identity].map(|transform| {
        let to_percentage = |value| (100.0 * transform(value / information[best_column])) as u8;
        View(information.iter().map(to_percentage).collect())
    });
    let selected_views = SELECTED_COLUMN_COUNTS.iter().filter_map(|&count| {
        Some(View::from_columns(ranked_columns.get(..count)?, information.len()))
    });
    [View::default()].into_iter().chain(weighted_views).chain(selected_views).collect()
}
