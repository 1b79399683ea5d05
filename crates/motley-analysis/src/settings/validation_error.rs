//! Errors that prevent a table from being clustered with the given settings.

use motley_cluster::preprocessing::MissingColumnError;
use motley_table::aggregation::AggregationError;
use motley_table::derivation::DerivationError;
use motley_table::filter::FilterError;
use motley_table::line_numbers::LineNumbers;
use motley_table::read::ReadError;
use serde::{Deserialize, Serialize};

use super::SettingsError;

/// The reason that a table cannot be clustered with the given settings. An unnamed `String` is the
/// name of the column concerned.
#[derive(Clone, Debug, PartialEq)]
pub enum ValidationError {
    SingleRow,
    /// The file appears to be prose: it has no numbers and no repeated value.
    NotTabular,
    AllRowsIdentical,
    /// Fewer than two rows remain after the exclusions.
    AllRowsExcluded,
    /// Every column is excluded.
    NoColumns,
    TooManyClusters {
        requested_k: usize,
        distinct_row_count: usize,
    },
    /// `row_count` rows cannot form two clusters of `min_size` rows.
    MinClusterSizeTooLarge {
        min_size: usize,
        row_count: usize,
    },
    /// A column that the settings select for clustering holds identifiers or text.
    UnusableColumn(String),
    /// An outcome column holds identifiers or text.
    InvalidOutcomeColumn(String),
    NonNumericTotalColumn(String),
    InvalidBinEdges(String),
    EmptyTruthColumn(String),
    InvalidRowWeights {
        column: String,
        error: RowWeightError,
    },
    /// The table lacks these columns of a model.
    MissingColumns(Vec<String>),
    /// A column of a model is absent, or has another type than in the fit.
    MissingColumn(MissingColumnError),
    Settings(SettingsError),
    Survival(SurvivalError),
    Filter(FilterError),
    Aggregation(AggregationError),
    Derivation(DerivationError),
    Read(ReadError),
}

/// The reason that a column cannot provide row weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RowWeightError {
    NotNumeric,
    /// The first kind of invalid weight in the column, and all lines that have it.
    InvalidValues(InvalidWeight, LineNumbers),
}

/// The way in which a row's weight is invalid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum InvalidWeight {
    Missing,
    Negative,
    TooLarge,
}

/// The reason that a survival endpoint does not apply to a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SurvivalError {
    /// The time `column` is not numeric, or is also the event column.
    InvalidTimeColumn {
        column: String,
    },
    NegativeTimes {
        column: String,
        lines: LineNumbers,
    },
    /// No row has the event `level`. `values` are those of `column`, if there are only a few.
    UnknownEventLevel {
        column: String,
        level: String,
        values: Option<Vec<String>>,
    },
    /// The numeric codes of the event `column` differ from those that the model was fitted on.
    RecodedEvents {
        column: String,
        values: Vec<String>,
        fitted_values: Vec<String>,
    },
    /// The `values` of `column` are all known to the model, and none is the event.
    NoEvents {
        column: String,
        values: Vec<String>,
    },
    /// None of the `values` of `column` can be matched to the model's event `level`.
    UnmatchedEventLevel {
        column: String,
        level: String,
        values: Vec<String>,
    },
}

impl From<MissingColumnError> for ValidationError {
    fn from(error: MissingColumnError) -> Self {
        Self::MissingColumn(error)
    }
}

impl From<SettingsError> for ValidationError {
    fn from(error: SettingsError) -> Self {
        Self::Settings(error)
    }
}

impl From<SurvivalError> for ValidationError {
    fn from(error: SurvivalError) -> Self {
        Self::Survival(error)
    }
}

impl From<FilterError> for ValidationError {
    fn from(error: FilterError) -> Self {
        Self::Filter(error)
    }
}

impl From<AggregationError> for ValidationError {
    fn from(error: AggregationError) -> Self {
        Self::Aggregation(error)
    }
}

impl From<DerivationError> for ValidationError {
    fn from(error: DerivationError) -> Self {
        Self::Derivation(error)
    }
}

impl From<ReadError> for ValidationError {
    fn from(error: ReadError) -> Self {
        Self::Read(error)
    }
}
