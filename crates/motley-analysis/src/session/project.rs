//! A project: the settings, the fitted model and optionally the table's file.

use std::collections::HashSet;

use itertools::Itertools;
use motley_cluster::model::SavedModel;
use motley_table::read::{ParsedColumn, SemanticType};
use serde::{Deserialize, Serialize};

use crate::pipeline::{Dataset, LoadedModel};
use crate::selection::ColumnUsage;
use crate::settings::{Role, Settings};

/// The saved state of the analysis of one table.
#[derive(Clone, Debug, PartialEq)]
pub struct Project {
    pub settings: Settings,
    /// The model of the selected clustering, including edits.
    pub model: SavedModel,
    pub table: Option<TableFile>,
}

/// The name and unmodified content of a table's file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableFile {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Project {
    /// Loads the model for `dataset`, which may be a later version of the table that it was fitted
    /// on.
    ///
    /// The saved settings and `settings`, which include any overrides, are both adapted: they take
    /// the model's column types, and lose their references to columns that `dataset` lacks.
    pub(super) fn load_model(self, dataset: &mut Dataset, settings: &mut Settings) -> LoadedModel {
        let Self { settings: mut saved_settings, model, .. } = self;
        saved_settings.resolve_column_names(&dataset.source_table);
        let model = model.adapt_to_file(&dataset.source_table).into_owned();
        let aggregation = model.get_aggregation();
        // Any error recurs when the session applies `settings`, and is reported then.
        _ = dataset.apply_settings_with_aggregation(&saved_settings, aggregation);
        for (name, parse_options) in model.iter_column_options().filter(|_| aggregation.is_none()) {
            if dataset
                .find_column(name)
                .is_some_and(|column| column.to_parse_options() != *parse_options)
            {
                if settings.column(name).typing == saved_settings.column(name).typing {
                    settings.column_mut(name).typing = parse_options.clone();
                }
                saved_settings.column_mut(name).typing = parse_options.clone();
            }
        }

        let missing_columns = find_missing_columns(&saved_settings, dataset);
        if !missing_columns.is_empty() {
            for settings in [&mut saved_settings, settings] {
                let mut names = dataset.list_column_names();
                names.extend(settings.iter_column_names().cloned());
                names.retain(|name| !missing_columns.contains(name));
                settings.keep_only_columns(&names);
            }
        }

        _ = dataset.apply_settings_with_aggregation(&saved_settings, aggregation);
        let model_names: HashSet<_> = model.iter_column_names().collect();
        // An inference that is newer than the model may exclude a column that the model uses.
        let is_wrongly_unused = |(column, usage): &(&ParsedColumn, &ColumnUsage)| {
            model_names.contains(&*column.name)
                && !saved_settings.describe.contains(&column.name)
                && (usage.role == Role::Descriptive
                    || usage.role != Role::Used
                        && column.semantic_type == Some(SemanticType::SurveyWeight))
        };
        let columns = dataset.columns.iter().zip(&dataset.data_selection.column_usages);
        for (column, _) in columns.filter(is_wrongly_unused).collect_vec() {
            for settings in [&mut saved_settings, settings] {
                settings.column_mut(&column.name).used.get_or_insert(true);
            }
        }
        let unused_columns = (dataset
            .data_selection
            .iter_used_columns()
            .map(|index| dataset.columns[index].name.clone()))
        .filter(|name| saved_settings.column(name).used.is_none() && !model_names.contains(&**name))
        .collect();
        LoadedModel { unused_columns, missing_columns, ..LoadedModel::new(saved_settings, model) }
    }
}

/// Lists the columns that `settings` refer to and `dataset` lacks. Filter and entity columns are
/// omitted: they determine the rows, so a table without them is rejected.
fn find_missing_columns(settings: &Settings, dataset: &Dataset) -> Vec<String> {
    let mut ignored_names = dataset.list_column_names();
    ignored_names.extend(settings.filters.iter().map(|filter| filter.column.clone()));
    ignored_names.extend(settings.per.clone());
    settings
        .iter_column_names()
        .filter(|name| !ignored_names.contains(name))
        .unique()
        .cloned()
        .collect()
}

impl TableFile {
    /// The maximum size of a file that is embedded in a project. A browser holds several copies of
    /// it in memory at once.
    pub const MAX_BYTES: usize = 100_000_000;
}
