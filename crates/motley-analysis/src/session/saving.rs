//! Exports a session's clustering as reproducible settings, and as a model that predicts new rows.

use std::collections::HashMap;

use itertools::Itertools;
use motley_cluster::embedding::{EmbeddingKind, EmbeddingTransform};
use motley_cluster::model::{
    OutlierBounds, SavedCluster, SavedDerivations, SavedEntities, SavedModel, TrainingBaseline,
};

use super::Session;
use super::stored_method::get_stored_name;
use crate::explanation::{ClusterProfile, baseline};
use crate::pipeline::{Dataset, Solution};
use crate::selection::list_event_values;
use crate::settings::{Mark, MethodId, Settings};

/// Returns the settings of `session` with one annotation for each cluster of the selected
/// clustering, holding its color and any custom name. None are added if no cluster is named and the
/// colors are the defaults.
pub fn export_settings(session: &mut Session) -> Option<Settings> {
    let (mut settings, selected_method) =
        (session.build_anchored_settings(), session.report().selected_method?);
    let clusters = session.report().get_clusters(selected_method)?.clone();
    let (unmatched_annotations, annotations) =
        (&session.report().unmatched_annotations, std::mem::take(&mut settings.marks));
    if !annotations.iter().any(Mark::has_name) && clusters.has_default_colors() {
        return Some(settings);
    }
    // Annotations that matched a cluster are replaced, so that a superseded name cannot reappear.
    for (index, annotation) in annotations.into_iter().enumerate() {
        if unmatched_annotations.contains(&index) || annotation.method.is_some() {
            settings.marks.push(annotation);
        }
    }
    for (cluster, (name, color)) in
        clusters.custom_names.into_iter().zip(clusters.colors).enumerate()
    {
        let annotation = Mark::from_color(session.create_anchor(selected_method, cluster)?, color);
        Mark { name, ..annotation }.add_to(&mut settings.marks);
    }
    Some(settings)
}

/// Returns the saved model of `method`. `profiles` are its clusters, with the names to store.
pub fn export_model(
    session: &Session,
    method: MethodId,
    profiles: &[ClusterProfile],
) -> Option<SavedModel> {
    let (prepared_data, Solution { fit, assignment, predictions, .. }) =
        session.get_prepared_data().zip(session.get_solution(method))?;
    let embedding =
        session.report().embeddings.get(&method.embedding).and_then(|result| result.as_ref().ok());
    // A transform that stores rows is used only if the classifier already stores rows.
    let (embedding_kind, transform) = match embedding.map(|embedding_kind| {
        EmbeddingTransform::new(method.embedding, embedding_kind, &prepared_data.sample)
    }) {
        Some(transform)
            if fit.model.classifier.uses_knn()
                || matches!(transform, EmbeddingTransform::Projection(_)) =>
        {
            (method.embedding, transform)
        }
        _ => (EmbeddingKind::Famd, EmbeddingTransform::from_famd(&prepared_data.sample)),
    };
    let colors = &session.report().get_clusters(method)?.colors;
    let to_saved_cluster = |(profile, &color): (&ClusterProfile, &usize)| SavedCluster {
        color: Some(color),
        tag: profile.tag.clone(),
        name: profile.name.clone(),
        size: profile.size,
        weight: profile.weight,
    };
    let dataset = session.dataset();
    let indices_by_name: HashMap<_, _> =
        dataset.columns.iter().map(|column| &*column.name).zip(0..).collect();
    let column_names = prepared_data.preprocessor.iter_column_names();
    let column_indices =
        column_names.filter_map(|name| indices_by_name.get(name).copied()).collect_vec();
    let labels = motley_cluster::model::collect_labels(predictions);
    let (row_labels, source_table) =
        (assignment.collect_row_labels(prepared_data), &session.dataset().source_table);
    let Settings { outcomes, totals, describe, survival, row_weights, .. } =
        session.settings().clone();
    let statistics = session.with_labeled_table(&row_labels, |table| {
        baseline::compute_statistics(table, assignment.sizes.len())
    });
    let event =
        survival.as_ref().and_then(|endpoint| session.dataset().find_column(&endpoint.event));
    let event_values = event.and_then(|column| list_event_values(column));
    let survival = survival.map(|endpoint| endpoint.to_string());
    let to_member = |(row, label): (usize, &Option<_>)| {
        Some((source_table.get_cell(row, 0).to_owned(), (*label)?))
    };
    let unassigned_entities = row_labels.iter().positions(Option::is_none);
    let unassigned_entities =
        unassigned_entities.map(|row| source_table.get_cell(row, 0).to_owned());
    Some(SavedModel {
        baseline: TrainingBaseline {
            outcomes,
            totals,
            descriptive_columns: describe,
            survival,
            event_values,
            row_weights,
            statistics,
        },
        entities: session.dataset().aggregation_source.as_ref().map(|source| SavedEntities {
            aggregation: source.aggregation.clone(),
            excluded: unassigned_entities.chain(source.excluded_entities.iter().cloned()).collect(),
            members: row_labels.iter().enumerate().filter_map(to_member).collect(),
        }),
        method: get_stored_name(method).to_owned(),
        clusters: profiles.iter().zip(colors).map(to_saved_cluster).collect(),
        parse_options: column_indices
            .iter()
            .map(|&index| dataset.columns[index].to_parse_options())
            .collect(),
        derived: export_derivations(dataset, &column_indices),
        preprocessor: prepared_data.preprocessor.clone(),
        model: fit.model.clone(),
        label_mapping: assignment.label_mapping.clone(),
        outlier_bounds: OutlierBounds::fit(&prepared_data.sample, &labels, &fit.noise_hashes),
        embedding_kind,
        embedding_transform: transform,
    })
}

/// Returns the derivations that the columns at `column_indices` of `dataset` need, if any.
fn export_derivations(dataset: &Dataset, column_indices: &[usize]) -> Option<SavedDerivations> {
    let derivations =
        Some(dataset.list_required_derivations(column_indices)).filter(|all| !all.is_empty())?;
    let input_indices = derivations.iter().flat_map(|applied| &applied.input_indices).unique();
    let inputs = input_indices
        .filter(|&&index| {
            dataset.find_derivation(index).is_none() && !column_indices.contains(&index)
        })
        .map(|&index| &dataset.columns[index]);
    Some(SavedDerivations {
        input_options: inputs
            .map(|column| (column.name.clone(), column.to_parse_options()))
            .collect(),
        derivations: derivations.iter().map(|applied| applied.derivation.clone()).collect(),
    })
}
