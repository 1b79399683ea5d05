//! A table with parsed columns, and the role of each row and column under the current settings.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use motley_cluster::labels::Label;
use motley_table::aggregation::{
    AggregatedTable, Aggregation, apply_aggregation, infer_aggregation,
};
use motley_table::data::{Column, QuestionBattery, RatingScale, Values};
use motley_table::derivation::Derivation;
use motley_table::inference::{Inference, TableInferences};
use motley_table::read::{ParsedColumn, SourceTable, Typing};

use super::aggregation_options::build_aggregation_options;
use super::column_parser::ColumnParser;
use crate::explanation::TextIndex;
use crate::row_identity::{MinHashSketch, RowFingerprints, RowKey, RowSet};
use crate::selection::{DataSelection, SelectionInput};
use crate::settings::{Settings, ValidationError};

/// A source table with its parsed columns, which are updated incrementally as the settings change.
pub struct Dataset {
    pub source_table: SourceTable,
    /// The columns of `source_table`, followed by the derived ones.
    pub columns: Vec<ParsedColumn>,
    pub derivations: Vec<AppliedDerivation>,
    pub data_selection: DataSelection,
    /// For each column, its rating scale, if it has one.
    pub rating_scales: Vec<Option<RatingScale>>,
    pub battery: QuestionBattery,
    /// The table before aggregation, if the rows are entities aggregated from the file's lines.
    pub aggregation_source: Option<Box<AggregationSource>>,
    /// The settings and saved aggregation that the rows were last aggregated with.
    aggregation_key: Option<(Settings, Option<Aggregation>)>,
    column_parser: ColumnParser,
    derivation_error: Option<ValidationError>,
    /// For each column of `source_table`, its terms, which are indexed on first use.
    text_indices: Vec<OnceLock<TextIndex>>,
    /// The settings that `data_selection` was last computed from.
    selection_key: Option<Settings>,
    revision: usize,
    fingerprints: Mutex<HashMap<RowKey, Arc<RowFingerprints>>>,
}

/// The lines that an aggregated dataset was built from, and how they were aggregated.
pub struct AggregationSource {
    pub(crate) dataset: Dataset,
    pub(crate) aggregation: Aggregation,
    /// The identifiers of the entities whose lines were all excluded.
    pub(crate) excluded_entities: Vec<String>,
    /// The number of lines dated after the as-of date.
    pub(crate) late_line_count: usize,
}

/// A derivation, with the indices of its columns in the dataset.
pub struct AppliedDerivation {
    /// The definition, whose inputs are all named.
    pub derivation: Derivation,
    pub input_indices: Vec<usize>,
    pub output_indices: std::ops::Range<usize>,
}

impl Dataset {
    /// Wraps `source_table`. No column is parsed until [`Self::apply_settings`] is called.
    pub fn new(source_table: SourceTable) -> Self {
        let (columns, data_selection, rating_scales, column_parser, fingerprints) =
            Default::default();
        Self {
            text_indices: source_table.column_names().iter().map(|_| OnceLock::new()).collect(),
            source_table,
            derivations: Vec::new(),
            derivation_error: None,
            columns,
            data_selection,
            rating_scales,
            column_parser,
            battery: QuestionBattery::default(),
            aggregation_source: None,
            aggregation_key: None,
            selection_key: None,
            revision: 0,
            fingerprints,
        }
    }

    /// Returns the rows' fingerprints under `key`, which are computed once for each key.
    pub(crate) fn get_fingerprints(&self, key: &RowKey) -> Arc<RowFingerprints> {
        let mut cache = self.fingerprints.lock().unwrap_or_else(PoisonError::into_inner);
        let compute_fingerprints = || RowFingerprints::new(&self.source_table, key.clone()).into();
        cache.entry(key.clone()).or_insert_with(compute_fingerprints).clone()
    }

    /// Returns the index of the cluster that `sketch` identifies, and their overlap. `get_label`
    /// maps a row index to its cluster.
    pub(crate) fn find_cluster(
        &self,
        sketch: &MinHashSketch,
        get_label: impl Fn(usize) -> Option<Label>,
    ) -> Option<(usize, f64)> {
        sketch.find_matching_cluster(&self.get_fingerprints(sketch.key()), get_label)
    }

    /// Returns the ascending indices of the rows that are in `row_set`.
    pub fn find_rows(&self, row_set: &RowSet) -> Vec<usize> {
        match row_set.is_empty() {
            true => Vec::new(),
            false => row_set.find_rows(&self.get_fingerprints(row_set.key())),
        }
    }

    /// Counts the distinct rows of `row_set` that the table lacks.
    pub(crate) fn count_missing_rows(&self, row_set: &RowSet) -> usize {
        match row_set.is_empty() {
            true => 0,
            false => row_set.count_missing_rows(&self.get_fingerprints(row_set.key())),
        }
    }

    /// Lists the columns that settings may refer to, including those of the lines before aggregation.
    pub(crate) fn list_column_names(&self) -> Vec<String> {
        let line_columns = self
            .aggregation_source
            .iter()
            .flat_map(|source| source.dataset.source_table.iter_all_names());
        let derived_columns = self.columns.iter().skip(self.source_table.iter_all_names().count());
        let derived_names = derived_columns.map(|column| &column.name);
        self.source_table
            .iter_all_names()
            .chain(derived_names)
            .chain(line_columns)
            .cloned()
            .collect()
    }

    /// Recomputes the aggregation, columns and data selection that `settings` affect.
    ///
    /// # Errors
    /// Returns an error if `settings` are invalid for this table. The columns are still parsed, so
    /// that they can be displayed.
    pub fn apply_settings(&mut self, settings: &Settings) -> Result<(), ValidationError> {
        self.apply_settings_with_aggregation(settings, None)
    }

    /// Applies `settings` like [`Self::apply_settings`], using a model's `saved_aggregation`, if
    /// any, instead of inferring one.
    ///
    /// # Errors
    /// Returns an error if `settings` are invalid for this table, or the lines cannot be
    /// aggregated.
    pub(crate) fn apply_settings_with_aggregation(
        &mut self,
        settings: &Settings,
        saved_aggregation: Option<&Aggregation>,
    ) -> Result<(), ValidationError> {
        let aggregation_result = self.update_aggregation(settings, saved_aggregation);
        let parse_result =
            self.column_parser.update_columns(&self.source_table, &mut self.columns, settings);
        let selection_key = Some(settings.to_selection_settings());
        if self.selection_key != selection_key {
            self.derivation_error = self.update_derived_columns(settings).err().map(Into::into);
            let input = SelectionInput {
                source_table: &self.source_table,
                columns: &self.columns,
                inferences: self.get_inferences(settings),
                derivation_inputs: self
                    .derivations
                    .iter()
                    .flat_map(|applied| applied.input_indices.clone())
                    .collect(),
            };
            self.data_selection =
                DataSelection::new(&input, settings, &self.find_rows(&settings.set_aside));
            self.rating_scales = RatingScale::detect_scales(&self.collect_columns());
            self.battery =
                QuestionBattery::new(&self.rating_scales, self.data_selection.iter_used_columns());
            (self.selection_key, self.revision) = (selection_key, self.revision + 1);
        }
        aggregation_result.and(parse_result)?;
        settings.check(&self.list_column_names())?;
        let error =
            self.derivation_error.as_ref().or(self.data_selection.validation_error.as_ref());
        error.cloned().map_or(Ok(()), Err)
    }

    /// Returns the inferences about the table, unless `settings` disable all of them.
    pub(crate) fn get_inferences(&self, settings: &Settings) -> Option<&TableInferences> {
        self.column_parser.get_inferences(settings)
    }

    /// Returns the options that `column` was parsed with, and the inference that completed them. A
    /// derived column has none.
    pub(crate) fn get_parse_options(&self, column: usize) -> Option<(&Typing, Option<Inference>)> {
        self.column_parser.get_parse_options(column)
    }

    /// Returns the index and terms of each column of free text that `settings` do not exclude.
    pub(crate) fn list_text_columns(&self, settings: &Settings) -> Vec<(usize, &TextIndex)> {
        let is_described = |&(index, _): &(usize, _)| {
            let column = &self.columns[index];
            let is_chosen =
                || column.values == Values::Unread && settings.describe.contains(&column.name);
            (is_chosen() || TextIndex::is_free_text(&self.source_table, index, column))
                && settings.column(&column.name).used.is_none()
        };
        let text_indices = self.text_indices.iter().enumerate().filter(is_described);
        text_indices
            .map(|(index, terms)| {
                (index, terms.get_or_init(|| TextIndex::new(&self.source_table, index)))
            })
            .collect()
    }

    /// Returns the aggregation that produced the rows, if any.
    pub fn get_aggregation(&self) -> Option<&Aggregation> {
        Some(&self.aggregation_source.as_ref()?.aggregation)
    }

    /// Returns whether the row at index `row` has the same response to every rating of the question
    /// battery.
    pub fn is_straight_lined(&self, row: usize) -> bool {
        self.battery.is_straight_lined(|column_index| &self.columns[column_index], row)
    }

    /// Restores the file's original lines, then aggregates them by entity if `settings.per` is set.
    fn update_aggregation(
        &mut self,
        settings: &Settings,
        saved_aggregation: Option<&Aggregation>,
    ) -> Result<(), ValidationError> {
        let aggregation_key = settings
            .per
            .is_some()
            .then(|| (settings.to_selection_settings(), saved_aggregation.cloned()));
        if self.aggregation_key == aggregation_key {
            return Ok(());
        }
        if let Some(source) = self.aggregation_source.take() {
            *self = Self { revision: self.revision + 1, ..source.dataset };
        }
        let Some(entity_column_index) =
            self.source_table.iter_all_names().position(|name| settings.per.as_ref() == Some(name))
        else {
            return Ok(());
        };
        let mut line_settings = Settings {
            columns: settings.columns.clone(),
            plain: settings.plain,
            // A saved aggregation has its own parse options.
            no_infer: match saved_aggregation {
                Some(_) => Inference::ALL.iter().copied().collect(),
                None => settings.no_infer.clone(),
            },
            ..Settings::default()
        };
        for (name, parse_options) in
            saved_aggregation.iter().flat_map(|aggregation| &aggregation.parse_options)
        {
            let column_name = self
                .source_table
                .find_column(name)
                .and_then(|index| self.source_table.iter_all_names().nth(index));
            line_settings.column_mut(column_name.unwrap_or(name)).typing = parse_options.clone();
        }
        line_settings
            .keep_only_columns(&Vec::from_iter(self.source_table.iter_all_names().cloned()));
        self.apply_settings(&line_settings)?;
        let aggregation = match saved_aggregation {
            Some(aggregation) => aggregation.clone(),
            None => {
                let usages = &self.data_selection.column_usages;
                let options =
                    build_aggregation_options(settings, entity_column_index, &self.columns, usages);
                infer_aggregation(&self.source_table, &self.columns, &options)?
            }
        };
        let AggregatedTable { source_table, aggregation, excluded_entities, late_line_count } =
            apply_aggregation(
                &aggregation,
                saved_aggregation.is_some(),
                settings.as_of,
                &self.source_table,
                &self.columns,
            )?;
        let entity_dataset = Self::new(source_table);
        let dataset = std::mem::replace(
            self,
            Self { revision: self.revision + 1, aggregation_key, ..entity_dataset },
        );
        self.aggregation_source = Some(
            AggregationSource { dataset, aggregation, excluded_entities, late_line_count }.into(),
        );
        Ok(())
    }

    /// Returns a counter that increases whenever a column may have been reparsed or changed its
    /// role.
    pub(crate) fn revision(&self) -> usize {
        self.revision
    }

    /// Returns the columns without their parsing metadata.
    pub fn collect_columns(&self) -> Vec<&Column> {
        self.columns.iter().map(|parsed_column| &parsed_column.column).collect()
    }

    /// Returns the column called `name`, if any.
    pub fn find_column(&self, name: &str) -> Option<&ParsedColumn> {
        self.columns.iter().find(|column| column.name == name)
    }
}
