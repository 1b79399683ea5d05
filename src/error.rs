//! The error type of the public API, and its classification of the internal errors.

use motley_analysis::session::RunFailure;
use motley_analysis::settings::{
    Edit, MethodId, SettingsError, SurvivalError, UnknownMethod, ValidationError,
};
use motley_cluster::preprocessing::MissingColumnError;
use motley_report::text::Describe;
use motley_table::aggregation::AggregationError;
use motley_table::read::ReadError;

/// The error returned when clustering or prediction fails. Its message states the cause for the
/// user, and [`Error::kind`] classifies it for programs.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// Boxed to keep `Result<_, Error>` small.
    kind: Box<ErrorKind>,
    message: String,
}

/// The cause of an [`Error`](struct@Error). Later versions may add variants.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file is empty, corrupt, encrypted or not a table, or lacks the requested sheet or
    /// header.
    UnreadableFile,
    /// The file or table exceeds a limit on bytes, rows, columns or cells.
    TooLarge,
    /// Fewer than two distinct rows, or no column, remain to be clustered.
    NothingToCluster,
    /// More clusters were requested than the table has distinct rows.
    TooManyClusters {
        /// The requested number of clusters.
        requested: usize,
        /// The number of distinct rows that are available for the fit.
        distinct_row_count: usize,
    },
    /// The table is too small for two clusters of the minimum size.
    MinClusterSizeTooLarge {
        /// The minimum cluster size, in rows.
        min_size: usize,
        /// The number of rows to cluster.
        row_count: usize,
    },
    /// No method has the requested name.
    UnknownMethod {
        /// The requested name.
        name: String,
    },
    /// The settings refer to a column that the table does not have.
    UnknownColumn {
        /// The name in the settings.
        name: String,
    },
    /// A column's values do not suit the type, role or aggregate that the settings give it.
    InvalidColumn {
        /// The name of the column.
        name: String,
    },
    /// The table lacks columns that the model needs, or has them with other types.
    MissingColumns {
        /// The names of the columns.
        names: Vec<String>,
    },
    /// A filter does not apply to its column.
    InvalidFilter {
        /// The first such filter.
        filter: motley_table::filter::Filter,
    },
    /// A split or merge cannot be applied to the clusters that were found.
    InvalidEdit {
        /// The edit that failed.
        edit: Edit,
    },
    /// Another setting is out of range or unknown.
    InvalidSettings,
    /// Every method failed with an internal error.
    MethodFailed {
        /// The first of the methods.
        method: MethodId,
    },
}

impl Error {
    /// Returns the cause of the error, in a form that can be matched.
    ///
    /// ```
    /// use motley::{Column, ErrorKind, Table};
    ///
    /// let table = Table::new([Column::numbers("x", [1.0, 2.0, 2.0, 9.0])])?;
    /// let error = motley::cluster_by("gower", &table, 4).unwrap_err();
    /// let max_k = match error.kind() {
    ///     ErrorKind::TooManyClusters { distinct_row_count, .. } => *distinct_row_count,
    ///     _ => return Err(error.into()),
    /// };
    /// assert_eq!(max_k, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    pub(crate) fn from_unknown_method(name: &str, error: &UnknownMethod) -> Self {
        let kind = ErrorKind::UnknownMethod { name: name.to_owned() };
        Self { kind: kind.into(), message: error.to_string() }
    }

    pub(crate) fn from_read_error(error: ReadError) -> Self {
        Self { message: error.describe(), kind: classify_read_error(error).into() }
    }

    pub(crate) fn from_validation_error(error: ValidationError) -> Self {
        Self { message: error.describe(), kind: classify_validation_error(error).into() }
    }

    pub(crate) fn from_run_failure(failure: RunFailure) -> Self {
        let message = failure.describe();
        let kind = match failure {
            RunFailure::Edit(failed_edit) => ErrorKind::InvalidEdit { edit: failed_edit.edit },
            RunFailure::Method(method, _) => ErrorKind::MethodFailed { method },
        };
        Self { kind: kind.into(), message }
    }
}

fn classify_read_error(error: ReadError) -> ErrorKind {
    use ReadError::*;
    match error {
        TooLarge { .. }
        | WorkbookTooLarge
        | ArchiveTooLarge
        | TooManyRows
        | TooManyColumns
        | TooManyCells
        | SheetTooSparse { .. } => ErrorKind::TooLarge,
        WrongKind { column, .. } => ErrorKind::InvalidColumn { name: column },
        Empty
        | NoDataRows
        | NotATable(_)
        | UnsupportedFormat(_)
        | ReadersNotLoaded
        | PasswordProtected
        | Corrupt { .. }
        | NoSuchSheet { .. }
        | NoSuchHeader { .. }
        | NoSuchColumn { .. } => ErrorKind::UnreadableFile,
    }
}

fn classify_validation_error(error: ValidationError) -> ErrorKind {
    use ValidationError::*;
    match error {
        NotTabular => ErrorKind::UnreadableFile,
        SingleRow | AllRowsIdentical | AllRowsExcluded | NoColumns => ErrorKind::NothingToCluster,
        TooManyClusters { requested_k, distinct_row_count } => {
            ErrorKind::TooManyClusters { requested: requested_k, distinct_row_count }
        }
        MinClusterSizeTooLarge { min_size, row_count } => {
            ErrorKind::MinClusterSizeTooLarge { min_size, row_count }
        }
        UnusableColumn(name)
        | InvalidOutcomeColumn(name)
        | NonNumericTotalColumn(name)
        | EmptyTruthColumn(name)
        | InvalidRowWeights { column: name, .. } => ErrorKind::InvalidColumn { name },
        Survival(
            SurvivalError::InvalidTimeColumn { column }
            | SurvivalError::NegativeTimes { column, .. }
            | SurvivalError::UnknownEventLevel { column, .. }
            | SurvivalError::RecodedEvents { column, .. }
            | SurvivalError::NoEvents { column, .. }
            | SurvivalError::UnmatchedEventLevel { column, .. },
        ) => ErrorKind::InvalidColumn { name: column },
        MissingColumns(names) => ErrorKind::MissingColumns { names },
        MissingColumn(MissingColumnError(name)) => ErrorKind::MissingColumns { names: vec![name] },
        Settings(SettingsError::UnknownColumn { name, .. }) => ErrorKind::UnknownColumn { name },
        Settings(_) | InvalidBinEdges(_) | Derivation(_) => ErrorKind::InvalidSettings,
        Filter(error) => ErrorKind::InvalidFilter { filter: error.filter },
        Aggregation(error) => classify_aggregation_error(error),
        Read(error) => classify_read_error(error),
    }
}

fn classify_aggregation_error(error: AggregationError) -> ErrorKind {
    use AggregationError::*;
    match error {
        MissingEntityColumn { entity_column } => {
            ErrorKind::MissingColumns { names: vec![entity_column] }
        }
        UnsupportedAggregate { column, .. } => ErrorKind::InvalidColumn { name: column },
        NoLinesByDate { .. } | NoIdentifiers { .. } => ErrorKind::NothingToCluster,
        InvalidOutput { .. } | InvalidPivot { .. } => ErrorKind::InvalidSettings,
        InvalidFilter(error) => ErrorKind::InvalidFilter { filter: error.filter },
        OutputTooLarge(error) => classify_read_error(error),
    }
}
