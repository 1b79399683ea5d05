//! A serializable description of how a table was parsed and how its columns are used.

use std::collections::BTreeSet;

use itertools::Itertools;
use motley_table::aggregation::Aggregate;
use motley_table::data::{ColumnSummary, Kind, question};
use motley_table::inference::{Inference, Suggestion};
use motley_table::read::{FileLayout, ParsedColumn, ReadNotice, SemanticType, TypeReason};
use serde::{Deserialize, Serialize};

use super::inference_report::{find_open_suggestion, list_applied_inferences};
use crate::pipeline::{AggregationSource, Dataset};
use crate::selection::{ColumnUsage, is_likely_outcome};
use crate::settings::{ColumnRedundancy, Endpoint, Role, Settings};

/// A column's levels are listed for reordering only if there are at most this many.
const MAX_LISTED_LEVEL_COUNT: usize = 300;

/// The layout and columns of a table under the current settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableReport {
    pub row_count: usize,
    pub layout: FileLayout,
    pub columns: Vec<ColumnReport>,
    /// The questions whose columns together have the weight of one column.
    pub shared_weight_questions: BTreeSet<String>,
    /// The names of each set of nested location columns that together have the weight of one column.
    pub shared_weight_hierarchies: Vec<Vec<String>>,
    /// The inferences in effect, each with the names of its columns.
    pub inferences: Vec<(Inference, Vec<String>)>,
    /// The one question about an ambiguous table.
    pub suggestion: Option<Suggestion>,
    /// The notices that concern no single column.
    pub notices: Vec<ReadNotice>,
    /// Whether the clustering uses a battery of ratings on one scale.
    pub has_battery: bool,
    /// The pairs of columns that may form a survival outcome.
    pub likely_survival: Vec<Endpoint>,
    /// The file's original columns, if the rows are entities aggregated from its lines.
    pub line_columns: Vec<LineColumn>,
}

/// A column of the file before aggregation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineColumn {
    pub name: String,
    pub kind: Kind,
    /// The name and aggregate function of each column that is derived from this one.
    pub derived_columns: Vec<(String, Aggregate)>,
}

/// The type, role and summary statistics of one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnReport {
    pub name: String,
    pub label: Option<String>,
    pub value_labels: Vec<(String, String)>,
    /// The index of the file's column that this one is read from. A derived column has its own index.
    pub source_index: usize,
    pub kind: Kind,
    pub semantic_type: Option<SemanticType>,
    pub is_possibly_nominal: bool,
    pub role: Role,
    /// The effective weight, after applying the balance setting and any shared question weight.
    pub weight: f32,
    pub missing_count: usize,
    /// The reason that the column has this `kind`.
    pub reason: TypeReason,
    pub notices: Vec<ReadNotice>,
    pub missing_markers: Vec<String>,
    pub summary: ColumnSummary,
    /// All levels in order, or none if there are more than [`MAX_LISTED_LEVEL_COUNT`].
    pub levels: Vec<String>,
    /// How the column duplicates other columns, if it does.
    pub redundancy: Option<ColumnRedundancy>,
    /// The survey question that the column shares with other columns.
    pub question: Option<String>,
    /// Whether the column appears to be an outcome, and is used for clustering only by default.
    pub is_likely_outcome: bool,
}

impl TableReport {
    /// Describes a dataset under `settings`.
    pub fn new(dataset: &Dataset, settings: &Settings) -> Self {
        let Dataset { source_table, columns, data_selection, battery, aggregation_source, .. } =
            dataset;
        let used_columns = || data_selection.iter_used_columns().map(|index| &columns[index]);
        let is_mostly_numeric =
            4 * used_columns().filter(|column| column.kind == Kind::Number).count()
                >= 3 * used_columns().count();
        let has_no_role = |name: &str| {
            settings.column(name).used.is_none()
                && !settings.iter_role_columns().any(|role_column| role_column == name)
        };
        let likely_survival = if settings.survival.is_none() {
            Endpoint::likely(columns, has_no_role)
        } else {
            Vec::new()
        };
        let question_sizes = columns.iter().filter_map(get_question).counts();
        let describe_column =
            |(index, (column, usage)): (usize, (&ParsedColumn, &ColumnUsage))| ColumnReport {
                name: column.name.clone(),
                label: column.label.clone(),
                value_labels: column
                    .value_labels
                    .iter()
                    .unique_by(|entry| &entry.0)
                    .cloned()
                    .collect(),
                source_index: source_table.get_source_index(index),
                kind: column.kind,
                semantic_type: column.semantic_type,
                is_possibly_nominal: column.is_possibly_nominal,
                role: usage.role.clone(),
                weight: usage.weight,
                missing_count: column.gaps(),
                reason: column.reason.clone(),

                notices: column.notices.clone(),
                missing_markers: column.missing_markers.clone(),
                summary: ColumnSummary::from_column(column),
                levels: Some(column.levels())
                    .filter(|levels| levels.len() <= MAX_LISTED_LEVEL_COUNT)
                    .unwrap_or_default()
                    .to_vec(),
                redundancy: usage.redundancy.clone(),
                question: get_question(column)
                    .filter(|question| question_sizes[question] > 1)
                    .map(str::to_owned),
                is_likely_outcome: usage.role == Role::Used
                    && !settings.column(&column.name).is_insisted_on()
                    && settings.only.is_empty()
                    && likely_survival.iter().all(|endpoint| endpoint.event != column.name)
                    && is_likely_outcome(
                        column,
                        index + 1 == source_table.column_names().len(),
                        is_mostly_numeric,
                    ),
            };
        Self {
            row_count: source_table.row_count(),
            layout: source_table.layout().clone(),
            columns: columns
                .iter()
                .zip(&data_selection.column_usages)
                .enumerate()
                .map(describe_column)
                .collect(),
            shared_weight_questions: data_selection.shared_weight_questions.clone(),
            shared_weight_hierarchies: data_selection.shared_weight_hierarchies.clone(),
            inferences: list_applied_inferences(dataset, settings),
            suggestion: find_open_suggestion(dataset, settings),
            notices: source_table.notices().to_vec(),
            has_battery: !battery.is_empty(),
            line_columns: aggregation_source
                .as_deref()
                .map(describe_line_columns)
                .unwrap_or_default(),
            likely_survival,
        }
    }

    /// Returns the name of every column that the settings may refer to.
    pub fn list_column_names(&self) -> Vec<String> {
        let line_column_names = self.line_columns.iter().map(|column| &column.name);
        self.columns.iter().map(|column| &column.name).chain(line_column_names).cloned().collect()
    }

    /// Returns whether the table appears to be a survey or study, for which crosstabs are useful.
    pub fn is_study(&self) -> bool {
        let has_study_role = |column: &ColumnReport| {
            matches!(
                column.role,
                Role::Descriptive | Role::Outcome | Role::Survival | Role::RowWeights
            )
        };
        self.has_battery || self.columns.iter().any(has_study_role)
    }

    /// Iterates over the columns, except the options of list columns and the derived columns.
    pub fn iter_source_columns(&self) -> impl Iterator<Item = &ColumnReport> + Clone {
        self.columns.iter().take_while(|column| {
            column.semantic_type != Some(SemanticType::MultiSelectOption) && !column.is_derived()
        })
    }

    /// Returns each survey question that has several columns used for clustering, with the number
    /// of those columns.
    pub fn list_used_questions(&self) -> Vec<(String, usize)> {
        let used_columns = self.columns.iter().filter(|column| column.role == Role::Used);
        let questions = used_columns.filter_map(|column| column.question.as_ref());
        let question_sizes = questions.clone().counts();
        let sized_questions =
            questions.unique().map(|question| (question.clone(), question_sizes[question]));
        sized_questions.filter(|&(_, size)| size > 1).collect()
    }
}

impl ColumnReport {
    /// Returns whether the user derived the column from others.
    pub fn is_derived(&self) -> bool {
        matches!(self.reason, TypeReason::Formula(_))
    }
}

fn describe_line_columns(
    AggregationSource { dataset, aggregation, .. }: &AggregationSource,
) -> Vec<LineColumn> {
    let describe_column = |column: &ParsedColumn| {
        let outputs =
            aggregation.output_columns.iter().filter(|output| output.source == column.name);
        let derived_columns =
            outputs.map(|output| (output.name.clone(), output.aggregate)).collect();
        LineColumn { name: column.name.clone(), kind: column.kind, derived_columns }
    };
    dataset.columns.iter().map(describe_column).collect()
}

fn get_question(column: &ParsedColumn) -> Option<&str> {
    question::split_name(&column.name).map(|(question, _)| question)
}
