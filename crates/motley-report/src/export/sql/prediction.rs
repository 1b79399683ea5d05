//! Generates SQL that predicts the cluster of a preprocessed row.

use itertools::Itertools;
use motley_cluster::labels::Label;
use motley_cluster::model::{Classifier, EditStep, Model, RELATIVE_TIE_TOLERANCE};
use motley_cluster::preprocessing::Encoding;

use super::column_parser::ColumnParser;
use super::preprocessing::{render_categorical_transform, render_numeric_transform};
use super::syntax::{format_double, render_case, render_sum};
use super::{distances, mixtures};

/// A component whose log-likelihood is at least this far below the maximum is treated as having
/// zero responsibility.
const MAX_LOG_LIKELIHOOD_DEFICIT: f64 = 12.0;

/// Returns SQL for the label that the model predicts for `row`, translated through `label_map`.
/// Returns `None` if the model has no SQL form, for example because it depends on the training
/// rows.
pub(crate) fn render_prediction(
    Model { encoding, classifier }: &Model,
    label_map: &[Option<Label>],
    row: &[String],
    parser: &mut ColumnParser,
) -> Option<String> {
    let (scores, tolerance) = match (classifier, encoding) {
        (Classifier::Edited { model, steps }, _) => {
            let label = render_edited_prediction(model, steps, row, parser)?;
            return Some(parser.program.define_value(render_relabeling(&label, label_map)));
        }
        (Classifier::NearestCenter { metric, centers }, _) => {
            let distances =
                distances::render_distances(encoding, metric, centers, row, &mut parser.program)?;
            (
                distances.iter().map(|distance| format!("-{distance}")).collect(),
                RELATIVE_TIE_TOLERANCE,
            )
        }
        (Classifier::LatentClass { mixture, exceptions }, Encoding::Prepared)
            if exceptions.is_empty() =>
        {
            (mixtures::render_latent_class_log_likelihoods(mixture, row), 0.0)
        }
        (
            Classifier::GaussianMixture { mixture, component_labels },
            Encoding::Gaussianized(gaussianizer),
        ) => {
            let mut transformed_row = gaussianizer
                .numeric_transforms
                .iter()
                .map(|transform| render_numeric_transform(transform, row, parser))
                .collect_vec();
            let categories = gaussianizer
                .categorical_transforms
                .iter()
                .map(|transform| render_categorical_transform(transform, row));
            transformed_row.extend(
                categories
                    .map(|code| parser.program.define_value(parser.dialect.cast_to_double(&code))),
            );
            (
                render_cluster_scores(
                    mixtures::render_gaussian_log_likelihoods(mixture, &transformed_row, parser),
                    component_labels,
                    parser,
                ),
                0.0,
            )
        }
        _ => return None,
    };
    let labeled_scores =
        scores.into_iter().zip(label_map).filter_map(|(score, label)| Some((score, (*label)?)));
    let (scores, labels): (Vec<_>, Vec<_>) = labeled_scores
        .map(|(score, label)| (parser.program.define_value(score), label.to_string()))
        .unzip();
    Some(parser.program.define_value(render_argmax(&scores, &labels, tolerance)))
}

fn render_edited_prediction(
    model: &Model,
    steps: &[EditStep],
    row: &[String],
    parser: &mut ColumnParser,
) -> Option<String> {
    let [EditStep::Relabel(label_map), steps @ ..] = steps else { return None };
    let mut label = render_prediction(model, label_map, row, parser)?;
    for step in steps {
        let next_label = match step {
            EditStep::Relabel(label_map) => render_relabeling(&label, label_map),
            EditStep::Split { cluster: split_cluster, columns, model } => {
                let split_row = columns.iter().map(|&index| row[index].clone()).collect_vec();
                let sublabel = render_prediction(model, &[Some(0), Some(1)], &split_row, parser)?;
                format!(
                    "{label} + CASE WHEN {label} = {split_cluster} THEN {sublabel} WHEN {label} > {split_cluster} THEN 1 ELSE 0 END"
                )
            }
        };
        label = parser.program.define_value(next_label);
    }
    Some(label)
}

fn render_relabeling(label: &str, label_map: &[Option<Label>]) -> String {
    let build_arm = |(old_label, new_label): (usize, &Option<Label>)| {
        Some((format!("{label} = {old_label}"), (*new_label)?.to_string()))
    };
    render_case(label_map.iter().enumerate().filter_map(build_arm), "0")
}

/// Returns SQL scores that rank the clusters by likelihood, given the log-likelihoods of their
/// `components`. `component_labels` maps each component to its cluster.
fn render_cluster_scores(
    components: Vec<String>,
    component_labels: &[Label],
    parser: &mut ColumnParser,
) -> Vec<String> {
    if component_labels.iter().map(|&label| usize::from(label)).eq(0..component_labels.len()) {
        return components;
    }
    let components =
        components.into_iter().map(|sql| parser.program.define_value(sql)).collect_vec();
    let max_log_likelihood =
        parser.program.define_value(render_argmax(&components, &components, 0.0));
    let render_relative_likelihood = |index: usize| {
        let log_ratio = format!("{} - {max_log_likelihood}", components[index]);
        format!(
            "CASE WHEN {log_ratio} > {} THEN EXP({log_ratio}) ELSE 0 END",
            format_double(-MAX_LOG_LIKELIHOOD_DEFICIT)
        )
    };
    let render_cluster_sum = |cluster| {
        render_sum(
            component_labels
                .iter()
                .positions(|&label| label == cluster)
                .map(render_relative_likelihood),
        )
    };
    (0..=component_labels.iter().copied().max().unwrap_or(0)).map(render_cluster_sum).collect()
}

/// Returns SQL that selects the element of `results` at the first maximum of `scores`. Negative
/// scores that differ by at most the relative `tolerance` count as equal.
fn render_argmax(scores: &[String], results: &[String], tolerance: f32) -> String {
    let tolerance_factor = if tolerance > 0.0 {
        format!(" * {}", format_double(1.0 + f64::from(tolerance)))
    } else {
        String::new()
    };
    let build_arm = |index: usize| {
        let comparisons = scores[index + 1..]
            .iter()
            .map(|later_score| format!("{} >= {later_score}{tolerance_factor}", scores[index]));
        (comparisons.collect_vec().join(" AND "), results[index].clone())
    };
    render_case((0..scores.len() - 1).map(build_arm), &results[scores.len() - 1])
}
