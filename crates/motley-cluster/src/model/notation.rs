//! Adapts a saved model to the notation of the file that it is applied to.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::RangeInclusive;

use itertools::Itertools;
use motley_table::data::find_min_max;
use motley_table::read::{SourceTable, Typing, adapt_parse_options};

use super::SavedModel;

impl SavedModel {
    /// Returns the model with the decimal separators and date orders of `source_table`, the new file
    /// before any aggregation.
    pub fn adapt_to_file(&self, source_table: &SourceTable) -> Cow<'_, Self> {
        let saved_options = match &self.entities {
            Some(entities) => entities
                .aggregation
                .parse_options
                .iter()
                .map(|(name, parse_options)| (&**name, parse_options))
                .collect_vec(),
            None => self.iter_column_options().collect_vec(),
        };
        let adapt_options = |&(name, parse_options): &(&str, &Typing)| {
            adapt_parse_options(
                source_table,
                name,
                parse_options,
                self.compute_fitted_magnitudes(name),
            )
        };
        let adapted_options = saved_options.iter().map(adapt_options).collect_vec();
        if adapted_options.iter().eq(saved_options.iter().map(|&(_, parse_options)| parse_options))
        {
            return Cow::Borrowed(self);
        }
        let names = saved_options.iter().map(|&(name, _)| name);
        let adapted_options: HashMap<_, _> = names.zip(adapted_options).collect();
        let replace_options = |name: &str, parse_options: &mut Typing| {
            if let Some(adapted_options) = adapted_options.get(name) {
                parse_options.clone_from(adapted_options);
            }
        };
        let mut model = self.clone();
        let named_options = match &mut model.entities {
            Some(entities) => Some(&mut entities.aggregation.parse_options),
            None => {
                for (name, parse_options) in self.iter_column_names().zip(&mut model.parse_options)
                {
                    replace_options(name, parse_options);
                }
                model.derived.as_mut().map(|derived| &mut derived.input_options)
            }
        };
        for (name, parse_options) in named_options.into_iter().flatten() {
            replace_options(name, parse_options);
        }
        Cow::Owned(model)
    }

    /// Returns bounds on the fitted absolute values of the file's column `name`.
    fn compute_fitted_magnitudes(&self, name: &str) -> Option<RangeInclusive<f64>> {
        let is_derived = |feature_name: &str| match &self.entities {
            Some(entities) => (entities.aggregation.output_columns.iter()).any(|output_column| {
                output_column.name == feature_name && output_column.source == name
            }),
            None => feature_name == name,
        };
        let features =
            self.preprocessor.numeric_features.iter().filter(|feature| is_derived(&feature.column));
        let (low, high) = find_min_max(
            features.flat_map(|feature| [feature.unscale_value(0.0), feature.unscale_value(1.0)]),
        )?;
        // An aggregated sum gives no lower bound on a single source row.
        let min_magnitude =
            if self.entities.is_some() { 0.0 } else { 0.0_f64.clamp(low, high).abs() };
        Some(min_magnitude..=low.abs().max(high.abs()))
    }
}
