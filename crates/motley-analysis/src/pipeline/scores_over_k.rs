//! The statistics for each cluster count. The selection of k provides estimates; where a solution
//! has since been fitted, its values replace them, so that a fit reports the same value everywhere.

use motley_cluster::labels::sum_weights_by_cluster;
use motley_cluster::methods::{KCriterion, KScores};
use motley_cluster::metrics::count_silhouette_rows;
use motley_cluster::model_selection::MixtureScores;

use super::{PipelineCache, PipelineResults, PreparedData, Solution};

/// Returns the scores of each candidate k in `results`, updated with those of the fitted solutions.
pub(crate) fn collect_scores_over_k(
    cache: &mut PipelineCache,
    prepared_data: &PreparedData,
    results: &PipelineResults,
) -> Vec<KScores> {
    let Some(selection) = &results.k_selection else { return Vec::new() };
    let mut scores_over_k = selection.candidates.clone();
    let mixture_scores = results.mixture_scores.iter().flat_map(|scores| scores.iter());
    for (scores, mixture_scores) in scores_over_k.iter_mut().zip(mixture_scores) {
        if let Some(mixture_scores) = *mixture_scores {
            scores.set_mixture_scores(mixture_scores, prepared_data.sample.rows.len());
        }
    }
    let is_primary_selected =
        results.methods.first().map(|(method, _)| *method) == results.selected_method;
    for entry in
        results.fit_table.iter().filter(|_| is_primary_selected).flat_map(|table| &table.candidates)
    {
        if let Some(scores) = find_scores(&mut scores_over_k, entry.k) {
            scores.blrt_p = entry.blrt_p;
        }
    }
    // The scores are those of the primary method. Another method may fit another kind of mixture.
    if let Some((primary_method, Ok(result))) = results.methods.first() {
        let sweep =
            results.k_sweep.iter().filter(|_| results.selected_method == Some(*primary_method));
        let sweep = sweep.filter_map(|entry| entry.solution.as_ref().ok());
        for solution in [&result.solution].into_iter().chain(sweep) {
            update_mixture_scores(cache, &mut scores_over_k, solution);
        }
    }
    for entry in &results.k_sweep {
        if let Some(scores) = find_scores(&mut scores_over_k, entry.k)
            && let Ok(solution) = &entry.solution
        {
            update_partition_scores(cache, scores, solution, entry.silhouette);
            scores.stability = entry.stability;
        }
    }
    let selected_solution = results.selected_method.and_then(|method| results.get_solution(method));
    if let Some(selected_solution) = selected_solution
        .filter(|selected| !selected.is_edited && selected.solution.recipe.is_none())
        && let Some(scores) =
            find_scores(&mut scores_over_k, selected_solution.solution.assignment.sizes.len())
    {
        // If k was selected by silhouette, replacing the score of only one k would misrepresent
        // that selection.
        if selection.criterion != KCriterion::Silhouette || !results.k_sweep.is_empty() {
            let silhouette =
                selected_solution.scores.as_ref().ok().and_then(|scores| scores.silhouette);
            update_partition_scores(cache, scores, &selected_solution.solution, silhouette);
        }
        // The selected clustering is tested on more resamples than the other solutions.
        if let Some(Ok(stabilities)) = &selected_solution.stability
            && let Some(sum) = stabilities.iter().copied().sum::<Option<f64>>()
        {
            scores.stability = Some(sum / scores.k as f64);
        }
    }
    for scores in &mut scores_over_k {
        scores.sample_sizes.clear_complete_sizes(prepared_data.eligible_row_indices.len());
    }
    scores_over_k
}

fn find_scores(scores_over_k: &mut [KScores], k: usize) -> Option<&mut KScores> {
    scores_over_k.iter_mut().find(|scores| scores.k == k)
}

fn update_mixture_scores(
    cache: &mut PipelineCache,
    scores_over_k: &mut [KScores],
    solution: &Solution,
) {
    let Solution { fit, prepared_data, .. } = solution;
    if let Some(estimate) = &fit.estimate
        && let Some(scores) = find_scores(scores_over_k, estimate.fit.component_count())
        && scores.bic.is_some_and(|bic| Some(bic) != fit.statistics.bic)
    {
        let compute_scores = || MixtureScores::from_estimate(estimate, &prepared_data.sample);
        let mixture_scores = cache.get_or_insert_with((fit, "mixture scores"), compute_scores);
        scores.set_mixture_scores(*mixture_scores, prepared_data.sample.rows.len());
    }
}

fn update_partition_scores(
    cache: &mut PipelineCache,
    scores: &mut KScores,
    Solution { assignment, prepared_data, .. }: &Solution,
    silhouette: Option<f64>,
) {
    let weights = cache.get_or_insert_with((assignment, "weights"), || {
        sum_weights_by_cluster(&assignment.collect_labels(), &prepared_data.weights)
    });
    let min_weight = weights.iter().copied().reduce(f64::min);
    scores.smallest = min_weight.map(|weight| weight / weights.iter().sum::<f64>());
    scores.sample_sizes.smallest = Some(prepared_data.frequencies.len());
    if silhouette.is_some() {
        scores.silhouette = silhouette;
        scores.sample_sizes.silhouette = Some(count_silhouette_rows(
            prepared_data.sample.rows.len(),
            prepared_data.sample.rows.column_count(),
        ));
    }
}
