//! Selects the alternatives that best represent all candidates together with the recommended solution.

use itertools::{Itertools, izip};

use super::candidate::{Candidate, CandidateSearch};
use super::column_blocks::find_column_blocks;
use super::recipe::{Algorithm, View};
use super::selection::{Alternative, Selection};
use crate::labels::Label;
use crate::linalg::argmax;
use crate::random::Seed;
use crate::recommendation::cluster_test::may_have_associations;
use crate::recommendation::score_space::ScoreSpace;
use crate::recommendation::strategy::{KMeansSearch, is_gaussian_eligible};
use crate::recommendation::{RecommendationTask, THRESHOLDS};

const MAX_ALTERNATIVE_COUNT: usize = 2;

/// Returns up to two solutions for `task` that differ from each other and from the sample's
/// `recommended_labels`. Independent columns have none, since any division of them is arbitrary.
///
/// A well-separated solution for a block of columns is a structure of its own, and is tried first.
/// Other candidates are tried in greedy order of how much better they represent all candidates.
pub fn find_alternatives(
    task: RecommendationTask,
    recommended_labels: &[Label],
    seed: Seed,
) -> Vec<Alternative> {
    if !may_have_associations(task.sample, seed) {
        return Vec::new();
    }
    let search = &CandidateSearch::new(task, seed);
    let labels = search.row_indices.iter().map(|&row| recommended_labels[row]).collect();
    let mut selection = Selection::new(search, vec![labels]);
    let block_candidates = fit_block_candidates(search);
    let coordinates = KMeansSearch::fit_axes(&search.subsample, seed).1;
    let (space, _) = ScoreSpace::fit(&search.subsample, &coordinates, None, seed);
    let is_separated = |candidate: &&Candidate| {
        space.compute_min_distance(&space.select_labels(&candidate.labels))
            >= THRESHOLDS.min_separation
    };
    for candidate in block_candidates.iter().filter_map(|block| block.iter().rfind(is_separated)) {
        if selection.needs_more(MAX_ALTERNATIVE_COUNT) {
            selection.try_candidate(candidate);
        }
    }

    let candidates = block_candidates.into_iter().flatten().chain(fit_table_candidates(search));
    let candidates = candidates.collect_vec();
    let compute_aris = |labels: &[Label]| {
        candidates.iter().map(|other| search.compute_ari(labels, &other.labels)).collect_vec()
    };
    let aris = candidates.iter().map(|candidate| compute_aris(&candidate.labels)).collect_vec();
    let (mut untried_indices, mut coverage) =
        ((0..candidates.len()).collect_vec(), vec![0.0; candidates.len()]);
    let mut covered_count = 0;
    while selection.needs_more(MAX_ALTERNATIVE_COUNT) && !untried_indices.is_empty() {
        for labels in &selection.labelings[covered_count..] {
            coverage = izip!(coverage, compute_aris(labels)).map(|(a, b)| b.max(a)).collect();
        }
        covered_count = selection.labelings.len();
        // There are more ways to divide a table finely, so each fine candidate counts less.
        let compute_gain = |&index: &usize| -> f64 {
            izip!(&aris[index], &coverage, &candidates)
                .map(|(ari, covered, other)| (ari - covered).max(0.0) / other.recipe.k as f64)
                .sum()
        };
        let index = untried_indices.remove(argmax(untried_indices.iter().map(compute_gain)));
        selection.try_candidate(&candidates[index]);
    }
    selection.alternatives
}

/// Returns the candidates of each block of associated columns, in ascending order of k.
fn fit_block_candidates(search: &CandidateSearch) -> Vec<Vec<Candidate>> {
    let column_count = search.subsample.rows.column_count();
    let fit_block = |block: &Vec<usize>| {
        search.fit_candidates(&View::from_columns(block, column_count), Algorithm::KMeans)
    };
    find_column_blocks(&search.subsample, search.seed).iter().map(fit_block).collect()
}

/// Returns the candidates of each algorithm for all columns, and those for each type of column.
fn fit_table_candidates(search: &CandidateSearch) -> Vec<Candidate> {
    let sample = &search.subsample;
    let (column_count, numeric_count) = (sample.rows.column_count(), sample.numeric_column_count());
    let can_fit_mixture = is_gaussian_eligible(sample)
        && column_count <= THRESHOLDS.max_mixture_columns.min(sample.rows.len());
    let algorithms = [Algorithm::KMeans, Algorithm::Famd]
        .into_iter()
        .chain(can_fit_mixture.then_some(Algorithm::GaussianMixture));
    let type_views = [0..numeric_count, numeric_count..column_count]
        .into_iter()
        .filter(|columns| (2..column_count).contains(&columns.len()))
        .map(|columns| {
            (View::from_columns(&columns.collect_vec(), column_count), Algorithm::KMeans)
        });
    (algorithms.map(|algorithm| (View::default(), algorithm)).chain(type_views))
        .flat_map(|(view, algorithm)| search.fit_candidates(&view, algorithm))
        .collect()
}
