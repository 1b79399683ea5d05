//! Changes to the settings that choose, derive and reshape the clustered columns.

use motley_table::derivation::{Derivation, Operation};
use motley_table::inference::{Inference, Suggestion};

use super::Settings;

impl Settings {
    /// Makes `names` the only clustered columns, whatever roles they and the other columns had.
    #[doc(hidden)]
    pub fn choose_columns(&mut self, names: Vec<String>) {
        for name in &names {
            self.release(name);
            if let Some(column) = self.columns.get_mut(name) {
                column.used.take_if(|is_used| !*is_used);
            }
        }
        for (_, column) in self.columns.iter_mut().filter(|(name, _)| !names.contains(name)) {
            column.used.take_if(|is_used| *is_used);
        }
        self.only = names;
    }

    /// Adds `derivation`, and includes its column among the chosen ones if there are any.
    #[doc(hidden)]
    pub fn add_derivation(&mut self, derivation: Derivation) {
        if !self.only.is_empty() {
            self.only.retain(|name| !derivation.inputs.contains(name));
            self.only.extend(derivation.list_output_names());
        }
        self.derived.push(derivation);
    }

    /// Removes the derivation called `name`, and every setting that depends on its columns.
    /// `column_names` are those of the dataset.
    #[doc(hidden)]
    pub fn remove_derivation(&mut self, name: &str, column_names: &[String]) {
        let table_names = column_names.iter().filter(|name| !self.is_derived_name(name));
        let table_names = Vec::from_iter(table_names.cloned());
        self.derived.retain(|derivation| derivation.name != name);
        self.keep_only_columns(&table_names);
    }

    /// Applies the change that `suggestion` proposes.
    #[doc(hidden)]
    pub fn accept_suggestion(&mut self, suggestion: &Suggestion) {
        match suggestion.clone() {
            Suggestion::Transpose => self.read.transpose = true,
            Suggestion::Pivot { entity_column, pivot } => {
                (self.per, self.pivot) = (Some(entity_column), Some(pivot))
            }
            Suggestion::Proportions(names) => {
                self.add_derivation(Derivation::from_row_proportions(names))
            }
            Suggestion::ConvertUnits(conversions) => {
                for (name, conversion) in conversions {
                    self.column_mut(&name).typing.conversion = Some(conversion);
                }
            }
            Suggestion::FillBlanks(names) => {
                for name in names {
                    self.column_mut(&name).typing.blank_value = Some(0.0);
                }
            }
        }
    }

    /// Returns whether any inference about the whole table is enabled.
    pub(crate) fn allows_inference(&self) -> bool {
        !self.plain && self.no_infer.len() < Inference::ALL.len()
    }

    /// Returns whether one of [`Self::derived`] produces a column called `name`.
    pub(super) fn is_derived_name(&self, name: &str) -> bool {
        self.derived.iter().any(|derivation| match derivation.operation {
            Operation::Proportions => {
                name.strip_prefix(&derivation.name).is_some_and(|rest| rest.starts_with(": "))
            }
            _ => derivation.name == name,
        })
    }
}
