//! Notices that tell the user how a table was processed.

use itertools::Itertools;
use motley_cluster::preprocessing::{Preprocessor, RARE_LEVEL_PROPORTION};
use motley_table::data::Kind;
use motley_table::inference::{Inference, Suggestion};
use motley_table::line_numbers::LineNumbers;
use motley_table::read::ReadNotice;
use serde::{Deserialize, Serialize};

use super::{DroppedRole, RoleError};
use crate::pipeline::{Dataset, PreparedData, RowCounts, Solution};
use crate::settings::{ColumnExclusion, Edit, Endpoint};

/// A warning or remark about how a table was read, prepared, clustered or predicted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Notice {
    Read(ReadNotice),
    /// An inference in effect, with the names of its columns.
    Inference(Inference, Vec<String>),
    Suggestion(Suggestion),
    /// Nested location columns that together have the weight of one column.
    SharedWeightHierarchy(Vec<String>),
    /// Columns that were inferred to be of this kind, which is `Duration` or `Circular`.
    InferredKind(Kind, Vec<String>),
    LikelyOutcome(String),
    LikelySurvival(Vec<Endpoint>),
    AmountsOrCodes(Vec<String>),
    /// A question whose columns together have the weight of one column.
    SharedWeightQuestion(String),
    ExcludedColumn {
        column: String,
        reason: ColumnExclusion,
    },
    ExcludedRows(RowCounts),
    EmptyRows(LineNumbers),
    MostlyEmptyRows(LineNumbers),
    /// Rows that have the same response to every rating of a question battery.
    StraightLinedRows(LineNumbers),
    /// The clusters differ mainly in their overall rating level.
    ResponseStyle,
    Sampled {
        sample_size: usize,
        distinct_row_count: usize,
    },
    /// Column names, each with the levels that are treated as missing.
    MaskedLevels(Vec<(String, Vec<String>)>),
    CompressedTails(Vec<CompressedColumn>),
    /// The names of the columns that have rare levels.
    RareLevels(Vec<String>),
    FewerClusters {
        cluster_count: usize,
        requested_k: usize,
        min_cluster_size: usize,
    },
    /// The tag and size of each cluster that is small enough to be reported as outliers.
    OutlierClusters(Vec<(String, usize)>),
    /// The number of rows that are outliers to every cluster.
    OutlierCount(usize),
    /// Names and edits whose clusters are not in the selected clustering.
    UnmatchedChanges {
        names: Vec<(String, String)>,
        edits: Vec<Edit>,
    },
    /// The number of manually excluded rows that are not in this version of the table.
    ExcludedRowsNotFound(usize),
    /// A project's settings refer to these columns, which this version of the table lacks.
    SavedColumnsNotFound(Vec<String>),
    /// A fresh fit would use these columns, but the loaded model does not.
    ColumnsNotInModel(Vec<String>),
    /// The model's columns that have no values in the new rows. This and the next four variants
    /// concern prediction.
    EmptyColumns {
        columns: Vec<String>,
        total_column_count: usize,
    },
    UnseenLevels {
        column: String,
        levels: Vec<String>,
        is_treated_as_missing: bool,
        lines: LineNumbers,
    },
    OutOfRange {
        column: String,
        range: [String; 2],
        lines: LineNumbers,
    },
    OutlierRows(LineNumbers),
    UnassignedRows(LineNumbers),
    /// The reason that a table does not support a model's survival outcome.
    SurvivalDropped(RoleError),
    /// The reason that a table does not support a model's row weights.
    WeightsDropped(RoleError),
    /// The reason that a table does not support another of a model's roles, such as an outcome.
    RoleDropped {
        role: DroppedRole,
        reason: RoleError,
    },
    /// The model is weighted, but predates format version 4 and stores only unweighted cluster
    /// sizes.
    FittedWeightsUnknown,
    /// The number of cells of a labeled table that were escaped so as not to be evaluated as
    /// formulas.
    EscapedFormulas(usize),
    /// The file produced more read notices than the limit.
    ReadNoticesTruncated,
}

/// A column whose tails were compressed, with the formatted fence on each side that had values
/// beyond it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompressedColumn {
    pub column: String,
    pub lower_fence: Option<String>,
    pub upper_fence: Option<String>,
}

impl Notice {
    /// Returns a notice of the excluded rows in `counts`, if there are any.
    pub fn from_row_counts(counts: RowCounts) -> Option<Self> {
        (counts.count_excluded() > 0).then_some(Self::ExcludedRows(counts))
    }

    /// Returns whether this is a read notice for which [`ReadNotice::is_period_mismatch`] holds.
    pub fn is_period_mismatch(&self) -> bool {
        matches!(self, Self::Read(notice) if notice.is_period_mismatch())
    }

    /// Returns the notices about how `dataset` was preprocessed into `prepared_data`.
    pub(super) fn from_prepared_data(dataset: &Dataset, prepared_data: &PreparedData) -> Vec<Self> {
        let Dataset { source_table, data_selection, .. } = dataset;
        let find_lines = |predicate: &dyn Fn(usize) -> bool| {
            LineNumbers::new(
                (0..source_table.row_count())
                    .filter(|&row| predicate(row))
                    .map(|row| source_table.get_line_number(row)),
            )
        };
        let is_empty = |row: usize| {
            prepared_data.distinct_index_by_row[row].is_none()
                && data_selection.get_exclusion_reason(row).is_none()
        };
        let (sample_size, distinct_row_count) =
            (prepared_data.sample_indices.len(), prepared_data.eligible_row_indices.len());
        let notices = [
            Self::from_row_counts(prepared_data.row_counts),
            find_lines(&is_empty).map(Self::EmptyRows),
            find_lines(&|row| prepared_data.is_mostly_empty(row)).map(Self::MostlyEmptyRows),
            find_lines(&|row| {
                prepared_data.distinct_index_by_row[row].is_some() && dataset.is_straight_lined(row)
            })
            .map(Self::StraightLinedRows),
            (sample_size < distinct_row_count)
                .then_some(Self::Sampled { sample_size, distinct_row_count }),
            collect_non_empty(iter_masked_levels(&prepared_data.preprocessor))
                .map(Self::MaskedLevels),
            collect_non_empty(iter_compressed_columns(dataset, &prepared_data.preprocessor))
                .map(Self::CompressedTails),
            collect_non_empty(iter_rare_level_columns(prepared_data)).map(Self::RareLevels),
        ];
        notices.into_iter().flatten().collect()
    }

    /// Returns the notices about a solution that has fewer clusters than requested, or very small
    /// ones.
    pub(super) fn from_solution(
        &Solution { ref assignment, requested_k, min_cluster_size, .. }: &Solution,
    ) -> Vec<Self> {
        let cluster_count = assignment.sizes.len();
        let shortfall = requested_k.filter(|&requested_k| cluster_count < requested_k);
        let outliers = assignment.find_outlier_clusters().into_iter();
        let outliers: Vec<_> = outliers
            .map(|cluster| (assignment.tags[cluster].clone(), assignment.sizes[cluster]))
            .collect();
        let shortfall = shortfall.map(|requested_k| Self::FewerClusters {
            cluster_count,
            requested_k,
            min_cluster_size,
        });
        shortfall
            .into_iter()
            .chain((!outliers.is_empty()).then_some(Self::OutlierClusters(outliers)))
            .collect()
    }
}

fn collect_non_empty<T>(items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(items.collect_vec()).filter(|items| !items.is_empty())
}

fn iter_masked_levels(preprocessor: &Preprocessor) -> impl Iterator<Item = (String, Vec<String>)> {
    let features = preprocessor
        .categorical_features
        .iter()
        .filter(|feature| !feature.masked_levels.is_empty());
    features.map(|feature| (feature.column.clone(), feature.masked_levels.clone()))
}

fn iter_compressed_columns(
    dataset: &Dataset,
    preprocessor: &Preprocessor,
) -> impl Iterator<Item = CompressedColumn> {
    preprocessor
        .numeric_features
        .iter()
        .filter(|feature| !preprocessor.is_centered(&feature.column))
        .filter_map(|feature| {
            let (compression, column) =
                (feature.tail_compression.as_ref()?, dataset.find_column(&feature.column)?);
            Some(CompressedColumn {
                column: column.name.clone(),
                lower_fence: (feature.unscale_value(0.0) < compression.low_fence)
                    .then(|| column.show(compression.low_fence)),
                upper_fence: (feature.unscale_value(1.0) > compression.high_fence)
                    .then(|| column.show(compression.high_fence)),
            })
        })
}

fn iter_rare_level_columns(
    PreparedData { preprocessor, sample, .. }: &PreparedData,
) -> impl Iterator<Item = String> {
    (sample.numeric_column_count()..).zip(&preprocessor.categorical_features).filter_map(
        |(column_index, feature)| {
            let has_rare_level = sample
                .compute_level_proportions(column_index)
                .iter()
                .any(|&proportion| proportion > 0.0 && proportion < RARE_LEVEL_PROPORTION);
            (has_rare_level && preprocessor.is_robust).then(|| feature.column.clone())
        },
    )
}
