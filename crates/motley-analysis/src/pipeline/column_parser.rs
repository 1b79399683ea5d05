//! Parses the columns of a table incrementally, as the settings change.

use std::collections::BTreeMap;

use motley_table::data::Kind;
use motley_table::inference::{Inference, TableInferences};
use motley_table::read::{ParsedColumn, SourceTable, TypeReason, Typing, read_column};

use crate::settings::{ColumnSettings, Settings, ValidationError};

/// A column's label, and the labels of its values.
type ColumnLabels = (Option<String>, BTreeMap<String, String>);

/// The inputs of one parse of a column.
#[derive(PartialEq)]
struct ParseKey {
    /// The user's parse options, with the inferred ones added.
    parse_options: Typing,
    inference: Option<Inference>,
    is_plain: bool,
    /// The labels of the column, and of its source column.
    labels: [ColumnLabels; 2],
}

/// The state that determines which columns must be parsed again.
#[derive(Default)]
pub(super) struct ColumnParser {
    parse_keys: Vec<ParseKey>,
    /// `None` until settings allow an inference.
    inferences: Option<TableInferences>,
}

impl ColumnParser {
    /// Parses each of the `columns` of `source_table` whose options changed. If the requested options
    /// fail, the column is parsed with inferred options and the error is returned.
    pub(super) fn update_columns(
        &mut self,
        source_table: &SourceTable,
        columns: &mut Vec<ParsedColumn>,
        settings: &Settings,
    ) -> Result<(), ValidationError> {
        if self.inferences.is_none() && settings.allows_inference() {
            self.parse_columns(source_table, columns, &Settings::default())?;
            let source_columns = &columns[..self.parse_keys.len()];
            self.inferences = Some(TableInferences::new(source_table, source_columns));
        }
        self.parse_columns(source_table, columns, settings)
    }

    /// Returns the inferences about the table, unless `settings` disable all of them.
    pub(super) fn get_inferences(&self, settings: &Settings) -> Option<&TableInferences> {
        self.inferences.as_ref().filter(|_| settings.allows_inference())
    }

    /// Returns the options that `column` was parsed with, and the inference that completed them.
    pub(super) fn get_parse_options(&self, column: usize) -> Option<(&Typing, Option<Inference>)> {
        self.parse_keys.get(column).map(|key| (&key.parse_options, key.inference))
    }

    fn parse_columns(
        &mut self,
        source_table: &SourceTable,
        columns: &mut Vec<ParsedColumn>,
        settings: &Settings,
    ) -> Result<(), ValidationError> {
        let mut result = Ok(());
        for (index, name) in source_table.iter_all_names().enumerate() {
            let source_index = source_table.get_source_index(index);
            let is_rank = source_index != index && columns[source_index].kind == Kind::Ranking;
            let mut key = self.build_key(source_table, index, name, is_rank, settings);
            if self.parse_keys.get(index) == Some(&key) {
                continue;
            }
            let mut parsed_column =
                read_column(source_table, index, &key.parse_options, key.is_plain).or_else(
                    |error| {
                        (result, key.parse_options) = (Err(error.into()), Typing::default());
                        read_column(source_table, index, &key.parse_options, key.is_plain)
                    },
                )?;
            if key.inference.is_some() && parsed_column.reason == TypeReason::SetByUser {
                parsed_column.reason = TypeReason::Numbers;
            }
            if let Some(option) = source_table.get_option_column(index) {
                let (list_column, option) =
                    (&columns[source_index], &option.multi_select_option.option);
                let option_text = list_column.show_level(option);
                if list_column.label.is_some() || option_text != option {
                    parsed_column.column.label =
                        Some(format!("{}: {option_text}", list_column.title()));
                }
            }
            apply_labels(&mut parsed_column, key.labels[0].clone());
            if index < self.parse_keys.len() {
                (columns[index], self.parse_keys[index]) = (parsed_column, key);
            } else {
                columns.push(parsed_column);
                self.parse_keys.push(key);
            }
        }
        result
    }

    /// Builds the key of the column `name` at `index`. `is_rank` is whether it is an option of a
    /// ranking.
    fn build_key(
        &self,
        source_table: &SourceTable,
        index: usize,
        name: &str,
        is_rank: bool,
        settings: &Settings,
    ) -> ParseKey {
        let ColumnSettings { typing: mut parse_options, label, value_labels, .. } =
            settings.column(name);
        parse_options.kind = parse_options.kind.or(is_rank.then_some(Kind::Number));
        let (parse_options, inference) = match self.get_inferences(settings) {
            Some(inferences) => {
                inferences.complete_parse_options(index, parse_options, &settings.no_infer)
            }
            None => (parse_options, None),
        };
        let source =
            settings.column(&source_table.column_names()[source_table.get_source_index(index)]);
        let labels = [(label, value_labels), (source.label, source.value_labels)];
        ParseKey { parse_options, inference, is_plain: settings.plain, labels }
    }
}

/// Gives `parsed_column` the user's labels. An empty `label` removes the column's own.
pub(super) fn apply_labels(parsed_column: &mut ParsedColumn, (label, value_labels): ColumnLabels) {
    let column = &mut parsed_column.column;
    column.label = label.or(column.label.take()).filter(|label| !label.is_empty());
    // The user's labels are inserted first, because the first label of a value takes precedence.
    column.value_labels.splice(..0, value_labels);
}
