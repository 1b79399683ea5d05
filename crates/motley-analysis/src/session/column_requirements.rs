//! Determines the columns of a file that its clustering cannot be reproduced without.

use std::collections::HashMap;

use super::Session;
use crate::pipeline::Dataset;
use crate::settings::{Edit, MatchBy};

/// The reason that the clustering depends on a column of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColumnRequirement {
    /// The column is clustered, or a clustered column is derived from it.
    Clustering,
    /// The lines are aggregated by the column, or it is an input of an aggregate.
    Aggregation,
    Filter,
    RowWeights,
    /// The solution was selected to separate the column.
    Target,
    /// An edit identifies its cluster by hashes of the column's cells.
    Edit,
}

impl Session {
    /// Returns the dataset of the file's own lines, before any aggregation.
    pub fn get_file_dataset(&self) -> &Dataset {
        self.dataset().aggregation_source.as_ref().map_or(self.dataset(), |source| &source.dataset)
    }

    /// Lists the name of each column of the file, with the first reason that it is required, if any.
    pub fn list_column_requirements(&self) -> Vec<(&String, Option<ColumnRequirement>)> {
        let (dataset, settings) = (self.get_file_dataset(), self.settings());
        let mut requirements = HashMap::new();
        let mut require = |names: Vec<&String>, requirement| {
            let indices = dataset
                .columns
                .iter()
                .enumerate()
                .filter(|(_, column)| names.contains(&&column.name));
            for index in indices.flat_map(|(index, _)| list_source_indices(dataset, index)) {
                requirements.entry(index).or_insert(requirement);
            }
        };
        match self.dataset().get_aggregation() {
            Some(aggregation) => {
                let inputs =
                    aggregation.output_columns.iter().flat_map(|output| output.iter_input_names());
                let keys = itertools::chain!(
                    [&aggregation.entity_column],
                    &aggregation.order_column,
                    &aggregation.date_column
                );
                require(inputs.chain(keys).collect(), ColumnRequirement::Aggregation);
            }
            None => {
                let used_indices = dataset.data_selection.iter_used_columns();
                require(
                    used_indices.map(|index| &dataset.columns[index].name).collect(),
                    ColumnRequirement::Clustering,
                );
            }
        }
        require(
            settings.filters.iter().map(|filter| &filter.column).collect(),
            ColumnRequirement::Filter,
        );
        require(settings.row_weights.iter().collect(), ColumnRequirement::RowWeights);
        require(settings.target.iter().collect(), ColumnRequirement::Target);
        let anchors = self.report().edit_log.applied_edits.iter().flatten().flat_map(Edit::groups);
        let names = dataset.source_table.column_names();
        for anchor in anchors {
            if let MatchBy::Rows(sketch) = &anchor.known_by {
                require(
                    names.iter().filter(|name| sketch.key().has_column(name)).collect(),
                    ColumnRequirement::Edit,
                );
            }
        }
        names
            .iter()
            .enumerate()
            .map(|(index, name)| (name, requirements.get(&index).copied()))
            .collect()
    }
}

/// Lists the indices of the file's columns that the column at `index` of `dataset` is read or derived
/// from.
pub(super) fn list_source_indices(dataset: &Dataset, index: usize) -> Vec<usize> {
    match dataset.find_derivation(index) {
        Some(applied) => applied
            .input_indices
            .iter()
            .flat_map(|&input| list_source_indices(dataset, input))
            .collect(),
        None => vec![dataset.source_table.get_source_index(index)],
    }
}
