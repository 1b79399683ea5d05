//! Matches the column names in settings to a table, whose column names have normalized whitespace.

use std::mem;

use itertools::{Itertools, chain};
use motley_table::data::question;
use motley_table::read::{SourceTable, Typing};

use super::{ColumnSettings, Settings};

impl Settings {
    /// Replaces each reference to a raw file header with the name of that column in `source_table`.
    /// In a list of chosen columns or of inputs, a range `FIRST..LAST` and the name of a question are
    /// replaced with their columns.
    pub fn resolve_column_names(&mut self, source_table: &SourceTable) {
        let input_lists = self.derived.iter_mut().map(|derivation| &mut derivation.inputs);
        for list in input_lists.chain([&mut self.only]) {
            *list = list
                .iter()
                .flat_map(|reference| expand_reference(source_table, reference))
                .collect();
        }
        let references = chain!(
            &mut self.truth,
            &mut self.target,
            &mut self.outcomes,
            &mut self.totals,
            &mut self.describe,
            &mut self.row_weights,
            &mut self.per,
            self.pivot
                .iter_mut()
                .flat_map(|pivot| [&mut pivot.name_column, &mut pivot.value_column]),
            self.survival.iter_mut().flat_map(|endpoint| [&mut endpoint.time, &mut endpoint.event]),
            self.filters.iter_mut().map(|filter| &mut filter.column),
        );
        for reference in references {
            *reference = source_table.resolve_name(reference);
        }
        for questions in [&mut self.as_one, &mut self.in_full] {
            *questions =
                questions.iter().map(|question| source_table.resolve_name(question)).collect();
        }
        for reference in self.columns.keys().cloned().collect_vec() {
            let name = source_table.resolve_name(&reference);
            if name != reference
                && let Some(overrides) = self.columns.remove(&reference)
            {
                let column = self.column_mut(&name);
                *column = merge_column_settings(mem::take(column), overrides);
            }
        }
    }
}

/// Returns the names that `reference` denotes: those of a column, a range or a question.
fn expand_reference(source_table: &SourceTable, reference: &str) -> Vec<String> {
    let (name, names) = (source_table.resolve_name(reference), source_table.column_names());
    if source_table.iter_all_names().contains(&name) {
        return vec![name];
    }
    let find_index = |reference: &str| {
        let name = source_table.resolve_name(reference);
        names.iter().position(|other| *other == name)
    };
    // A name may end in a period, so every position of the delimiter is tried.
    let range = (0..reference.len()).find_map(|offset| {
        let (first, rest) = reference.split_at_checked(offset)?;
        let last = rest.strip_prefix("..")?;
        find_index(first).zip(find_index(last))
    });
    let has_question =
        |other: &&String| question::split_name(other).is_some_and(|parts| parts.0 == name);
    match range {
        Some((first, last)) => names[first.min(last)..=first.max(last)].to_vec(),
        None if names.iter().any(|other| has_question(&other)) => {
            names.iter().filter(has_question).cloned().collect()
        }
        None => vec![name],
    }
}

/// Merges the settings stored under two spellings of one column name. Non-default fields of
/// `overrides` take precedence over `base`.
fn merge_column_settings(base: ColumnSettings, overrides: ColumnSettings) -> ColumnSettings {
    fn select_field<T: Default + PartialEq>(base_value: T, override_value: T) -> T {
        if override_value == T::default() { base_value } else { override_value }
    }
    let is_weight_default = overrides.weight == ColumnSettings::default().weight;
    ColumnSettings {
        typing: Typing {
            kind: overrides.typing.kind.or(base.typing.kind),
            order: select_field(base.typing.order, overrides.typing.order),
            gap_markers: overrides.typing.gap_markers.or(base.typing.gap_markers),
            date_order: overrides.typing.date_order.or(base.typing.date_order),
            decimal_mark: overrides.typing.decimal_mark.or(base.typing.decimal_mark),
            yes_no_code: overrides.typing.yes_no_code.or(base.typing.yes_no_code),
            tick_box: overrides.typing.tick_box || base.typing.tick_box,
            listed_in: overrides.typing.listed_in.or(base.typing.listed_in),
            blank_value: overrides.typing.blank_value.or(base.typing.blank_value),
            ranked_with: select_field(base.typing.ranked_with, overrides.typing.ranked_with),
            conversion: overrides.typing.conversion.or(base.typing.conversion),
            recodes: select_field(base.typing.recodes, overrides.typing.recodes),
            cycle: overrides.typing.cycle.or(base.typing.cycle),
        },
        used: overrides.used.or(base.used),
        weight: if is_weight_default { base.weight } else { overrides.weight },
        edges: select_field(base.edges, overrides.edges),
        label: overrides.label.or(base.label),
        value_labels: select_field(base.value_labels, overrides.value_labels),
        aggregates: overrides.aggregates.or(base.aggregates),
    }
}
