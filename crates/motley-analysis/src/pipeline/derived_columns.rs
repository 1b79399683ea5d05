//! Adds the user's derived columns to a dataset, and traces them to their inputs.

use std::collections::HashMap;

use itertools::Itertools;
use motley_table::data::Kind;
use motley_table::derivation::{DerivationError, Operation};
use motley_table::inference::Suggestion;

use super::column_parser::apply_labels;
use super::{AppliedDerivation, Dataset};
use crate::settings::{ColumnSettings, Settings};

impl Dataset {
    /// Replaces the derived columns with those that `settings` define.
    ///
    /// # Errors
    /// Returns the error of the first derivation that does not apply. Earlier ones are kept.
    pub(super) fn update_derived_columns(
        &mut self,
        settings: &Settings,
    ) -> Result<(), DerivationError> {
        self.columns.truncate(self.source_table.iter_all_names().count());
        self.derivations.clear();
        for derivation in &settings.derived {
            let mut derivation = derivation.clone();
            if derivation.operation == Operation::Proportions && derivation.inputs.is_empty() {
                derivation.inputs = self.list_count_columns(settings);
            }
            let indices: HashMap<_, _> =
                self.columns.iter().map(|column| &*column.name).zip(0..).collect();
            derivation.check_definition(&indices.keys().collect_vec())?;
            let outputs = derivation.compute_columns(|name| {
                let column = &self.columns[*indices.get(name)?];
                Some(column.to_derivation_input(&column.to_parse_options()))
            })?;
            let input_indices = derivation.inputs.iter().map(|name| indices[&**name]).collect();
            let output_indices = self.columns.len()..self.columns.len() + outputs.len();
            for mut output in outputs {
                let ColumnSettings { label, value_labels, .. } = settings.column(&output.name);
                apply_labels(&mut output, (label, value_labels));
                self.columns.push(output);
            }
            self.derivations.push(AppliedDerivation { derivation, input_indices, output_indices });
        }
        Ok(())
    }

    /// Returns the derivation of the column at index `column`, or `None` if the table contains it.
    pub fn find_derivation(&self, column: usize) -> Option<&AppliedDerivation> {
        self.derivations.iter().find(|applied| applied.output_indices.contains(&column))
    }

    /// Returns the derivations that the columns at `column_indices` depend on, in order.
    pub(crate) fn list_required_derivations(
        &self,
        column_indices: &[usize],
    ) -> Vec<&AppliedDerivation> {
        let mut is_required = vec![false; self.columns.len()];
        let mut required_derivations = Vec::new();
        for &index in column_indices {
            is_required[index] = true;
        }
        for applied in self.derivations.iter().rev() {
            if is_required[applied.output_indices.clone()].contains(&true) {
                for &index in &applied.input_indices {
                    is_required[index] = true;
                }
                required_derivations.insert(0, applied);
            }
        }
        required_derivations
    }

    /// Returns the indices of the table's own columns that are used for clustering, directly or through
    /// a derived column.
    pub fn list_input_columns(&self) -> Vec<usize> {
        let used_indices = self.data_selection.iter_used_columns().collect_vec();
        let derivations = self.list_required_derivations(&used_indices);
        let input_indices = derivations.iter().flat_map(|applied| applied.input_indices.clone());
        let indices = used_indices.iter().copied().chain(input_indices).unique();
        indices.filter(|&index| self.find_derivation(index).is_none()).collect()
    }

    /// Returns the suggested inputs of row proportions, or else the usable columns of non-negative
    /// numbers.
    fn list_count_columns(&self, settings: &Settings) -> Vec<String> {
        let suggestions =
            self.get_inferences(settings).into_iter().flat_map(|all| &all.suggestions);
        let suggested_names = suggestions.into_iter().find_map(|suggestion| match suggestion {
            Suggestion::Proportions(names) => Some(names),
            _ => None,
        });
        let columns = self.columns.iter().filter(|column| {
            column.kind == Kind::Number
                && column.exclusion_reason.is_none()
                && !column.as_numbers().iter().any(|&value| value < 0.0)
        });
        let mut names = suggested_names
            .cloned()
            .unwrap_or_else(|| columns.map(|column| column.name.clone()).collect());
        names.retain(|name| {
            settings.column(name).used != Some(false)
                && !settings.iter_role_columns().contains(name)
        });
        names
    }
}
