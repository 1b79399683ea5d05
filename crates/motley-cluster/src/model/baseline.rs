//! Summary statistics of the table that a model was fitted on, for comparison with new data.

/// The column roles and per-cluster statistics of the training table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrainingBaseline {
    /// The names of the outcome columns. This and the other roles are copied from the settings.
    pub outcomes: Vec<String>,
    pub totals: Vec<String>,
    pub descriptive_columns: Vec<String>,
    pub survival: Option<String>,
    /// The distinct values of the survival outcome's event column, if they are known and few.
    pub event_values: Option<Vec<String>>,
    pub row_weights: Option<String>,
    /// The statistics of the outcome columns, followed by those of the clustered columns.
    pub statistics: Vec<SavedStatistic>,
}

/// One statistic of one column of the training table.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedStatistic {
    pub column: String,
    pub kind: StatisticKind,
    /// The value for each cluster, followed by the value for all rows. It is `None` for a very
    /// small cluster.
    pub values: Vec<Option<f64>>,
    /// The variance over the `row_count` rows that have a value.
    pub variance: f64,
    pub row_count: usize,
    /// The design-based effective size of those rows, if they are weighted.
    pub effective_size: Option<f64>,
}

/// The quantity that a saved statistic estimates.
#[derive(Clone, Debug, PartialEq)]
pub enum StatisticKind {
    Mean,
    /// The proportion of the rows that have this level.
    Proportion(String),
    /// The survival probability at this time.
    Survival(f64),
}
