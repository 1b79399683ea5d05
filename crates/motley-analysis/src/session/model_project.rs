//! Derives the project under which a saved model is applied to another table.

use std::borrow::Cow;
use std::collections::HashSet;

use itertools::Itertools;
use motley_cluster::model::{SavedCluster, SavedModel, StatisticKind, TrainingBaseline};
use motley_table::aggregation::Aggregation;
use motley_table::data::parse_boolean;
use motley_table::read::{ReadOptions, SourceTable};

use super::Project;
use super::model_roles::{RoleMatcher, match_column_name};
use super::prediction::prepare_prediction_table;
use super::stored_method::find_stored_method;
use crate::settings::{Mark, MethodId, Settings};

impl Project {
    /// Creates a project that applies `model` to `source_table`, with the model's cluster names and
    /// those of its column roles that the table supports.
    pub fn from_model(
        mut model: SavedModel,
        source_table: &SourceTable,
        read_options: ReadOptions,
    ) -> Self {
        let to_annotation = |cluster: &SavedCluster| {
            Some(Mark {
                colour: cluster.color,
                ..Mark::naming(cluster.tag.parse().ok()?, &cluster.name)
            })
        };
        let aggregation = model.get_aggregation();
        // If the lines cannot be aggregated, the session reports the error.
        let aggregated_table = aggregation
            .and_then(|_| prepare_prediction_table(&model, source_table.clone(), None).ok());
        let table = aggregated_table.map_or(Cow::Borrowed(source_table), Cow::Owned);
        let method =
            find_stored_method(&model.method).filter(|&method| method != MethodId::RECOMMENDED);
        let mut settings = Settings {
            // The fresh fit cannot have more clusters than rows.
            k: Some(model.clusters.len().min(table.row_count())),
            methods: method.into_iter().collect(),
            answer: method,
            marks: model.clusters.iter().filter_map(to_annotation).collect(),
            per: aggregation.map(|aggregation| aggregation.entity_column.clone()),
            pivot: aggregation.and_then(Aggregation::get_pivot),
            derived: model.get_derivations().to_vec(),
            plain: !model.preprocessor.is_robust,
            read: read_options,
            ..Settings::default()
        };
        let has_values = |&(index, _): &(usize, &String)| {
            (0..table.row_count())
                .any(|row| !table.get_cell(row, table.get_source_index(index)).trim().is_empty())
        };
        let descriptive_names = aggregation
            .iter()
            .flat_map(|aggregation| &aggregation.output_columns)
            .filter(|output| output.is_descriptive);
        let descriptive_names = descriptive_names.map(|output| &output.name).collect_vec();
        let model_names: HashSet<_> = model.iter_column_names().collect();
        for (_, name) in table.iter_all_names().enumerate().filter(has_values) {
            let is_used = model_names.contains(&**name);
            if is_used || !descriptive_names.contains(&name) {
                settings.column_mut(name).used = Some(is_used);
            }
        }
        let matcher = RoleMatcher { source_table: &table, is_plain: settings.plain };
        // The notices are discarded here, because `find_dropped_roles` reports them for the
        // session.
        _ = matcher.apply_roles(&model.baseline, &mut settings);
        let used_columns = model.iter_column_names().map(str::to_owned).collect_vec();
        align_baseline_spelling(&mut model.baseline, &used_columns, &matcher);
        Self { settings, model, table: None }
    }
}

/// Rewrites the outcome statistics in `baseline` to use the table's spelling of column names and of
/// boolean levels.
fn align_baseline_spelling(
    baseline: &mut TrainingBaseline,
    used_columns: &[String],
    matcher: &RoleMatcher,
) {
    for statistic in
        baseline.statistics.iter_mut().filter(|statistic| !used_columns.contains(&statistic.column))
    {
        if let Some(name) = match_column_name(matcher.source_table, &statistic.column) {
            statistic.column.clone_from(name);
        }
        if let StatisticKind::Proportion(level) = &mut statistic.kind
            && let Some(boolean_value) = parse_boolean(level)
            && let Ok(column) = matcher.read_matching_column(&statistic.column)
            && column.levels().iter().all(|level| parse_boolean(level).is_some())
            && let Some(spelling) =
                column.levels().iter().find(|level| parse_boolean(level) == Some(boolean_value))
        {
            level.clone_from(spelling);
        }
    }
}
