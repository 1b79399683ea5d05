//! Builds the report from the pipeline results, comparing the clusterings with each other, with the
//! ground-truth classes and with the previously selected clustering.

use motley_cluster::embedding::EmbeddingKind;
use motley_cluster::methods::{KCriterion, KScores};
use motley_cluster::metrics::CrossTabulation;

use super::annotations::apply_annotations;
use super::classes::ClassColumn;
use super::history::ClusteringHistory;
use super::solutions::summarize_solutions;
use super::{
    ClusterChanges, ClusteringSummary, MethodResult, Notice, OutlierSummary, Report, TargetSummary,
    level_names,
};
use crate::pipeline::{
    LoadedModel, PipelineCache, PipelineResults, Planner, PreparedData, ScoredSolution, Solution,
    collect_scores_over_k,
};
use crate::scheduler::{Cached, JobError, JobResult};
use crate::settings::MethodId;

/// Builds the report of `results`, including the comparisons with `classes` and with the previous
/// clustering in `history`.
pub(crate) fn build_report(
    planner: &mut Planner,
    results: &PipelineResults,
    classes: Option<&Cached<ClassColumn>>,
    history: &ClusteringHistory,
) -> Report {
    let (solutions, target) =
        (summarize_solutions(planner, results), TargetSummary::new(planner, results));
    let (cache, prepared_data, dataset) =
        (&mut *planner.cache, planner.prepared_data, planner.dataset);
    let build_method_result =
        |(method, scored_solution): &(MethodId, JobResult<ScoredSolution>)| MethodResult {
            method: *method,
            is_comparison_only: results.comparison_only_methods.contains(method),
            clusters: scored_solution
                .as_ref()
                .map(|scored_solution| summarize_clusters(cache, scored_solution, classes))
                .map_err(JobError::clone),
        };
    let graph_embedding =
        results.embeddings.get(&EmbeddingKind::Graph).and_then(|embedding| embedding.as_ref().ok());
    let selection = results.k_selection.as_ref();
    let mut report = Report {
        results: results.methods.iter().map(build_method_result).collect(),
        selected_method: results.selected_method,
        recommendation: results.recommendation.clone(),
        solutions,
        target,
        fit_table: collect_fit_table(results, prepared_data),
        edit_log: results.edit_log.clone(),
        k_before_edits: results.k_before_edits,
        preferred_k: selection.map(|selection| selection.k),
        completed_sweep_count: results
            .k_sweep
            .iter()
            .filter(|entry| entry.solution.is_ok())
            .count(),
        unmatched_annotations: Vec::new(),
        changes: None,
        row_counts: prepared_data.row_counts,
        row_noun: planner.settings.row_noun.clone(),
        embeddings: results.embeddings.clone(),
        level_names: graph_embedding.map(|embedding| {
            cache.get_or_insert_with(embedding, || {
                level_names::resolve_level_names(embedding, &prepared_data.preprocessor, dataset)
            })
        }),
        pairwise_ari: Vec::new(),
        scores_over_k: collect_scores_over_k(cache, prepared_data, results),
        k_criterion: selection.map_or(KCriterion::Silhouette, |selection| selection.criterion),
        points: Some(prepared_data.points.clone()),
        classes: classes.map(|class_column| {
            cache.get_or_insert_with((class_column, prepared_data), || {
                class_column.to_class_labels(prepared_data)
            })
        }),
        notices: cache
            .get_or_insert_with(prepared_data, || {
                Notice::from_prepared_data(dataset, prepared_data)
            })
            .to_vec(),
    };
    add_outcome_spreads(planner, results, &mut report);
    add_table_change_notices(planner, &mut report);
    let saved_colors = apply_annotations(planner, results, &mut report);
    compare_with_previous_clustering(planner, results, history, &saved_colors, &mut report);
    compare_methods(planner.cache, results, &mut report);
    report
}

fn collect_fit_table(results: &PipelineResults, prepared_data: &PreparedData) -> Vec<KScores> {
    let mut table = results.fit_table.as_ref().map_or(Vec::new(), |table| table.candidates.clone());
    for scores in &mut table {
        scores.sample_sizes.clear_complete_sizes(prepared_data.eligible_row_indices.len());
    }
    table
}

fn add_outcome_spreads(planner: &mut Planner, results: &PipelineResults, report: &mut Report) {
    for (result, (_, scored_solution)) in report.results.iter_mut().zip(&results.methods) {
        if let (Ok(clusters), Ok(ScoredSolution { solution, .. })) =
            (&mut result.clusters, scored_solution)
        {
            clusters.outcome_spread =
                planner.estimate_outcome(solution).and_then(|outcomes| outcomes.find_spread());
        }
    }
}

/// Adds notices of how the table differs from the one that the settings or the model were saved
/// with.
fn add_table_change_notices(
    Planner { cache, dataset, settings, loaded_model, .. }: &mut Planner,
    report: &mut Report,
) {
    let row_count = *cache.get_or_insert_with(("missing rows", dataset.revision()), || {
        dataset.count_missing_rows(&settings.set_aside)
    });
    report.notices.extend((row_count > 0).then_some(Notice::ExcludedRowsNotFound(row_count)));
    if let Some(LoadedModel { missing_columns, unused_columns, .. }) = loaded_model {
        if !missing_columns.is_empty() {
            report.notices.push(Notice::SavedColumnsNotFound(missing_columns.clone()));
        }
        if !unused_columns.is_empty() {
            report.notices.push(Notice::ColumnsNotInModel(unused_columns.clone()));
        }
    }
}

fn summarize_clusters(
    cache: &mut PipelineCache,
    scored_solution: &ScoredSolution,
    classes: Option<&Cached<ClassColumn>>,
) -> ClusteringSummary {
    let Solution { fit, prepared_data, assignment, predictions, elapsed_seconds, .. } =
        &scored_solution.solution;
    ClusteringSummary {
        sizes: assignment.sizes.clone(),
        tags: assignment.tags.clone(),
        is_edited: scored_solution.is_edited,
        custom_names: vec![None; assignment.sizes.len()],
        colors: (0..assignment.sizes.len()).collect(),
        predictions: predictions.clone(),
        stability: scored_solution.stability.clone(),
        scores: scored_solution.scores.clone(),
        outliers: (scored_solution.outlier_flags.as_ref().ok()).map(|flags| {
            cache.get_or_insert_with(flags, || summarize_outliers(flags, prepared_data))
        }),
        class_agreement: classes.map(|class_column| {
            cache.get_or_insert_with((class_column, assignment), || {
                class_column.compute_agreement(assignment, prepared_data)
            })
        }),
        outcome_spread: None,
        statistics: fit.statistics.clone(),
        elapsed_seconds: *elapsed_seconds,
        notices: Notice::from_solution(&scored_solution.solution),
    }
}

fn summarize_outliers(flags: &[bool], prepared_data: &PreparedData) -> OutlierSummary {
    let frequencies =
        prepared_data.frequencies.iter().zip(flags).filter(|(_, is_outlier)| **is_outlier);
    OutlierSummary {
        count: frequencies.map(|(&frequency, _)| frequency as usize).sum(),
        point_flags: prepared_data
            .sample_indices
            .iter()
            .map(|&distinct_index| flags[distinct_index])
            .collect(),
    }
}

/// Sets `report.changes` relative to the previously selected clustering, and carries its cluster
/// colors over.
fn compare_with_previous_clustering(
    Planner { cache, prepared_data, .. }: &mut Planner,
    results: &PipelineResults,
    history: &ClusteringHistory,
    saved_colors: &[Option<usize>],
    report: &mut Report,
) {
    if let Some(selected_result) =
        report.results.iter_mut().find(|result| Some(result.method) == results.selected_method)
        && let Ok(clusters) = &mut selected_result.clusters
        && let Some(ScoredSolution { solution: Solution { assignment, .. }, .. }) =
            results.get_solution(selected_result.method)
    {
        report.changes = (history.find_previous(assignment)).map(|previous_clustering| {
            cache.get_or_insert_with((previous_clustering, assignment), || {
                ClusterChanges::new(previous_clustering, assignment, prepared_data)
            })
        });
        clusters.colors =
            history.assign_colors(assignment, saved_colors, report.changes.as_deref());
    }
}

/// Computes the pairwise ARI of the methods, and matches their cluster colors to those of the
/// selected clustering.
fn compare_methods(cache: &mut PipelineCache, results: &PipelineResults, report: &mut Report) {
    let mut cross_tabulate = |first: MethodId, second: MethodId| {
        let (first, second) =
            (&results.get_solution(first)?.solution, &results.get_solution(second)?.solution);
        Some(cache.get_or_insert_with((&first.assignment, &second.assignment), || {
            first.cross_tabulate(second)
        }))
    };
    let selected_clustering = report
        .selected_method
        .and_then(|selected_clustering| report.get_clusters(selected_clustering));
    let used_colors = selected_clustering
        .map(|selected_clustering| selected_clustering.colors.clone())
        .unwrap_or_default();
    for MethodResult { method, clusters, .. } in &mut report.results {
        let compute_ari = |&(other, _): &(MethodId, _)| {
            Some(cross_tabulate(other.min(*method), other.max(*method))?.compute_ari())
        };
        report.pairwise_ari.push(results.methods.iter().map(compute_ari).collect());
        if let (Ok(clusters), Some(contingency_table)) = (
            clusters,
            report
                .selected_method
                .and_then(|selected_method| cross_tabulate(*method, selected_method)),
        ) {
            // A very small cluster may have no row in the sample.
            for (current_color, color) in
                clusters.colors.iter_mut().zip(match_colors(&contingency_table, &used_colors))
            {
                *current_color = color;
            }
        }
    }
}

/// Returns a color for each row of `contingency_table`: that of its matching column in
/// `used_colors`, or else an unused one.
pub(super) fn match_colors(
    contingency_table: &CrossTabulation,
    used_colors: &[usize],
) -> Vec<usize> {
    let iter_palette =
        || used_colors.iter().copied().chain((0..).filter(|color| !used_colors.contains(color)));
    contingency_table
        .match_clusters()
        .into_iter()
        .filter_map(|index| iter_palette().nth(index))
        .collect()
}
