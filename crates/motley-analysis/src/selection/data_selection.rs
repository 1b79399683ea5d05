//! Selection of the rows and columns that are used for clustering, and their weights.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;
use motley_cluster::preprocessing::redundancy;
use motley_cluster::preprocessing::redundancy::Redundancy;
use motley_table::data::{Column, Kind, RowWeights, question};
use motley_table::inference::TableInferences;
use motley_table::read::{ParsedColumn, SemanticType, SourceTable};

use super::roles::{DefaultUse, determine_role};
use super::{ExclusionReason, build_survival_data, read_row_weights};
use crate::explanation::SurvivalData;
use crate::settings::{ColumnExclusion, ColumnRedundancy, Role, Settings, ValidationError};

/// The minimum number of checkbox columns at which a question can dominate the distance.
const MIN_DOMINANT_CHECKBOX_COUNT: usize = 5;

/// The parsed table that a selection is made from.
pub(crate) struct SelectionInput<'a> {
    pub source_table: &'a SourceTable,
    pub columns: &'a [ParsedColumn],
    pub inferences: Option<&'a TableInferences>,
    /// The indices of the columns that others are derived from.
    pub derivation_inputs: HashSet<usize>,
}

/// The rows, columns and weights that a table's settings select for clustering.
#[derive(Default)]
pub struct DataSelection {
    /// The exclusion reason of each row. Empty if the settings exclude no rows.
    pub exclusions: Vec<Option<ExclusionReason>>,
    /// The role and weight of each column.
    pub column_usages: Vec<ColumnUsage>,
    /// The questions whose columns together have the weight of one column.
    pub shared_weight_questions: BTreeSet<String>,
    /// The names of each set of nested location columns that together have the weight of one column.
    pub shared_weight_hierarchies: Vec<Vec<String>>,
    pub weights: RowWeights,
    pub survival_data: Option<SurvivalData>,
    /// The error, if any, from applying the filters, the row weights or the survival endpoint.
    pub validation_error: Option<ValidationError>,
}

/// How one column is used for clustering.
pub struct ColumnUsage {
    pub role: Role,
    pub weight: f32,
    /// The levels that are treated as missing because they duplicate other columns.
    pub masked_levels: Vec<String>,
    /// How this column duplicates other columns, if it does.
    pub redundancy: Option<ColumnRedundancy>,
}

impl DataSelection {
    /// Applies `settings` to the columns of `input`. `manual_rows` are the indices of the
    /// rows in [`Settings::set_aside`]. An invalid setting is recorded in `validation_error`.
    pub(crate) fn new(input: &SelectionInput, settings: &Settings, manual_rows: &[usize]) -> Self {
        let SelectionInput { source_table, columns, .. } = *input;
        let chosen_names = settings.only.iter().map(String::as_str).collect();
        let mut selection = Self { weights: source_table.weights().clone(), ..Self::default() };
        selection.validation_error =
            selection.apply_row_settings(source_table, columns, settings, manual_rows).err();
        let masked_columns =
            columns.iter().map(|column| selection.mask_excluded_rows(column)).collect_vec();
        for (index, (column, parsed_column)) in masked_columns.iter().zip(columns).enumerate() {
            let source_index = source_table.get_source_index(index);
            let is_hidden = settings.skip_hidden
                && source_table.layout().hidden_columns.contains(&source_index);
            let exclusion_reason = parsed_column
                .exclusion_reason
                .clone()
                .map(ColumnExclusion::Unsuitable)
                .or(is_hidden.then_some(ColumnExclusion::Hidden));
            let mut usage = ColumnUsage {
                role: determine_role(
                    column,
                    exclusion_reason,
                    input.determine_default_use(index, &chosen_names, settings),
                    settings,
                ),
                weight: settings.compute_column_weight(column),
                masked_levels: Vec::new(),
                redundancy: None,
            };
            if source_index != index {
                usage.inherit_from_source(
                    &columns[source_index],
                    &selection.column_usages[source_index],
                    settings,
                );
            }
            selection.column_usages.push(usage);
        }
        if !settings.plain {
            selection.exclude_date_components(&masked_columns, columns, settings);
            selection.exclude_redundant_columns(
                &masked_columns,
                source_table.row_count(),
                settings,
            );
        }
        selection.apply_question_weights(source_table, columns, settings);
        for hierarchy in input.inferences.iter().flat_map(|inferences| &inferences.hierarchies) {
            selection.apply_hierarchy_weights(hierarchy, columns, settings);
        }
        selection
    }

    /// Iterates over the indices of the columns that are used for clustering.
    pub fn iter_used_columns(&self) -> impl Iterator<Item = usize> {
        self.column_usages.iter().positions(|usage| usage.role == Role::Used)
    }

    /// Returns the reason that `row` is excluded, or `None` if it is included.
    pub(crate) fn get_exclusion_reason(&self, row: usize) -> Option<ExclusionReason> {
        *self.exclusions.get(row)?
    }

    /// Returns `column` with the values of excluded rows replaced by missing values, so that they
    /// affect no statistic.
    pub(crate) fn mask_excluded_rows<'a>(&self, column: &'a Column) -> Cow<'a, Column> {
        match self.exclusions.is_empty() {
            true => Cow::Borrowed(column),
            false => Cow::Owned(column.mask_rows(|row| self.exclusions[row].is_some())),
        }
    }

    /// Applies the row exclusions, the row weights and the survival endpoint of `settings`.
    fn apply_row_settings(
        &mut self,
        source_table: &SourceTable,
        columns: &[ParsedColumn],
        settings: &Settings,
        manual_rows: &[usize],
    ) -> Result<(), ValidationError> {
        self.exclusions =
            ExclusionReason::compute_for_rows(source_table, columns, settings, manual_rows)?;
        if let Some(column) =
            columns.iter().find(|column| settings.row_weights.as_ref() == Some(&column.name))
        {
            self.weights =
                read_row_weights(source_table, column, &mut self.exclusions).map_err(|error| {
                    ValidationError::InvalidRowWeights { column: column.name.clone(), error }
                })?;
        }
        if let Some(endpoint) = &settings.survival {
            self.survival_data = build_survival_data(endpoint, source_table, columns)?;
        }
        Ok(())
    }

    /// Excludes columns, and masks levels, that duplicate another used column, unless the user
    /// explicitly included them.
    fn exclude_redundant_columns(
        &mut self,
        columns: &[Cow<Column>],
        row_count: usize,
        settings: &Settings,
    ) {
        let used_indices = self.iter_used_columns().collect_vec();
        let used_columns = used_indices.iter().map(|&index| &*columns[index]).collect_vec();
        for ((column, &index), redundancy) in used_columns
            .iter()
            .zip(&used_indices)
            .zip(redundancy::find_redundancies(&used_columns, row_count))
        {
            let (usage, is_forced) =
                (&mut self.column_usages[index], settings.column(&column.name).is_insisted_on());
            match redundancy {
                Some(Redundancy::Column(original_index)) => {
                    let redundancy =
                        ColumnRedundancy::Column(used_columns[original_index].name.clone());
                    if !is_forced {
                        usage.role = Role::Excluded(ColumnExclusion::Redundant(redundancy.clone()));
                    }
                    usage.redundancy = Some(redundancy);
                }
                Some(Redundancy::Levels(levels)) => {
                    let names =
                        levels.iter().map(|&(code, _)| column.levels()[code].clone()).collect_vec();
                    let original_names =
                        levels.iter().map(|&(_, index)| used_columns[index].name.clone()).unique();
                    usage.redundancy = Some(ColumnRedundancy::Levels {
                        levels: names.clone(),
                        columns: original_names.collect(),
                    });
                    usage.masked_levels = if is_forced { Vec::new() } else { names };
                }
                None => {}
            }
        }
    }

    /// Excludes columns that are a component of a date column, if that date is used or only records
    /// when the row was collected.
    fn exclude_date_components(
        &mut self,
        columns: &[Cow<Column>],
        parsed_columns: &[ParsedColumn],
        settings: &Settings,
    ) {
        let is_eligible = |&index: &usize| {
            self.column_usages[index].role == Role::Used
                || parsed_columns[index].semantic_type == Some(SemanticType::CollectionMetadata)
        };
        let date_indices = (0..columns.len())
            .filter(|&index| columns[index].kind == Kind::Date)
            .filter(is_eligible)
            .collect_vec();
        for index in self.iter_used_columns().collect_vec() {
            if let Some(&date_index) = date_indices.iter().find(|&&date_index| {
                redundancy::is_date_component(&columns[index], &columns[date_index])
            }) {
                let redundancy = ColumnRedundancy::DateComponent(columns[date_index].name.clone());
                if !settings.column(&columns[index].name).is_insisted_on() {
                    self.column_usages[index].role =
                        Role::Excluded(ColumnExclusion::Redundant(redundancy.clone()));
                }
                self.column_usages[index].redundancy = Some(redundancy);
            }
        }
    }

    /// Gives the used columns of a location `hierarchy` the combined weight of one column, unless the
    /// user set the weight of any.
    fn apply_hierarchy_weights(
        &mut self,
        hierarchy: &[usize],
        columns: &[ParsedColumn],
        settings: &Settings,
    ) {
        let used_indices =
            self.iter_used_columns().filter(|index| hierarchy.contains(index)).collect_vec();
        let names = used_indices.iter().map(|&index| columns[index].name.clone()).collect_vec();
        if names.len() > 1 && names.iter().all(|name| settings.column(name).weight == 1.0) {
            for index in used_indices {
                self.column_usages[index].weight /= names.len() as f32;
            }
            self.shared_weight_hierarchies.push(names);
        }
    }

    /// Gives all columns of a question the combined weight of one column if `settings` request it
    /// or, by default, if it has at least as many checkboxes as the table has questions. The
    /// default also applies to the proportions aggregated from one column.
    fn apply_question_weights(
        &mut self,
        source_table: &SourceTable,
        columns: &[ParsedColumn],
        settings: &Settings,
    ) {
        let get_question = |&index: &usize| {
            question::split_name(&columns[index].name).map(|(question, _)| question)
        };
        let blocks = self
            .iter_used_columns()
            .filter_map(|index| Some((get_question(&index)?, index)))
            .into_group_map();
        let count_checkboxes =
            |block: &[usize]| block.iter().filter(|&&index| columns[index].is_tick_box).count();
        let question_count = self.iter_used_columns().count()
            - blocks.values().map(|block| count_checkboxes(block).saturating_sub(1)).sum::<usize>();
        for (name, block) in blocks {
            let is_dominant = count_checkboxes(&block)
                >= question_count.max(MIN_DOMINANT_CHECKBOX_COUNT)
                && question_count > 1
                || source_table
                    .get_derivation(block[0])
                    .is_some_and(|derivation| derivation.is_proportion)
                    && block.len() > 1;
            if settings.as_one.contains(name)
                || is_dominant && !settings.plain && !settings.in_full.contains(name)
            {
                for &index in &block {
                    self.column_usages[index].weight /= block.len() as f32;
                }
                self.shared_weight_questions.insert(name.to_owned());
            }
        }
    }
}

impl SelectionInput<'_> {
    /// Returns how the column at `index` is used unless its own settings decide that. `chosen_names`
    /// are those of [`Settings::only`].
    fn determine_default_use(
        &self,
        index: usize,
        chosen_names: &HashSet<&str>,
        settings: &Settings,
    ) -> DefaultUse {
        let column = &self.columns[index];
        let source_column = &self.columns[self.source_table.get_source_index(index)];
        let is_descriptive = !chosen_names.is_empty()
            || self.derivation_inputs.contains(&index)
            || self
                .source_table
                .get_derivation(index)
                .is_some_and(|derivation| derivation.is_descriptive)
            || self.inferences.is_some_and(|all| all.is_descriptive(index, &settings.no_infer));
        // Choosing a list column chooses its options, as they would be used by default.
        if chosen_names.contains(&*column.name)
            && column.semantic_type != Some(SemanticType::MultiSelect)
        {
            DefaultUse::Chosen
        } else if is_descriptive && !chosen_names.contains(&*source_column.name) {
            DefaultUse::Descriptive
        } else {
            DefaultUse::Inferred
        }
    }
}

impl ColumnUsage {
    /// Propagates the user's weight and role of the multi-select `source_column` to this column,
    /// which is one of its options.
    fn inherit_from_source(
        &mut self,
        source_column: &ParsedColumn,
        source_usage: &Self,
        settings: &Settings,
    ) {
        let source_settings = settings.column(&source_column.name);
        let is_split = source_column.semantic_type == Some(SemanticType::MultiSelect)
            && matches!(source_usage.role, Role::Excluded(_))
            && source_settings.used.is_none()
            && source_settings.weight > 0.0;
        self.weight *= source_settings.weight;
        if self.role == Role::Used && !is_split {
            self.role = Role::Excluded(ColumnExclusion::SourceNotSplit {
                source_column: source_column.name.clone(),
            });
        }
    }
}
